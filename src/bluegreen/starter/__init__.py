"""The files that a new study starts from."""

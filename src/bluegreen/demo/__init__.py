"""A synthetic town, to show a whole study with no data."""

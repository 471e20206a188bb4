"""Changes to a study's own files. Each is on disk at once, keeps what else the files hold, and can be undone."""

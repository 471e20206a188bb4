"""What a name, a heading or a place is, for tables and layers alike."""

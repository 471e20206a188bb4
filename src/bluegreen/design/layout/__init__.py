"""A concept layout for one site. Shapes are in metres."""

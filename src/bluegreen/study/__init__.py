"""The study file, its stages in order, and the demo town."""

"""Grids, rasters, vectors and tiles."""

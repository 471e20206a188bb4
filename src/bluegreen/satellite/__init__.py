"""Satellite products to reflectance that compares between years."""

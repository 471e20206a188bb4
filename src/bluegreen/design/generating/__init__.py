"""Candidate sites on free land: plots, greenways and rows of street trees."""

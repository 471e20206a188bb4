"""Weights, the quality index and what explains it."""

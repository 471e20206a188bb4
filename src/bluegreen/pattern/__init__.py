"""Patches, landscape metrics, moving windows and connectivity."""

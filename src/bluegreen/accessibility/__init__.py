"""Residents, the ways that they walk, and the green and water within their reach."""

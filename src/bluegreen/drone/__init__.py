"""Drone surveys: planning the flight, and turning its photos into one image."""

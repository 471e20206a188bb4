"""The one way out. Files appear whole or not at all, and replace only what bluegreen wrote and nobody changed."""

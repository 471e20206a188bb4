"""The local server behind `bluegreen open`. It asks `study` and `editing`, and works nothing out itself."""

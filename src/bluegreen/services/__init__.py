"""What green and water do: cooling, stormwater and carbon."""

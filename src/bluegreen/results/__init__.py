"""What a study's stages return, and its report is made from. A table that does not apply is empty."""

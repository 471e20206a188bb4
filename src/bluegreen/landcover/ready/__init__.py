"""The ready model for fine colour imagery, and its features under users' own samples."""

"""Every module here lists its measures as `MEASURES`. They are all imported to grade, so they import little."""

"""Paper A's form parameters, and finding places of like form."""

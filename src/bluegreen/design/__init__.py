"""Where to add green and water for a budget, and what that would change."""

"""The RBF and BP networks, their optimisers and their validation."""

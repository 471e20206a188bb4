"""The stages of a study. `study/graph.py` says which feeds which."""

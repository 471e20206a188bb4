"""The stages of a study. `study/city_graph.py` and `study/graph.py` say which feeds which."""

"""The results in plain sentences, each with what could change it. A module for each question."""

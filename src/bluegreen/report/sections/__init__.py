"""A module for each section. Its `blocks` says which texts, figures and tables the results give it."""

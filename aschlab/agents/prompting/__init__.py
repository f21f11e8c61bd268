"""Turns a seat's view and question into the text that a model reads."""

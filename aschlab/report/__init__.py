"""Writes results for readers: numbers in words, exported tables, figures and the HTML page."""

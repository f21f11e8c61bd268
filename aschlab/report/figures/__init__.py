"""Figures, drawn as SVG and PDF. Only the modules that draw import matplotlib."""

"""Trials on Dask workers. The driver alone writes the run folder and keeps the limits."""

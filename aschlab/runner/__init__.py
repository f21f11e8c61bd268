"""Plays a study's trials: as a dry run, in this process, or on Dask."""

"""The Python interface: `load` and `Study`."""

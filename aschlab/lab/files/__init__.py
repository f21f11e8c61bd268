"""Import paths that copies of bundled studies use. The code is in `aschlab.files`."""

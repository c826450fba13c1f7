"""What the Numba kernels of `screen` and `filter` are built from: compiling, vectors and UTF-8 decoding."""

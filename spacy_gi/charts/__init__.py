"""Dynamic programs over trees, as numba kernels on plain arrays."""

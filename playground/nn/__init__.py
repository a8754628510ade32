"""The arithmetic: Numba kernels over NumPy arrays, a model, and reshaping it."""

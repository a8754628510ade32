"""The kernels: the arithmetic of `reference.py`, compiled by Numba and laid out for speed."""

"""Changes to how Numba builds and caches our kernels. All lean on its internals."""

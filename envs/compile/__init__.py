"""All that knows Numba and LLVM."""

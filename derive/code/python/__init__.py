"""Read a Python function into a symbolic array, without running it."""

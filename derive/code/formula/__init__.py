"""Read a formula into a symbolic array, in terms of the arguments of a function."""

"""Compare Python functions with formulas, by reading both into symbolic arrays."""

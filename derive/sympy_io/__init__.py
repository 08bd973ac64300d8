"""To and from SymPy."""

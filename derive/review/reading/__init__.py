"""From the formulas of a chain to statements and contexts that the engine can take."""

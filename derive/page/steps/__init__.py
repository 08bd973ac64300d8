"""From the formulas of a chain and their scope to cases for the judge."""

"""Prose and formulas to sentences, chains and the outline. No formula is read yet."""

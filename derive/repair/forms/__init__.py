"""The forms in which authors write: simplest, tidy, and in decimals."""

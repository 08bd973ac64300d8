"""When a mismatch is the author's mistake, and when it is not."""

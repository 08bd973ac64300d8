"""What the page has declared, defined and assumed so far, and for how long."""

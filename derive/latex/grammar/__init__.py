"""One operand's tokens to an expression."""

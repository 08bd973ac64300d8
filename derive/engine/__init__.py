"""From a statement and its context to a proof, a counterexample, or neither. Knows no LaTeX."""

from derive.engine.kernel import decide, holds

__all__ = ["decide", "holds"]

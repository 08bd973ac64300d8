"""From a statement and its context to a proof, a counterexample, or neither. Knows no LaTeX."""

from derive.engine.kernel import confirm, decide, holds, prove

__all__ = ["confirm", "decide", "holds", "prove"]

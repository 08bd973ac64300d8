"""From a statement and its context to a proof, a counterexample, or neither. Knows no LaTeX."""

from derive.engine.kernel import confirm, decide
from derive.engine.screens import holds, is_impossible

__all__ = ["confirm", "decide", "holds", "is_impossible"]

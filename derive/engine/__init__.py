"""From a statement and its context to a proof, a counterexample, or neither. Knows no LaTeX."""

from derive.engine.effort import Effort
from derive.engine.kernel import decide
from derive.engine.screens import holds, is_impossible

__all__ = ["Effort", "decide", "holds", "is_impossible"]

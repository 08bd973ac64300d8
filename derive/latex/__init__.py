"""Text to expressions with spans, given the names in scope."""

from derive.latex.formula import Formula, Layout, Operand, Sign
from derive.latex.macros import Macros
from derive.latex.names import Names
from derive.latex.tokens import ReadError

__all__ = ["Formula", "Layout", "Macros", "Names", "Operand", "ReadError", "Sign"]

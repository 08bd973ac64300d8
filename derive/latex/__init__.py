"""Text to expressions with spans, given the names in scope."""

from derive.latex.grammar.statements import as_set
from derive.latex.layout import lay_out
from derive.latex.layout.formula import Formula, Layout, Operand, Sign
from derive.latex.names import Names
from derive.latex.reading import Reading, indices_of, read_formula, readings, reread
from derive.latex.tex.macros import NO_MACROS, Macros
from derive.latex.tokens import UNREAD, ReadError, UnknownCommandError

__all__ = [
    "NO_MACROS",
    "UNREAD",
    "Formula",
    "Layout",
    "Macros",
    "Names",
    "Operand",
    "ReadError",
    "Reading",
    "Sign",
    "UnknownCommandError",
    "as_set",
    "indices_of",
    "lay_out",
    "read_formula",
    "readings",
    "reread",
]

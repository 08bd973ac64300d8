"""Text to typeset tokens: scan, expand macros, nest, and carry out TeX's commands."""

from derive.latex.tex.arguments import Braces
from derive.latex.tex.macros import Macros
from derive.latex.tex.nesting import nest
from derive.latex.tex.scanner import scan
from derive.latex.tex.typeset import typeset
from derive.latex.tokens import Kind, Token

MAX_LENGTH = 500_000  # characters in one display


def tokenize(text: str, start: int, macros: Macros) -> tuple[list[Token], Macros, Braces]:
    if len(text) > MAX_LENGTH:
        return _refused(start, start + max(text.find("="), 0), start + len(text)), macros, []
    expanded, macros = macros.expand(scan(text, start))
    braces: Braces = []
    return typeset(nest(expanded), braces), macros, braces


def _refused(start: int, sign: int, end: int) -> list[Token]:
    """As one step, since what has no sign would go unreported."""
    cause = f"longer than {MAX_LENGTH} characters"
    return [
        Token(Kind.ERROR, cause, start, sign),
        Token(Kind.MARK, "=", sign, sign + 1),
        Token(Kind.ERROR, cause, sign + 1, end),
    ]

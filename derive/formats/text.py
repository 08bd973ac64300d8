"""Plain text: the common delimiters, and directives in any kind of comment."""

from derive.formats.comments import HTML_COMMENT, comment
from derive.formats.definitions import DEFINITION_RULES
from derive.formats.maths import Delimiters
from derive.formats.scanner import Grammar, Scanner, keep

_GRAMMAR = Grammar(
    HTML_COMMENT,
    (r"(?:^[ \t]*+|(?:[#%]|//)[ \t]*+)(?P<comment>derive:.*)", comment),
    (r"\\[\\$]", keep),
    *Delimiters().rules,
    *DEFINITION_RULES,
)


def scan(scanner: Scanner) -> None:
    scanner.scan(_GRAMMAR)

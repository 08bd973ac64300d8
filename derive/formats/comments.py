"""Comments, which are neither maths nor prose but may hold a directive."""

import re
from difflib import get_close_matches

from derive.formats.scanner import Action, Match, Scanner
from derive.model.passage import Kind

_DIRECTIVE = re.compile(r"^[ \t%#]*+derive[ \t]*+:++[ \t]*+(.*)", re.IGNORECASE | re.MULTILINE)
_NEAR_MISS = re.compile(r"[\s%#]*+(\w{4,8})[ \t:]++(assume|given|claim|ignore)\b")


def read_comment(scanner: Scanner, start: int, end: int) -> None:
    comment = scanner.written[start:end]
    for directive in _DIRECTIVE.finditer(comment):
        scanner.emit(Kind.DIRECTIVE, directive[1].rstrip(), start + directive.start(1))
    miss = _NEAR_MISS.match(comment)
    if miss and not _DIRECTIVE.match(comment) and get_close_matches(miss[1], ["derive"], 1, 0.8):
        message = f"this comment is no directive: did you mean `derive: {miss[2]}`?"
        scanner.notice(start + miss.start(1), message)


def comment(scanner: Scanner, match: Match) -> int:
    """The rule's group `comment` is the whole of it."""
    read_comment(scanner, *match.span("comment"))
    return match.end()


def comment_until(closer: str) -> Action:
    pattern = re.compile(closer)

    def action(scanner: Scanner, match: Match) -> int:
        close = scanner.find(pattern, match.end())
        if close is None:
            return match.end()
        read_comment(scanner, match.end(), close.start())
        return close.end()

    return action


HTML_COMMENT = (r"<!--+", comment_until(r"--?->"))

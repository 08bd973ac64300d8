"""Styled lines of text, wrapped where a typesetter would break them."""

import re
from collections.abc import Callable, Iterator

Piece = tuple[str, str]  # text, and the name of its style
Line = list[Piece]
Cost = Callable[[str, str], int]  # of a break at a space, given the words on either side

# Controls, and the marks that reorder text. Each gives way to one character, so columns hold.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\u2028\u2029\ud800-\udfff]")
_SIGNS = {"+": 0, "−": 0, "-": 0, "·": 2, "=": 6}
_WORD = re.compile(r"\(?[A-Za-z]{2,}[,;:)]?")
_BRACKET_COST = 4
_EMPTY_LINE_COST = 12
_MIN_WIDTH = 20


def harmless(text: str) -> str:
    return _UNSAFE.sub(lambda found: " " if found[0] in "\t\r\n" else "\ufffd", text)


def in_maths(before: str, after: str) -> int:
    """Best before a plus or minus, and worst after a sign."""
    return (
        10 if before in _SIGNS else 2 if before.endswith((",", ";")) else _SIGNS.get(after[:1], 6)
    )


def in_prose(before: str, after: str) -> int:
    """A formula within a sentence stays whole if it can."""
    if before.endswith((",", ";", ":")):
        return 0
    return 1 if _WORD.fullmatch(before) or _WORD.fullmatch(after) else 6 + in_maths(before, after)


def breaks(text: str, width: int, cost: Cost) -> Iterator[tuple[int, int]]:
    """Each line's start and end. A break is at a space, in as few brackets as possible."""
    start, width = 0, max(width, _MIN_WIDTH)
    spaces = dict(_spaces(text)) if len(text) > width else {}

    def price(at: int) -> float:
        unused = (start + width - at) / width
        local = cost(text[start:at].rpartition(" ")[2], text[at + 1 : at + width].partition(" ")[0])
        return spaces[at] * _BRACKET_COST + unused**2 * _EMPTY_LINE_COST + local

    while len(text) - start > width:
        within = (at for at in range(start + 1, start + width + 1) if at in spaces)
        end = min(within, key=price, default=start + width)
        yield start, end
        start = end + (end in spaces)
    yield start, len(text)


def _spaces(text: str) -> Iterator[tuple[int, int]]:
    """Where each space is, and inside how many brackets and code quotes."""
    depth, quoted = 0, False
    for at, character in enumerate(text):
        depth += (character in "([{") - (character in ")]}")
        quoted ^= character == "`"
        if character == " ":
            yield at, depth + quoted


def margin_under(lead: Line) -> Line:
    return [(" " * length(lead), "")]


def length(line: Line) -> int:
    return sum(len(text) for text, _ in line)


def paragraph(
    lead: Line, text: str, style: str, width: int, cost: Cost = in_prose
) -> Iterator[Line]:
    """`text` after `lead`, hanging from where it starts."""
    for start, end in breaks(text, width - length(lead), cost):
        yield [*(margin_under(lead) if start else lead), (text[start:end], style)]


def banner(title: str, width: int) -> Line:
    rest = " " + "━" * (width - len(title) - 4)
    return [("━━ ", "rule"), (title, "bold"), (rest.rstrip(), "rule")]

"""Styled lines of text, wrapped so that mathematics breaks where a typesetter would break it."""

import re
from collections.abc import Iterator

Piece = tuple[str, str]  # text, and the name of its style
Line = list[Piece]

# Controls, and the marks that reorder text. Each gives way to one character, so columns hold.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\u2028\u2029\ud800-\udfff]")
_BREAK_COSTS = {"+": 0, "−": 0, "-": 0, "=": 6, "·": 2}


def harmless(text: str) -> str:
    return _UNSAFE.sub(lambda found: " " if found[0] in "\t\r\n" else "\ufffd", text)


def breaks(text: str, width: int) -> Iterator[tuple[int, int]]:
    """Each line's start and end. A break is at a space, in as few brackets as possible."""
    start = depth = 0
    while len(text) - start > width:
        best, level = (float("inf"), start + width, depth), depth
        for at in range(start, start + width + 1):
            level += (text[at] in "([{") - (text[at] in ")]}")
            if text[at] == " " and at > start:
                unused = (start + width - at) / width
                cost = level * 4 + _cost(text, at) + unused * unused * 12
                best = min(best, (cost, at, level))
        _, end, depth = best
        yield start, end
        start = end + (text[end] == " ")
    yield start, len(text)


def _cost(text: str, space: int) -> int:
    """Best before a sign or after a comma, and worst after a sign."""
    before, after = text[space - 1], text[space + 1 : space + 2]
    if before in ",;:":
        return 4
    return 10 if before in _BREAK_COSTS else _BREAK_COSTS.get(after, 6)


def paragraph(lead: Line, text: str, style: str, width: int) -> Iterator[Line]:
    """`text` after `lead`, hanging from where it starts."""
    indent = sum(len(part) for part, _ in lead)
    for start, end in breaks(text, max(width - indent, 20)):
        yield [*(lead if start == 0 else [(" " * indent, "")]), (text[start:end], style)]

"""Cut a display into rows of items: signs, separators and words, with the mathematics between."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto

from derive.latex import vocabulary as v
from derive.latex.prose import Role, role_of
from derive.latex.tokens import TIGHT, WIDE, Kind, Token, Tokens, has_mark, split_at

_MATRICES = ("matrix", "cases", "array", "tabular")
_CUTS = v.RELATIONS | v.ARROWS


class Part(Enum):
    MATHS = auto()
    SIGN = auto()
    ARROW = auto()
    COMMA = auto()
    CUT = auto()  # a colon, or a relation that the engine lacks
    CONNECTIVE = auto()
    REMARK = auto()


@dataclass
class Item:
    part: Part
    tokens: list[Token]
    column: int  # how many & come before it
    aligned: bool = False  # it follows an &

    @property
    def token(self) -> Token:
        return self.tokens[0]

    @property
    def apart(self) -> bool:
        return self.aligned or self.token.gap == WIDE


@dataclass
class Row:
    items: list[Item] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)

    def has(self, *parts: Part) -> bool:
        return any(item.part in parts for item in self.items)


def rows_of(tokens: Tokens) -> list[Row]:
    flat = _angles(list(_flattened(tokens)))
    enclosed = _enclosed(flat)
    rows, start = [], 0
    for line in split_at(flat, v.ROW):
        rows.append(_row(line, enclosed[start : start + len(line)]))
        start += len(line) + 1
    return rows


def _flattened(tokens: Tokens) -> Iterator[Token]:
    """Open up the environments and braces that hold equations rather than a value."""
    for index, token in enumerate(tokens):
        if token.kind is Kind.TABLE and _holds_equations(
            token, tokens[index - 1] if index else None
        ):
            both = token._replace(kind=Kind.TEXT, text=" and ", parts=())
            lines = [line for line in split_at(token.inside, v.ROW) if line]
            for number, line in enumerate(lines):
                if number:
                    yield line[0]._replace(kind=Kind.MARK, text=v.ROW, parts=())
                if number and token.text.endswith("cases"):
                    yield both._replace(start=line[0].start, end=line[0].start)
                yield from _flattened(line)
        elif token.is_group("") and _is_transparent(tokens, index):
            yield from _flattened(token.inside)
        else:
            yield token


def _holds_equations(table: Token, before: Token | None) -> bool:
    if not table.text.endswith(_MATRICES):
        return True
    if table.text.endswith("cases"):
        return before is None or before.mark in v.ARROWS or before.kind is Kind.LABEL
    return has_mark(table.inside, _CUTS) and (before is None or before.mark not in v.RELATIONS)


def _is_transparent(tokens: Tokens, index: int) -> bool:
    before = tokens[index - 1] if index else None
    if before and (before.mark in ("^", "_") or before.kind is Kind.WORD):
        return False
    inside = tokens[index].inside
    return not inside or len(tokens) == 1 or has_mark(inside, {*_CUTS, v.ROW})


def _angles(tokens: list[Token]) -> list[Token]:
    """Take < and > for brackets where one of them has no operand on its outer side."""
    opener = None
    for index, token in enumerate(tokens):
        if token.mark == ">" and opener is not None:
            before = tokens[opener - 1].mark if opener else "="
            after = tokens[index + 1].mark if index + 1 < len(tokens) else "="
            if before in v.INFIX or after in v.RELATIONS or after in ("^", "_", "+"):
                tokens[opener] = tokens[opener]._replace(text="⟨")
                tokens[index] = token._replace(text="⟩")
        if token.mark in _CUTS or token.mark in (v.ROW, "&") or token.kind is Kind.TEXT:
            opener = index if token.mark == "<" else None
    return tokens


def _enclosed(tokens: Tokens) -> list[bool]:
    """Which tokens stand within a pair of brackets. No pair reaches over an aligned sign."""
    change = [0] * (len(tokens) + 1)
    openers: list[int] = []
    closers = set(v.CLOSERS.values())
    for index, token in enumerate(tokens):
        if token.mark in v.CLOSERS:
            openers.append(index)
        elif token.mark in closers and openers:
            change[openers.pop()] += 1
            change[index] -= 1
        elif token.mark in _CUTS and tokens[index - 1].mark in ("&", v.ROW):
            openers.clear()
    depth, enclosed = 0, []
    for step in change:
        depth += step
        enclosed.append(depth > 0)
    return enclosed


def _row(line: Tokens, enclosed: list[bool]) -> Row:
    row = Row(labels=[token.text for token in line if token.kind is Kind.LABEL])
    tokens, places = [], []
    column, aligned = 0, False
    for token, within in zip(line, enclosed, strict=False):
        if token.mark == "&":
            column, aligned = column + 1, True
        elif token.kind is not Kind.LABEL:
            tokens.append(token._replace(gap=WIDE) if aligned else token)
            places.append((column, aligned, within))
            aligned = False
    while tokens and tokens[-1].mark in (".", ",", ";", "?", "{,}", "。", "，"):
        tokens.pop()
    for index, token in enumerate(tokens):
        column, aligned, within = places[index]
        part = Part.MATHS if within else _part(tokens, index)
        last = row.items[-1] if row.items else None
        if part is Part.MATHS and last and last.part is part and (within or token.gap < WIDE):
            last.tokens.append(token)
        elif part is Part.MATHS and last and last.part is part and places[index - 1][2]:
            last.tokens.append(token)
        else:
            row.items.append(Item(part, [token], column, aligned))
    return row


def _part(tokens: Tokens, index: int) -> Part:
    token = tokens[index]
    mark = token.mark
    if index and tokens[index - 1].mark in ("^", "_"):
        return Part.MATHS
    if token.kind in (Kind.TEXT, Kind.WORD) or mark in ("∧", "∨"):
        return _ROLES[role_of(tokens, index)]
    if mark in _CUTS:
        return Part.SIGN if mark in v.RELATIONS else Part.ARROW
    if mark == ";" or (mark == "," and not _in_number(tokens, index)):
        return Part.COMMA
    if mark == "." and tokens[index + 1].gap == WIDE:
        return Part.COMMA
    return Part.CUT if mark == ":" or mark in v.FOREIGN_RELATIONS else Part.MATHS


def _in_number(tokens: Tokens, comma: int) -> bool:
    """Whether a comma stands in 1,000 or 0,25, and not in the list 1,2."""
    after = tokens[comma + 1 : comma + 3]
    is_digits = [token.kind is Kind.NUMBER and token.gap == TIGHT for token in after]
    before = tokens[max(comma - 2, 0) : comma]
    is_script = any(token.mark in ("^", "_") for token in before)
    return (
        bool(comma) and before[-1].kind is Kind.NUMBER and not is_script and is_digits == [True] * 2
    )


_ROLES = {Role.NAME: Part.MATHS, Role.CONNECTIVE: Part.CONNECTIVE, Role.REMARK: Part.REMARK}

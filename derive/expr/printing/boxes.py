"""The typeset form of an expression: all brackets are placed, and only spelling is left to do."""

from __future__ import annotations

from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple


class Role(Enum):
    LETTER = auto()  # one character, with any accents
    NUMBER = auto()
    NAME = auto()  # an author's name of several letters
    FUNCTION = auto()  # log, det, Var
    WORDS = auto()  # "if", "otherwise"
    INFIX = auto()  # has a space on either side
    MARK = auto()  # has none: a leading minus, a prime, a factorial's sign
    COMMA = auto()
    TIMES = auto()  # between factors that stand side by side
    GAP = auto()  # a thin space


class Atom(NamedTuple):
    role: Role
    text: str = ""


class Row(NamedTuple):
    items: tuple[Box, ...]


class Fenced(NamedTuple):
    """Between delimiters, either of which may be empty."""

    opening: str
    body: Box
    closing: str
    grouping: bool = False  # the brackets only group, so any shape of them would do


class Scripted(NamedTuple):
    base: Box
    below: Box | None = None
    above: Box | None = None
    stacked: bool = False  # under and over the base, as on Σ and lim


class Stacked(NamedTuple):
    """A fraction, or without its bar a binomial coefficient."""

    top: Box
    bottom: Box
    bar: bool = True


class Radical(NamedTuple):
    body: Box
    degree: Box | None


class Table(NamedTuple):
    rows: tuple[tuple[Box, ...], ...]
    cases: bool = False  # otherwise a matrix


class Highlighted(NamedTuple):
    body: Box


Box = Atom | Row | Fenced | Scripted | Stacked | Radical | Table | Highlighted

COMMA, TIMES, GAP = Atom(Role.COMMA, ","), Atom(Role.TIMES), Atom(Role.GAP)


def row(*items: Box) -> Box:
    return items[0] if len(items) == 1 else Row(items)


def joined(items: Iterable[Box], separator: Box) -> Box:
    return row(*[part for item in items for part in (separator, item)][1:])


def infix(text: str) -> Box:
    return Atom(Role.INFIX, text)


def mark(text: str) -> Box:
    return Atom(Role.MARK, text)


def scripted(base: Box, below: Box | None = None, above: Box | None = None) -> Box:
    """Put scripts on `base`, beside those it has if there is room: xᵢ², not (xᵢ)²."""
    if below is None and above is None:
        return base
    if isinstance(base, Scripted) and not (base.below and below) and not (base.above and above):
        return Scripted(base.base, base.below or below, base.above or above)
    return Scripted(base, below, above)

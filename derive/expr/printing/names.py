"""Typeset an unknown's name, such as θ, x̄, k_B, x' or slope."""

import re
from functools import lru_cache
from unicodedata import combining

from derive.expr.printing.boxes import Atom, Box, Role, mark, row, scripted

_PARTS = re.compile(r"(.[^_^'′*]*)(?:(\*)|\^([^_'′]+))?(?:_([^'′]+))?(['′]*)", re.DOTALL)


@lru_cache(maxsize=1024)
def name_box(name: str) -> Box:
    parts = _PARTS.fullmatch(name)
    if parts is None:
        return Atom(Role.NAME, name)
    stem, star, above, below, primes = parts.groups()
    above = star or above
    box = scripted(_word(stem), _word(below) if below else None, _word(above) if above else None)
    return row(box, mark("′" * len(primes))) if primes else box


def is_letter(name: str) -> bool:
    """Whether the name is one letter, apart from its accents, labels and primes."""
    return _length(re.split(r"[_^'′*]", name)[0]) == 1


def _length(text: str) -> int:
    return sum(not combining(character) for character in text)


def _word(text: str) -> Box:
    if text.startswith("{") and text.endswith("}"):
        text = text[1:-1]
    if text.isdecimal():
        return Atom(Role.NUMBER, text)
    if not any(character.isalnum() for character in text) and len(text) == 1:
        return mark(text)
    return Atom(Role.LETTER if _length(text) == 1 else Role.NAME, text)

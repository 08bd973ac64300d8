"""What one pass over an operand knows: the page's names, the operand's own, and the choices."""

from collections.abc import Iterator
from functools import cached_property

from derive.latex import vocabulary as v
from derive.latex.grammar import lexicon
from derive.latex.grammar.choices import Choices
from derive.latex.names import Names
from derive.latex.tokens import TIGHT, Kind, Token, Tokens, walk


class Scope:
    def __init__(self, tokens: Tokens, names: Names, choices: Choices) -> None:
        self._flat = list(walk(tokens))
        self.size = len(self._flat)
        self.names = names
        self.choices = choices

    @cached_property
    def bound(self) -> frozenset[str]:
        """The letters that are known to be indices, rather than only usually so."""
        return self.names.indices.union(index_letters(self._flat))

    def is_index(self, letter: str) -> bool:
        return letter in lexicon.INDEX_LETTERS or letter in self.bound

    @cached_property
    def lone_letters(self) -> frozenset[str]:
        """The letters that stand somewhere as plain values: not in a word, a script or a call."""
        edge = Token(Kind.MARK, "", 0, 0)
        flat = [edge, *self._flat, edge]
        return frozenset(
            token.text
            for before, token, after in zip(flat, flat[1:], flat[2:], strict=False)
            if token.kind is Kind.LETTER
            and not _in_word(before, token)
            and not _in_word(token, after)
            and before.mark not in ("^", "_", "∂")
            and not before.is_group("")
            and after.text not in ("(", "[", "()", "[]", "_", "'")
        )

    def is_called(self, name: Token) -> bool:
        """Whether this letter stands somewhere before a bracket that holds one letter."""
        return name.text in self._called

    @cached_property
    def _called(self) -> frozenset[str]:
        flat = self._flat
        return frozenset(
            name.text
            for name, opener, argument, closer in zip(
                flat, flat[1:], flat[2:], flat[3:], strict=False
            )
            if opener.mark == "(" and argument.kind is Kind.LETTER and closer.mark == ")"
        )


def _in_word(first: Token, second: Token) -> bool:
    is_letters = first.kind is second.kind is Kind.LETTER and (first.text + second.text).isascii()
    return is_letters and second.gap == TIGHT and first.end == second.start


def index_letters(flat: Tokens) -> Iterator[str]:
    """The letters that a sum binds or runs to, that dots run to, or that a subscript shifts."""
    under = over = after_dots = False
    for token, script in zip(flat, flat[1:], strict=False):
        mark = token.mark
        if mark not in ("_", "^"):
            under, over = under or mark in ("∑", "∏"), over or mark in ("∑", "∏")
            after_dots = after_dots or mark == "…"
            continue
        inside = script.inside if script.is_group("") else [script]
        marks = [each.mark for each in inside]
        if mark == "^":
            is_index, over = over and len(inside) == 1, False
        else:
            is_shifted = any(each in v.SIGNS for each in marks[1:-1])
            is_index = under or is_shifted or (after_dots and len(inside) == 1)
            under = after_dots = False
        if is_index:
            end = marks.index("∈") if "∈" in marks else len(inside)
            yield from (each.text for each in inside[:end] if each.kind is Kind.LETTER)

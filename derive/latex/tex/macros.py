"""The macros in force at a place in a document."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

from derive.latex.tex.expansion import Expansion, Meanings, Table
from derive.latex.tex.scanner import scan
from derive.latex.tokens import Token, Tokens


@dataclass(frozen=True, eq=False)
class Macros:
    layers: tuple[Table, ...] = ()  # the newest first, each under half the size of the next
    saved: tuple[Table, ...] = ()  # for each open group, the meanings that its end brings back

    def defining(self, text: str) -> Macros:
        """With the definitions in `text` too; the rest of it is passed over."""
        return _defining(self, text)

    def __eq__(self, other: object) -> bool:
        """The same tables, not equal ones: it is how a remembered result is found."""
        return isinstance(other, Macros) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    @property
    def _identity(self) -> tuple[int, ...]:
        return (*map(id, self.layers), 0, *map(id, self.saved))

    def expand(self, tokens: Tokens) -> tuple[list[Token], Macros]:
        """The tokens with no macro left, and the macros known after them."""
        meanings = Meanings(self.layers, self.saved)
        return Expansion(tokens, meanings).run(), self.including(meanings)

    def including(self, meanings: Meanings) -> Macros:
        """Small layers merge, so that a definition does not copy all those before it."""
        layers, learnt = list(self.layers), meanings.learnt
        if not learnt:
            return self if meanings.saved is self.saved else Macros(self.layers, meanings.saved)
        while layers and len(layers[0]) <= 2 * len(learnt):
            learnt = {**layers.pop(0), **learnt}
        return Macros((learnt, *layers), meanings.saved)


NO_MACROS = Macros()  # shared, since what is remembered goes by the identity of its macros


@lru_cache(maxsize=4096)
def _defining(macros: Macros, text: str) -> Macros:
    meanings = Meanings(macros.layers, macros.saved)
    Expansion(scan(text), meanings).learn()
    return macros.including(meanings)

"""Sizes that nobody stated, solved for by making every operation fit."""

from collections.abc import Callable
from typing import TypeVar

from derive.code.arrays.indices import constant, normal, solved, terms
from derive.code.errors import Misfit
from derive.expr.substitution import substitute
from derive.expr.tree import ONE, Expr, symbol

T = TypeVar("T")


class Sizes:
    def __init__(self) -> None:
        self._values: dict[Expr, Expr] = {}
        self.open: set[Expr] = set()

    def of(self, *label: object) -> Expr:
        """The size with this label: a symbol, until it has had to fit something."""
        size = symbol("·".join(map(str, ("size", *label))))
        if size not in self._values:
            self.open.add(size)
        return self.value(size)

    def value(self, size: Expr) -> Expr:
        return normal(substitute(size, self._values))

    def equate(self, first: Expr, second: Expr) -> bool:
        """No array is made to fit by shrinking an axis to one entry."""
        gap = self.value(first - second)
        for size in (part for part in terms(gap) if part in self.open):
            value = solved(size, gap)
            if value and value != ONE and (constant(value) is None or (constant(value) or 0) > 1):
                self._values[size] = value
                self._values = {old: self.value(new) for old, new in self._values.items()}
                self.open.remove(size)
                return True
        return False

    def settled(self, read: Callable[[], T]) -> T:
        """Read again for as long as a misfit is one that an open size can mend."""
        while True:
            try:
                return read()
            except Misfit as misfit:
                if not (misfit.sizes and self.equate(*misfit.sizes)):
                    raise

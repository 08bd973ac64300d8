"""The size and the dimension of a unit, exactly, from Pint."""

from __future__ import annotations

from collections import Counter
from fractions import Fraction
from functools import cache, lru_cache
from time import thread_time
from typing import Any, NamedTuple

from derive.latex.units.names import Label
from derive.model.budget import spend

_MAX_POWER = 12


class Size(NamedTuple):
    """In SI's base units."""

    factor: Fraction = Fraction(1)
    dimension: frozenset[tuple[str, Fraction]] = frozenset()

    def times(self, other: Size) -> Size:
        powers: Counter[str] = Counter(dict(self.dimension))
        powers.update(dict(other.dimension))
        kept = frozenset((name, Fraction(power)) for name, power in powers.items() if power)
        return Size(self.factor * other.factor, kept)

    def raised(self, power: Fraction | int) -> Size | None:
        """None where the factor would not be rational."""
        if abs(power.numerator) > _MAX_POWER or (power.denominator != 1 and self.factor != 1):
            return None
        powers = frozenset((name, each * power) for name, each in self.dimension if power)
        return Size(self.factor**power.numerator, powers)

    def __str__(self) -> str:
        def product(sign: int) -> list[str]:
            powers = sorted((name, power * sign) for name, power in self.dimension)
            return [name + f"^{power}" * (power != 1) for name, power in powers if power > 0]

        above = "·".join(product(1)) or "1"
        return "/".join((above, *product(-1))) if self.dimension else "a pure number"


@cache
def _registry() -> Any:
    start = thread_time()
    import pint

    registry: Any = pint.UnitRegistry(non_int_type=Fraction)
    spend(start - thread_time())  # the step that happens to come first must not pay for this
    return registry


@lru_cache(maxsize=1024)
def size_of(label: Label) -> Size:
    """What is only counted has no dimension."""
    size = Size()
    for name, power in label.units:
        factor, unit = _registry().get_base_units(name)
        dimension = ((key.strip("[]"), each) for key, each in unit.dimensionality.items())
        size = size.times(Size(Fraction(factor), frozenset(dimension)).raised(power) or Size())
    return size

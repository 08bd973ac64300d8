"""The value of an infinite sum or product, or of a binomial sum.

Handles: a polynomial times the terms of the geometric, exponential, logarithmic or binomial
series; whatever telescopes; and series whose terms do not fall fast enough.
Method: the ratio of consecutive terms picks the series, and k becomes the operator r·d/dr.
Owes: nothing; a series is summed only where the setting shows that it converges.
Misses: other hypergeometric and zeta sums, which are SymPy's work.
"""

from collections.abc import Callable
from typing import NamedTuple

from derive.engine.prove.calculus.limits import limit, runaway
from derive.engine.prove.calculus.values import NO_VALUE, infinity, slope
from derive.engine.prove.logic.continuity import is_continuous, is_defined
from derive.engine.prove.logic.polynomials import polynomial
from derive.engine.prove.logic.setting import Setting
from derive.engine.prove.lowering.parts import written_factors
from derive.expr.context import Trait
from derive.expr.substitution import substitute
from derive.expr.tree import (
    INFINITY,
    ONE,
    Expr,
    Op,
    add,
    function,
    multiply,
    number,
    summation,
)

MAX_SKIPPED = 2
MAX_SHIFT = 6


class Kernel(NamedTuple):
    """Σ weight(j, n)·rʲ = value(r, n), over j from `first` to n, or for ever."""

    first: int
    weight: Callable[[Expr, Expr], Expr]
    value: Callable[[Expr, Expr], Expr]
    converges: Callable[[Expr, Setting], bool] = lambda r, setting: True


_f = function
_ENDLESS = (
    Kernel(
        0,
        lambda j, n: ONE,
        lambda r, n: ONE / (ONE - r),
        lambda r, setting: _is_small(r, setting, ">"),
    ),
    Kernel(0, lambda j, n: ONE / _f("factorial", j), lambda r, n: _f("exp", r)),
    Kernel(
        1,
        lambda j, n: ONE / j,
        lambda r, n: -_f("log", ONE - r),
        lambda r, setting: _is_small(r, setting, "≥"),
    ),
)
_BINOMIAL = Kernel(0, lambda j, n: _f("binomial", n, j), lambda r, n: (r + 1) ** n)


def _is_small(r: Expr, setting: Setting, above_minus_one: str) -> bool:
    if setting.holds(ONE - _f("abs", r), ">"):
        return True
    return setting.holds(ONE - r, ">") and setting.holds(r + 1, above_minus_one)


def is_binomial(node: Expr) -> bool:
    return node.op is Op.FUNCTION and node.name in ("binomial", "factorial")


def total(body: Expr, k: Expr, low: Expr, high: Expr, setting: Setting) -> Expr | None:
    """`setting` knows nothing of k but that it is an integer."""
    inside = setting.between(k, low, high, closed=True)
    if high != INFINITY:
        is_long = any(map(is_binomial, body.walk())) and setting.is_ordered(low, high)
        return _matched(_BINOMIAL, body, k, low, high, inside) if is_long else None
    if not is_continuous(body, k, inside):
        return None
    for parts in dict.fromkeys(((body,), _summands(body))):
        values = [_tabled(part, k, low, inside) for part in parts]
        if None not in values:
            return add(filter(None, values))
    if sign := runaway(body, k, INFINITY, -1, setting):
        return infinity(sign)
    size = limit(multiply(map(_magnitude, written_factors(body))), k, INFINITY, (-1,), setting)
    if size is not None and (size == INFINITY or setting.holds(size, ">")):
        return NO_VALUE
    n, setting = setting.new_variable(k, body, low, trait=Trait.INTEGER)
    far = setting.between(n, low + MAX_SHIFT, INFINITY, closed=True)
    return limit(far.algebra.simplified(summation(body, k, low, n)), n, INFINITY, (-1,), setting)


def _summands(body: Expr) -> tuple[Expr, ...]:
    factors = written_factors(body)
    for place, factor in enumerate(factors):
        if factor.op is Op.ADD:
            others = factors[:place] + factors[place + 1 :]
            return tuple(multiply((term, *others)) for term in factor.args)
    return (body,)


def _tabled(body: Expr, k: Expr, low: Expr, inside: Setting) -> Expr | None:
    values = (_matched(kernel, body, k, low, INFINITY, inside) for kernel in _ENDLESS)
    return next(filter(None, values), None)


def _magnitude(factor: Expr) -> Expr:
    if factor.op is Op.POW:
        return _magnitude(factor.args[0]) ** factor.args[1]
    return _f("abs", factor)


def _matched(
    kernel: Kernel, body: Expr, k: Expr, low: Expr, high: Expr, inside: Setting
) -> Expr | None:
    tidy = inside.algebra.simplified
    factors = written_factors(body)
    plain = [f for f in factors if k.key in f.unknowns and polynomial(f, k)]
    rest = multiply(f for f in factors if f not in plain)
    ratio = substitute(rest, {k: k + 1}) / rest
    for start in range(kernel.first, kernel.first + MAX_SKIPPED + 1):
        j, n = k - low + start, high - low + start
        r = tidy(ratio * kernel.weight(j, n) / kernel.weight(j + 1, n))
        weights = polynomial(substitute(multiply(plain), {k: k + low - start}), k)
        if k.key in r.unknowns or weights is None or not is_defined(r, inside):
            continue
        # At r = −1 the logarithmic series converges, but its derivatives do not.
        if not (
            _is_small(r, inside, ">") if plain and kernel.first else kernel.converges(r, inside)
        ):
            return None
        z, setting = inside.new_variable(k, body, low, high)
        skipped = (kernel.weight(number(i), n) * z**i for i in range(kernel.first, start))
        moments = [kernel.value(z, n) - add(skipped)]
        for _ in weights[1:]:
            moments.append(z * slope(moments[-1], z, setting))
        series = substitute(add(c * m for c, m in zip(weights, moments, strict=True)), {z: r})
        unit = substitute(rest, {k: low}) / (kernel.weight(number(start), n) * r**start)
        value = tidy(unit) * series
        return value if is_defined(value, inside) else None
    return None


def product(body: Expr, k: Expr, low: Expr, setting: Setting) -> Expr | None:
    """An endless product in which each factor above the line is a shift of one below it."""
    inside = setting.between(k, low, INFINITY, closed=True)
    (constant, _), *factors = inside.algebra.factors(body)
    above = [f for f, power in factors for _ in range(power)]
    below = [f for f, power in factors for _ in range(-power)]
    if constant != ONE or len(above) != len(below) or not is_continuous(body, k, inside):
        return None
    partial = []
    for factor in above:
        shifts = (
            (other, s)
            for s in range(-MAX_SHIFT, MAX_SHIFT + 1)
            for other in below
            if inside.algebra.is_zero(substitute(factor, {k: k + s}) - other)
        )
        if (found := next(shifts, None)) is None or not inside.holds(factor, "≠"):
            return None
        other, s = found
        below.remove(other)
        kept = factor if s > 0 else other
        ends = multiply(
            substitute(kept, {k: low + i}) / substitute(kept, {k: k + i}) for i in range(abs(s))
        )
        partial.append(ends if s > 0 else ONE / ends)
    return limit(multiply(partial), k, INFINITY, (-1,), setting)

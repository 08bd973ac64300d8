"""Whether an inequality that holds at every point tried is heading for a failure beyond them."""

from collections.abc import Iterator
from contextlib import suppress

from flint import arb, fmpq

from derive.engine.evaluate import plans, trial
from derive.engine.evaluate.frame import Meter
from derive.engine.evaluate.point import Cell, may_take
from derive.engine.evaluate.scalars import NoValue, ball, precision
from derive.engine.evaluate.space import Space
from derive.expr.tree import MIRRORED, Expr, Op

# Along each, a logarithm, or the logarithm of one, grows by equal steps.
_COUNTS = (fmpq(25), fmpq(50), fmpq(100))
_FAR = tuple(fmpq(2) ** k for k in (16, 64, 256))
_WAYS = (
    _FAR,
    *(tuple(sign * x**power for x in _FAR) for sign, power in ((-1, 1), (1, -1), (-1, -1))),
)
_BITS = 1024


def drifts(statement: Expr, space: Space, meter: Meter) -> bool:
    if statement.op is not Op.RELATION or statement.name not in MIRRORED:
        return False
    small, large = statement.args if statement.name in "<≤" else statement.args[::-1]
    if statement.has(Op.INTEGRAL, Op.LIMIT):  # too slow so far out
        return False
    for key in plans.symbols(space):
        for way in (_COUNTS,) if key in space.roles else _WAYS:
            with precision(_BITS), suppress(NoValue):
                if _is_closing(*_margins(large - small, key, way, space, meter)):
                    return True
    return False


def _margins(
    gap: Expr, key: str, way: tuple[fmpq, ...], space: Space, meter: Meter
) -> Iterator[arb]:
    for x in way:
        meter.allow()
        attempt = plans.Attempt(plans.generic(3).pinning({Cell(key): x}))
        if not may_take(space, key, x):
            raise NoValue
        if type(margin := ball(trial.admissible(space, attempt, meter).value(gap, {}))) is not arb:
            raise NoValue
        yield margin


def _is_closing(first: arb, second: arb, last: arb) -> bool:
    """Whether it falls as fast as ever, or would level off only below zero."""
    before, since = first - second, second - last
    if not (before > 0 and since > 0):
        return False
    return since > 0.9 * before or (
        4 * last > second and since * since / (before - since) > 1.1 * last
    )

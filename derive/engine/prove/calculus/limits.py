"""Limits, and whether an integral or a series runs away at one end.

Handles: one- and two-sided limits, at a point or at ±∞.
Method: substitution where the expression is continuous, and otherwise its expansion.
Owes: a side on which the expression is not defined does not count.
Misses: that a sum of several waves has no limit.
"""

from contextlib import suppress

from derive.engine.prove.calculus.asymptotics import ask
from derive.engine.prove.calculus.expansion import (
    LOG,
    LOG_LOG,
    Expansion,
    Expansions,
    OutsideDomain,
    Unknown,
)
from derive.engine.prove.calculus.values import NO_VALUE, are_equal, infinity, is_finite
from derive.engine.prove.logic.continuity import is_continuous
from derive.engine.prove.logic.polynomials import atoms, linear
from derive.engine.prove.logic.setting import INFINITIES, Setting
from derive.expr.substitution import substitute
from derive.expr.tree import INFINITY, ONE, PI, Expr, relation

BOTH = (1, -1)


def limit(
    body: Expr, x: Expr, point: Expr, sides: tuple[int, ...], setting: Setting
) -> Expr | None:
    """`sides` holds 1 for the limit from above, and −1 for that from below."""
    t, setting = setting.new_variable(x, body, point)
    body = substitute(body, {x: t})
    if point in INFINITIES:
        sides = sides[:1]
    elif is_continuous(body, t, setting.assuming(relation(t, "=", point))):
        return substitute(body, {t: point})
    values = []
    for side in sides:
        near = substitute(body, {t: _approach(t, point, side)})
        try:
            values.append(ask(_value, near, t, setting))
        except OutsideDomain:
            continue
        except Unknown:
            return NO_VALUE if _oscillates(near, t, setting) else None
    if len(values) < 2 or are_equal(values[0], values[1], setting):
        return next(iter(values), None)
    differ = not all(map(is_finite, values)) or setting.holds(values[0] - values[1], "≠")
    return NO_VALUE if differ else None


def _oscillates(expr: Expr, t: Expr, setting: Setting) -> bool:
    """Whether it is a wave that does not die down, plus something that settles."""
    for wave in (atom for atom in atoms(expr) if atom.name in ("sin", "cos")):
        if wave.unknowns != {t.key} or not (parts := linear(expr, wave)):
            continue
        if PI in setting.algebra.simplified(wave.args[0]).walk():  # sin πn does settle
            continue
        with suppress(Unknown):
            angle, height, rest = (ask(_value, e, t, setting) for e in (wave.args[0], *parts))
            lasts = not is_finite(height) or setting.holds(height, "≠")
            return not is_finite(angle) and lasts and is_finite(rest)
    return False


def _approach(t: Expr, point: Expr, side: int) -> Expr:
    if point in INFINITIES:
        return t if point == INFINITY else -t
    return point + ONE / t * side


def _value(arithmetic: Expansions, f: Expansion) -> Expr:
    if f.terms and arithmetic.compare(f.terms[0][0]) > 0:
        return infinity(arithmetic.sign(arithmetic.leading(f)[1]))
    return arithmetic.parts(f)[1]


def runaway(body: Expr, x: Expr, end: Expr, side: int, setting: Setting) -> int | None:
    """The sign of ∞ that the integral next to `end` comes to: 0 if it converges absolutely."""
    t, setting = setting.new_variable(x, body, end)
    near = substitute(body, {x: _approach(t, end, side)})
    try:
        return ask(_runaway, near if end in INFINITIES else near / t**2, t, setting)
    except Unknown:
        return None


def _runaway(arithmetic: Expansions, f: Expansion) -> int:
    borderline = ((LOG, -ONE), (LOG_LOG, -ONE))
    if f.size is None or arithmetic.compare(f.size, borderline) < 0:
        return 0
    return arithmetic.sign(arithmetic.leading(f)[1])

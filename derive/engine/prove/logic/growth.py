"""Carry an inequality from one point to all others: by its derivative, or by induction."""

from collections.abc import Iterator

from derive.engine.prove.logic.continuity import is_continuous
from derive.engine.prove.logic.goal import Goal, Plans
from derive.engine.prove.logic.setting import Setting
from derive.engine.prove.logic.standard import Lemma, subtracting
from derive.engine.prove.lowering import differentiate
from derive.expr.context import Trait
from derive.expr.substitution import substitute
from derive.expr.tree import INFINITY, ONE, ZERO, Expr, Op, symbol

MAX_SYMBOLS = 3


def by_derivative(goal: Goal) -> Plans:
    """The function is least at an anchor, since it falls towards it from either side."""
    if goal.expr.has(Op.CALL, Op.EXPECTATION, Op.PROBABILITY, Op.INTEGRAL):
        return
    symbols = _symbols(goal)
    for x in symbols:
        bounds = [bound for _, bound in goal.setting.bounds(x)]
        for anchor in dict.fromkeys((*bounds, ZERO, ONE, *(s for s in symbols if s != x))):
            start = substitute(goal.expr, {x: anchor})
            is_tight = goal.setting.algebra.is_zero(start)
            if is_tight or (not start.unknowns and goal.setting.holds(start, ">")):
                yield from _rising_from(anchor, x, goal, goal.strict and is_tight)


def _rising_from(anchor: Expr, x: Expr, goal: Goal, strict: bool) -> Plans:
    if strict and not goal.setting.holds(x - anchor, "≠"):
        return
    t, setting = goal.setting.new_variable(x, goal.expr)
    f = substitute(goal.expr, {x: t})
    slope = differentiate(Expr(Op.DERIVATIVE, (f, t)), setting.context)
    plan = []
    for low, high, direction in ((anchor, x, 1), (x, anchor, -1)):
        if goal.setting.holds(high - low, "≤"):
            continue
        within = setting.between(t, low, high, closed=False)
        if not is_continuous(f, t, setting.between(t, low, high, closed=True)):
            return
        if not is_continuous(slope, t, within):
            return
        plan.append(Goal(within.algebra.simplified(slope * direction), strict, within))
    yield plan


def by_induction(goal: Goal) -> Plans:
    for n in _symbols(goal):
        if not _counts(n, goal):
            continue
        for first in _first_values(n, goal.setting):
            m, setting = goal.setting.new_variable(n, goal.expr, trait=Trait.INTEGER)
            setting = setting.between(m, first, INFINITY, closed=True)
            f = substitute(goal.expr, {n: m})
            if not is_continuous(f, m, setting):
                continue
            base = goal.but(substitute(goal.expr, {n: first}))
            step = Goal(substitute(goal.expr, {n: m + 1}), goal.strict, setting)
            yield [base, step.weakly(step.expr - f)]
            for plan in subtracting(Lemma(f, goal.strict), step):
                yield [base, *plan]


def _counts(n: Expr, goal: Goal) -> bool:
    """Whether n is an integer that bounds a sum, or stands in an exponent or a factorial."""
    places = (
        node.args[-1]
        for node in goal.expr.walk()
        if node.op in (Op.SUM, Op.PRODUCT, Op.POW) or node.name == "factorial"
    )
    return any(n.key in place.unknowns for place in places) and goal.setting.is_integer(n)


def _first_values(n: Expr, setting: Setting) -> Iterator[Expr]:
    """The greatest known number that n is not below."""
    bounds = [b + 1 if sign == ">" else b for sign, b in setting.bounds(n) if sign in ">≥"]
    values = [setting.algebra.simplified(bound) for bound in (*bounds, ONE, ZERO)]
    whole = [v for v in values if (k := v.rational) is not None and k.denominator == 1]
    reached = [value for value in whole if setting.holds(n - value, "≥")]
    yield from sorted(reached, key=lambda value: value.rational or 0)[-1:]


def _symbols(goal: Goal) -> list[Expr]:
    context = goal.setting.context
    names = dict.fromkeys(node.name for node in goal.expr.walk() if node.op is Op.SYMBOL)
    plain = (
        name
        for name in names
        if name in goal.expr.unknowns
        and context.shape(name) == (ONE, ONE)
        and not context.has_trait(name, Trait.RANDOM)
    )
    return [symbol(name) for name in plain][:MAX_SYMBOLS]

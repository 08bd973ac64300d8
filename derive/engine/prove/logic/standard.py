"""Subtract from an inequality a multiple of a fact, or of a standard inequality about its parts."""

from collections.abc import Callable, Iterator, Mapping
from itertools import combinations
from typing import NamedTuple

from derive.engine.prove.logic.goal import Goal, Plans
from derive.engine.prove.logic.polynomials import atoms, linear, pointwise
from derive.engine.prove.logic.rearranging import signed_terms
from derive.engine.prove.logic.termwise import AGGREGATES, Aggregate, opened
from derive.engine.prove.lowering.parts import is_endless, written_factors
from derive.expr.functions import about
from derive.expr.tree import ONE, E, Expr, Op, add, function, multiply, number

MAX_FACTORS = 4


class Lemma(NamedTuple):
    """`expr` ≥ 0, given the goals in `needs`."""

    expr: Expr
    strict: bool = False
    needs: tuple[Goal, ...] = ()


class Curve(NamedTuple):
    """A convex function (`bend` 1) or a concave one (−1), applied to `inner`."""

    inner: Expr
    at: Callable[[Expr], Expr]
    bend: int
    only_for: str = ""  # the sign that its argument must have


# Quantities that are never negative, given f(u) and u.
_BOUNDS: Mapping[str, Callable[[Expr, Expr], tuple[Expr, ...]]] = {
    "exp": lambda f, u: (f - u - 1,),
    "log": lambda f, u: (u - 1 - f, f - 1 + ONE / u),
    "sin": lambda f, u: (function("abs", u) - f, function("abs", u) + f),
    "cos": lambda f, u: (f - 1 + u**2 / 2,),
    "floor": lambda f, u: (u - f, f + 1 - u),
    "ceil": lambda f, u: (f - u, u + 1 - f),
}


def by_facts(goal: Goal) -> Plans:
    facts = [half.upright() for fact in goal.setting.known for half in fact.halves()]
    about = (f for f in facts if f.is_inequality and f.expr.unknowns & goal.expr.unknowns)
    for fact in about:
        yield from subtracting(Lemma(fact.expr, 0 not in fact.signs), goal)


def by_bounds(goal: Goal) -> Plans:
    logs = [atom for atom in atoms(goal.normal) if atom.name == "log" and atom.unknowns]
    ratios = (function("log", a.args[0] / b.args[0]) for a, b in combinations(logs[:3], 2))
    for node in dict.fromkeys((*pointwise(goal.expr), *ratios)):
        match node:
            case Expr(Op.POW, (base, inner)) if base == E:
                bounds = _BOUNDS["exp"](node, inner)
            case Expr(Op.FUNCTION, (inner,), name):
                low, high, _ = about(node).range
                ends = (high - node, node - low) if low and high else ()
                bounds = (*ends, *(_BOUNDS[name](node, inner) if name in _BOUNDS else ()))
            case _:
                continue
        for bound in bounds:
            yield from subtracting(Lemma(bound), goal)


def by_means(goal: Goal) -> Plans:
    terms = signed_terms(goal.normal)
    parts = [term for term, sign in terms if sign > 0 and goal.setting.holds(term, "≥")]
    if 2 < len(parts) <= MAX_FACTORS:
        geometric = Expr(Op.ROOT, (multiply(parts), number(len(parts))))
        yield [goal.but(goal.expr - add(parts) + geometric * len(parts))]


def by_cauchy_schwarz(goal: Goal) -> Plans:
    for whole in _aggregates(goal.normal, goal):
        for u, v in _splits(whole.body):
            gap = whole.of(u**2) * whole.of(v**2) - whole.of(whole.body) ** 2
            yield from subtracting(Lemma(gap), goal)


def by_jensen(goal: Goal) -> Plans:
    for expr in dict.fromkeys((goal.expr, goal.normal)):
        for whole, weight, curve in (*_curves_of_means(expr, goal), *_means_of_curves(expr, goal)):
            total = whole.of(weight)
            mean = whole.of(weight * curve.inner) / total
            gap = whole.of(weight * curve.at(curve.inner)) - total * curve.at(mean)
            inner = whole.setting.where_defined(whole.body)
            needs = [Goal(weight, False, inner), goal.strictly(total)]
            if curve.only_for:
                needs.append(Goal(curve.inner, curve.only_for == ">", inner))
            yield from subtracting(Lemma(gap * curve.bend, needs=tuple(needs)), goal)


def _curves_of_means(expr: Expr, goal: Goal) -> Iterator[tuple[Aggregate, Expr, Curve]]:
    for curve in filter(None, map(_curve, dict.fromkeys(pointwise(expr)))):
        nodes = [atom for atom in atoms(curve.inner) if atom.op in AGGREGATES]
        for node in nodes if len(nodes) == 1 else ():
            parts, whole = linear(curve.inner, node), opened(node, goal.setting)
            if parts is None or whole is None or whole.variables & parts[0].unknowns:
                continue
            for weight, value in _splits(whole.body, ordered=True):
                inner = parts[0] * whole.of(weight) * value + parts[1]
                yield whole, weight, curve._replace(inner=inner)


def _means_of_curves(expr: Expr, goal: Goal) -> Iterator[tuple[Aggregate, Expr, Curve]]:
    for whole in _aggregates(expr, goal):
        factors = written_factors(whole.body)
        for k, factor in enumerate(factors):
            if (curve := _curve(factor)) and whole.variables & factor.unknowns:
                weight = multiply(f for f in factors[:k] + factors[k + 1 :] if f != -ONE)
                yield whole, weight, curve
                if factor.name == "log":  # the second is the log-sum inequality
                    yield whole, weight, curve._replace(inner=ONE / curve.inner)
                    yield whole, weight, curve._replace(inner=curve.inner / weight)


def _curve(node: Expr) -> Curve | None:
    match node:
        case Expr(Op.FUNCTION, (inner,), "exp" | "abs" | "cosh" as name):
            return Curve(inner, lambda u: function(name, u), 1)
        case Expr(Op.FUNCTION, (inner,), "log"):
            return Curve(inner, lambda u: function("log", u), -1, ">")
        case Expr(Op.ROOT, (inner, degree)) if (degree.rational or 0) > 1:
            return Curve(inner, lambda u: Expr(Op.ROOT, (u, degree)), -1, "≥")
        case Expr(Op.POW, (base, exponent)) if base == E:
            return Curve(exponent, lambda u: E**u, 1)
        case Expr(Op.POW, (base, exponent)) if p := exponent.rational:
            sign = ">" if p < 0 else "" if p % 2 == 0 else "≥"
            return Curve(base, lambda u: u**exponent, -1 if 0 < p < 1 else 1, sign)
        case Expr(Op.DIV, (top, bottom)) if top == ONE:
            return Curve(bottom, lambda u: ONE / u, 1, ">")
    return None


def _aggregates(expr: Expr, goal: Goal) -> Iterator[Aggregate]:
    nodes = dict.fromkeys(node for node in pointwise(expr) if node.op in AGGREGATES)
    return filter(None, (opened(node, goal.setting) for node in nodes))


def _splits(body: Expr, ordered: bool = False) -> Iterator[tuple[Expr, Expr]]:
    """The ways to write a body as a product of two."""
    factors = written_factors(body)
    if len(factors) > MAX_FACTORS:
        factors = [body]
    places = range(len(factors))
    for size in range(len(factors) if ordered else len(factors) // 2 + 1):
        for chosen in combinations(places, size):
            others = (factors[k] for k in places if k not in chosen)
            yield multiply(factors[k] for k in chosen), multiply(others)


def subtracting(lemma: Lemma, goal: Goal) -> Plans:
    """Take away the multiple of a lemma that cancels one of the goal's atoms."""
    algebra = goal.setting.algebra
    target, known = goal.normal, algebra.simplified(lemma.expr)
    present, tried = atoms(target), set()
    # A series, integral or expectation that the goal does not mention might not exist.
    if any(_may_diverge(atom) and atom not in present for atom in atoms(known)):
        return
    for atom in atoms(known):
        if not (atom.unknowns and (own := linear(known, atom)) and (its := linear(target, atom))):
            continue
        multiple = algebra.simplified(its[0] / own[0])
        if multiple in tried or not goal.setting.holds(multiple, "≥"):
            continue
        tried.add(multiple)
        if all(goal.setting.holds(f, "≠") for f, power in algebra.factors(multiple) if power < 0):
            has_margin = lemma.strict and goal.setting.holds(multiple, ">")
            rest = algebra.simplified(goal.expr - multiple * lemma.expr)
            yield [goal.weakly(rest) if has_margin else goal.but(rest), *lemma.needs]


def _may_diverge(atom: Expr) -> bool:
    return is_endless(atom.args[2]) if atom.op is Op.SUM else atom.op in AGGREGATES

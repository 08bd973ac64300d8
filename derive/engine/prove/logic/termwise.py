"""Compare sums, integrals and expectations term by term."""

from collections.abc import Callable
from typing import NamedTuple

from derive.engine.prove.logic.goal import Goal, Plans
from derive.engine.prove.logic.polynomials import atoms, linear
from derive.engine.prove.logic.setting import INFINITIES, Setting
from derive.engine.prove.lowering.parts import random_keys
from derive.expr.substitution import substitute
from derive.expr.tree import ONE, Expr, Op, add

AGGREGATES = (Op.SUM, Op.INTEGRAL, Op.EXPECTATION)
MAX_PEELED = 4


class Aggregate(NamedTuple):
    """A positive linear operator, opened so that its body can be reasoned about."""

    body: Expr
    variables: frozenset[str]  # what the body may depend on that does not come out
    setting: Setting
    of: Callable[[Expr], Expr]


def opened(node: Expr, setting: Setting) -> Aggregate | None:
    if node.op is Op.EXPECTATION:
        random = random_keys(node, setting.context)
        return Aggregate(
            node.args[0], random, setting, lambda b: node.with_args((b, *node.args[1:]))
        )
    over = node.args[2]
    if node.op is Op.INTEGRAL and over.op is Op.RANGE and not setting.is_ordered(*over.args):
        return None
    if setting.context.shape(node.args[1].key) != (ONE, ONE):
        return None
    body, x, inner = setting.inside(node)
    return Aggregate(body, frozenset((x.key,)), inner, lambda b: node.with_args((b, x, over)))


def termwise(goal: Goal) -> Plans:
    if goal.expr.has(*AGGREGATES):
        for expr in dict.fromkeys((goal.expr, goal.normal)):
            yield from _as_one(goal.but(expr))


def _as_one(goal: Goal) -> Plans:
    rest, weighted = goal.expr, []
    for node in (atom for atom in atoms(goal.expr) if atom.op in AGGREGATES):
        parts = linear(rest, node)
        if parts is None or parts[0].has(*AGGREGATES):
            return
        weighted.append((parts[0], node))
        rest = parts[1]
    if not weighted or (shared := _shared([node for _, node in weighted], goal.setting)) is None:
        return
    whole = opened(shared.with_args((goal.expr, *shared.args[1:])), goal.setting)
    if whole is None or any(whole.variables & weight.unknowns for weight, _ in weighted):
        return
    body = add(weight * _body(node, whole) for weight, node in weighted)
    rest = add((rest, *(w * term for w, node in weighted for term in _beyond(node, shared, goal))))
    yield [goal.but(rest), Goal(body, False, whole.setting)]
    size = whole.of(ONE)
    is_finite = shared.op is Op.EXPECTATION or (
        shared.args[2].op is Op.RANGE and not set(shared.args[2].args) & set(INFINITIES)
    )
    if is_finite and not whole.variables & rest.unknowns and goal.setting.holds(size, ">"):
        yield [Goal(body + rest / size, goal.strict, whole.setting)]


def _body(node: Expr, whole: Aggregate) -> Expr:
    if node.op is Op.EXPECTATION:
        return node.args[0]
    return substitute(node.args[0], {node.args[1]: whole.of(ONE).args[1]})


def _shared(nodes: list[Expr], setting: Setting) -> Expr | None:
    """The first node, over the range common to all; sums may differ by a few end terms."""
    first = nodes[0]
    skipped = 1 if first.op is Op.EXPECTATION else 2
    if any((node.op, node.name) != (first.op, first.name) for node in nodes):
        return None
    if all(node.args[skipped:] == first.args[skipped:] for node in nodes):
        return first
    if first.op is not Op.SUM or any(node.args[2].op is not Op.RANGE for node in nodes):
        return None
    ends = []
    for side, innermost in ((0, max), (1, min)):
        found = [node.args[2].args[side] for node in nodes]
        offsets = {_offset(end, found[0], setting): end for end in found}
        if None in offsets:
            return None
        ends.append(offsets[innermost(k for k in offsets if k is not None)])
    low, high = ends
    if not setting.is_ordered(low - 1, high):
        return None
    return first.with_args((*first.args[:2], Expr(Op.RANGE, (low, high))))


def _offset(end: Expr, origin: Expr, setting: Setting) -> int | None:
    if end == origin:
        return 0
    gap = setting.algebra.simplified(end - origin).rational
    return int(gap) if gap is not None and gap.denominator == 1 and abs(gap) <= MAX_PEELED else None


def _beyond(node: Expr, shared: Expr, goal: Goal) -> list[Expr]:
    """The terms of a sum that lie outside the shared range."""
    if node.op is not Op.SUM or node.args[2] == shared.args[2]:
        return []
    body, index, over = node.args
    (low, high), (start, stop) = over.args, shared.args[2].args
    points = [low + k for k in range(_offset(start, low, goal.setting) or 0)]
    points += [high - k for k in range(_offset(high, stop, goal.setting) or 0)]
    return [substitute(body, {index: point}) for point in points]

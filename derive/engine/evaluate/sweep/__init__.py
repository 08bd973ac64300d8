"""A relation at a dozen points in one pass, in floating point: the cheap first look.

Method: `draws` gives the unknowns their values, and `lanes` evaluates. The facts are then checked.
Owes: where the sides differ is only a lead, which exact evaluation must confirm.
"""

from collections.abc import Iterator
from math import isfinite
from typing import NamedTuple

from flint import fmpq

from derive.engine.evaluate.point import Cell
from derive.engine.evaluate.scalars import Unsupported
from derive.engine.evaluate.space import Space, unquantified
from derive.engine.evaluate.sweep.draws import ROUNDS, Draw
from derive.engine.evaluate.sweep.lanes import KNOWN_OPS, Lanes
from derive.engine.evaluate.truth import ORDERS
from derive.expr.context import SCALAR, Trait
from derive.expr.tree import ONE, Expr, Op
from derive.model.budget import tick

ENOUGH = 8  # points

_MAX_NODES = 600
_MAX_LEADS = 3
_ROUNDING, _SAMPLING, _GROSS = 1e-11, 1e-6, 1e-3  # relative gaps
_PLAIN = frozenset((Trait.INTEGER,))


class Swept(NamedTuple):
    agreed: int = 0  # distinct points
    leads: tuple[dict[Cell, fmpq], ...] = ()  # points at which it seems to fail
    fails: bool = False  # at most points, and by far more than rounding


def sweep(statement: Expr, space: Space) -> Swept:
    if not _suits(statement, space):
        return Swept()
    tick(statement.size() // 8)
    allowed = _SAMPLING if Op.DERIVATIVE in space.ops or Op.INTEGRAL in space.ops else _ROUNDING
    seen: set[object] = set()
    for points in ROUNDS:
        draw = Draw(space, points)
        try:
            gaps = _gaps(statement, space, draw.lanes)
        except (Unsupported, OverflowError):
            return Swept()
        seen.update(draw.identities([point for point, gap in gaps.items() if gap <= allowed]))
        if failed := [point for point, gap in gaps.items() if gap > allowed]:
            fails = sum(gap > _GROSS for gap in gaps.values()) > max(len(gaps) / 2, 2)
            return Swept(len(seen), tuple(map(draw.pins, failed[:_MAX_LEADS])), fails)
        if len(seen) >= ENOUGH:
            break
    return Swept(len(seen))


def _suits(statement: Expr, space: Space) -> bool:
    declared = space.context.declarations
    return (
        statement.name in ORDERS
        and bool(statement.unknowns)
        and space.ops <= KNOWN_OPS
        and not space.is_complex
        and statement.size() <= _MAX_NODES
        and all(known.shape == SCALAR and known.traits <= _PLAIN for known in declared.values())
        and all(fact.name != "=" or fact in space.giving for fact in space.facts)
    )


def _gaps(statement: Expr, space: Space, at: Lanes) -> dict[int, float]:
    """By how much it fails, at each point where the facts hold and the sides have values."""
    signs = ORDERS[statement.name]
    admitted = at.value(Expr(Op.AND, tuple(_facts(space))))
    # Rounding goes by the size of the terms, which may cancel.
    terms = [term for side in statement.args if side.op is Op.ADD for term in side.args]
    columns = zip(*map(at.value, (*statement.args, *terms)), strict=True)
    found = {}
    for point, holds, values in zip(at.points, admitted, columns, strict=True):
        if holds == 1 and isfinite(gap := values[0] - values[1]):
            size = gap and abs(gap) / max(map(abs, values))
            if 0 not in signs and size <= _SAMPLING:
                found[point] = _GROSS  # too close to tell
            else:
                found[point] = 0.0 if (gap > 0) - (gap < 0) in signs else size
    return found


def _facts(space: Space) -> Iterator[Expr]:
    for fact in space.facts:
        if fact.op is Op.FORALL:
            yield from (_of_first_member(*part) for part in unquantified(fact))
        elif fact not in space.giving:
            yield fact


def _of_first_member(bound: Expr, indices: frozenset[str]) -> Expr:
    """Every member is drawn within a bound on its family, so one speaks for all."""
    member = next((side for side in bound.args if side.op is Op.MEMBER), None)
    if (
        bound.op is not Op.RELATION
        or bound.name in "=≠"
        or member is None
        or any(side.unknowns & indices for side in bound.args if side is not member)
        or (bound.name == "∈" and bound.args[1].op not in (Op.SET, Op.INTERVAL))
    ):
        raise Unsupported("a fact about every index is not a bound")
    first = member.with_args([ONE] * len(member.args))
    return bound.with_args(first if side is member else side for side in bound.args)

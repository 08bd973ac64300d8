"""The order in which points are tried: simple ones, then generic and special ones in turn."""

from collections.abc import Iterator
from itertools import chain, pairwise, product, zip_longest
from typing import NamedTuple

from flint import fmpq

from derive.engine.evaluate.point import Cell, Plan, may_take
from derive.engine.evaluate.space import Space
from derive.expr.tree import ONE, ZERO, Expr, Op, relation, symbol


def _pool(numerators: range | tuple[int, ...], denominator: int = 1) -> tuple[fmpq, ...]:
    return tuple(fmpq(k, denominator) for k in numerators)


def _signed(pool: tuple[fmpq, ...]) -> tuple[fmpq, ...]:
    return (*pool, *(-x for x in pool))


SMALL = _pool((1, 2, 3))
SIGNED = _signed(SMALL)
FRACTIONS = _pool(range(1, 23), 23)
MIXED = _signed(_pool(range(2, 48, 3), 21))
POSITIVE = _pool(range(8, 60, 3), 7)
NEGATIVE = tuple(-x for x in FRACTIONS + POSITIVE)
WIDE = _signed(_pool(range(10, 400, 13), 11))
_SLIGHT = _pool(range(1, 20), 97)
_SPECIAL_POOLS = (
    _pool((0, 1)),
    _pool(range(-2, 3)),
    _signed(_pool((1, 2, 3, 4), 2)),
    _SLIGHT,
    _signed(_pool(range(101, 1000, 37))),
    _signed(_pool((1, 3, 7), 10**6)),
    _pool((10**4, 10**6, 10**9, 10**12)),
    _pool((10**40, 10**400)),
    (fmpq(1, 10**40), fmpq(1, 10**400)),
    _pool((-(10**4), -(10**6), -(10**9))),
)
_SIZES = ((2,), (3, 2), (1,), (2, 3, 4), (3,), (4, 1, 2), (2, 3), (5,), (3, 5, 2), (6, 4))
_GENERIC_POOLS = (MIXED, FRACTIONS, WIDE, POSITIVE, MIXED, SIGNED, NEGATIVE)
_GENERIC = 21
_SIMPLE = ((SMALL, (2,)), (SMALL, (1,)), (SIGNED, (2, 3)))
_MAX_LANDMARKS = 12
_MAX_SYMBOLS = 4
_MAX_SEAMS = 8
_COMPARING = ("min", "max", "<", "≤", ">", "≥", "≠", "=")
_COSTLY = (Op.INTEGRAL, Op.LIMIT)
_KINKED = ("abs", "sign", "log", "floor", "ceil")


class Attempt(NamedTuple):
    plan: Plan
    aim: tuple[Expr, ...] = ()  # equations to satisfy beside the facts, if that can be done


def generic(seed: int) -> Plan:
    return Plan(seed, _GENERIC_POOLS[seed % len(_GENERIC_POOLS)], _SIZES[seed % len(_SIZES)])


def attempts(space: Space, simple_first: bool) -> Iterator[Attempt]:
    simple = (Attempt(Plan(100 + k, *recipe)) for k, recipe in enumerate(_SIMPLE))
    usual = (Attempt(generic(seed)) for seed in range(_GENERIC))
    if not space.unknowns and not space.ops & {Op.SUM, Op.PRODUCT, Op.PROBABILITY}:
        yield next(usual)
        return
    if not simple_first:
        yield next(usual)
        yield next(usual)
    yield from simple
    rounds = zip_longest(usual, _at_landmarks(space), _unusual(), _at_seams(space))
    yield from filter(None, chain.from_iterable(rounds))


def _unusual() -> Iterator[Attempt]:
    for seed, (_, pool) in enumerate(product(range(3), _SPECIAL_POOLS), 200):
        yield Attempt(Plan(seed, pool, _SIZES[seed % 7]))


def _landmarks(space: Space) -> list[fmpq]:
    """The numbers in the statement, then their neighbours and what lies between them."""
    written = dict.fromkeys(
        fmpq(value.numerator, value.denominator)
        for node in space.nodes(Op.NUMBER, Op.DIV)
        if len(node.name) < 30 and (value := node.rational) is not None
    )
    marks = list(written)[:_MAX_LANDMARKS]
    ordered = sorted({*marks, fmpq(0)})
    between = [(a + b) / 2 for a, b in pairwise(ordered)]
    near = [x + d for d in _signed(_pool((1000, 1), 1000)) for x in marks]
    found = [
        *marks,
        *_pool((0, 1000, 1, 2, 3, 4, 5, 6, 7, 8, 50)),
        *between,
        *near,
        *(2 * x for x in marks),
    ]
    return list(dict.fromkeys(chain.from_iterable((x, -x) for x in found)))


def _symbols(space: Space) -> list[str]:
    """The first few that are free numbers."""
    free = (key for key in space.unknowns if not key.endswith(("_", "()")))
    return [key for key in free if not (space.is_shaped(key) or key in space.derived)][
        :_MAX_SYMBOLS
    ]


def _at_landmarks(space: Space) -> Iterator[Attempt]:
    """Each symbol there in turn, and then everything at once."""
    symbols = _symbols(space)
    for seed, mark in enumerate(_landmarks(space), 300):
        plan = generic(seed)._replace(sizes=(2, 3))
        for key in symbols:
            if may_take(space, key, mark):
                yield Attempt(plan.pinning({Cell(key): mark}))
        if len(space.unknowns) > 1 or not symbols:
            yield Attempt(plan._replace(pool=(mark,)))


def _seams(space: Space) -> Iterator[Expr]:
    """Where an expression changes its piece or leaves its domain, each of these is zero."""
    for node in space.nodes(Op.FUNCTION, Op.ROOT, Op.RELATION):
        if node.op is Op.ROOT or (node.name in _KINKED and node.op is Op.FUNCTION):
            yield node.args[0]
        elif node.name in _COMPARING and len(node.args) == 2 and not _is_given(node, space):
            yield node.args[0] - node.args[1]


def _is_given(node: Expr, space: Space) -> bool:
    return node.name == "=" and node in space.exprs


def _at_seams(space: Space) -> Iterator[Attempt]:
    free = frozenset(space.unknowns)
    seams = [
        seam
        for seam in dict.fromkeys(_seams(space))
        if seam.unknowns and seam.unknowns <= free and not seam.has(*_COSTLY)
    ]
    levels = (ZERO, ONE / 64, -ONE / 64, ZERO, ONE, -ONE)
    aims: list[tuple[Expr, ...]] = [
        (relation(seam, "=", level),) for level in levels for seam in seams[:_MAX_SEAMS]
    ]
    if len(seams) > 1:
        aims.insert(1, tuple(relation(seam, "=", ONE) for seam in seams[:_MAX_SEAMS]))
    for seed, aim in enumerate((*_extremes(space), *aims), 400):
        yield Attempt(generic(seed)._replace(sizes=(2,)), aim)


def _extremes(space: Space) -> list[tuple[Expr, ...]]:
    """An inequality comes nearest to failing where its gap is stationary."""
    claim = space.exprs[0]
    reals = [symbol(key) for key in _symbols(space) if key in claim.unknowns - space.roles.keys()]
    if claim.op is not Op.RELATION or claim.name not in "<≤>≥≠" or not reals or claim.has(*_COSTLY):
        return []
    gap = claim.args[0] - claim.args[1]
    return [tuple(relation(Expr(Op.DERIVATIVE, (gap, x)), "=", ZERO) for x in reals)] * 4

"""Find and replace the parts of an expression by where they stand."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from derive.expr.tree import BINDERS, ONE, ZERO, Expr, Op

Path = tuple[int, ...]

# What a step sets out to evaluate.
OPERATIONS = (Op.DERIVATIVE, Op.INTEGRAL, Op.ANTIDERIVATIVE, Op.LIMIT, Op.BETWEEN)
TOTALS = (Op.INTEGRAL, Op.LIMIT)  # different bodies can have the same one
STATEMENTS = (Op.RELATION, Op.AND, Op.OR, Op.NOT)
UNITS = ("%", "°")  # the styles of a number that is written with a sign after it
_UNWRITTEN = (Op.ADD, Op.MUL, Op.RANGE, Op.TUPLE, Op.POW, Op.UNSTATED)


class Site(NamedTuple):
    node: Expr
    path: Path
    above: Site | None
    bound: tuple[Expr, ...]  # the variables that are bound here

    @property
    def parent(self) -> Expr | None:
        return self.above.node if self.above else None

    def stands_in(self, *ops: Op, at: int | None = None) -> bool:
        """Whether the node is an argument of one of `ops`, and the one numbered `at`."""
        return self.above is not None and self.above.node.op in ops and at in (None, self.path[-1])

    def ancestors(self) -> Iterator[Site]:
        site = self.above
        while site:
            yield site
            site = site.above


def sites(expr: Expr) -> list[Site]:
    """Parents first, in reading order."""
    found, pending = [], [Site(expr, (), None, ())]
    while pending:
        node, path, _, bound = site = pending.pop()
        found.append(site)
        for k in reversed(range(len(node.args))):
            inside = (*bound, node.args[1]) if k == 0 and node.op in BINDERS else bound
            pending.append(Site(node.args[k], (*path, k), site, inside))
    return found


def with_arg(node: Expr, k: int, new: Expr) -> Expr:
    return node.with_args((*node.args[:k], new, *node.args[k + 1 :]))


def replaced(expr: Expr, path: Path, new: Expr) -> Expr:
    """Nodes off the path keep their identity, and so their place in the source."""
    return with_arg(expr, path[0], replaced(expr.args[path[0]], path[1:], new)) if path else new


def joined(op: Op, items: Iterable[Expr]) -> Expr:
    kept = tuple(items)
    return Expr(op, kept) if len(kept) > 1 else kept[0] if kept else ZERO if op is Op.ADD else ONE


def operands(op: Op, expr: Expr) -> tuple[Expr, ...]:
    """The terms or factors of `expr`, which may be its only one."""
    return expr.args if expr.op is op else (expr,)


def without(node: Expr, k: int) -> Expr:
    return joined(node.op, (*node.args[:k], *node.args[k + 1 :]))


def unsigned(term: Expr) -> Expr:
    return term.args[0] if term.op is Op.NEG else term


def negated(term: Expr) -> Expr:
    return term.args[0] if term.op is Op.NEG else -term


def scaled(node: Expr, factor: Expr, after: bool = False) -> Expr:
    if factor.op is Op.NEG or node.op is Op.NEG:
        product = scaled(unsigned(node), unsigned(factor), after)
        return product if factor.op is node.op else -product
    if ONE in (node, factor):
        return node if factor == ONE else factor
    if node.op is Op.DIV and node.args[0] == ONE and factor.op is not Op.DIV:
        return with_arg(node, 0, factor)
    after |= node.op is Op.NUMBER and factor.rational is None
    old, new = operands(Op.MUL, node), operands(Op.MUL, factor)
    return Expr(Op.MUL, (*old, *new) if after else (*new, *old))


def flattened(expr: Expr) -> Expr:
    """Without the nesting of sums and products that their text need not show."""

    def flat(node: Expr) -> Expr:
        if node.op is Op.MUL and node.args[0].op is Op.NEG:
            return -flat(with_arg(node, 0, node.args[0].args[0]))
        if node.op in (Op.ADD, Op.MUL):
            return joined(node.op, (item for arg in node.args for item in operands(node.op, arg)))
        return node

    return expr.transform(flat)


def size(expr: Expr) -> int:
    """About how many tokens it takes to write."""
    if expr.op is Op.DIV and expr.rational is not None:
        return 1
    return (expr.op not in _UNWRITTEN) + sum(map(size, expr.args))


def unshared(these: Sequence[Expr], those: Sequence[Expr]) -> tuple[list[Expr], list[Expr]]:
    """What each list has that the other lacks, counting repeats."""
    own, rest = [], list(those)
    for item in these:
        if item in rest:
            rest.remove(item)
        else:
            own.append(item)
    return own, rest


def narrowings(left: Expr, right: Expr) -> Iterator[tuple[Expr, Expr]]:
    """The two sides, then ever smaller parts of them outside which they are the same."""
    yield left, right
    if left.op is right.op and left.op in (Op.ADD, Op.MUL):
        own, others = unshared(left.args, right.args)
        if own and others and len(own) < len(left.args):
            yield from narrowings(joined(left.op, own), joined(left.op, others))
    elif (left.op, left.name, len(left.args)) == (right.op, right.name, len(right.args)):
        differing = [(a, b) for a, b in zip(left.args, right.args, strict=True) if a != b]
        if len(differing) == 1:
            yield from narrowings(*differing[0])

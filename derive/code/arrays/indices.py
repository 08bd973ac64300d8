"""Arithmetic on indices and sizes, kept in one spelling so that equal ones look alike."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from itertools import count
from operator import eq, ge, gt, le, lt, ne

from derive.expr.substitution import substitute
from derive.expr.tree import FALSE, ONE, TRUE, ZERO, Expr, Op, add, number, relation, symbol

_ORDERS = {"=": eq, "≠": ne, "<": lt, "≤": le, ">": gt, "≥": ge}
_serial = count()


def new_index() -> Expr:
    """No Python name is spelt like it, and no other index."""
    return symbol(f"k·{next(_serial)}")


@lru_cache(maxsize=4096)
def terms(expr: Expr) -> Mapping[Expr, Fraction]:
    """The coefficient of each part that is not linear; the constant is that of ONE."""
    if (value := expr.rational) is not None:
        return {ONE: value} if value else {}
    if expr.op is Op.ADD:
        total: dict[Expr, Fraction] = {}
        for arg in expr.args:
            for part, weight in terms(arg).items():
                total[part] = total.get(part, 0) + weight
        return {part: weight for part, weight in total.items() if weight}
    if expr.op is Op.NEG:
        return {part: -weight for part, weight in terms(expr.args[0]).items()}
    if expr.op is Op.MUL and len(expr.args) == 2:
        for first, second in (expr.args, expr.args[::-1]):
            if (scale := constant(first)) is not None:
                return {part: scale * weight for part, weight in terms(second).items() if scale}
    return {expr: Fraction(1)}


def constant(expr: Expr) -> Fraction | None:
    if expr.unknowns and expr.op not in (Op.ADD, Op.NEG, Op.MUL):
        return None
    found = terms(expr)
    return found.get(ONE, Fraction(0)) if found.keys() <= {ONE} else None


def whole(expr: Expr) -> int | None:
    value = constant(expr)
    return int(value) if value is not None and value.denominator == 1 else None


def normal(expr: Expr) -> Expr:
    if not expr.args:
        return expr
    ordered = sorted(terms(expr).items(), key=lambda term: (term[0] == ONE, repr(term[0])))
    return add(
        number(weight) if part == ONE else part if weight == 1 else number(weight) * part
        for part, weight in ordered
    )


def solved(variable: Expr, zero: Expr) -> Expr | None:
    """The value of `variable` that makes `zero` vanish, if it takes no division."""
    weight = terms(zero).get(variable, 0)
    if abs(weight) != 1:
        return None
    value = normal(variable - number(weight) * zero)
    return None if variable.key in value.unknowns else value


def compared(left: Expr, sign: str, right: Expr) -> Expr:
    if (gap := constant(left - right)) is None:
        return relation(left, sign, right)
    return TRUE if _ORDERS[sign](gap, 0) else FALSE


def all_of(conditions: Iterable[Expr]) -> Expr:
    parts = [part for each in conditions for part in (each.args if each.op is Op.AND else (each,))]
    return FALSE if FALSE in parts else parts[0] if len(parts) == 1 else Expr(Op.AND, tuple(parts))


def negated(condition: Expr) -> Expr:
    return {TRUE: FALSE, FALSE: TRUE}.get(condition) or Expr(Op.NOT, (condition,))


def choice(condition: Expr, then: Expr, otherwise: Expr) -> Expr:
    if condition == TRUE or then == otherwise:
        return then
    return otherwise if condition == FALSE else Expr(Op.CASES, (then, condition, otherwise, TRUE))


def _tidy_node(node: Expr) -> Expr:
    match node.op:
        case Op.ENTRY:
            return node.with_args((node.args[0], *map(normal, node.args[1:])))
        case Op.MEMBER | Op.RANGE:
            return node.with_args(map(normal, node.args))
        case Op.RELATION if node.name in _ORDERS:
            return compared(node.args[0], node.name, node.args[1])
        case Op.AND:
            return all_of(node.args)
        case Op.CASES:
            return choice(node.args[1], node.args[0], node.args[2])
    return node


def replaced(expr: Expr, values: Mapping[Expr, Expr]) -> Expr:
    """Substitute, and settle the indices and conditions that this decides."""
    found = substitute(expr, values)
    return found if found is expr else found.transform(_tidy_node)


@dataclass(frozen=True)
class Ranges:
    """The ends of each running index, outermost first. Every size is at least 1."""

    sizes: frozenset[str] = frozenset()
    running: Mapping[Expr, tuple[Expr, Expr]] = field(default_factory=dict)

    def within(self, index: Expr, low: Expr, high: Expr) -> Ranges:
        return Ranges(self.sizes, {**self.running, index: (low, high)})

    def lowest(self, expr: Expr) -> Expr:
        for index, (low, high) in reversed(list(self.running.items())):
            if weight := terms(expr).get(index):
                expr = expr + number(weight) * ((low if weight > 0 else high) - index)
        return normal(expr)

    def highest(self, expr: Expr) -> Expr:
        return normal(-self.lowest(-expr))

    def in_order(self, low: Expr, high: Expr) -> bool:
        """Whether low ≤ high is certain."""
        gap = terms(self.lowest(high - low))
        grows = all(part == ONE or (part.key in self.sizes and w > 0) for part, w in gap.items())
        return grows and sum(gap.values()) >= 0

    def between(self, index: Expr, low: Expr, high: Expr, size: Expr) -> Expr:
        """low ≤ index ≤ high, for an index that is known to run from 1 to `size`."""
        above = TRUE if self.in_order(low, ONE) else compared(index, "≥", low)
        below = TRUE if self.in_order(size, high) else compared(index, "≤", high)
        return all_of((above, below))


def indicator(condition: Expr) -> Expr:
    return {TRUE: ONE, FALSE: ZERO}.get(condition) or Expr(Op.INDICATOR, (condition,))


def condition_of(entry: Expr) -> Expr:
    return entry.args[0] if entry.op is Op.INDICATOR else compared(entry, "≠", ZERO)

"""Letters that a step treats as numbers, though they may be something else."""

import unicodedata
from collections.abc import Iterator
from itertools import pairwise

from derive.expr.context import SCALAR, Context
from derive.expr.tree import Expr, Op
from derive.review.page.scope import Scope, Use
from derive.review.reading.dependence import undotted

_MOVING = frozenset("pqruvxyzθφϕψEHTUV")  # letters that seldom stand still in mechanics
_COORDINATES = frozenset("xyzt")
_PAULI = ("σ_x", "σ_y", "σ_z")


def not_numbers(statement: Expr, scope: Scope) -> Iterator[str]:
    """Sets do not add as numbers do, and x̂p̂ need not be p̂x̂, nor a × b be b × a."""
    orders = set()
    for node in (node for node in statement.walk() if node.op in (Op.ADD, Op.MUL)):
        parts = [part.args[0] if part.op is Op.NEG else part for part in node.args]
        if len(others := [part for part in parts if _is_no_number(part, scope)]) > 1:
            yield f"{others[0].name} is not a number"
        for a, b in pairwise(parts) if node.op is Op.MUL else ():
            unsure = a != b and all(_may_not_commute(each, node, scope) for each in (a, b))
            if unsure or _acts_on(a, b, scope) or _acts_on(b, a, scope):
                orders.add((a, b))
                if (b, a) in orders:
                    yield f"it depends on whether {b.name} and {a.name} commute"


def functions_held_fixed(statement: Expr, context: Context, scope: Scope) -> Iterator[str]:
    """Letters in a total derivative that may well be functions, with no formula or argument."""
    for node in statement.walk() if statement.has(Op.DERIVATIVE) else ():
        if node.op is Op.DERIVATIVE and node.style == "d":
            defined = {definition.head.key for definition in context.definitions}
            has_dots = node.args[1].name == "t" and any(map(undotted, statement.walk()))
            for key in sorted(node.args[0].unknowns - node.args[1].unknowns - defined):
                if letter := scope.letters.latest(key):
                    is_function = letter.use is Use.FUNCTION
                else:
                    moves = key.rstrip("_") in _MOVING or "t" in scope.varying.about(key)
                    is_function = has_dots and moves
                if is_function and not key.endswith("()"):
                    yield key.rstrip("_")


def _is_no_number(part: Expr, scope: Scope) -> bool:
    if part.op is Op.CALL and part.name == "𝒩":
        return len(part.args) == 2  # a distribution, and not its density at a point
    letter = scope.letters.latest(part.key)
    return letter is not None and letter.use is Use.OTHER and letter.declaration.shape == SCALAR


def _acts_on(operator: Expr, factor: Expr, scope: Scope) -> bool:
    """An operator may differentiate, and then a coordinate cannot pass through it."""
    letter = scope.letters.latest(operator.key) if factor.unknowns & _COORDINATES else None
    if letter is None or letter.complete or letter.declaration.shape == SCALAR:
        return False
    return not any(map(scope.letters.latest, factor.unknowns))


def _may_not_commute(factor: Expr, product: Expr, scope: Scope) -> bool:
    """Of a letter that is not declared here, though it may have been in an earlier section."""
    if factor.op is not Op.SYMBOL or scope.letters.latest(factor.key):
        return False
    before = scope.letters.last(factor.key)
    was_matrix = before is not None and before.declaration.shape != SCALAR
    has_hat = "\N{COMBINING CIRCUMFLEX ACCENT}" in unicodedata.normalize("NFD", factor.name)
    return was_matrix or has_hat or factor.name in _PAULI or product.style == "×"

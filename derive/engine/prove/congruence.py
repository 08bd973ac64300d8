"""Narrow an equation down to the parts in which its sides differ. Most steps change only one.

Handles: arithmetic, functions, sums and derivatives, of numbers.
Method: equal parts in equal surroundings are equal.
Owes: the sides are defined, and so then are those parts.
Misses: parts that are equal only thanks to their surroundings; the whole is tried after that.
"""

from derive.expr.context import SCALAR, Context, Trait
from derive.expr.tree import Expr, Op, add, multiply, relation

_POINTWISE = (Op.NEG, Op.DIV, Op.POW, Op.ROOT, Op.FUNCTION)
_UNDERSTOOD = frozenset(
    (
        *(Op.NUMBER, Op.SYMBOL, Op.CONSTANT, Op.MEMBER, Op.CALL, Op.ADD, Op.MUL, *_POINTWISE),
        *(Op.SUM, Op.PRODUCT, Op.RANGE, Op.DERIVATIVE, Op.RELATION),
    )
)


def changed_parts(statement: Expr, context: Context) -> Expr | None:
    """An equation that implies `statement`, if there is one of under half its size."""
    if statement.name != "=" or not statement.ops <= _UNDERSTOOD:
        return None
    known = context.declarations.values()
    if any(declared.shape != SCALAR or declared.traits - {Trait.INTEGER} for declared in known):
        return None
    left, right = statement.args
    while left != right and (inner := _inside(left, right, context)):
        left, right = inner
    is_small = left == right or 2 * (left.size() + right.size()) < statement.size()
    return relation(left, "=", right) if is_small else None


def _inside(left: Expr, right: Expr, context: Context) -> tuple[Expr, Expr] | None:
    if (left.op, left.name) != (right.op, right.name):
        return None
    if left.op in (Op.ADD, Op.MUL):
        own, others = [], list(right.args)
        for part in left.args:
            others.remove(part) if part in others else own.append(part)
        join = add if left.op is Op.ADD else multiply
        return (join(own), join(others)) if len(own) < len(left.args) else None
    if len(left.args) != len(right.args):
        return None
    pairs = [(a, b) for a, b in zip(left.args, right.args, strict=True) if a != b]
    if len(pairs) != 1:
        return None
    is_body = pairs[0][0] is left.args[0] and left.args[1:] == right.args[1:]
    return (
        pairs[0] if left.op in _POINTWISE or (is_body and _varies_freely(left, context)) else None
    )


def _varies_freely(node: Expr, context: Context) -> bool:
    """Whether nothing is known of its variable that would not hold throughout its body."""
    if node.op not in (Op.SUM, Op.PRODUCT, Op.DERIVATIVE) or not (key := node.args[1].key):
        return False
    is_counted = node.op is not Op.DERIVATIVE and node.args[2].op is Op.RANGE
    if context.has_trait(key, Trait.INTEGER) and not is_counted:
        return False
    return not any(key in fact.unknowns for fact in context.facts)

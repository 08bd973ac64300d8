"""Show that one equation between matrices follows from another.

Handles: moving terms, scaling, transposing, multiplying on one side, and substituting.
Method: the second difference of sides is a number times the first, perhaps times a matrix that one
of the equations mentions.
Owes: an inverse exists where one of the equations shows it.
Misses: multiplying on both sides at once; systems.
"""

from collections.abc import Iterator

from derive.engine.logic.continuity import is_defined
from derive.engine.logic.setting import Setting
from derive.engine.lowering import lower
from derive.model.context import SCALAR, Context, Trait
from derive.model.expr import ONE, ZERO, Expr, Op, relation
from derive.model.shapes import ShapeError, Shapes, is_square
from derive.model.substitution import substitute

MAX_MULTIPLIERS = 8

_INVERTIBLE = (Trait.INVERTIBLE, Trait.POSITIVE_DEFINITE, Trait.ORTHOGONAL)


def implies(premise: Expr, conclusion: Expr, context: Context) -> bool:
    if any(part.op is not Op.RELATION or part.name != "=" for part in (premise, conclusion)):
        return False
    shapes, (known, wanted) = Shapes(context), map(_gap, (premise, conclusion))
    try:
        shape = shapes.of(wanted)
        if shape == SCALAR == shapes.of(known):
            return False
    except ShapeError:
        return False
    return any(
        _vanishes(substitute(wanted, {name: value}), context) for name, value in _names(premise)
    ) or any(
        _is_multiple(wanted, candidate, context)
        for candidate in _consequences(known, wanted, shapes, context)
        if _fits(candidate, wanted, shapes)
    )


def _gap(equation: Expr) -> Expr:
    left, right = equation.args
    return left if right == ZERO else right if left == ZERO else left - right


def _names(equation: Expr) -> Iterator[tuple[Expr, Expr]]:
    for name, value in (equation.args, equation.args[::-1]):
        if name.op is Op.SYMBOL and name.key not in value.unknowns and value != ZERO:
            yield name, value


def _consequences(known: Expr, wanted: Expr, shapes: Shapes, context: Context) -> Iterator[Expr]:
    """Expressions that are zero if `known` is, with the matrices that `wanted` has."""
    changed = {key for key in known.unknowns ^ wanted.unknowns if context.shape(key) != SCALAR}
    if not changed:
        yield from (known, Expr(Op.TRANSPOSE, (known,)))
    found = dict.fromkeys(_multipliers(wanted - known, shapes, context))
    for matrix in [m for m in found if changed <= m.unknowns][:MAX_MULTIPLIERS]:
        yield from (matrix * known, known * matrix)


def _multipliers(expr: Expr, shapes: Shapes, context: Context) -> Iterator[Expr]:
    for node in expr.walk():
        if not node.unknowns <= expr.unknowns:
            continue
        if node.op is Op.POW and node.args[1] == -ONE and not shapes.is_scalar(node):
            yield from (node, node.args[0])
        elif any(context.has_trait(node.key, trait) for trait in _INVERTIBLE):
            yield from (node**-1,) if is_square(shapes.of(node)) else ()
    for node in expr.walk():
        if node.op is Op.MUL and node.unknowns <= expr.unknowns:
            matrices = [factor for factor in node.args if not shapes.is_scalar(factor)]
            yield from matrices[:1] + matrices[-1:]


def _fits(candidate: Expr, wanted: Expr, shapes: Shapes) -> bool:
    try:
        return shapes.of(candidate) == shapes.of(wanted)
    except ShapeError:
        return False


def _vanishes(expr: Expr, context: Context) -> bool:
    goals = lower(relation(expr, "=", ZERO), context)
    return any(Setting(scalars).algebra.holds(goal) for goal, scalars in goals)


def _is_multiple(wanted: Expr, known: Expr, context: Context) -> bool:
    for goal, scalars in lower(relation(wanted, "=", known), context):
        if goal.op is not Op.RELATION:
            continue
        setting = Setting(scalars).where_defined(goal)
        ratio = setting.algebra.simplified(goal.args[0] / goal.args[1])
        is_number = ratio.unknowns <= (wanted.unknowns | known.unknowns)
        if (is_number and is_defined(ratio, setting)) or setting.algebra.holds(goal):
            return True
    return False

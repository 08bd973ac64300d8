"""What the declarations and the form of a matrix show about it. False means not shown."""

from derive.engine.lowering.build import transposed
from derive.engine.lowering.partials import as_partial
from derive.model.context import Trait
from derive.model.expr import Expr, Op
from derive.model.shapes import Shapes, is_square, is_vector

_DEFINITE = (Trait.POSITIVE_DEFINITE, Trait.POSITIVE_SEMIDEFINITE)
_INHERITING = (Op.NEG, Op.DIV, Op.POW, Op.TRANSPOSE, Op.SUM, Op.INTEGRAL, Op.EXPECTATION)


def is_declared(expr: Expr, shapes: Shapes, *traits: Trait) -> bool:
    has_trait = shapes.context.has_trait
    return is_square(shapes.of(expr)) and any(has_trait(expr.key, trait) for trait in traits)


def is_diagonal(expr: Expr, shapes: Shapes) -> bool:
    if expr.op is Op.IDENTITY or (expr.op is Op.DIAG and is_vector(shapes.of(expr.args[0]))):
        return True
    if not is_square(shapes.of(expr)):
        return False
    if expr.op in _INHERITING:
        return is_diagonal(expr.args[0], shapes)
    if expr.op in (Op.ADD, Op.MUL):
        return all(shapes.is_scalar(arg) or is_diagonal(arg, shapes) for arg in expr.args)
    return is_declared(expr, shapes, Trait.DIAGONAL)


def is_symmetric(expr: Expr, shapes: Shapes) -> bool:
    if not is_square(shapes.of(expr)):
        return False
    if expr.op in _INHERITING:
        return is_symmetric(expr.args[0], shapes)
    if expr.op in (Op.ADD, Op.FUNCTION):
        return all(shapes.is_scalar(arg) or is_symmetric(arg, shapes) for arg in expr.args)
    if expr.op is Op.MUL:
        middle = core(shapes.split(expr.args)[1], shapes)
        return not middle or (len(middle) == 1 and is_symmetric(middle[0], shapes))
    if expr.op is Op.AT and (partial := as_partial(expr)) and shapes.is_scalar(partial.call):
        places = [k for k in partial.slots if not shapes.is_scalar(partial.call.args[k])]
        return len(places) == 2 and places[0] == places[1]
    return is_diagonal(expr, shapes) or is_declared(expr, shapes, Trait.SYMMETRIC, *_DEFINITE)


def core(chain: list[Expr], shapes: Shapes) -> list[Expr]:
    """The M of a product that has the form UᵀMU, with U as long as can be."""
    while len(chain) > 1 and (
        chain[0] == transposed(chain[-1])
        or (chain[0] == chain[-1] and is_symmetric(chain[0], shapes))
    ):
        chain = chain[1:-1]
    return chain

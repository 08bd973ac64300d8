"""Carry out every DERIVATIVE, by numbers, vectors and matrices.

Handles: explicit expressions (see `explicit`); a variable that is a function of one unknown.
Method: `Slope` differentiates by a number. A gradient or a Jacobian is the sum, over the
    variable's entries, of such slopes times unit vectors.
Owes: a matrix's entries vary freely, even if it is declared symmetric.
Misses: a derivative by a product or a sum of several unknowns.
"""

from derive.engine.prove.algebra import Algebra
from derive.engine.prove.lowering.build import (
    entry_indices,
    negated,
    new_index,
    over,
    shaped,
    times,
    total,
    transposed,
    unit,
)
from derive.engine.prove.lowering.partials import as_partial
from derive.engine.prove.lowering.parts import nonzero
from derive.engine.prove.lowering.slope import Slope
from derive.expr.context import Context
from derive.expr.shapes import Shapes
from derive.expr.substitution import substitute
from derive.expr.tree import ONE, Expr, Op

_VARIABLES = (Op.SYMBOL, Op.MEMBER, Op.ENTRY)


def carried_out(expr: Expr, shapes: Shapes) -> Expr:
    if not expr.has(Op.DERIVATIVE, Op.AT):
        return expr
    if expr.op is Op.AT and (partial := as_partial(expr)):
        return partial._replace(call=carried_out(partial.call, shapes)).expr
    expr = expr.with_args([carried_out(arg, shapes) for arg in expr.args])
    if expr.op is Op.AT:
        body, variable, value = expr.args
        return substitute(body, {variable: value})
    if expr.op is Op.DERIVATIVE and (result := _derivative(expr.args[0], expr.args[1], shapes)):
        if expr.name == "transposed" and not shapes.is_scalar(expr.args[1]):
            result = transposed(result)
        return shaped(result, shapes.of(expr))
    return expr


def is_narrowed(written: Expr, result: Expr, shapes: Shapes, context: Context) -> bool:
    """Whether it may turn on a point that has a derivative, but where the rule divides by 0.

    An identity carries over to such a point from those around it. An arrow or a strict inequality
    does not, nor does anything under an equation that may hold at such points alone.
    """
    is_identity = written.op is Op.RELATION and written.name in "=≤≥"
    pinned = frozenset[str]().union(*(f.unknowns for f in context.facts if f.name == "="))
    if not written.has(Op.DERIVATIVE) or (is_identity and not pinned):
        return False
    known = {part for own in nonzero(written) for part in nonzero(ONE / carried_out(own, shapes))}
    new = [part for part in dict.fromkeys(nonzero(result)) if part not in known]
    signs = Algebra(context).signs
    return any(0 in signs(part) for part in new if not is_identity or part.unknowns & pinned)


def _derivative(body: Expr, variable: Expr, shapes: Shapes) -> Expr | None:
    if variable.op in _VARIABLES:
        if shapes.is_scalar(variable):
            return Slope(variable, shapes).of(body)
        return _gradient(body, variable, shapes) if variable.op is not Op.ENTRY else None
    if variable.op is Op.TRANSPOSE:
        result = _derivative(body, variable.args[0], shapes)
        return result and (transposed(result) if shapes.is_scalar(body) else result)
    if variable.op not in (Op.POW, Op.FUNCTION) or any(arg.unknowns for arg in variable.args[1:]):
        return None
    base = variable.args[0]
    by_base = _derivative(body, base, shapes)
    if by_base is None:
        return None
    if shapes.is_scalar(base):
        rate = _derivative(variable, base, shapes)
        return rate and over(by_base, rate)
    if variable.op is Op.POW and variable.args[1] == -ONE:
        return negated(times(transposed(base), by_base, transposed(base)))
    return None


def _gradient(body: Expr, variable: Expr, shapes: Shapes) -> Expr:
    shape = shapes.of(variable)
    row = new_index(shape.rows, body, variable)
    column = new_index(shape.columns, body, variable, row)
    entry = Expr(Op.ENTRY, (variable, *entry_indices(shape, row, column)))
    slope = Slope(entry, shapes).of(body)
    down, across = unit(row, shape.rows), unit(column, shape.columns)
    if shapes.is_scalar(body):
        term = times(slope, down, ONE if across == ONE else transposed(across))
    else:
        outputs = slope if shapes.of(body).columns == ONE else transposed(slope)
        term = times(outputs, transposed(times(down, across)))
    return total(total(term, column, shape.columns), row, shape.rows)

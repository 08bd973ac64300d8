"""Tree-to-tree passes that turn derivatives, matrices and probability into scalar statements."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from derive.engine.lowering.build import Unsupported, in_range
from derive.engine.lowering.derivatives import carried_out
from derive.engine.lowering.explicit import explicit
from derive.engine.lowering.indices import Indices
from derive.model.context import Context, Declaration, Trait
from derive.model.expr import Expr, Op
from derive.model.shapes import ShapeError, Shapes


def differentiate(expr: Expr, context: Context) -> Expr:
    """Carry out every DERIVATIVE that has a rule; raises ShapeError where shapes do not fit."""
    shapes = Shapes(context)
    return carried_out(explicit(expr, shapes), shapes)


def lower(statement: Expr, context: Context) -> Iterator[tuple[Expr, Context]]:
    """Scalar statements, cheapest first; to prove any one of them is to prove `statement`."""
    shapes = Shapes(context)
    indices = Indices(shapes)
    facts = []
    for fact in context.facts:
        with suppress(Unsupported, ShapeError):
            facts.append(indices.scalar(differentiate(fact, context)))
    try:
        goal = indices.scalar(differentiate(statement, context))
    except (Unsupported, ShapeError):
        return
    context = replace(context, facts=tuple(facts))
    while goal.op is Op.FORALL and goal.args[1].name.startswith("#"):
        goal, index, domain = goal.args
        context = context.assuming(*in_range(index, domain.args[1]))
        context = context.declaring({index.key: Declaration(traits=frozenset({Trait.INTEGER}))})
    yield goal, context

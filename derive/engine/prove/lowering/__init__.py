"""Tree-to-tree passes that turn derivatives, matrices and probability into scalar statements."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from derive.engine.prove.algebra import Algebra
from derive.engine.prove.lowering.build import Unsupported, in_range
from derive.engine.prove.lowering.derivatives import carried_out, is_narrowed
from derive.engine.prove.lowering.events import Events
from derive.engine.prove.lowering.expectations import Expectations, spread_facts, with_parameters
from derive.engine.prove.lowering.explicit import explicit
from derive.engine.prove.lowering.marginals import Marginals
from derive.engine.prove.lowering.matrices import Problem, each, without_matrices
from derive.engine.prove.lowering.parts import CHANCE
from derive.expr.context import AN_INTEGER, SCALAR, Context
from derive.expr.shapes import ShapeError, Shapes
from derive.expr.substitution import substitute
from derive.expr.tree import ZERO, Expr, Op, add, relation, symbol

_OF_MATRICES = frozenset(
    (
        Op.MATRIX,
        Op.IDENTITY,
        Op.ONES,
        Op.TRANSPOSE,
        Op.TRACE,
        Op.DET,
        Op.NORM,
        Op.INNER,
        Op.HADAMARD,
        Op.DIAG,
    )
)
_LOWERED = _OF_MATRICES | {*CHANCE, Op.DERIVATIVE, Op.AT}


def differentiate(expr: Expr, context: Context) -> Expr:
    """Carry out every DERIVATIVE that has a rule; raises ShapeError where shapes do not fit."""
    shapes = Shapes(context)
    if _has_matrices(expr.ops, context) or expr.has(*CHANCE):
        expr = explicit(expr, shapes)
    return carried_out(expr, shapes)


def _has_matrices(ops: frozenset[Op], context: Context) -> bool:
    declared = context.declarations.values()
    return bool(ops & _OF_MATRICES) or any(known.shape != SCALAR for known in declared)


def lower(statement: Expr, context: Context) -> Iterator[tuple[Expr, Context]]:
    """Scalar statements, cheapest first; to prove any one of them is to prove `statement`."""
    ops = statement.ops.union(*(fact.ops for fact in context.facts))
    has_matrices, has_chance = _has_matrices(ops, context), not ops.isdisjoint(CHANCE)
    if not has_matrices and not ops & _LOWERED:
        yield statement, context
        return
    shapes = Shapes(context)
    with suppress(Unsupported, ShapeError):
        goal, facts = statement, [*context.facts, *spread_facts(statement, shapes)]
        if has_matrices or has_chance:
            goal, facts = _throughout(partial(_checked, shapes=shapes), goal, facts)
        if Op.PROBABILITY in ops:
            goal, facts = _in_joint_probabilities(goal, facts, shapes)
        written = goal
        goal, facts = _throughout(partial(carried_out, shapes=shapes), goal, facts)
        if is_narrowed(written, goal, shapes, replace(context, facts=tuple(facts))):
            return
        problems = without_matrices(goal, facts, shapes) if has_matrices else [(goal, facts)]
        for goal, facts in problems:
            opened, scalars = _opened(goal, replace(context, facts=tuple(facts)))
            yield opened, scalars
            if has_chance:
                yield from _by_rules_of_chance(opened, scalars)


def _throughout(rewrite: Callable[[Expr], Expr], goal: Expr, facts: list[Expr]) -> Problem:
    return rewrite(goal), each(rewrite, facts)


def _in_joint_probabilities(goal: Expr, facts: list[Expr], shapes: Shapes) -> Problem:
    parts = (goal, *facts)
    marginals = Marginals(parts, shapes)
    for rewrite in (Events(parts, shapes.context).rewrite, marginals.rewrite):
        goal, facts = _throughout(rewrite, goal, facts)
    return goal, facts if goal.name == "=" else [*facts, *dict.fromkeys(marginals.axioms(goal))]


def _checked(expr: Expr, shapes: Shapes) -> Expr:
    shapes.of(expr)
    return with_parameters(explicit(expr, shapes), shapes.context)


def _by_rules_of_chance(goal: Expr, context: Context) -> Iterator[tuple[Expr, Context]]:
    expectations = Expectations(goal, context)
    if any(map(expectations.apply_to, (goal, *context.facts))):
        facts = tuple(map(expectations.rewrite, context.facts))
        yield expectations.rewrite(goal), replace(context, facts=facts)


def follows(premise: Expr, conclusion: Expr, context: Context) -> bool:
    """Whether one equation between matrices gives another, by sums and products with matrices."""
    goals = lower(conclusion, context.assuming(premise))
    return any(Algebra(scalars).holds(goal) for goal, scalars in goals)


def _opened(goal: Expr, context: Context) -> tuple[Expr, Context]:
    """A statement about every entry, or several equations, as one about free unknowns."""
    parts, pending = [], [goal]
    indices: dict[Expr, Expr] = {}
    while pending:
        part = pending.pop()
        if part.op is Op.FORALL and part.args[1].name.startswith("#"):
            body, bound, domain = part.args
            index = symbol(f"#{len(indices)}")
            indices[index] = domain.args[1]
            pending.append(substitute(body, {bound: index}))
        elif part.op is Op.AND:
            pending += part.args
        else:
            parts.append(part)
    if len(parts) == 1:
        goal = parts[0]
    elif parts and all(part.name == "=" for part in parts):
        # A combination with unknown weights vanishes only if each gap does.
        gaps = (symbol(f"#weight{k}") * (p.args[0] - p.args[1]) for k, p in enumerate(parts))
        goal = relation(add(gaps), "=", ZERO)
    facts = [fact for index, size in indices.items() for fact in in_range(index, size)]
    return goal, context.declaring({index.key: AN_INTEGER for index in indices}).assuming(*facts)

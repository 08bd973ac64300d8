"""Put a statement to the engine, with as little of the page as will decide it."""

from collections.abc import Callable
from dataclasses import replace
from itertools import chain, islice
from typing import NamedTuple, TypeVar

from derive.engine import confirm, decide, holds, is_impossible
from derive.engine.kernel import prove
from derive.expr.context import Context
from derive.expr.shapes import ShapeError
from derive.expr.tree import Expr, Op
from derive.model.outcome import Outcome, Proved, Refuted, Tested, Undecided
from derive.model.step import ARROWS
from derive.review.reading.opacity import with_fewer_definitions
from derive.review.reading.setting import Known, Setting

MAX_STATED = 4
T = TypeVar("T")


class Trial(NamedTuple):
    known: Known
    outcome: Outcome | ShapeError


def try_statement(setting: Setting, statement: Expr, persistent: bool = True) -> Trial:
    try:
        known = setting.known(statement)
    except ShapeError as error:
        return Trial(setting.unshaped(statement), error)
    outcome = attempt(known, persistent)
    # A formula that cannot be evaluated says nothing, and would hide a mistake beside its name.
    definitions = known.context.definitions
    usable = tuple(d for d in definitions if not d.body.has(Op.OPERATOR, Op.DOTS))
    if isinstance(outcome, Undecided) and usable != definitions and not statement.has(Op.OPERATOR):
        opaque = replace(known, context=replace(known.context, definitions=usable))
        heads = tuple(d.head for d in definitions if d not in usable)
        if isinstance(retried := attempt(opaque, persistent=False), Refuted):
            declared = known.declared - {head.key for head in heads}
            return Trial(replace(opaque, declared=declared, set_aside=heads), retried)
    return Trial(known, outcome)


def agrees(outcome: object) -> bool:
    return isinstance(outcome, Proved | Tested)


def attempt_arrow(statement: Expr, context: Context, ask: Callable[[Expr, Context], T]) -> T:
    """Unknowns may be taken as positive, but not where that would hide a lost solution: in an
    equation in one unknown, or where the premise then has no solution left."""
    plain = replace(context, lenient=False)
    strict = ask(statement, plain)
    if agrees(strict) or not context.lenient or len(statement.unknowns) == 1:
        return strict
    lenient = ask(statement, context)
    if isinstance(lenient, Proved | Tested):
        vacuous = is_impossible(statement.args[0], plain.assuming(*lenient.conditions))
        return strict if vacuous else lenient
    return strict if isinstance(strict, Refuted) and isinstance(lenient, Refuted) else lenient


def attempt(known: Known, persistent: bool = True) -> Outcome:
    """Decide a statement from as little of the page as will prove it."""
    statement, context = known.statement, known.context
    if statement.op in ARROWS.values():
        return attempt_arrow(statement, context, decide)
    if proof := _opaque_proof(known):
        return proof
    outcome = decide(statement, context, persistent)
    if agrees(outcome):
        return outcome
    urgent = persistent and isinstance(outcome, Refuted)
    others = (context.assuming(fact) for fact in _stated(known, urgent) if fact != statement)
    found = (confirm(statement, c) for c in others if holds(statement, c, urgent=urgent))
    return next(filter(None, found), outcome)


def _stated(known: Known, urgent: bool) -> tuple[Expr, ...]:
    return known.stated[: MAX_STATED if urgent else MAX_STATED // 2]


def _opaque_proof(known: Known) -> Outcome | None:
    fewer = with_fewer_definitions(known.statement, known.context)
    return next(filter(None, (prove(known.statement, context) for context in fewer)), None)


def is_promising(known: Known, urgent: bool) -> bool:
    """Whether an unusual reading is worth a full attempt."""
    statement, context = known.statement, known.context
    if statement.op in ARROWS.values():
        return holds(statement, context, urgent=urgent)
    stated = (context.assuming(fact) for fact in _stated(known, urgent))
    others = chain(islice(with_fewer_definitions(statement, context), 1), stated)
    seems_to = holds(statement, context, or_seems_to=True, urgent=urgent)
    return seems_to or any(holds(statement, other, urgent=urgent) for other in others)

"""Put one step to the engine, and hold its answer against the reference evaluator."""

from dataclasses import replace
from typing import NamedTuple

from derive.engine import decide
from derive.expr.tree import Op
from derive.model.budget import time_limit
from derive.model.outcome import Proved, Refuted, Tested
from tests.soundness.reference import Point
from tests.soundness.steps import CONTEXT

POINTS = 12
SECONDS = 5


class Audit(NamedTuple):
    verdict: str
    fault: str = ""  # a false proof or a false refutation
    remark: str = ""  # a false pass, or a counterexample that the reference cannot evaluate


def context_of(statement):
    names = statement.unknowns | {"m", "n"}
    facts = tuple(fact for fact in CONTEXT.facts if fact.unknowns <= names)
    return replace(CONTEXT, facts=facts)


def _point(statement, context, digits=150, **options):
    return Point(context, digits=36 if statement.has(Op.INTEGRAL) else digits, **options)


def fails_somewhere(statement, context):
    for seed in range(POINTS // 3 if statement.has(Op.INTEGRAL) else POINTS):
        point = _point(statement, context, seed=seed)
        if all(map(point.holds, context.facts)) and point.holds(statement) is False:
            return True
    return False


def replay(statement, context, counterexample, digits=150):
    """Whether the facts hold there and the statement fails; None if that cannot be told."""
    point = _point(statement, context, digits, values=counterexample.values)
    if any(point.holds(fact) is False for fact in context.facts):
        return False
    # An irrational root comes as a decimal, so an arrow's equations hold less tightly.
    holds = [
        point.holds(statement, slack) for slack in ((1,) if statement.op is Op.RELATION else (1, 3))
    ]
    return True if False in holds else None if None in holds else False


def audit(step):
    statement, context = step.statement, context_of(step.statement)
    with time_limit(SECONDS):
        outcome = decide(statement, context)
    verdict = type(outcome).__name__.lower()
    if isinstance(outcome, Refuted):
        confirmed = replay(statement, context, outcome.counterexample)
        if confirmed is False and statement.op is Op.RELATION:  # the gap may be very small
            confirmed = replay(statement, context, outcome.counterexample, digits=1500)
        if step.true or confirmed is False:
            return Audit(verdict, f"false refutation: {outcome.counterexample}")
        return Audit(verdict, remark="" if confirmed else "not replayed")
    if not isinstance(outcome, Proved | Tested):
        return Audit(verdict)
    if fails_somewhere(statement, context.assuming(*outcome.conditions)):
        if isinstance(outcome, Proved):
            return Audit(verdict, "false proof")
        return Audit(verdict, remark="false pass")
    return Audit(verdict)

"""Set a verdict aside where the words round it, or a guess behind it, leave it unsafe."""

from dataclasses import replace
from functools import partial

from derive.engine import holds
from derive.model.step import HOLDING, Claim, Result, Verdict
from derive.notation import to_text
from derive.review.chain import FINDINGS, Judged, Surroundings
from derive.review.guard import guarded
from derive.review.page.allowances import allowance
from derive.review.page.chains import Run
from derive.review.page.definitions import definition_of
from derive.review.page.directives import Order
from derive.review.page.scope import Scope
from derive.review.reading.randomness import guessed_constants
from derive.review.rules.question import TO_CLAIM

_TO_ASSUME = "state it with `derive: assume` to have the step proved"


def reconsidered(chain: list[Judged], run: Run, around: Surroundings) -> list[Judged]:
    has_findings = any(result.verdict in FINDINGS for _, result in chain)
    insisted = any(around.directives.order_for(mark) is Order.CLAIM for mark in run.marks)
    excuse = allowance(run) if has_findings and not insisted else None
    return [_reconsidered(judged, excuse, around) for judged in chain]


def _reconsidered(judged: Judged, excuse: str | None, around: Surroundings) -> Judged:
    claim, result = judged
    if excuse and result.verdict in FINDINGS:
        return Judged(claim, Result(result.step, Verdict.GIVEN, excuse, advice=TO_CLAIM))
    if result.verdict in HOLDING:
        guess = guarded(claim.step.place, around.seconds, partial(_guess, claim, around.scope))
        if isinstance(guess, str):
            return Judged(claim, Result(result.step, Verdict.GIVEN, guess, advice=_TO_ASSUME))
    return judged


def _guess(claim: Claim, scope: Scope) -> str | None:
    """What a proof takes for granted that the page may not mean."""
    statement, context = claim.step.statement, claim.context
    if statement is None:
        return None
    if names := guessed_constants(statement, context):
        return f"it holds if {names[0]} is not random, which the page does not say"
    # An author who keeps a letter on both sides is not putting in the value that it once had.
    kept = statement.args[0].unknowns & statement.args[1].unknowns
    shared = (definition_of(d.head, scope) for d in context.definitions if d.head.name in kept)
    values = {d.definition.head: d.statement for d in shared if d and d.incidental}
    others = tuple(d for d in context.definitions if d.head not in values)
    if values and not holds(statement, replace(context, definitions=others)):
        return f"it holds if still {' and '.join(map(to_text, values.values()))}"
    return None

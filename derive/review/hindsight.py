"""Set a verdict aside where the words round it, or a guess behind it, leave it unsafe."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from derive.engine import holds
from derive.expr.context import Context, Definition
from derive.expr.printing import to_text
from derive.expr.tree import Expr, Op, number, relation
from derive.model.step import FINDINGS, HOLDING, Claim, Result, Step, Verdict
from derive.review.chain import Judged, Surroundings
from derive.review.guard import guarded
from derive.review.page.allowances import allowance, is_cut_short, is_stochastic
from derive.review.page.chains import Run
from derive.review.page.cues import is_departure
from derive.review.page.definitions import definition_of
from derive.review.page.directives import Order
from derive.review.page.scope import Scope
from derive.review.reading.kinds import functions_held_fixed, not_numbers
from derive.review.reading.randomness import guessed_constants
from derive.review.rules.question import TO_CLAIM
from derive.review.rules.readings import as_decimal, in_base

_TO_ASSUME = "state it with `derive: assume` to have the step proved"
_LOG_BASE = re.compile(r"\b[Ll]og(?:arithm)?s\b[^.]{0,30}base[ -]\$?(\d+)")
_VARIANT = re.compile(r"\\var(epsilon|rho|kappa)")
_SCALES = {
    60: re.compile(r"\b(?:hours?|hr?|min(?:ute)?s?)\b"),
    100: re.compile(r"%|\b(?:per ?cent|hundred|cents|cm)\b"),
    1000: re.compile(r"\b(?:thousand|\w+illion|[kMGm](?:m|g|s|l|L|Hz|J|W|N|Pa|V|A|B|eV))\b"),
}


def reconsidered(chain: list[Judged], run: Run, around: Surroundings) -> list[Judged]:
    insisted = any(around.directives.order_for(mark) is Order.CLAIM for mark in run.marks)
    found = list(chain)
    for k, (claim, result) in enumerate(chain):
        if result.verdict in HOLDING or (result.verdict in FINDINGS and not insisted):
            reasons = partial(next, _reservations(chain, k, run, around.scope), None)
            if isinstance(reason := guarded(claim.step.place, around.seconds, reasons), str):
                advice = _TO_ASSUME if result.verdict in HOLDING else TO_CLAIM
                found[k] = Judged(claim, Result(result.step, Verdict.GIVEN, reason, advice=advice))
    return found


def _reservations(chain: list[Judged], k: int, run: Run, scope: Scope) -> Iterator[str]:
    claim, result = chain[k]
    if result.verdict in FINDINGS and (reason := allowance(run, result)):
        yield reason
    if k < len(run.marks) and is_cut_short(run, k):
        yield "the formula goes on outside its delimiters"
    if (statement := claim.step.statement) is None:
        return
    yield from not_numbers(statement, scope)
    yield from _twins(claim.step)
    if result.verdict in HOLDING:
        yield from _guesses(statement, claim, run, scope)
    elif not statement.unknowns:
        yield from _arithmetic(statement, chain[:k], run)
    elif is_departure(run.maths):
        yield from _new_values(statement, claim.context)


def _twins(step: Step) -> Iterator[str]:
    """ρ and ϱ are read as one letter, which an author who sets them side by side does not mean."""
    for text in (step.left.text, step.right.text):
        for name in _VARIANT.findall(text):
            if f"\\{name}" in text:
                yield f"\\{name} and \\var{name} may be two letters"


def _new_values(statement: Expr, context: Context) -> Iterator[str]:
    """A step that only puts numbers in for letters, though not those that they last had."""
    left, right = statement.args
    valued = (d.head for d in context.definitions if d.head.op is Op.SYMBOL and d.body.rational)
    values = Definition(left, left, tuple(valued)).match(right)
    if values and all(value.rational is not None for value in values.values()):
        yield "it puts in new values, where the text moves on to another case"


def _guesses(statement: Expr, claim: Claim, run: Run, scope: Scope) -> Iterator[str]:
    """What a proof takes for granted that the page may not mean."""
    context = claim.context
    for name in guessed_constants(statement, context):
        yield f"it holds if {name} is not random, which the page does not say"
    for name in functions_held_fixed(statement, context, scope):
        yield f"it holds if {name} is constant, but it may be a function"
    if statement.has(Op.INTEGRAL, Op.ANTIDERIVATIVE) and is_stochastic(run, claim.step):
        yield "it holds in ordinary calculus, and the text integrates by a Brownian motion"
    # An author who keeps a letter on both sides is not putting in the value that it once had.
    kept = statement.args[0].unknowns & statement.args[1].unknowns
    shared = (definition_of(d.head, scope) for d in context.definitions if d.head.name in kept)
    values = {d.definition.head: d.statement for d in shared if d and d.incidental}
    others = tuple(d for d in context.definitions if d.head not in values)
    if values and not holds(statement, replace(context, definitions=others)):
        yield f"it holds if still {' and '.join(map(to_text, values.values()))}"
    if statement.has(Op.FUNCTION) and (base := _LOG_BASE.search(".".join(run.maths.standing))):
        based = in_base(statement, number(int(base[1])))
        if based != statement and not holds(based, context, or_seems_to=True):
            yield f"it holds for natural logarithms, and the text takes base {base[1]}"


def _arithmetic(statement: Expr, earlier: list[Judged], run: Run) -> Iterator[str]:
    """A result may be worked out from more digits than are shown, or be given in another unit."""
    left, right = map(as_decimal, statement.args)
    for claim, result in earlier if "." in right.name else ():
        exact = claim.step.left.expr
        if (
            exact
            and result.verdict not in FINDINGS
            and holds(relation(exact, "≈", right), claim.context, True)
        ):
            yield "it is right to the digits shown, from the values before they were rounded"
    maths = run.marks[-1].maths
    ending = f"{maths.passage.text[-20:]} {maths.after[:12]}"
    for scale in (scale for scale, words in _SCALES.items() if words.search(ending)):
        for power in (1, -1, 2, -2, 3, -3) if scale == 1000 else (1, -1):
            sign = "≈" if right.op is Op.NUMBER else "="
            if holds(relation(left * number(scale) ** power, sign, right), Context(), True):
                yield "it changes its unit"

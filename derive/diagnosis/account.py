"""The account of one faulty step: where the fault is, what it is, and what would be right."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from derive.diagnosis import causes
from derive.diagnosis.mending import Mend, mend, restated
from derive.diagnosis.screen import Screen
from derive.diagnosis.search import Repair, Search, is_confirmed
from derive.diagnosis.simplest import Simplifier
from derive.diagnosis.slips import FLIPPED_SIGN, OTHER_STRICTNESS, REVERSED
from derive.diagnosis.spelling import own_span
from derive.diagnosis.tree import OPERATIONS, narrowings, sites, size
from derive.engine.logic import compare_solutions
from derive.engine.prepare import prepare
from derive.model.expr import ONE, Expr, Op, Span
from derive.model.source import Edit
from derive.model.step import ARROWS, Claim, Diagnosis, Side
from derive.notation import to_text

MAX_RELATION_SIZE = 40
MAX_SOLUTION_SIZE = 10

_LEADING_SIGN = re.compile(r"[+^]\s*")


class Account(NamedTuple):
    diagnosis: Diagnosis  # its edits mend this step alone; with no summary if nothing was found
    notes: tuple[str, ...] = ()


def account_for(claim: Claim, handicaps: Mapping[Side, float], nearby: Sequence[Side]) -> Account:
    """Only the sides in `handicaps` may be blamed."""
    step = claim.step
    if other_sign := _other_sign(claim):
        return Account(Diagnosis(other_sign))
    search = Search(claim, nearby)
    repair = next(search.repairs(handicaps), None)
    if repair:
        mended = mend(claim, repair.side, repair.corrected, (step.left, step.right, *nearby))
        # The line that a step starts from is changed unasked only by the least of edits.
        modest = repair.side is step.right or (repair.tokens == 1 and step.sign not in ARROWS)
        safe = bool(mended.edits) and modest and search.is_unrivalled(repair, handicaps)
        diagnosis = replace(_pointing(repair, mended), safe=safe)
    elif search.copying:
        copy = search.copying
        mended = mend(claim, copy.side, copy.corrected, (step.left, step.right))
        diagnosis = replace(_pointing(copy, mended), edits=())
    else:
        diagnosis = _without_small_edit(claim, nearby)
    if step.sign in ARROWS:
        # Solutions in terms of other unknowns say less than a repair does.
        said = () if repair and len(repair.corrected.unknowns) > 1 else _solutions(claim)
        if said and not diagnosis.summary:
            return Account(replace(diagnosis, summary=said[0]), said[1:])
        return Account(diagnosis, said)
    if step.sign == "=":
        of_right = repair if repair and repair.side is step.right else None
        summary = _with_cause(claim, search.screen(step.right), diagnosis.summary, of_right)
        diagnosis = replace(diagnosis, summary=summary)
    return Account(diagnosis)


def _pointing(repair: Repair, mended: Mend) -> Diagnosis:
    side, part = repair.side, repair.part
    return Diagnosis(
        repair.summary, side, part, _underline(side, part, mended.edits), *mended[:2], mended.edits
    )


def _underline(side: Side, part: Expr, edits: Sequence[Edit] = ()) -> Span | None:
    """The part's own text, or that of what is nearest round it, with a sign that changes."""
    if side.expr is None or side.source is None:
        return None
    text = side.source.text
    site = next((site for site in sites(side.expr) if site.node is part), None)
    around = (site, *site.ancestors()) if site else ()
    span = next(filter(None, (own_span(each.node, text) for each in around)), side.span)
    for edit in edits:
        if (
            span
            and edit.span.start < span.start
            and _LEADING_SIGN.fullmatch(text, edit.span.start, span.start)
        ):
            return Span(edit.span.start, span.end)
    return span


def _other_sign(claim: Claim) -> str | None:
    """An inequality that is right with another sign between the same two sides."""
    sign = claim.step.sign
    if sign not in REVERSED:
        return None
    if sign in "<>" and _holds_with(claim, weaker := OTHER_STRICTNESS[sign]):
        return f"the two sides can be equal: {sign} should be {weaker}"
    if _holds_with(claim, REVERSED[sign]):
        return f"the inequality is the wrong way round: {sign} should be {REVERSED[sign]}"
    return None


def _holds_with(claim: Claim, sign: str) -> bool:
    return is_confirmed(replace(claim, step=replace(claim.step, sign=sign)))


def _without_small_edit(claim: Claim, nearby: Sequence[Side]) -> Diagnosis:
    step = claim.step
    left, right = step.left.expr, step.right.expr
    assert left and right
    *_, (_, narrowest) = narrowings(left, right)
    part = next((node for node in right.walk() if node is narrowest), right)
    found = Diagnosis("", step.right, part, _underline(step.right, part))
    if step.sign in ARROWS:
        return found
    simplifier = Simplifier((right, left), claim.context)
    difference = simplifier.simplest(left - right)
    if size(difference) <= min(MAX_RELATION_SIZE, size(left) + size(right)) and _equal(
        claim, left - right, difference
    ):
        found = replace(found, difference=difference)
    if step.sign != "=":
        return found
    ratio = simplifier.simplest(left / right)
    if size(ratio) <= min(size(difference), size(right), 8) and _equal(claim, left, ratio * right):
        lost = f"the left side is {to_text(ratio)} times the right"
        found = replace(found, summary=FLIPPED_SIGN if ratio == -ONE else lost)
    if value := restated(claim):
        mended = mend(claim, step.right, value, (step.left, *nearby))
        summary = found.summary or f"the left side comes to {to_text(value)}"
        found = replace(
            found, summary=summary, corrected=value, fix=mended.text, edits=mended.edits
        )
    return found


def _equal(claim: Claim, left: Expr, right: Expr) -> bool:
    step = replace(claim.step, left=Side(left, ""), sign="=", right=Side(right, ""))
    return is_confirmed(replace(claim, step=step))


def _with_cause(claim: Claim, screen: Screen, summary: str, repair: Repair | None) -> str:
    """`repair` is of the right side, if there is one."""
    left, right = claim.step.left.expr, claim.step.right.expr
    assert left and right

    def agree(a: Expr, b: Expr) -> bool:
        return screen.agree(a, b) and _equal(claim, a, b)

    scaling = _scaling(right, repair) if repair else None
    if scaling and (slope := causes.forgotten_derivative(left, *scaling, agree)):
        value = to_text(Simplifier((right, left), claim.context).simplest(slope))
        cause = f"the inner derivative of {to_text(slope.args[0])}, {value}, is forgotten"
        return f"{summary}: {cause}" if summary == FLIPPED_SIGN else cause
    unfinished = repair and left.op is Op.DERIVATIVE and repair.corrected.has(*OPERATIONS)
    if unfinished and summary != FLIPPED_SIGN and (whole := restated(claim)):
        summary += f"; the left side comes to {to_text(whole)}"
    if summary != FLIPPED_SIGN and (rule := causes.false_rule(left, right, agree)):
        return f"{rule}; {summary}" if repair else rule
    return summary


def _scaling(side: Expr, repair: Repair) -> tuple[Expr, Expr] | None:
    """The term or factor that a repair changes, before and after."""
    (path, slip), *others = repair.change.edits
    site = next(site for site in sites(side) if site.path == path)
    is_constant_term = site.node.rational is not None and site.stands_in(Op.ADD)
    return None if others or is_constant_term or site.stands_in(Op.POW) else (site.node, slip.new)


def _solutions(claim: Claim) -> tuple[str, ...]:
    statement = claim.step.statement
    assert statement
    problem = prepare(statement, claim.context)
    before, after = problem.statement.args
    lost, spurious = (
        [solution for solution in found if size(solution) <= MAX_SOLUTION_SIZE]
        for found in compare_solutions(before, after, problem.context)
    )
    said = [f"{_listed(lost)} lost"] if lost else []
    if spurious and claim.step.sign == "⇔":
        said.append(f"{_listed(spurious)} spurious")
    if claim.step.sign == "⇔" and not lost and _holds_with(claim, "⇒"):
        said.append("it holds in one direction only: ⇔ should be ⇒")
    return tuple(said)


def _listed(solutions: Sequence[Expr]) -> str:
    if len(solutions) == 1:
        return f"the solution {to_text(solutions[0])} is"
    return f"the solutions {', '.join(map(to_text, solutions))} are"

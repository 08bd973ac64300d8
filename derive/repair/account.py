"""The account of one faulty step: where the fault is, what it is, and what would be right."""

import re
from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from derive.expr.tree import MIRRORED, Expr, Span
from derive.model.source import Edit
from derive.model.step import ARROWS, Claim, Diagnosis, Side, Step
from derive.repair.causes import about_solutions, with_cause
from derive.repair.claims import holds_with
from derive.repair.comparison import Comparison
from derive.repair.mending import mend, restated
from derive.repair.rewriting import edits_for_sign
from derive.repair.search import Repair, Search
from derive.repair.slips import OTHER_STRICTNESS
from derive.repair.spelling import own_span
from derive.repair.tidiness import is_pointless
from derive.repair.tree import narrowings, sites, size

_LEADING_SIGN = re.compile(r"[+^]\s*")


class Account(NamedTuple):
    diagnosis: Diagnosis  # its edits mend this step alone; with no summary if nothing was found
    notes: tuple[str, ...] = ()


def account_for(
    claim: Claim,
    handicaps: Mapping[Side, float],
    nearby: Sequence[Side],
    blame_sign: bool = True,
) -> Account:
    """Only the sides in `handicaps` may be blamed."""
    step = claim.step
    if blame_sign and (other_sign := _other_sign(claim)):
        return Account(other_sign)
    search = Search(claim, handicaps, nearby)
    best = next(search.repairs(), None)
    repair = best if best and _is_worth_giving(best, step) else None
    notes: tuple[str, ...] = ()
    if repair:
        diagnosis = _pointing(claim, repair, nearby)
        if rival := search.rival(repair):
            where = "left" if rival.side is step.left else "right"
            notes = (f"or else, on the {where} side, {rival.summary}",)
        safe = bool(diagnosis.edits) and not rival and _is_modest(repair, step)
        diagnosis = replace(diagnosis, safe=safe)
    elif best and best.is_copy and best.tokens == 1 and not _is_result(step):
        diagnosis = replace(_pointing(claim, best, nearby), edits=())
    else:
        diagnosis = _without_small_edit(claim, handicaps, nearby)
    summary = diagnosis.summary
    if step.sign == "=":
        of_right = repair if repair and repair.side is step.right else None
        summary = with_cause(claim, search.screen(step.right), summary, of_right)
    # Solutions in terms of other unknowns say less than a repair does.
    elif step.sign in ARROWS and not (repair and len(repair.corrected.unknowns) > 1):
        summary, *said = (*filter(None, [summary]), *about_solutions(claim)) or ("",)
        notes = (*said, *notes)
    return Account(replace(diagnosis, summary=summary), notes)


def _is_result(step: Step) -> bool:
    return step.right.expr is not None and step.right.expr.rational is not None


def _is_worth_giving(repair: Repair, step: Step) -> bool:
    """Any sum can be changed to fit its answer, and any line by solving for much of it."""
    if repair.side is step.left and _is_result(step) and not repair.corrected.unknowns:
        return not repair.changes_a_number
    written = size(repair.side.expr or repair.corrected)
    return not (repair.is_copy or (repair.is_far_fetched and 2 * repair.tokens > written + 2))


def _is_modest(repair: Repair, step: Step) -> bool:
    """The line that a step starts from is changed unasked only by the least of edits."""
    if repair.side is step.left:
        is_sum_to_do = not repair.corrected.unknowns
        return repair.tokens == 1 and step.sign not in ARROWS and not is_sum_to_do
    return not repair.is_far_fetched


def _pointing(claim: Claim, repair: Repair, nearby: Sequence[Side]) -> Diagnosis:
    side, part = repair.side, repair.part
    corrected, fix, edits = mend(
        claim, side, repair.corrected, (claim.step.left, claim.step.right, *nearby)
    )
    return Diagnosis(
        repair.summary, side, part, _underline(side, part, edits), corrected, fix, edits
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


def _other_sign(claim: Claim) -> Diagnosis | None:
    """An inequality that is right with another sign between the same two sides."""
    step = claim.step
    options = {MIRRORED.get(step.sign): "the inequality is the wrong way round"}
    if step.sign in "<>":
        options = {OTHER_STRICTNESS[step.sign]: "the two sides can be equal", **options}
    for sign, summary in options.items():
        if sign and holds_with(claim, sign):
            edits = edits_for_sign(step, sign)
            span = edits[0].span if edits else None
            return Diagnosis(
                f"{summary}: {step.sign} should be {sign}", step.right, span=span, edits=edits
            )
    return None


def _without_small_edit(
    claim: Claim, blamable: Container[Side], nearby: Sequence[Side]
) -> Diagnosis:
    step = claim.step
    side, part = _suspect(step, blamable)
    found = Diagnosis("", side, part, _underline(side, part))
    if step.sign in ARROWS:
        return found
    comparison, value = Comparison(claim), restated(claim)
    summary = comparison.summary(value) if step.sign == "=" else ""
    found = replace(found, summary=summary, difference=comparison.difference())
    is_decimal = _is_result(step) and "." in step.right.text
    if value is None or side is step.left or is_decimal:
        return found
    _, fix, edits = mend(claim, side, value, (step.left, *nearby))
    return replace(found, corrected=value, fix=fix, edits=edits)


def _suspect(step: Step, blamable: Container[Side]) -> tuple[Side, Expr]:
    """A part that looks mistyped, or else the least of the right side that differs."""
    left, right = step.left.expr, step.right.expr
    assert left and right
    for side, own, other in ((step.right, right, left), (step.left, left, right)):
        for node in own.walk() if side in blamable else ():
            if is_pointless(node) and node not in other.walk():
                return side, node
    *_, (_, narrowest) = narrowings(left, right)
    return step.right, next((node for node in right.walk() if node is narrowest), right)

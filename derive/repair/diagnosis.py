"""Diagnose one faulty step: where the fault is, what it is, and what would be right."""

import re
from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from derive.expr.tree import MIRRORED, Expr, Span
from derive.model.source import Edit
from derive.model.step import ARROWS, Claim, Diagnosis, Side, Step
from derive.repair.causes import about_solutions, with_cause
from derive.repair.claims import holds_with
from derive.repair.search import SMALL_EDIT, Repair, Search
from derive.repair.slips import OTHER_STRICTNESS
from derive.repair.suggestions import Suggestion, answer, suggestions
from derive.repair.text import rewrite
from derive.repair.text.patches import edits_for_sign
from derive.repair.text.spelling import own_span
from derive.repair.tidy import is_pointless, looks_mistyped
from derive.repair.tree import narrowings, sites
from derive.repair.values import Comparison

_LEADING_SIGN = re.compile(r"[+^]\s*")


class Found(NamedTuple):
    diagnosis: Diagnosis  # its edits mend this step alone; with no summary if nothing was found
    notes: tuple[str, ...] = ()
    only_repair: Repair | None = None  # the slip, if no other is about as likely


def diagnose(
    claim: Claim, handicaps: Mapping[Side, float], nearby: Sequence[Side], blame_sign: bool = True
) -> Found:
    """Only the sides in `handicaps` may be blamed."""
    step = claim.step
    if blame_sign and (other_sign := _other_sign(claim)):
        return Found(other_sign)
    search = Search(claim, handicaps, nearby)
    repairs = search.repairs()
    best = next(repairs, None)
    suggestion = next(suggestions(claim, chain([best], repairs)), None) if best else None
    repair = rival = None
    notes: tuple[str, ...] = ()
    if suggestion:
        if instead := _answer_instead(search, suggestion.repair):
            suggestion, rival = instead, suggestion.repair
        repair, corrected = suggestion
        diagnosis = _pointing(
            claim, suggestion.summary, repair.side, repair.part, corrected, nearby
        )
        if rival := rival or search.rival(repair):
            where = "left" if rival.side is step.left else "right"
            notes = (f"or else, on the {where} side, {rival.summary}",)
    elif best and best.is_copy and best.tokens == 1 and not _is_result(step.right):
        diagnosis = _pointing(claim, best.summary, best.side, best.part, best.corrected, nearby)
        diagnosis = replace(diagnosis, edits=())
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
    return Found(replace(diagnosis, summary=summary), notes, None if rival else repair)


def _answer_instead(search: Search, repair: Repair) -> Suggestion | None:
    """A first line is the problem, unless it looks mistyped or no small edit mends the answer."""
    step = search.claim.step
    if repair.side is step.right or (step.left.expr and looks_mistyped(step.left.expr)):
        return None
    later = (other for other in search.repairs(SMALL_EDIT) if other.side is step.right)
    # Of two names, the one that is written less often is the stray.
    likely = (r for r in later if not (r.part.key and repair.part.key and r.tokens > repair.tokens))
    return next(suggestions(search.claim, likely), None)


def _is_result(side: Side) -> bool:
    return side.expr is not None and side.expr.rational is not None


def _pointing(
    claim: Claim,
    summary: str,
    side: Side,
    part: Expr,
    corrected: Expr | None,
    nearby: Sequence[Side],
) -> Diagnosis:
    around = (claim.step.left, claim.step.right, *nearby)
    written = rewrite(claim, side, corrected, around) if corrected else None
    if written is None:
        return Diagnosis(summary, side, part, _underline(side, part))
    return Diagnosis(summary, side, part, _underline(side, part, written.edits), *written)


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
    if step.sign in ARROWS:
        return _pointing(claim, "", side, part, None, nearby)
    comparison, value = Comparison(claim), answer(claim)
    summary = comparison.summary(value) if step.sign == "=" else ""
    corrected = value if side is step.right and side in blamable else None
    found = _pointing(claim, summary, side, part, corrected, nearby)
    return found if found.corrected else replace(found, difference=comparison.difference())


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

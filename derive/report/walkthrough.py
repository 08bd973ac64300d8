"""Every step of a file in order: the line, its verdict, and the author's reason."""

from collections.abc import Iterator
from dataclasses import replace

from derive.model.report import Chain, Report
from derive.model.step import Result, Verdict
from derive.report.diagnostic import noted
from derive.report.excerpt import faults_in, formula, quoted
from derive.report.findings import source_of
from derive.report.lines import Line, banner, length, margin_under, paragraph
from derive.report.wording import (
    MARKS,
    Lineage,
    Note,
    ending,
    is_faulty,
    is_one_liner,
    line_number,
    notes,
    numbering,
    premises,
    side_text,
)


def walkthrough(report: Report, lineage: Lineage, width: int) -> Iterator[Line]:
    yield from _heading(report, width)
    gutter = max((len(line_number(result)) for result in report.steps), default=0) + 1
    title = ""
    for chain in report.chains:
        if chain.title and chain.title != title:
            yield []
            yield from paragraph([], chain.title, "title", width)
        title = chain.title
        if chain.steps:
            yield []
            yield from chain_lines(chain, lineage, gutter, width)
    yield []


def _heading(report: Report, width: int) -> Iterator[Line]:
    yield banner(report.title or report.path, width)
    if about := [part for part in (report.title and report.path, numbering(report)) if part]:
        yield from paragraph([], ", ".join(about), "dim", width)


def chain_lines(chain: Chain, lineage: Lineage, gutter: int, width: int) -> Iterator[Line]:
    """`gutter` is the width of the line numbers; with 0 there are none, and no source is quoted."""
    faults = faults_in(result for result in chain.steps if not (gutter and source_of(result)))
    shared, before = _shared_notes(chain), None
    for result in chain.steps:
        result = replace(result, notes=tuple(note for note in result.notes if note not in shared))
        step = result.step
        number = (f"{line_number(result) if gutter else '':>{gutter}} ", "gutter")
        lead = [number, (f"{step.sign} ", "")]
        if step.left is not before:
            if is_one_liner(chain):
                lead = [number, (f"  {side_text(step.left)} {step.sign} ", "")]
            else:
                yield from formula([(" " * (gutter + 3), "")], step.left, faults, width)
        yield from formula(lead, step.right, faults, width)
        yield from _verdict(result, lineage, gutter, width)
        before = step.right
    for note in shared:
        yield from noted([Note("note", f"in every step, {note}")], " " * (gutter + 3), width)
    if used := premises(chain.steps):
        yield from paragraph([(" " * (gutter + 3), "")], used, "dim", width)
    if end := ending(chain):
        yield from noted([end], " " * (gutter + 3), width)


def _shared_notes(chain: Chain) -> list[str]:
    first, *others = (r.notes for r in chain.steps) if len(chain.steps) > 1 else [()]
    return [note for note in first if all(note in own for own in others)]


def _verdict(result: Result, lineage: Lineage, gutter: int, width: int) -> Iterator[Line]:
    indent = gutter + 3
    why = lineage.why(result)
    if result.verdict is Verdict.GIVEN and result.advice:  # too common for a line of its own
        why, result = f"{why}; {result.advice}", replace(result, advice="")
    yield from _reasons(result, why, indent, width)
    if result.held:
        return
    if gutter and is_faulty(result) and (found := source_of(result)):
        yield from quoted(*found, indent - 1, result.verdict, width)
    if not result.inherited_from:
        yield from noted(notes(result), " " * (indent + 2), width)


def _reasons(result: Result, why: str, indent: int, width: int) -> Iterator[Line]:
    """The verdict, then the author's reason for the step, then ours for the verdict."""
    verdict, faulty = result.verdict, is_faulty(result)
    lead: Line = [(" " * indent, ""), (f"{MARKS[verdict]} {verdict}", verdict), ("  ", "")]
    style = verdict if faulty else "" if verdict is Verdict.UNCHECKED else "dim"
    remark = " ".join(result.step.remark.split())
    if not remark:
        yield from paragraph(lead, why, style, width)
    elif not faulty and length(lead) + len(f"{remark} ({why})") <= width:
        yield [*lead, (remark, "remark"), (f" ({why})", style)]
    else:
        yield from paragraph(lead, remark, "remark", width)
        yield from paragraph(margin_under(lead), why if faulty else f"({why})", style, width)

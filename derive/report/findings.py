"""What the one-line formats tell: each thing that asks for the author's attention."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from derive.expr.printing import to_text
from derive.model.report import Report
from derive.model.source import Edit, Place
from derive.model.step import Result, Verdict
from derive.report.wording import Note, notes

Level = Literal["error", "warning", "note"]

RULES: dict[str, tuple[Level, str]] = {
    "wrong-step": ("error", "The step has a certified counterexample."),
    "inherited-step": ("note", "The step only carries an earlier mistake along."),
    "doubtful-step": ("warning", "The step is false as written: a typo, or an unstated fact."),
    "conditional-step": ("note", "The step needs something that the page does not state."),
    "unchecked-step": ("note", "The step was neither proved nor refuted."),
    "notice": ("warning", "A directive, a delimiter or an included file is amiss."),
    "unreadable-file": ("error", "The file could not be checked."),
}


@dataclass(frozen=True)
class Finding:
    rule: str
    place: Place
    message: str
    edits: tuple[Edit, ...] = ()
    root: Place | None = None

    @property
    def level(self) -> Level:
        return RULES[self.rule][0]


def fails(result: Result, strict: bool) -> bool:
    doubt = result.verdict in (Verdict.DOUBTFUL, Verdict.CONDITIONAL, Verdict.UNCHECKED)
    return result.verdict is Verdict.WRONG or (strict and doubt)


def findings(reports: Sequence[Report], strict: bool) -> Iterator[Finding]:
    """Unchecked steps are among them only where they fail the run; the summary counts them."""
    for report in reports:
        if report.error:
            yield Finding("unreadable-file", Place(report.path, 1, 1), report.error)
        found = [Finding("notice", notice.place, notice.message) for notice in report.notices]
        found += [
            _finding(result)
            for result in report.steps
            if fails(result, strict) or result.verdict is Verdict.DOUBTFUL
        ]
        yield from sorted(found, key=lambda f: (f.place.cell or 0, f.place.line, f.place.column))


def _finding(result: Result) -> Finding:
    place, root = result.step.place, result.inherited_from
    edits = result.diagnosis.edits if result.diagnosis else ()
    if root:
        return Finding("inherited-step", place, f"inherited from {location(root)}", edits, root)
    message = "; ".join([result.reason, *map(_sentence, notes(result))])
    return Finding(f"{result.verdict}-step", place, message, edits)


def _sentence(note: Note) -> str:
    shown = to_text(note.maths) if note.maths else note.code
    return f"{note.text} `{shown}`" if shown else note.text


def location(place: Place) -> str:
    cell = "" if place.cell is None else f":cell {place.cell}"
    return f"{place.path}{cell}:{place.line}:{place.column}"


def in_file(finding: Finding) -> tuple[int, int, str]:
    """Line, column and message, for readers that know nothing of a notebook's cells."""
    place = finding.place
    if place.cell is None:
        return place.line, place.column, finding.message
    return 1, 1, f"cell {place.cell}, line {place.line}, column {place.column}: {finding.message}"


def one_line(text: str) -> str:
    """With no line end, and no escape for a terminal to act on."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", "\ufffd", " ".join(text.split()))

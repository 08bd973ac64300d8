"""What the one-line formats and the editor tell: each thing that asks for attention."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from derive.expr.tree import Span
from derive.formats.folders import repository_of
from derive.model.report import Report
from derive.model.source import Edit, Place, Source
from derive.model.step import Result, Verdict
from derive.report.wording import notes

Level = Literal["error", "warning", "note"]


class Rule(NamedTuple):
    level: Level
    meaning: str
    remedy: str


RULES = {
    "wrong-step": Rule(
        "error",
        "The step has a certified counterexample.",
        "Put the given values into both sides to see it fail, and correct it. If it rests on "
        "something unstated, say so with a `derive: assume` comment.",
    ),
    "inherited-step": Rule(
        "note",
        "The step only carries an earlier mistake along.",
        "Correct the step that it points to, and then the lines that follow from it.",
    ),
    "doubtful-step": Rule(
        "warning",
        "The step is false as written: a typo, or an unstated fact.",
        "Correct it, state what it rests on with a `derive: assume` comment, or let it stand with "
        "`derive: ignore`.",
    ),
    "conditional-step": Rule(
        "note",
        "The step needs something that the page does not state.",
        "State the condition in the text, or in a `derive: assume` comment.",
    ),
    "unchecked-step": Rule(
        "note",
        "The step was neither proved nor refuted.",
        "The message gives the cause. A `derive: given` comment accepts the step as it stands.",
    ),
    "notice": Rule(
        "warning",
        "A directive, a delimiter or an included file is amiss.",
        "Mend it as the message says, or some of the text may go unchecked.",
    ),
    "unreadable-file": Rule(
        "error",
        "The file could not be checked.",
        "Mend what the message names, or list the file under `exclude` in the settings.",
    ),
}


@dataclass(frozen=True)
class Finding:
    rule: str
    place: Place
    message: str
    result: Result | None = None  # None for a notice, or a file that was not read

    @property
    def level(self) -> Level:
        return RULES[self.rule].level

    @property
    def edits(self) -> tuple[Edit, ...]:
        return self.result.diagnosis.edits if self.result and self.result.diagnosis else ()

    @property
    def region(self) -> tuple[Place, Place]:
        """The faulty part's start and end; a single character where no part is known."""
        if found := self.result and source_of(self.result):
            source, span = found
            return source.place(span.start), source.place(span.end)
        at = self.place
        return at, Place(at.path, at.line, at.column + 1, at.cell)

    @property
    def related(self) -> list[tuple[Place, str]]:
        """The mistake that it carries along, or else the lines that it rests on."""
        if self.result is None:
            return []
        if self.result.inherited_from:
            return [(self.result.inherited_from, "the mistake that is carried along")]
        return [(note.place, str(note)) for note in notes(self.result) if note.place]


def fails(result: Result, strict: bool) -> bool:
    doubt = result.verdict in (Verdict.DOUBTFUL, Verdict.CONDITIONAL, Verdict.UNCHECKED)
    return not result.held and (result.verdict is Verdict.WRONG or (strict and doubt))


def is_finding(result: Result, strict: bool) -> bool:
    """Unchecked steps are findings only where they fail the run; the summary counts them."""
    return fails(result, strict or result.verdict is Verdict.DOUBTFUL)


def findings(reports: Sequence[Report], strict: bool) -> Iterator[Finding]:
    for report in reports:
        if report.error:
            yield Finding("unreadable-file", Place(report.path, 1, 1), report.error)
        found = [Finding("notice", notice.place, notice.message) for notice in report.notices]
        found += [finding(result) for result in report.steps if is_finding(result, strict)]
        yield from sorted(found, key=lambda f: (f.place.cell or 0, f.place.line, f.place.column))


def finding(result: Result) -> Finding:
    place, root = result.step.place, result.inherited_from
    if root:
        return Finding("inherited-step", place, f"inherited from {location(root)}", result)
    message = "; ".join([result.reason, *map(str, notes(result))])
    return Finding(f"{result.verdict}-step", place, message, result)


def source_of(result: Result) -> tuple[Source, Span] | None:
    """What to underline: the faulty part, or failing that a whole side."""
    diagnosis, step = result.diagnosis, result.step
    if diagnosis and diagnosis.side and diagnosis.side.source and diagnosis.span:
        return diagnosis.side.source, diagnosis.span
    sides = (diagnosis and diagnosis.side, step.right, step.left)
    return next(((s.source, s.span) for s in sides if s and s.source and s.span), None)


def location(place: Place) -> str:
    cell = "" if place.cell is None else f":cell {place.cell}"
    return f"{place.path}{cell}:{place.line}:{place.column}"


def in_file(finding: Finding) -> tuple[int, int, str]:
    """Line, column and message, for readers that know nothing of a notebook's cells."""
    place = finding.place
    if place.cell is None:
        return place.line, place.column, finding.message
    return 1, 1, f"cell {place.cell}, line {place.line}, column {place.column}: {finding.message}"


def in_repository(path: str) -> Path:
    """As GitHub knows a file: from its repository's root, wherever the check was run."""
    file = Path(path)
    root = repository_of(file.parent)
    return (file.parent.resolve() / file.name).relative_to(root) if root else file


def one_line(text: str) -> str:
    """With no line end, and no escape for a terminal to act on."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", "\ufffd", " ".join(text.split()))

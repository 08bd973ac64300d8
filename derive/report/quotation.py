"""The author's own paragraph round a step, as numbered lines with the fault marked."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from derive.expr.tree import Span
from derive.model.source import Source
from derive.model.step import Result
from derive.report.findings import source_of

_REACH = 60  # lines, in search of the words that lead up to a display
_LINES_OF_PROSE = 3
_LINES_OF_STEP = 6
_CHARACTERS = 240  # on either side of a fault, or at the end of a line without one
_WORDS = re.compile(r"(?<![\\\w{])[^\W\d_]{2,}[,:]? [^\W\d_]{2,}|^\W*[A-Z][a-z]+[,:]?(?!\S)")


class Quoted(NamedTuple):
    number: int  # 0 where lines are left out
    before: str = "…"
    fault: str = ""
    after: str = ""


def paragraph(result: Result) -> list[Quoted]:
    found = source_of(result)
    if found is None:
        return []
    source, fault = found
    sides = (result.step.left, result.step.right)
    spans = [fault, *(side.span for side in sides if side.span and side.source is source)]
    own = {n for span in spans for n in _lines_of(source, span)[:_LINES_OF_STEP]}
    numbers = sorted(own.union(_lead_in(source, min(own))))
    return list(_quoted(source, numbers, fault))


def _lines_of(source: Source, span: Span) -> range:
    return range(
        source.place(span.start).line, source.place(max(span.end - 1, span.start)).line + 1
    )


def _lead_in(source: Source, first: int) -> list[int]:
    """The last few lines of the nearest words, in the step's own line or above it."""
    above = range(first, max(first - _REACH, 0), -1)
    end = next((n for n in above if _WORDS.search(source.line(n))), 0)
    lines = []
    for number in range(end, max(end - _LINES_OF_PROSE, 0), -1):
        if not source.line(number).strip():
            break
        lines.append(number)
    return lines


def _quoted(source: Source, numbers: list[int], fault: Span) -> Iterator[Quoted]:
    first, last = map(source.place, fault)
    for previous, number in zip([numbers[0], *numbers], numbers, strict=False):
        if any(source.line(n).strip() for n in range(previous + 1, number)):
            yield Quoted(0)
        text = source.line(number)
        start = end = len(text)
        if first.line <= number <= last.line:
            start = first.column - 1 if number == first.line else 0
            end = last.column - 1 if number == last.line else len(text)
        before, after = text[:start].lstrip(), text[end:]
        yield Quoted(
            number,
            "… " * (len(before) > _CHARACTERS) + before[-_CHARACTERS:],
            text[start:end],
            after[:_CHARACTERS] + " …" * (len(after) > _CHARACTERS),
        )

"""Show a formula, or the author's own source, with the faulty part underlined."""

from collections.abc import Iterable, Iterator

from rich.cells import cell_len

from derive.expr.printing import split_text
from derive.expr.tree import Expr, Span
from derive.model.source import Source
from derive.model.step import Result, Side
from derive.report.lines import Line, breaks, harmless, in_maths, length, margin_under
from derive.report.wording import printable, side_text

MAX_SOURCE_LINES = 4

Faults = dict[Side | None, Expr | None]


def faults_in(results: Iterable[Result]) -> Faults:
    """The faulty part of each side that has one; the first diagnosis to name a side counts."""
    found = [result.diagnosis for result in results if result.diagnosis]
    return {diagnosis.side: diagnosis.part for diagnosis in reversed(found)}


def formula(
    lead: Line, side: Side, faults: Faults, width: int, margin: Line | None = None
) -> Iterator[Line]:
    """A side after `lead`, with `margin` before any further lines."""
    expr, part = printable(side), faults.get(side)
    before, inside, after = split_text(expr, part) if expr else (side_text(side), "", "")
    text = before + inside + after
    marked = Span(len(before) + inside.startswith(" "), len(before + inside))
    margin = margin or margin_under(lead)
    for start, end in breaks(text, width - length(lead), in_maths):
        within = Span(max(marked.start - start, 0), max(min(marked.end, end) - start, 0))
        yield from _underlined(margin if start else lead, margin, text[start:end], within, "wrong")


def quoted(source: Source, span: Span, gutter: int, style: str, width: int) -> Iterator[Line]:
    first, last = source.place(span.start), source.place(max(span.end - 1, span.start))
    numbers = range(first.line, last.line + 1)
    margin = [(f"{'':{gutter}} | ", "gutter")]
    for number in numbers[:MAX_SOURCE_LINES]:
        text = harmless(source.line(number))
        start = first.column - 1 if number == first.line else len(text) - len(text.lstrip())
        end = last.column if number == last.line else len(text)
        shown, within = _window(text, Span(start, end), max(width - gutter - 3, 20))
        yield from _underlined([(f"{number:{gutter}} | ", "gutter")], margin, shown, within, style)
    if len(numbers) > MAX_SOURCE_LINES:
        yield [*margin, ("…", "")]


def _window(text: str, span: Span, width: int) -> tuple[str, Span]:
    """The part of a long line that lies around `span`, and where `span` is within that."""
    if len(text) <= width:
        return text, span
    spare = max(width - (span.end - span.start), 8)
    start = max(min(span.start - spare // 2, len(text) - width), 0)
    end = start + width
    shown = "…" * (start > 0) + text[start + (start > 0) : end - (end < len(text))]
    return shown + "…" * (end < len(text)), Span(span.start - start, min(span.end - start, width))


def _underlined(lead: Line, margin: Line, text: str, span: Span, style: str) -> Iterator[Line]:
    before, inside, after = text[: span.start], text[span.start : span.end], text[span.end :]
    if not inside:
        yield [*lead, (text, "")]
        return
    yield [*lead, (before, ""), (inside, style), (after, "")]
    yield [*margin, (" " * cell_len(before) + "^" * cell_len(inside), style)]

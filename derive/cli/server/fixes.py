"""Quick fixes: apply a repair, state what a step needs, or ignore the step.

Where a comment may stand differs from format to format. So a directive is tried in each likely
place, and offered in the first where it is read as one, and leaves every formula as it was.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from derive.cli.server.answers import sign_of, underline
from derive.cli.server.buffers import Json, Region
from derive.cli.server.checking import Check, Checked
from derive.expr.printing import to_latex, to_text
from derive.expr.tree import Span
from derive.formats import DocumentError
from derive.formats.editing import edited
from derive.model.passage import Document, Kind, Passage
from derive.model.source import Edit, Source
from derive.model.step import Result, Verdict
from derive.report.findings import finding, is_finding

_IN_TEX = "% derive: {}"
_COMMENTS = {"latex": _IN_TEX, "rst": ".. derive: {}", "text": "# derive: {}"}
_IN_HTML = "<!-- derive: {} -->"
_MAX_STEPS = 3  # in a selection
_MAX_PARAGRAPHS = 4  # that are tried above a step


def actions(at: Region, checked: Checked) -> list[Json]:
    """Each has `changes`, by part, in place of the protocol's `edit`."""
    steps = (
        result
        for result in checked.report.steps
        if is_finding(result, checked.settings.strict) or result.verdict is Verdict.CONDITIONAL
        if any(region.meets(at) for region in _regions(checked, result))
    )
    return [
        {"title": title, "isPreferred": is_preferred, "changes": checked.buffer.changes(edits)}
        for result in islice(steps, _MAX_STEPS)
        for title, edits, is_preferred in _offers(checked, result)
        if edits and all(edit.source.path == checked.buffer.name for edit in edits)
    ]


def _regions(checked: Checked, result: Result) -> list[Region]:
    """What is underlined, and the lines from the sign to the end of the right side."""
    buffer, right = checked.buffer, result.step.right
    sign = end = sign_of(buffer, result)
    if right.source and right.span and right.source.path == buffer.name:
        end = buffer.region(*map(right.source.place, right.span))
    whole = Region(sign.uri, sign.start._replace(character=0), max(sign.end, end.end))
    return [whole, underline(buffer, finding(result))]


def _offers(checked: Checked, result: Result) -> Iterator[tuple[str, tuple[Edit, ...], bool]]:
    if diagnosis := result.diagnosis:
        yield f"Repair: {diagnosis.summary}", diagnosis.edits, diagnosis.safe
    source = result.step.right.source or result.step.left.source
    if source is None:
        return
    at, comment = source.offset(result.step.place), _COMMENTS.get(checked.buffer.format, _IN_HTML)
    if result.conditions:
        lines = [comment.format(f"assume {to_latex(each)}") for each in result.conditions]
        edits = _first_that_fits(checked, _above(source, at, lines), len(lines))
        yield f"Assume {' and '.join(map(to_text, result.conditions))}", edits, True
    places = [*_beside(source, at, [comment, _IN_TEX])]
    if _is_first_in_paragraph(checked, result, source):
        places += islice(_above(source, at, [comment.format("ignore")]), 1)
    yield "Ignore this step", _first_that_fits(checked, places, 1), False


def _beside(source: Source, at: int, comments: list[str]) -> Iterator[Edit]:
    """At the end of the line, or else before the comment that it ends with."""
    rest = re.match(r"(?P<text>(?:\\.|[^%\r\n])*).*?(?=\r|\n|\Z)", source.text[at:])
    assert rest
    for end in dict.fromkeys((at + rest.end(), at + rest.end("text"))):
        gap = " " * (end < at + rest.end())
        for comment in comments:
            lead = "" if source.text[end - 1].isspace() else " "
            yield Edit(source, Span(end, end), lead + comment.format("ignore") + gap)


def _above(source: Source, at: int, lines: list[str]) -> Iterator[Edit]:
    """As a paragraph of its own before the step's, and then before earlier ones."""
    newline = "\r\n" if "\r\n" in source.text else "\n"
    for start in _paragraphs(source, at)[:_MAX_PARAGRAPHS]:
        indent = re.match(r"[ \t]*", source.text[start:at])
        text = "".join(f"{indent[0] if indent else ''}{line}{newline * 2}" for line in lines)
        yield Edit(source, Span(start, start), text)


def _paragraphs(source: Source, at: int) -> list[int]:
    """Where they start, from the one round `at` upwards."""
    gaps = re.finditer(r"\n(?:[ \t\r]*\n)+", source.text[:at])
    return [0, *(gap.end() for gap in gaps)][::-1]


def _is_first_in_paragraph(checked: Checked, result: Result, source: Source) -> bool:
    """A directive on a line of its own governs the next formula only."""
    place = result.step.place
    start = source.place(_paragraphs(source, source.offset(place))[0])
    others = (other.step.place for other in checked.report.steps)
    return not any(p.cell == place.cell and start.line <= p.line < place.line for p in others)


def _first_that_fits(checked: Checked, edits: Iterable[Edit], count: int) -> tuple[Edit, ...]:
    check, text = Check(checked.buffer), checked.buffer.text
    before = check.read(text, checked.settings)
    for edit in edits:
        try:
            after = check.read(edited(text.encode(), [edit]).decode(), checked.settings)
        except (DocumentError, UnicodeError):
            continue
        added = len(_of(after, Kind.DIRECTIVE)) - len(_of(before, Kind.DIRECTIVE))
        if added == count and _content(after) == _content(before):
            return (edit,)
    return ()


def _of(document: Document, *kinds: Kind) -> list[Passage]:
    return [passage for passage in document.passages if passage.kind in kinds]


def _content(document: Document) -> str:
    """Its formulas and words, whatever the spaces between them."""
    passages = _of(document, Kind.DISPLAY, Kind.INLINE, Kind.PROSE, Kind.HEADING)
    marked = (p.text if p.kind is Kind.PROSE else f"\0{p.text}\0" for p in passages)
    return "".join("".join(marked).split())

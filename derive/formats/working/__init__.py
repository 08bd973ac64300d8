"""Working that is typed into prose with no delimiters, or that runs on outside them."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from derive.formats.working.formulas import Formula, formulas_in
from derive.formats.working.pieces import MATHS, SIGN, pieces_of
from derive.model.passage import Kind, Passage

_LINE = re.compile(r"(?:[^\n]|\n(?![ \t]*+\n))++")  # a paragraph
# A sign in the prose, or an operator between the prose and inline maths.
_WORTH_READING = re.compile(
    rf"{SIGN.pattern}|[×÷·*+] *{MATHS}|{MATHS} *[×÷·*+]|[%{MATHS}] ++of ++{MATHS}"
)
_CODE = re.compile(r"(?m)[=+*/^!-]=|\+\+|&&|\|\||[;{] *+$|^\s*+\}|\w\.[a-z]\w*+\(")
_MAX_PARAGRAPH = 100_000  # characters; a longer one is data


def with_working(
    passages: Sequence[Passage], path: str, format: str, count: Callable[[str], None]
) -> list[Passage]:
    """The passages of a file, with the formulas in its prose set apart.

    Arithmetic is always read. Letters are read only where typing them is the author's habit: on
    a page of LaTeX, `n = 5` outside the delimiters is more often a setting than a step.
    """

    def stretch(passage: Passage) -> object:
        is_own = passage.source.path == path and passage.kind in (Kind.PROSE, Kind.INLINE)
        return is_own and passage.source

    stretches = [list(group) for _, group in groupby(passages, stretch)]
    is_plain_text = format == "text"
    names: set[str] = set()
    found: list[list[Formula]] = [[] for _ in stretches]
    for each, formulas in zip(stretches, found, strict=True):
        for formula in _formulas(each, is_plain_text, names) if stretch(each[0]) else ():
            count(formula.text)
            formulas.append(formula)
    typed = sum(formula.is_worked for formulas in found for formula in formulas)
    delimited = sum(p.kind in (Kind.INLINE, Kind.DISPLAY) and "=" in p.text for p in passages)
    reads_letters = is_plain_text or (format != "latex" and 2 * typed > delimited)
    return [
        passage
        for each, formulas in zip(stretches, found, strict=True)
        for passage in _cut(each, [f for f in formulas if reads_letters or not f.needs_habit])
    ]


def _formulas(passages: list[Passage], is_plain_text: bool, names: set[str]) -> Iterator[Formula]:
    start, text, view = passages[0].start, [], []
    at = start
    for passage in passages:
        if passage.start < at:
            return  # a footnote's or a title's text, read twice
        gap = " " * (passage.start - at)
        text += [gap, passage.text]
        view += [gap, MATHS * len(passage.text) if passage.kind is Kind.INLINE else passage.text]
        at = passage.start + len(passage.text)
    shown, written = "".join(view), passages[0].source.text
    if not _WORTH_READING.search(shown):
        return
    whole = "".join(text)
    for line in _LINE.finditer(shown):
        is_prose = len(line[0]) <= _MAX_PARAGRAPH and _WORTH_READING.search(line[0])
        if is_prose and len(_CODE.findall(line[0])) < 2:
            pieces = pieces_of(
                line[0], whole[line.start() : line.end()], written, start + line.start()
            )
            yield from formulas_in(pieces, written, is_plain_text, names)


def _cut(passages: list[Passage], formulas: list[Formula]) -> Iterator[Passage]:
    """Each formula takes the place of what it covers."""
    pending, done = formulas[::-1], 0
    for passage in passages:
        end = passage.start + len(passage.text)
        if passage.start >= done and not (pending and pending[-1].start < end):
            yield passage
            continue
        while True:
            stop = min(pending[-1].start, end) if pending else end
            first = max(done, passage.start)
            if first < stop and passage.kind is Kind.PROSE:
                text = passage.text[first - passage.start : stop - passage.start]
                yield replace(passage, text=text, start=first)
            if stop == end:
                break
            formula = pending.pop()
            kind = Kind.DISPLAY if formula.is_displayed else Kind.INLINE
            yield Passage(kind, formula.text, passage.source, formula.start)
            done = formula.start + len(formula.text)

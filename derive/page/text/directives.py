"""Comments that tell the checker what the page does not: `derive: assume x > 0`."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from enum import StrEnum, auto
from itertools import takewhile

from derive.model.passage import Passage
from derive.model.report import Notice
from derive.model.source import Place
from derive.page.text.chains import Item, Mark, Run

_MAX_PASSED = 20  # inline signs between a directive and its display


class Order(StrEnum):
    ASSUME = auto()
    GIVEN = auto()
    CLAIM = auto()
    IGNORE = auto()
    OFF = auto()
    ON = auto()


@dataclass(frozen=True)
class Directive:
    order: Order
    argument: str
    place: Place


@dataclass
class Directives:
    by_passage: dict[int, Directive] = field(default_factory=dict)
    by_mark: dict[int, Directive] = field(default_factory=dict)
    ignored: set[Place] = field(default_factory=set)
    notices: list[Notice] = field(default_factory=list)
    hiding: dict[Directive, bool] = field(default_factory=dict)  # whether an `ignore` has a use

    def at(self, passage: Passage) -> Directive | None:
        return self.by_passage.get(id(passage))

    def order_for(self, mark: Mark) -> Order | None:
        directive = self.by_mark.get(id(mark))
        return directive.order if directive else None

    def note_hidden(self, mark: Mark, holds: bool) -> None:
        directive = self.by_mark[id(mark)]
        self.hiding[directive] = self.hiding.get(directive, False) or not holds

    def idle(self) -> Iterator[Notice]:
        message = "`derive: ignore` hides nothing: its steps hold"
        return (Notice(d.place, message) for d, is_used in self.hiding.items() if not is_used)


def read_directives(items: Sequence[Item]) -> Directives:
    """A directive governs the steps on its own line, or else those of the next formula."""
    found = Directives()
    passages = [item for item in items if isinstance(item, Passage)]
    if not passages:
        return found
    marks = _Marks([run for item in items if isinstance(item, Run) for run in _with(item)])
    off: dict[str, tuple[Passage, Directive]] = {}  # by file
    regions: list[tuple[Passage, Directive, Passage | None]] = []
    for passage in passages:
        directive = _read(passage)
        if isinstance(directive, Notice):
            found.notices.append(directive)
        elif directive.order is Order.ASSUME:
            found.by_passage[id(passage)] = directive
        elif directive.order is Order.OFF:
            off.setdefault(passage.source.path, (passage, directive))
        elif directive.order is Order.ON and passage.source.path in off:
            regions.append((*off.pop(passage.source.path), passage))
        elif directive.order is Order.ON:
            found.notices.append(Notice(directive.place, "`derive: on` follows no `derive: off`"))
        elif governed := marks.governed_by(passage):
            found.by_mark |= dict.fromkeys(map(id, governed), directive)
            found.ignored |= {m.place for m in governed if directive.order is Order.IGNORE}
        else:
            message = f"`derive: {directive.order}` has no effect: no step follows it"
            found.notices.append(Notice(directive.place, message))
    for passage, directive, end in (*regions, *((*each, None) for each in off.values())):
        governed = marks.between(passage, end)
        found.by_mark |= dict.fromkeys(map(id, governed), directive)
        found.ignored |= {mark.place for mark in governed}
    return found


def _with(run: Run) -> list[Run]:
    return [run, *run.provisos]


def _read(passage: Passage) -> Directive | Notice:
    place = passage.source.place(passage.start)
    word, _, argument = " ".join(passage.text.split()).partition(" ")
    word = word.rstrip(":,")
    if word not in list(Order):
        near = get_close_matches(word.lower(), [order.value for order in Order], n=1)
        advice = f"did you mean `{near[0]}`?" if near else f"use one of {', '.join(Order)}"
        return Notice(place, f"unknown directive `{word}`; {advice}")
    if word == Order.ASSUME and not argument:
        return Notice(place, "`derive: assume` needs something to assume, such as `x > 0`")
    return Directive(Order(word), argument, place)


class _Marks:
    """Every sign and arrow, in the order of its source."""

    def __init__(self, runs: Sequence[Run]) -> None:
        self._by_source: dict[int, list[Mark]] = {}
        for run in runs:
            arrow = [run.link] if run.link and run.after_arrow else []
            for mark in (*arrow, *run.marks):
                self._by_source.setdefault(id(mark.maths.passage.source), []).append(mark)
        for marks in self._by_source.values():
            marks.sort(key=_offset)

    def between(self, start: Passage, end: Passage | None) -> list[Mark]:
        """In one file, which may be a notebook of many cells."""
        marks = (mark for each in self._by_source.values() for mark in each)
        own = ((m, m.maths.passage.source) for m in marks if m.place.path == start.source.path)
        low, high = ((p.source.cell or 0, p.start) if p else None for p in (start, end))
        at = ((mark, (source.cell or 0, mark.sign.offset)) for mark, source in own)
        return [mark for mark, place in at if low and low < place and (not high or place < high)]

    def governed_by(self, directive: Passage) -> list[Mark]:
        marks = self._by_source.get(id(directive.source), [])
        line = directive.source.place(directive.start).line
        first = bisect_left(marks, line, key=lambda mark: mark.place.line)
        ahead = (marks[k] for k in range(first, len(marks)))
        if first == len(marks):
            return []
        target = marks[first]
        if target.place.line == line and target.sign.offset < directive.start:
            return list(takewhile(lambda mark: mark.place.line == line, ahead))
        if target.maths.passage.start < directive.start:  # on a line of its own, within a display
            return list(takewhile(lambda mark: mark.place.line == target.place.line, ahead))
        # Inline maths that introduces a display is passed over.
        near = (k for k in range(first, len(marks))[:_MAX_PASSED] if _introduces(target, marks[k]))
        first = next(near, first)
        ahead = (marks[k] for k in range(first, len(marks)))
        return list(takewhile(lambda mark: mark.maths is marks[first].maths, ahead))


def _introduces(first: Mark, later: Mark) -> bool:
    return not later.maths.inline and later.maths.sentence <= first.maths.sentence + 2


def _offset(mark: Mark) -> int:
    return mark.sign.offset

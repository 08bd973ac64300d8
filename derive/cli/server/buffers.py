"""A document as the editor holds it, and its positions as the protocol counts them."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import starmap, takewhile
from operator import eq
from typing import Any, NamedTuple

from derive.expr.tree import Span
from derive.formats.editing import edited
from derive.formats.notebook import cells_of, character_spans
from derive.model.source import Edit, Place, Source

Json = dict[str, Any]
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Part(NamedTuple):
    """A whole file, or one cell of a notebook."""

    uri: str
    version: int | None
    text: str
    is_code: bool = False


class Point(NamedTuple):
    line: int
    character: int


class Region(NamedTuple):
    uri: str
    start: Point
    end: Point

    @property
    def range(self) -> Json:
        return {"start": self.start._asdict(), "end": self.end._asdict()}

    def meets(self, other: "Region") -> bool:
        return self.uri == other.uri and self.start <= other.end and other.start <= self.end


@dataclass(frozen=True)
class Buffer:
    uri: str
    path: str | None  # None for what has never been saved
    format: str
    parts: tuple[Part, ...]
    has_cells: bool = False  # or else a notebook is open as its JSON
    encoding: str = "utf-16"  # in whose units a line's characters are counted

    @property
    def name(self) -> str:
        return self.path or self.uri

    @cached_property
    def text(self) -> str:
        if not self.has_cells:
            return self.parts[0].text
        kinds = {True: "code", False: "markdown"}
        cells = [{"cell_type": kinds[part.is_code], "source": part.text} for part in self.parts]
        return json.dumps({"cells": cells})

    def region(self, first: Place, last: Place) -> Region:
        """Of two places in this document."""
        if first.cell is not None and not self.has_cells:
            first, last = self._in_json(first), self._in_json(last)
        index = (first.cell or 1) - 1
        source = self._sources[index]
        return Region(self.parts[index].uri, self._point(source, first), self._point(source, last))

    def changes(self, edits: tuple[Edit, ...]) -> dict[Part, list[Json]]:
        if edits[0].source.cell is not None and not self.has_cells:
            new = edited(self.text.encode(), edits).decode()
            edits = (Edit(self._sources[0], *difference(self.text, new)),)
        changes: dict[Part, list[Json]] = {}
        for edit in edits:
            region = self.region(*map(edit.source.place, edit.span))
            change = {"range": region.range, "newText": edit.replacement}
            changes.setdefault(self.parts[(edit.source.cell or 1) - 1], []).append(change)
        return changes

    @cached_property
    def _sources(self) -> list[Source]:
        return [Source(self.name, part.text) for part in self.parts]

    def _point(self, source: Source, place: Place) -> Point:
        codec, size = _CODECS[self.encoding]
        before = source.line(place.line)[: place.column - 1]
        return Point(place.line - 1, len(before.encode(codec, "surrogatepass")) // size)

    @cached_property
    def _cells(self) -> dict[int | None, tuple[Source, list[tuple[int, int]]]]:
        cells = {cell.cell or 0: cell for cell, _ in cells_of(self.name, self.text)}
        spans = character_spans(self.text, set(cells))
        return {number: (cell, spans[number]) for number, cell in cells.items()}

    def _in_json(self, place: Place) -> Place:
        cell, spans = self._cells[place.cell]
        at = cell.offset(place)
        return self._sources[0].place(spans[at][0] if at < len(spans) else spans[-1][1])


def difference(old: str, new: str) -> tuple[Span, str]:
    """The least part of `old` to replace, and with what."""

    def alike(pairs: Iterable[tuple[str, str]]) -> int:
        return len(list(takewhile(bool, starmap(eq, pairs))))

    start = alike(zip(old, new, strict=False))
    kept = alike(zip(reversed(old[start:]), reversed(new[start:]), strict=False))
    return Span(start, len(old) - kept), new[start : len(new) - kept]

"""Where things stand in the author's files."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property

from derive.expr.tree import Span


@dataclass(frozen=True)
class Place:
    """1-based; in a notebook, `cell` counts all cells and `line` is within the cell."""

    path: str
    line: int
    column: int
    cell: int | None = None


@dataclass(frozen=True, eq=False)
class Source:
    """The decoded text of a file, or of one notebook cell, with its line ends as they are."""

    path: str
    text: str
    cell: int | None = None

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(end.end() for end in re.finditer(r"\r\n?|\n", self.text))]

    def place(self, offset: int) -> Place:
        line = bisect_right(self._line_starts, offset)
        return Place(self.path, line, offset - self._line_starts[line - 1] + 1, self.cell)

    def offset(self, place: Place) -> int:
        return self._line_starts[place.line - 1] + place.column - 1

    def line(self, number: int) -> str:
        starts = self._line_starts
        end = starts[number] if number < len(starts) else len(self.text)
        return self.text[starts[number - 1] : end].rstrip("\r\n")


@dataclass(frozen=True)
class Edit:
    source: Source
    span: Span
    replacement: str

"""One pass over a text, driven by a format's table of rules; what no rule takes is prose."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from derive.formats.groups import Groups
from derive.model.passage import Kind, Passage
from derive.model.report import Notice
from derive.model.source import Source

if TYPE_CHECKING:
    from derive.formats.project import Project

Match = re.Match[str]
# Deals with a match, and returns where scanning goes on.
Action = Callable[["Scanner", Match], int]

MAX_NESTING = 20  # of blocks that are scanned within one another
BLANK_LINE = re.compile(r"\n[ \t>]*+\n")
_ODD_SPACE = re.compile("[\xa0\xad\u2000-\u200d\u202f\u2060\u3000\ufeff\f]")
_TITLE_MARKUP = re.compile(r"</?[a-z][^<>$]*+>|\\label\{[^{}]*+\}|\*\*")
_TITLE_MATHS = re.compile(r"\$|\\\(|math[:}]`|<!--")
_BRACE = re.compile(r"\\.|[{}]")


class Grammar:
    """Rules as (pattern, action). The earliest match wins, then the earliest rule."""

    def __init__(self, *rules: tuple[str, Action]) -> None:
        self.rules = rules

    @cached_property
    def compiled(self) -> list[tuple[re.Pattern[str], Action]]:
        return [(re.compile(pattern, re.MULTILINE), action) for pattern, action in self.rules]


def plain_spacing(text: str) -> str:
    """The same length, with one kind of line end and one kind of space."""
    return _ODD_SPACE.sub(" ", text.replace("\r\n", " \n").replace("\r", "\n"))


def blank(match: Match) -> str:
    return " " * len(match[0])


@dataclass
class Scanner:
    source: Source
    project: Project
    passages: list[Passage] = field(default_factory=list)
    blocks: list[str] = field(default_factory=list)  # those open; "" for one that is no scope
    uses_single_dollars: bool = False
    groups: Groups = field(default_factory=Groups)

    def __post_init__(self) -> None:
        self.written = plain_spacing(self.source.text)
        self.text = self.written  # a format may blank parts of it before it scans
        self.position = 0
        self.limit = len(self.text)  # maths that opens before this closes before it
        self._prose: list[str] = []
        self._prose_start = 0
        self._found: dict[re.Pattern[str], tuple[int, Match | None]] = {}

    def find(self, pattern: re.Pattern[str], start: int) -> Match | None:
        """The next match. It is remembered, so many openers without a closer cost one search."""
        searched_from, match = self._found.get(pattern, (len(self.text) + 1, None))
        if start < searched_from or (match and match.start() < start):
            match = pattern.search(self.text, start)
            self._found[pattern] = (start, match)
        return match

    def offset_of(self, pattern: re.Pattern[str], start: int) -> int:
        match = self.find(pattern, start)
        return match.start() if match else len(self.text)

    def line_end(self, start: int) -> int:
        return self.offset_of(re.compile(r"\n"), start)

    def group_end(self, start: int) -> int | None:
        """Just past the brace that closes the one at `start`."""
        return self._group_ends.get(start)

    @cached_property
    def _group_ends(self) -> dict[int, int]:
        ends, opened = {}, []
        for brace in _BRACE.finditer(self.text):
            if brace[0] == "{":
                opened.append(brace.start())
            elif brace[0] == "}" and opened:
                ends[opened.pop()] = brace.end()
        return ends

    def scan(self, grammar: Grammar, end: int | None = None) -> None:
        """Go on to `end`, or past it if something that opens before it closes after it."""
        end = len(self.text) if end is None else end
        upcoming = [-1] * len(grammar.compiled)
        while self.position < end:
            for number, (pattern, _) in enumerate(grammar.compiled):
                if upcoming[number] < self.position:
                    upcoming[number] = self.offset_of(pattern, self.position)
            start = min(upcoming)
            self.keep(min(start, end))
            if start < end:
                pattern, action = grammar.compiled[upcoming.index(start)]
                match = self.find(pattern, start)
                assert match is not None
                self.skip(action(self, match))

    def keep(self, end: int) -> int:
        """Take the text up to `end` as prose."""
        return self.substitute(self.text[self.position : end], end)

    def skip(self, end: int) -> int:
        return self.substitute("", end)

    def substitute(self, prose: str, end: int) -> int:
        """Take `prose`, padded, in place of the text up to `end`."""
        if (room := end - self.position) > 0:
            if not self._prose:
                self._prose_start = self.position
            self._prose.append(prose[:room].ljust(room))
            self.position = end
        return self.position

    def emit(self, kind: Kind, text: str, start: int, level: int = 0, label: str = "") -> None:
        self.end_prose()
        self.passages.append(Passage(kind, text, self.source, start, level, label))

    def end_prose(self) -> None:
        prose = "".join(self._prose)
        self._prose.clear()
        if prose.strip() or BLANK_LINE.search(prose):
            self.passages.append(Passage(Kind.PROSE, prose, self.source, self._prose_start))

    def jump(self, end: int) -> int:
        """Go past text that has become a passage of its own."""
        self.end_prose()
        self.position = max(self.position, end)
        return self.position

    def splice(self, passages: list[Passage]) -> None:
        self.end_prose()
        self.passages += passages

    def heading(self, grammar: Grammar, start: int, end: int, level: int) -> None:
        """A title with maths, such as "Case $y = 1$", is then read as a sentence too."""
        title = self.text[start:end]
        self.emit(Kind.HEADING, _TITLE_MARKUP.sub(blank, title), start, level)
        self.jump(start)
        if _TITLE_MATHS.search(title):
            self.scan(grammar, end)
        self.jump(end)

    def aside(self, grammar: Grammar, start: int, end: int) -> None:
        """A caption or a footnote: what it lays down ends with it."""
        self.skip(start)
        if len(self.blocks) < MAX_NESTING:
            self.begin("footnote", start)
            self.scan(grammar, end)
            self.end(end)

    def begin(self, name: str, start: int) -> None:
        self.blocks.append(name)
        if name:
            self.emit(Kind.BEGIN, name, start)

    def end(self, start: int) -> None:
        if self.blocks and (name := self.blocks.pop()):
            self.emit(Kind.END, name, start)

    def notice(self, offset: int, message: str) -> None:
        self.project.notices.append(Notice(self.source.place(offset), message))

    def never_closed(self, offset: int, opener: str, lost: str = "") -> None:
        consequence = f", so {lost} was not checked" if lost else ""
        self.notice(offset, f"this `{opener}` is never closed{consequence}")

    def finish(self) -> list[Passage]:
        while self.blocks:
            self.end(len(self.text))
        self.end_prose()
        return self.passages


def drop(scanner: Scanner, match: Match) -> int:
    return match.end()


def keep(scanner: Scanner, match: Match) -> int:
    return scanner.keep(match.end())


def end_paragraph(scanner: Scanner, match: Match) -> int:
    return scanner.substitute("\n\n", match.end())


def begin_item(scanner: Scanner, match: Match) -> int:
    """Every format's list item is marked as in Markdown."""
    return scanner.substitute("\n\n- ", match.end())


def reference(scanner: Scanner, match: Match) -> int:
    """Every format's reference to an equation is spelt as in LaTeX."""
    return scanner.substitute(rf"\ref{{{match['label']}}}", match.end())

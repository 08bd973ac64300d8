"""Find the book that a LaTeX chapter belongs to, and what comes before the chapter in it."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from enum import Enum, auto
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from derive.formats.decoding import decode, read_bytes
from derive.formats.errors import DocumentError
from derive.formats.folders import INSTALLED, lies_within
from derive.formats.inputs import observed, once_a_run
from derive.formats.latex import INPUT, SECTIONS

MAX_FOLDERS = 5000  # that are searched for a book or a style file
MAX_CONTEXT = 20_000  # characters of a book's text that are read for one chapter's sake
_MAX_DEPTH = 30

_MARK = re.compile(
    rf"{INPUT}|\\(?P<heading>{'|'.join(SECTIONS)})(?![A-Za-z])"
    r"|(?P<body>\\begin ?\{document\})"
)
_COMMENT = re.compile(r"(?<!\\)%.*")
_CLASS = re.compile(r"\\document(?:class|style)\b(?![^{}]*+\{subfiles\})")
_DEFINES = re.compile(r"\\(?:(?:re)?new|provide|[gex]?def\b|let\b|Declare|New|Renew|Provide)")
_NAMED = re.compile(
    r"(?im)^% *+!TeX root *+= *+(\S.*+)|\\documentclass\s*+\[([^\]\n]++)\]\s*+\{subfiles\}"
)


class Use(Enum):
    """What a chapter takes from a stretch of its book."""

    PREAMBLE = auto()  # macros and directives
    MACROS = auto()
    CONTEXT = auto()  # all that it says


class Stretch(NamedTuple):
    """Part of a file, with no heading or inclusion within it."""

    path: Path
    start: int
    end: int
    use: Use = Use.MACROS


class _Mark(NamedTuple):
    start: int
    end: int
    name: str  # of the file that it includes
    level: int  # of the heading that it is; 0 for \begin{document}, and -1 for an inclusion


class _Outline(NamedTuple):
    text: str
    marks: list[_Mark]

    @property
    def is_book(self) -> bool:
        is_whole = _CLASS.search(self.text) or any(mark.level == 0 for mark in self.marks)
        return bool(is_whole) and "{subfiles}" not in self.text.partition("\n\\usepackage")[0]


def _outline_of(text: str) -> _Outline:
    text = _COMMENT.sub(lambda comment: " " * len(comment[0]), text)
    marks = []
    for found in _MARK.finditer(text):
        if found["heading"] or found["body"]:
            level = SECTIONS.index(found["heading"]) + 1 if found["heading"] else 0
            marks.append(_Mark(found.start(), found.start() if level else found.end(), "", level))
        else:
            name = "/".join(part.strip(' "') for part in found.groups() if part)
            marks.append(_Mark(*found.span(), name, -1))
    return _Outline(text, marks)


@once_a_run
def _outline(path: Path) -> _Outline:
    with suppress(DocumentError):  # a neighbour that cannot be read is nobody's book
        return _outline_of(decode(read_bytes(path)).text)
    return _Outline("", [])


@once_a_run
def _sources(root: Path) -> list[Path]:
    """The project's LaTeX files, the shallowest first."""
    found: list[Path] = []
    for folder, folders, names in islice(os.walk(root), MAX_FOLDERS):
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in INSTALLED)
        found += (Path(folder, n) for n in sorted(names) if n.endswith((".tex", ".sty", ".cls")))
    return sorted(found, key=lambda path: len(path.parts))


@observed
def style_file(name: str, root: Path) -> Path | None:
    """One that is kept elsewhere in the project, for its author to install."""
    return next((p for p in _sources(root) if p.name == name and lies_within(root, p)), None)


@once_a_run
def _books_in(folder: Path) -> list[Path]:
    return _books(sorted(folder.glob("*.tex")))


def _books(paths: list[Path]) -> list[Path]:
    return [path for path in paths if _may_be_book(path) and _outline(path).is_book]


def _may_be_book(path: Path) -> bool:
    """A cheap test, as a project may have thousands of files. No link is followed."""
    with suppress(DocumentError):
        return os.path.isfile(path) and not path.is_symlink() and b"document" in read_bytes(path)
    return False


@once_a_run
def _all_books(root: Path) -> list[Path]:
    return _books([path for path in _sources(root) if path.suffix == ".tex"])


def search_folders(book: Path, root: Path) -> list[Path]:
    """TeX looks from the main file's folder, which may be above the file with the preamble."""
    return [folder for folder in book.resolve().parents if folder.is_relative_to(root)]


class _Walk(NamedTuple):
    """A book in reading order."""

    stretches: list[Stretch]
    levels: list[int]  # of the heading that each starts with, as in a mark
    places: dict[Path, int]  # for each file, how many stretches come before it


@once_a_run
def _walk(book: Path, root: Path) -> _Walk:
    walk, folders = _Walk([], [], {}), search_folders(book, root)

    def enter(path: Path, depth: int) -> None:
        walk.places[path] = len(walk.stretches)
        outline, start, level = _outline(path), 0, -1
        for mark in [*outline.marks, _Mark(len(outline.text), 0, "", -1)]:
            walk.stretches.append(Stretch(path, start, mark.start))
            walk.levels.append(level)
            start, level = mark.end, mark.level
            part = _locate(mark.name, [folders[0], path.parent, *folders[1:]], root)
            if part and part not in walk.places and depth < _MAX_DEPTH:
                enter(part, depth + 1)

    enter(book.resolve(), 0)
    return walk


def _locate(name: str, folders: list[Path], root: Path) -> Path | None:
    paths = (folder / (name + suffix) for folder in folders for suffix in (".tex", "") if name)
    return next((path.resolve() for path in paths if lies_within(root, path)), None)


def _candidates(chapter: Path, named: str, root: Path) -> tuple[list[Path], Iterator[Path]]:
    """The books beside or above a chapter, the nearest first; and those elsewhere."""
    if named:
        book = _locate(named, [chapter.parent], root)
        return [book] if book else [], iter(())
    near = [book for at in search_folders(chapter, root) for book in _books_in(at)]

    def others() -> Iterator[Path]:
        def distance(book: Path) -> int:
            return -len(Path(os.path.commonpath([book, chapter])).parts)

        yield from sorted(_all_books(root), key=distance)

    return near, others()


def lead_up(chapter: Path, text: str, root: Path) -> list[Stretch]:
    """What matters of all that comes before a chapter in its book; the first is the book's own.

    A chapter that no book includes gets the macros of the nearest, before its first heading.
    """
    own, named = _outline_of(text), _NAMED.search(text)
    if own.is_book:
        return []
    first = next((mark for mark in own.marks if mark.level > 0), None)
    is_headed = first is not None and not re.search(
        r"\$|\\\[|\\begin\{(?!doc)", own.text[: first.start]
    )
    level = first.level if first and is_headed else len(SECTIONS) + 1
    return _lead_up(chapter, (named[1] or named[2]).strip() if named else "", level, root)


@observed
def _lead_up(chapter: Path, named: str, level: int, root: Path) -> list[Stretch]:
    chapter = chapter.resolve()
    near, others = _candidates(chapter, named, root)
    for book in (book for books in (near, others) for book in books if book != chapter):
        walk = _walk(book, root)
        if chapter in walk.places:
            return _needed(walk, walk.places[chapter], _in_force(walk, chapter, level))
    if not near:
        return []
    mention = re.compile(rf"[{{/]{re.escape(chapter.stem)}[.}}]")  # by the author's own command
    likely = [book for book in near if mention.search(_outline(book).text)] or near
    beside = (_walk(book, root) for book in likely if book.parent == likely[0].parent)
    walk = max(beside, key=lambda walk: len(walk.places))
    end = next((at for at, level in enumerate(walk.levels) if level > 0), len(walk.levels))
    return _needed(walk, end, set())


def _needed(walk: _Walk, end: int, context: set[int]) -> list[Stretch]:
    body = walk.levels.index(0) if 0 in walk.levels else 1
    return [
        stretch._replace(
            use=Use.PREAMBLE if at < body else Use.CONTEXT if at in context else Use.MACROS
        )
        for at, stretch in enumerate(walk.stretches[:end])
        if at < body
        or at in context
        or _DEFINES.search(_outline(stretch.path).text, stretch.start, stretch.end)
    ]


def _in_force(walk: _Walk, chapter: Path, ceiling: int) -> set[int]:
    """The stretches under those headings that one of the level `ceiling` does not end."""
    end = walk.places[chapter]
    found: list[int] = []
    section: list[int] = []
    for at in reversed(range(end)):
        section.append(at)
        if (level := walk.levels[at]) >= 0:
            found += section if level < ceiling else []
            section, ceiling = [], min(level, ceiling)
    around = {stretch.path for stretch in walk.stretches[end:]}  # the files that include it
    found.sort(key=lambda at: walk.stretches[at].path not in around)
    kept, room = set(), MAX_CONTEXT
    for at in found:
        stretch = walk.stretches[at]
        if (size := stretch.end - stretch.start) <= room:
            kept.add(at)
            room -= size
    return kept

"""Find the book that a LaTeX chapter belongs to, and what comes before the chapter in it."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from enum import Enum, auto
from itertools import accumulate, islice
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
_INCLUSION = re.compile(INPUT.encode())
_COMMENT = re.compile(r"(?<!\\)%.*")
_CLASS = re.compile(r"\\document(?:class|style)\b(?![^{}]*+\{subfiles\})")
_DEFINES = re.compile(r"\\(?:(?:re)?new|provide|[gex]?def\b|let\b|Declare|New|Renew|Provide)")
_MENTION = re.compile(r"[{/]([^{}/\n]++)(?=\})")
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
    return next((p for p in _by_name(root).get(name, ()) if lies_within(root, p)), None)


@once_a_run
def _by_name(root: Path) -> dict[str, list[Path]]:
    found: dict[str, list[Path]] = {}
    for path in _sources(root):
        found.setdefault(path.name, []).append(path)
    return found


def _books(paths: list[Path]) -> list[Path]:
    return [path for path in paths if _may_be_book(path) and _outline(path).is_book]


def _may_be_book(path: Path) -> bool:
    """A cheap test, as a project may have thousands of files. No link is followed."""
    with suppress(DocumentError):
        return os.path.isfile(path) and not path.is_symlink() and b"document" in read_bytes(path)
    return False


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


class _Shelf(NamedTuple):
    """Some books, indexed, so that a chapter does not have to go through them all."""

    largest: Path | None
    including: dict[Path, list[Path]]  # by the file that they include
    mentioning: dict[str, list[Path]]  # by a name, as in a command of the author's own


def _shelf(books: list[Path], root: Path) -> _Shelf:
    shelf = _Shelf(_largest(books, root), {}, {})
    for book in books:
        for path in _walk(book, root).places:
            shelf.including.setdefault(path, []).append(book)
        for name in set(_MENTION.findall(_outline(book).text)):
            for pieces in accumulate(name.split(".", 4), "{}.{}".format):
                shelf.mentioning.setdefault(pieces, []).append(book)
    return shelf


@once_a_run
def _shelf_in(folder: Path, root: Path) -> _Shelf:
    return _shelf(_books(sorted(folder.glob("*.tex"))), root)


@once_a_run
def _inclusions(root: Path) -> dict[str, list[Path]]:
    """The files that seem to include one with each stem: far quicker than walking every book."""
    found: dict[str, list[Path]] = {}
    for path in _sources(root):
        with suppress(DocumentError):
            if path.suffix == ".tex" and os.path.isfile(path) and not path.is_symlink():
                for groups in _INCLUSION.findall(read_bytes(path)):
                    name = os.fsdecode(b"/".join(filter(None, groups))).rpartition("/")[2]
                    found.setdefault(name.strip(' "').partition(".")[0], []).append(path)
    return found


def _books_elsewhere(chapter: Path, root: Path) -> list[Path]:
    """Those from which a chain of inclusions seems to lead to the chapter, the nearest first."""
    above, pending = dict[Path, None](), [chapter]
    while pending:
        for path in _inclusions(root).get(pending.pop().name.partition(".")[0], ()):
            if path not in above:
                above[path] = None
                pending.append(path)

    def distance(book: Path) -> tuple[int, int, Path]:
        return -len(Path(os.path.commonpath([book, chapter])).parts), len(book.parts), book

    return sorted(_books(list(above)), key=distance)


def _largest(books: list[Path], root: Path) -> Path | None:
    return max(books, key=lambda book: len(_walk(book, root).places), default=None)


def _shelves(chapter: Path, named: str, root: Path) -> list[_Shelf]:
    """The book that a chapter names, or else those beside or above it, the nearest first."""
    if named:
        book = _locate(named, [chapter.parent], root)
        return [_shelf([book], root)] if book else []
    return [_shelf_in(folder, root) for folder in search_folders(chapter, root)]


def _includers(chapter: Path, near: list[_Shelf], named: str, root: Path) -> Iterator[Path]:
    for shelf in near:
        yield from shelf.including.get(chapter, ())
    if not named:
        others = _books_elsewhere(chapter, root)
        yield from (book for book in others if chapter in _walk(book, root).places)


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
    near = _shelves(chapter, named, root)
    for book in _includers(chapter, near, named, root):
        if book != chapter:
            walk = _walk(book, root)
            return _needed(walk, walk.places[chapter], _in_force(walk, chapter, level))
    mentioning = (_largest(shelf.mentioning.get(chapter.stem, []), root) for shelf in near)
    if not (likely := next(filter(None, (*mentioning, *(s.largest for s in near))), None)):
        return []
    walk = _walk(likely, root)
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

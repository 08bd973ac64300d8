"""Find the files near a document that hold its macros without its naming them."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from derive.formats.decoding import decode, read_bytes
from derive.formats.errors import DocumentError
from derive.formats.folders import lies_within

_CONFIGURATION = re.compile(
    r"conf\.py|_config\.yml|_quarto\.yml|myst\.yml|_macros\.\w+"
    r"|(?i:[\w.-]*(?:macros|mathjax|katex|preamble)[\w.-]*)"
    r"\.(?:tex|sty|js|json|html|ya?ml)"
)
_MAX_CONFIGURATION_BYTES = 50_000  # a larger mathjax.js is the library itself
_TEMPLATE_FOLDERS = ("_includes", "_layouts", "_templates")
_SCRIPT_FOLDERS = ("_static", "javascripts", "js")
_DOCUMENT_CLASS = re.compile(r"(?m)^[ \t]*+\\document(?:class|style)\b(?!.*\{subfiles\})")
_NAMED_MAIN_FILE = re.compile(
    r"(?im)^% *+!TeX root *+= *+(\S.*+)|^\\documentclass\[([^\]\n]++)\]\{subfiles\}"
)

# Finds the files of one kind in a folder of the project with this root.
Lister = Callable[[Path, Path], Iterator[Path]]


def configuration_files(page: Path, root: Path) -> list[Path]:
    """Those of the site that a page belongs to, the nearest last."""
    return _above(page, root, _configuration_in)[::-1]


def main_file(chapter: Path, text: str, root: Path) -> list[Path]:
    """The one file with the preamble of a chapter's book, or none."""
    if _DOCUMENT_CLASS.search(text):
        return []
    if named := _NAMED_MAIN_FILE.search(text):
        name = (named[1] or named[2]).strip().removesuffix(".tex")
        return [Path(os.path.normpath(chapter.parent / f"{name}.tex"))]
    books = _above(chapter, root, _books_in)
    # A book names its chapter, or else the folder of a part that includes the chapter.
    for name in (chapter.stem, chapter.resolve().parent.name):
        mention = re.compile(rf"\\\w+ ?\{{(?:[^{{}}]*/)?{re.escape(name)}[./}}]")
        for book in books:
            if mention.search(_text(book)):
                return [book]
    return []


def _configuration_in(folder: Path, root: Path) -> Iterator[Path]:
    for place in (folder, *(folder / name for name in _SCRIPT_FOLDERS)):
        named = sorted(path for path in place.glob("*") if _CONFIGURATION.fullmatch(path.name))
        yield from (p for p in named if p.is_file() and p.stat().st_size < _MAX_CONFIGURATION_BYTES)
    for name in _TEMPLATE_FOLDERS:
        yield from sorted((folder / name).glob("*.html"))


def _books_in(folder: Path, root: Path) -> Iterator[Path]:
    for path in sorted(folder.glob("*.tex")):
        if lies_within(root, path) and _DOCUMENT_CLASS.search(_text(path)):
            yield path


def _text(path: Path) -> str:
    with suppress(DocumentError):  # a neighbour that cannot be read is nobody's book
        return decode(read_bytes(path)).text
    return ""


def _above(path: Path, root: Path, lister: Lister) -> list[Path]:
    """What `lister` finds from the file's own folder up to the root, the nearest first."""
    start = path.parent.resolve()
    folders = [folder for folder in (start, *start.parents) if folder.is_relative_to(root)]
    found = [file for at in folders for file in _listed(lister, at, root, at.stat().st_mtime_ns)]
    return found if path.is_absolute() else [Path(os.path.relpath(file)) for file in found]


@lru_cache(maxsize=256)
def _listed(lister: Lister, folder: Path, root: Path, modified: int) -> tuple[Path, ...]:
    """A folder is listed once for all of its files, and again when it has changed."""
    return tuple(lister(folder, root))

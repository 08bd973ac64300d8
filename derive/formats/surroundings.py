"""Find the files near a document that hold its macros without its naming them."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from derive.formats.decoding import decode, read_bytes
from derive.formats.errors import DocumentError
from derive.formats.folders import lies_within
from derive.formats.inputs import observed, once_a_run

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
_ARGUMENT = re.compile(r"\\\w+ ?\{([^{}]*+)\}")


@observed
def configuration_files(page: Path, root: Path) -> list[Path]:
    """Those of the site that a page belongs to, the nearest last."""
    found = [file for folder in _above(page, root) for file in _configuration_in(folder)]
    return [_named_like(page, file) for file in reversed(found)]


def main_file(chapter: Path, text: str, root: Path) -> list[Path]:
    """The one file with the preamble of a chapter's book, or none."""
    if _DOCUMENT_CLASS.search(text):
        return []
    if named := _NAMED_MAIN_FILE.search(text):
        name = (named[1] or named[2]).strip().removesuffix(".tex")
        return [Path(os.path.normpath(chapter.parent / f"{name}.tex"))]
    return _book_that_names(chapter, root)


@observed
def _book_that_names(chapter: Path, root: Path) -> list[Path]:
    # A book names its chapter, or else the folder of a part that includes the chapter.
    for name in (chapter.stem, chapter.resolve().parent.name):
        for folder in _above(chapter, root):
            if book := _books_in(folder, root).get(name):
                return [_named_like(chapter, book)]
    return []


@once_a_run
def _configuration_in(folder: Path) -> list[Path]:
    found: list[Path] = []
    for place in (folder, *(folder / name for name in _SCRIPT_FOLDERS)):
        named = sorted(path for path in place.glob("*") if _CONFIGURATION.fullmatch(path.name))
        found += (p for p in named if p.is_file() and p.stat().st_size < _MAX_CONFIGURATION_BYTES)
    for name in _TEMPLATE_FOLDERS:
        found += sorted((folder / name).glob("*.html"))
    return found


@once_a_run
def _books_in(folder: Path, root: Path) -> dict[str, Path]:
    """For each file or folder that the books there mention, the first one that does."""
    books: dict[str, Path] = {}
    for path in sorted(folder.glob("*.tex"), reverse=True):
        if lies_within(root, path) and _DOCUMENT_CLASS.search(text := _text(path)):
            books |= dict.fromkeys(_mentions(text), path)
    return books


def _mentions(text: str) -> Iterator[str]:
    """Each part of a path in a command's argument, with and without its suffixes."""
    for argument in _ARGUMENT.findall(text):
        for part in argument.replace('"', "").split("/"):
            pieces = part.split(".", 4)
            yield from (".".join(pieces[: k + 1]) for k in range(len(pieces)))


def _text(path: Path) -> str:
    with suppress(DocumentError):  # a neighbour that cannot be read is nobody's book
        return decode(read_bytes(path)).text
    return ""


def _above(path: Path, root: Path) -> list[Path]:
    """From the file's own folder up to the root."""
    start = path.parent.resolve()
    return [folder for folder in (start, *start.parents) if folder.is_relative_to(root)]


def _named_like(other: Path, file: Path) -> Path:
    return file if other.is_absolute() else Path(os.path.relpath(file))

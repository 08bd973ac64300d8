"""Read a file with those that it draws on, none of which may lie outside its project."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from importlib import import_module
from pathlib import Path

from derive.documents import tex
from derive.documents.configuration import configuration_files, configured_macros
from derive.documents.decoding import decode, read_bytes
from derive.documents.definitions import Vocabulary
from derive.documents.errors import DocumentError
from derive.documents.formats import format_of
from derive.documents.notebook import typeset_cells
from derive.documents.scanner import Scanner
from derive.model.passage import Kind, Passage
from derive.model.report import Notice
from derive.model.source import Source

MAX_INCLUSION_DEPTH = 30
_SCANNERS = {"latex": "tex", "text": "plain"}  # where the module is not named as the format is
_NAMED_MAIN_FILE = re.compile(
    r"(?im)^% *+!TeX root *+= *+(\S.*+)|^\\documentclass\[([^\]\n]++)\]\{subfiles\}"
)


@dataclass
class Project:
    """What one document's files share while they are read."""

    root: Path | None  # None for text that comes from no file, which may draw on none
    folders: list[Path] = field(default_factory=list)  # where included names are looked for
    paths: list[str] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    vocabulary: Vocabulary = field(default_factory=Vocabulary)
    seen: set[Path] = field(default_factory=set)
    depth: int = 0

    def read(self, path: str, text: str, format: str) -> list[Passage]:
        self.paths.append(path)
        if format == "notebook":
            cells = typeset_cells(path, text)
            return [passage for cell in cells for passage in self._scan(cell, "markdown")]
        return self._scan(Source(path, text), format)

    def _scan(self, source: Source, format: str) -> list[Passage]:
        # Imported on demand: a LaTeX file has no need of the Markdown parser.
        scan: Callable[[Scanner], None]
        scan = import_module(f"derive.documents.{_SCANNERS.get(format, format)}").scan
        scanner = Scanner(source, self, uses_single_dollars=source.cell is not None)
        scan(scanner)
        if source.cell is not None:
            scanner.emit(Kind.PROSE, "\n\n", len(source.text))
        return scanner.finish()

    def macros(self, path: Path) -> list[Passage]:
        """The definitions in a file of any kind."""
        self.seen.add(path.resolve())
        scanner = Scanner(Source(str(path), decode(read_bytes(path)).text), self)
        if path.suffix not in (".tex", ".sty", ".cls", ".def"):
            return configured_macros(scanner.text, scanner)
        tex.scan_preamble(scanner)
        return scanner.finish()

    def include(self, scanner: Scanner, name: str, offset: int, suffix: str = "") -> None:
        def read(path: Path) -> list[Passage]:
            text = decode(read_bytes(path)).text
            return self.read(str(path), text, format_of(path, format_of(Path(scanner.source.path))))

        self._follow(scanner, name, offset, suffix, read)

    def include_macros(self, scanner: Scanner, name: str, offset: int, suffix: str) -> None:
        # A package that is not in the project is one of TeX's own.
        if suffix == ".tex" or self._locate(scanner, name, suffix):
            self._follow(scanner, name, offset, suffix, self.macros)

    def _follow(
        self,
        scanner: Scanner,
        name: str,
        offset: int,
        suffix: str,
        read: Callable[[Path], list[Passage]],
    ) -> None:
        self.depth += 1
        try:
            path = self._locate(scanner, name, suffix)
            if path is None:
                raise DocumentError("there is no such file in the project")
            if self.depth > MAX_INCLUSION_DEPTH:
                raise DocumentError(f"files are included more than {MAX_INCLUSION_DEPTH} deep")
            if path.resolve() not in self.seen:
                self.seen.add(path.resolve())
                scanner.splice(read(path))
        except DocumentError as error:
            scanner.notice(offset, f"`{name}` was not read: {error}")
        finally:
            self.depth -= 1

    def _locate(self, scanner: Scanner, name: str, suffix: str) -> Path | None:
        here = Path(scanner.source.path).parent
        # TeX looks from the main file's folder; the other formats from the including file's.
        folders = [*self.folders, here] if suffix else [here, *self.folders]
        candidates = (
            Path(os.path.normpath(folder / (name + ending)))
            for folder in folders
            for ending in (suffix, "")
        )
        return next(filter(self._holds, candidates), None)

    def _holds(self, path: Path) -> bool:
        """Links are followed first, so that none leads out."""
        if self.root is None or not os.path.isfile(path):
            return False
        return path.resolve().is_relative_to(self.root)

    def _folders_above(self, path: Path) -> Iterator[Path]:
        """From the file's own up to the root, spelt as the file's path is."""
        folder = path.parent
        while self.root and (resolved := folder.resolve()).is_relative_to(self.root):
            yield folder
            if resolved == self.root or resolved == resolved.parent:
                return
            folder = Path(os.path.normpath(folder / os.pardir))

    def surrounding_macros(self, path: Path, text: str, format: str) -> list[Passage]:
        """Those of a chapter's book, or of a page's site; the nearest come last, and so win."""
        if format == "latex":
            main = None if tex.DOCUMENT_CLASS.search(text) else self._main_file(path, text)
            files = [main] if main else []
            self.folders[:0] = [file.parent for file in files]
        else:
            folders = reversed(list(self._folders_above(path)))
            files = [file for folder in folders for file in _listed(configuration_files, folder)]
        passages, notices = [], list(self.notices)
        for file in files:
            if self._holds(file) and file.resolve() not in self.seen:
                try:
                    passages += self.macros(file)
                except DocumentError as error:
                    notices.append(
                        Notice(Source(str(path), "").place(0), f"`{file}` was not read: {error}")
                    )
        self.notices = notices  # those about the other files are for when they are checked
        return [passage for passage in passages if passage.kind is Kind.MACROS]

    def _main_file(self, chapter: Path, text: str) -> Path | None:
        if named := _NAMED_MAIN_FILE.search(text):
            name = (named[1] or named[2]).strip().removesuffix(".tex")
            return Path(os.path.normpath(chapter.parent / f"{name}.tex"))
        books = [
            book
            for folder in self._folders_above(chapter)
            for book in _listed(_main_files, folder)
            if self._holds(book)
        ]
        # A book names its chapter, or else the folder of a part that includes the chapter.
        for name in (chapter.stem, chapter.resolve().parent.name):
            mention = re.compile(rb"\\\w+ ?\{(?:[^{}]*/)?%b[./}]" % re.escape(os.fsencode(name)))
            for book in books:
                if mention.search(read_bytes(book)):
                    return book
        return None


def _main_files(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.glob("*.tex")):
        if path.is_file() and os.access(path, os.R_OK):
            with path.open("rb") as file:
                if tex.DOCUMENT_CLASS.search(file.read(2**14).decode("latin-1").lstrip("ï»¿")):
                    yield path


def _listed(lister: Callable[[Path], Iterator[Path]], folder: Path) -> tuple[Path, ...]:
    """A folder is listed once for all of its files, and again when it changes."""
    return _listed_at(lister, folder, folder.resolve(), folder.stat().st_mtime_ns)


@lru_cache(maxsize=256)
def _listed_at(
    lister: Callable[[Path], Iterator[Path]], folder: Path, *version: object
) -> tuple[Path, ...]:
    return tuple(lister(folder))

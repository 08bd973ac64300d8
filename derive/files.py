"""From the paths that a user names to one report for each file."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import chdir, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from derive.batch import check_document
from derive.formats import DocumentError, read_file, read_text
from derive.formats.decoding import read_bytes
from derive.formats.folders import Ignores, documents_in, project_root
from derive.formats.formats import foreign_kind, unsupported
from derive.formats.inputs import recording, snapshot
from derive.model.report import Notice, Report
from derive.model.settings import Settings
from derive.model.source import Place

STDIN = "<stdin>"
# A cheap sign that a file may include others; UTF-16 has zero bytes between the letters.
_MAY_INCLUDE = re.compile(
    rb"\\(?:sub)?(?:input|include|import|file)(?:from)?[\s\\*{]"
    rb"|include(?:\}| ?::| +\S+ *(?:>|\\u003e)\}\})|\0"
)


@dataclass(frozen=True)
class File:
    """A document, with the files that it includes, or a Python derivation."""

    path: str
    root: Path
    size: int
    content: bytes | None = None  # in place of what is on the disk
    run: bytes | None = field(default=None, compare=False, repr=False)  # the name of a `snapshot`
    others: int | None = None  # set for a foreign format in a folder: how many more files have it

    @property
    def is_repeatable(self) -> bool:
        """A program may do anything, and a pipe can be read only once."""
        return self.content is None and not self.path.endswith(".py") and os.path.isfile(self.path)

    def check(self, settings: Settings) -> tuple[Report, ...]:
        if self.others is not None:  # nobody asked for it, so it is no error
            count = f" (this one, and {self.others} more)" if self.others else ""
            notice = Notice(Place(self.path, 1, 1), unsupported(Path(self.path)) + count)
            return (Report(self.path, notices=(notice,), inputs=frozenset()),)
        if self.path.endswith(".py"):
            from derive.derivations import review_python_file  # this imports SymPy

            with chdir(Path.cwd()):  # it may move, and the next file's path is relative
                return (review_python_file(Path(self.path), settings),)
        read = partial(read_file, self.path, self.root, settings.macros, self.content)
        with snapshot(self.run), recording() as inputs:
            first, *others = check_document(self.path, read, settings)
        return replace(first, inputs=frozenset(inputs)), *others


@dataclass(frozen=True)
class Text:
    """Markdown that comes from no file of its own."""

    path: str
    text: str | bytes

    @property
    def size(self) -> int:
        return len(self.text)

    def check(self, settings: Settings) -> tuple[Report, ...]:
        read = partial(read_text, self.text, "markdown", self.path, settings.macros)
        return check_document(self.path, read, settings)


@dataclass(frozen=True)
class Unreadable:
    path: str
    cause: str
    size: int = 0

    def check(self, settings: Settings) -> tuple[Report, ...]:
        return (Report(self.path, error=self.cause),)


Remember = Callable[[object, Callable[[], Sequence[str]]], Sequence[str]]


def find_files(
    paths: Iterable[Path], excluded: Ignores = (), remember: Remember = lambda key, work: work()
) -> list[File]:
    """Each file once, and none that another includes: it is checked in its place there."""
    named: dict[str, tuple[Path, Path]] = {}
    foreign: dict[str, list[str]] = {}
    for path in paths:
        root = project_root(path)
        for file in documents_in(path, excluded) if os.path.isdir(path) else [path]:
            if file is not path and (kind := foreign_kind(file)):
                foreign.setdefault(kind, []).append(str(file))
            else:
                named.setdefault(os.path.realpath(file), (file, root))
    parts = {key: [key] for key in named}
    with snapshot() as run:
        for key, (path, root) in named.items():
            if _may_include(path):
                found = remember(("parts", path, root), partial(_parts, path, root))
                parts[key] = [os.path.realpath(part) for part in found]
    kept, included = set(), set[str]()
    for key in sorted(named, key=lambda key: -len(parts[key])):
        if key not in included:
            kept.add(key)
            included.update(parts[key])
    return [
        File(str(path), root, sum(map(_size, parts[key])), run=run)
        for key, (path, root) in named.items()
        if key in kept
    ] + [File(first, Path(), 0, others=len(rest)) for first, *rest in foreign.values()]


def _size(path: str) -> int:
    return os.path.getsize(path) if os.path.isfile(path) else 0


def _may_include(path: Path) -> bool:
    if path.suffix == ".py" or not os.path.isfile(path):  # a pipe can be read only once
        return False
    with suppress(DocumentError):  # it is reported when the file is checked
        return bool(_MAY_INCLUDE.search(read_bytes(path)))
    return False


def _parts(path: Path, root: Path) -> Sequence[str]:
    """A file, and those that it includes."""
    with suppress(DocumentError):
        return read_file(path, root).paths
    return [str(path)]


def each_file_once(reports: Iterable[Report]) -> Iterator[Report]:
    """Two documents may include the same file; the first speaks for it."""
    seen = set()
    for report in reports:
        if (key := os.path.realpath(report.path)) not in seen:
            seen.add(key)
            yield report

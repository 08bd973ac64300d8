"""From the paths that a user names to one report for each file."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import chdir
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from derive.batch import check_document, check_text
from derive.formats import DocumentError, read_file
from derive.formats.decoding import read_bytes
from derive.formats.folders import Ignores, documents_in, project_root
from derive.model.report import Report
from derive.model.settings import Settings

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

    def check(self, settings: Settings) -> tuple[Report, ...]:
        if self.path.endswith(".py"):
            from derive.review.derivation import review_python_file  # this imports SymPy

            with chdir(Path.cwd()):  # it may move, and the next file's path is relative
                return (review_python_file(Path(self.path), settings),)
        read = partial(read_file, self.path, self.root, settings.macros)
        return check_document(self.path, read, settings)


@dataclass(frozen=True)
class Text:
    """Markdown that comes from no file of its own."""

    path: str
    text: str

    @property
    def size(self) -> int:
        return len(self.text)

    def check(self, settings: Settings) -> tuple[Report, ...]:
        return (check_text(self.text, settings, path=self.path),)


@dataclass(frozen=True)
class Unreadable:
    path: str
    cause: str
    size: int = 0

    def check(self, settings: Settings) -> tuple[Report, ...]:
        return (Report(self.path, error=self.cause),)


def find_files(paths: Iterable[Path], excluded: Ignores = ()) -> list[File]:
    """Each file once, and none that another includes: it is checked in its place there."""
    named: dict[str, tuple[Path, Path]] = {}
    for path in paths:
        root = project_root(path)
        for file in documents_in(path, excluded) if os.path.isdir(path) else [path]:
            named.setdefault(os.path.realpath(file), (file, root))
    parts = {key: _parts(*named[key]) for key in named}
    kept, included = set(), set[str]()
    for key in sorted(named, key=lambda key: -len(parts[key])):
        if key not in included:
            kept.add(key)
            included.update(parts[key])
    return [
        File(str(path), root, sum(os.path.getsize(p) for p in parts[key] if os.path.isfile(p)))
        for key, (path, root) in named.items()
        if key in kept
    ]


def _parts(path: Path, root: Path) -> Sequence[str]:
    """The real paths of a file and of those that it includes."""
    paths: Sequence[str] = [str(path)]
    try:
        # A pipe can be read only once.
        if path.suffix != ".py" and os.path.isfile(path) and _MAY_INCLUDE.search(read_bytes(path)):
            paths = read_file(path, root).paths
    except DocumentError:
        pass  # it is reported when the file is checked
    return [os.path.realpath(part) for part in paths]


def each_file_once(reports: Iterable[Report]) -> Iterator[Report]:
    """Two documents may include the same file; the first speaks for it."""
    seen = set()
    for report in reports:
        if (key := os.path.realpath(report.path)) not in seen:
            seen.add(key)
            yield report

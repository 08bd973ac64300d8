"""`--output` replaces an earlier report, and never a source."""

import os
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from derive.cli.status import CannotRun
from derive.formats.formats import FORMAT_BY_SUFFIX

_OTHER_SOURCES = (".py", ".toml", ".sty", ".cls", ".def", ".bib")
_OTHER_NAMES = ("derive-baseline.json", ".gitignore")
# How a report begins in each format.
_REPORT = re.compile(
    r"""━━\  | (?:[^\n]*:\d+:\d+:\ )?(?:error|warning|note)\[[\w-]+\]
    | <!DOCTYPE\ html>.*<title>derive: | \{"version":\ \d+,\ "documents": | \{"record":
    | \{\s*"\$schema":\ "[^"]*sarif | ::(?:error|warning|notice)\ file= | (?:diff\ --git|---)\ "?a/
    """,
    re.DOTALL | re.VERBOSE,
)


def refuse_a_source(target: str | None) -> None:
    """Whatever people write in, checked in this run or not, unless it holds a report of ours."""
    if target in (None, "-") or not os.path.isfile(target):
        return
    with suppress(OSError, ValueError):  # there may be no standard input
        if os.path.samestat(os.stat(target), os.fstat(sys.stdin.fileno())):
            raise _refusal(target)
    file = Path(target).resolve()
    suffixes = {file.suffix.lower(), Path(target).suffix.lower()}
    if file.name in _OTHER_NAMES or suffixes & {*FORMAT_BY_SUFFIX, *_OTHER_SOURCES}:
        with file.open(encoding="utf-8", errors="replace") as stream:
            start = stream.read(1000)
        if start and not _REPORT.match(start.lstrip()):
            raise CannotRun(
                f"{target}: --output would overwrite a file that is not a report; "
                "name another, or delete it first"
            )


def refuse_an_input(target: str | None, inputs: Iterable[str | Path]) -> None:
    if target and any(is_target(target, path) for path in inputs):
        raise _refusal(target)


def is_target(target: str | None, path: str | Path) -> bool:
    """Under any of its names."""
    with suppress(OSError, ValueError):
        return target is not None and target != "-" and os.path.samefile(target, path)
    return False


def _refusal(target: str) -> CannotRun:
    return CannotRun(f"{target}: --output would overwrite a file that is being checked")

"""A project's known findings, which fail no run. Each is known by its file and its formulas."""

import json
import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from derive.formats import DocumentError
from derive.formats.folders import repository_of
from derive.formats.inputs import observed
from derive.model.report import Report
from derive.model.step import FINDINGS, Result
from derive.report.findings import is_finding
from derive.settings import SettingsError, refuse_a_link_out

NAME = "derive-baseline.json"
VERSION = 1


class Entry(NamedTuple):
    path: str  # from the baseline's folder
    left: str
    relation: str
    right: str
    verdict: str

    @property
    def formula(self) -> str:
        return "".join(f"{self.left}{self.relation}{self.right}".split())


@observed
def baseline_of(path: str) -> Path | None:
    """The nearest in or above the file's folder, within its repository."""
    for folder in Path(os.path.realpath(path)).parents:
        if os.path.isfile(folder / NAME):
            return folder / NAME
        if os.path.exists(folder / ".git"):
            break
    return None


def hold_back(reports: Sequence[Report], strict: bool) -> list[Report]:
    """The same reports, with each recorded finding marked `held`. Raises SettingsError."""
    homes = [baseline_of(report.path) for report in reports]
    baselines = {file: _Baseline(file) for file in dict.fromkeys(homes) if file}
    return [
        baselines[file].hold_back(report, strict) if file else report
        for file, report in zip(homes, reports, strict=True)
    ]


def record(reports: Sequence[Report], strict: bool, folder: Path) -> dict[Path, int]:
    """Write each project's baseline, in `folder` for files of no repository; gives their sizes."""
    projects = defaultdict(list)
    folder = (folder if folder.is_dir() else folder.parent).resolve()
    for report in (report for report in reports if not report.error):
        home = repository_of(Path(report.path)) or folder
        projects[baseline_of(report.path) or home / NAME].append(report)
    baselines = {file: _Baseline(file) for file in projects}
    return {file: baselines[file].record(own, strict) for file, own in projects.items()}


class _Baseline:
    def __init__(self, file: Path) -> None:
        self.file = file
        self.entries = _read(file)
        gone = {path for path in {e.path for e in self.entries} if not _exists(file.parent / path)}
        # By file and formula. Those of a file that is gone may have moved to any other.
        self._unclaimed: dict[tuple[str | None, str], list[Entry]] = defaultdict(list)
        for entry in self.entries:
            self._unclaimed[None if entry.path in gone else entry.path, entry.formula].append(entry)
        self._gone = gone

    def hold_back(self, report: Report, strict: bool) -> Report:
        path = self._name(report)

        def marked(result: Result) -> Result:
            if not (is_finding(result, strict) and self._claim(_entry(path, result))):
                return result
            # The author has let it stand, so it is not for `--fix` to change.
            diagnosis = result.diagnosis and replace(result.diagnosis, edits=(), safe=False)
            return replace(result, held=True, diagnosis=diagnosis)

        chains = (replace(chain, steps=tuple(map(marked, chain.steps))) for chain in report.chains)
        return replace(report, chains=tuple(chains))

    def record(self, reports: Sequence[Report], strict: bool) -> int:
        """What is known of other files stays, and so does what only a strict run would record."""
        checked = {self._name(report): report for report in reports}
        entries = [
            _entry(path, result)
            for path, report in checked.items()
            for result in self.hold_back(report, strict=True).steps
            if result.held or is_finding(result, strict)
        ]
        entries += (e for e in self.entries if e.path not in checked and e.path not in self._gone)
        _write(self.file, entries)
        return len(entries)

    def _name(self, report: Report) -> str:
        return Path(os.path.relpath(os.path.realpath(report.path), self.file.parent)).as_posix()

    def _claim(self, found: Entry) -> bool:
        """An entry holds back one step, and no mistake if it was recorded as merely undecided."""
        for path in (found.path, None):
            entries = self._unclaimed.get((path, found.formula), [])
            for entry in entries:
                if entry.verdict in FINDINGS or found.verdict not in FINDINGS:
                    entries.remove(entry)
                    return True
        return False


def _entry(path: str, result: Result) -> Entry:
    step = result.step
    left, right = (" ".join(side.text.split()) for side in (step.left, step.right))
    return Entry(path, left, step.sign, right, result.verdict.value)


@observed
def _exists(path: Path) -> bool:
    return path.exists()


@observed
def _read(file: Path) -> list[Entry]:
    refuse_a_link_out(file)
    if not file.exists():
        return []
    try:
        content = json.loads(file.read_bytes())
        if content["version"] != VERSION:
            raise SettingsError(f"{file}: version {content['version']} needs a later derive")
        return [Entry(*(str(each[key]) for key in Entry._fields)) for each in content["findings"]]
    except OSError as error:
        raise SettingsError(f"{file}: {error.strerror}") from error
    except (ValueError, KeyError, TypeError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        advice = "mend it, or delete it and run `derive check --write-baseline`"
        raise SettingsError(f"{file}: this is not a baseline ({cause}); {advice}") from error


def _write(file: Path, entries: Iterable[Entry]) -> None:
    """One finding a line, so that a diff shows each one that came or went."""
    from derive.formats.editing import replace_content

    lines = [f"    {json.dumps(e._asdict(), ensure_ascii=False)}" for e in sorted(entries)]
    findings = "[\n" + ",\n".join(lines) + "\n  ]" if lines else "[]"
    text = f'{{\n  "version": {VERSION},\n  "findings": {findings}\n}}\n'
    data = text.encode(errors="backslashreplace")
    try:
        replace_content(file, file.read_bytes(), data) if file.exists() else file.write_bytes(data)
    except DocumentError as error:
        raise SettingsError(f"{file}: {error}") from error

"""In the worker: check a buffer as `derive check` would its file, and keep the latest results."""

import gc
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TypeVar

from derive import process
from derive.baseline import hold_back
from derive.batch import check_document
from derive.cli.server.buffers import Buffer
from derive.cli.workers import Attempt
from derive.formats import read_file, read_text
from derive.formats.folders import excluding, is_excluded
from derive.formats.inputs import Input, look_again, observed, recording
from derive.model import budget
from derive.model.passage import Document
from derive.model.report import Report
from derive.model.settings import Settings
from derive.model.source import Place
from derive.report.wording import Lineage
from derive.settings import SettingsError, find_settings

T = TypeVar("T")
_SWEEPS = 50  # of young objects, before one of all


class Interrupted(BaseException):
    """No guard may take this for a step's failure, or remember it as one."""


@dataclass(frozen=True)
class Check:
    buffer: Buffer

    @property
    def path(self) -> str:
        return self.buffer.name

    def read(self, text: str, settings: Settings) -> Document:
        buffer = self.buffer
        if buffer.path is None:
            return read_text(text, buffer.format, buffer.name, settings.macros)
        return read_file(buffer.path, None, settings.macros, text.encode(errors="replace"))

    def check(self, settings: Settings) -> tuple[Report, ...]:
        watch = budget.watcher.get()

        def unless_interrupted(place: Place, seconds: float) -> AbstractContextManager[None]:
            if process.is_interrupted():
                raise Interrupted
            return watch(place, seconds)

        budget.watcher.set(unless_interrupted)
        return check_document(self.path, partial(self.read, self.buffer.text, settings), settings)


@dataclass(frozen=True)
class Checked:
    buffer: Buffer
    settings: Settings
    reports: list[Report]  # its own first, and then those of the files that it includes
    inputs: set[Input]

    @property
    def report(self) -> Report:
        return self.reports[0]

    @cached_property
    def lineage(self) -> Lineage:
        return Lineage(self.reports)


_latest: dict[str, Checked] = {}


def answer(attempt: Attempt, question: Callable[[Checked], T]) -> T | Interrupted:
    assert isinstance(attempt.task, Check)
    gc.set_threshold(20_000, 10 * _SWEEPS, 1)  # a full sweep goes through every memo: see below
    buffer = attempt.task.buffer
    if buffer.uri not in _latest or _latest[buffer.uri].buffer != buffer:
        try:
            _latest[buffer.uri] = _checked(buffer, attempt)
        except Interrupted as interruption:
            return interruption
    return question(_latest[buffer.uri])


def outdated(open_now: list[str]) -> list[str]:
    """Those whose settings, baseline, macros or included files have changed; they are forgotten."""
    if gc.get_count()[1] > _SWEEPS:
        gc.collect()  # while nobody is waiting
    looks = {look for uri in open_now if uri in _latest for look, _ in _latest[uri].inputs}
    current = {(look, look_again(look)) for look in looks}
    for uri, checked in list(_latest.items()):
        if uri not in open_now or not checked.inputs <= current:
            del _latest[uri]
    return [uri for uri in open_now if uri not in _latest]


def _checked(buffer: Buffer, attempt: Attempt) -> Checked:
    settings = Settings()
    with recording() as inputs:
        try:
            settings, is_left_out = _project(buffer.path)
            reports = [Report(buffer.name)] if is_left_out else list(attempt.run(settings))
            if buffer.path:
                reports = hold_back(reports, settings.strict)
        except SettingsError as error:
            reports = [Report(buffer.name, error=str(error))]
    return Checked(buffer, settings, reports, inputs)


@observed
def _project(path: str | None) -> tuple[Settings, bool]:
    settings, base = find_settings([Path(path)] if path else [])
    is_left_out = path is not None and is_excluded(Path(path), excluding(settings.exclude, base))
    return replace(settings, fixing=False), is_left_out

"""Documents as pytest's collectors, and their derivations as its tests."""

import os
from collections.abc import Generator, Iterator
from dataclasses import replace
from fnmatch import fnmatch
from glob import escape
from pathlib import Path
from typing import Any

import pytest

from derive.baseline import hold_back
from derive.files import File, each_file_once, find_files
from derive.formats.folders import excluding
from derive.model.report import Chain, Report
from derive.model.settings import Settings
from derive.model.step import HOLDING, Verdict
from derive.report.findings import fails, location, one_line
from derive.report.terminal import plain_diagnostic
from derive.report.wording import counted
from derive.settings import SettingsError, find_settings


class Documents:
    """Finds the same files, under the same settings, as `derive check` would."""

    def __init__(self, config: pytest.Config) -> None:
        here = config.invocation_params.dir
        # `testpaths` says where the tests are, and documents are seldom there.
        is_named = config.args_source is pytest.Config.ArgsSource.ARGS
        named = [argument.partition("::")[0] for argument in config.args] if is_named else ["."]
        paths = [here / name for name in named]
        try:
            settings, base = find_settings(paths)
        except SettingsError as error:
            raise pytest.UsageError(str(error)) from error
        self.settings = replace(settings, fixing=False)
        # Python files are pytest's own to collect.
        wanted = [path for path in paths if path.exists() and path.suffix != ".py"]
        files = find_files(wanted, excluding(self.settings.exclude, base))
        self.files = {os.path.realpath(file.path): file for file in files}
        self.reached: set[File] = set()

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> "Document | None":
        if file := self.files.get(os.path.realpath(file_path)):
            return Document.from_parent(parent, path=file_path, file=file, settings=self.settings)
        return None

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        if isinstance(collector, Document):
            self.reached.add(collector.file)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(
        self, session: pytest.Session, items: list[pytest.Item]
    ) -> Generator[None, None, None]:
        """Add those in folders that pytest does not enter unasked, such as build/ and dist/."""
        for file in self.files.values():
            path = Path(os.path.abspath(file.path))
            if file not in self.reached and not _is_left_out(path, session.config):
                node = Document.from_parent(session, path=path, file=file, settings=self.settings)
                items.extend(session.genitems(node))
        yield


def _is_left_out(path: Path, config: pytest.Config) -> bool:
    """By `--ignore` or `--ignore-glob`."""
    patterns = [*map(escape, config.getoption("ignore") or ())]
    patterns += config.getoption("ignore_glob") or ()
    return any(
        fnmatch(str(part), os.path.abspath(pattern))
        for pattern in patterns
        for part in (path, *path.parents)
    )


class Document(pytest.File):
    def __init__(self, *, file: File, settings: Settings, **node: Any) -> None:
        super().__init__(**node)
        self.file, self.settings = file, settings

    def collect(self) -> Iterator[pytest.Item]:
        try:
            reports = hold_back(self.file.check(self.settings), self.settings.strict)
        except SettingsError as error:
            raise self.CollectError(str(error)) from error
        for report in each_file_once(reports):
            if report.error:
                yield Unreadable.from_parent(self, name="readable", report=report)
            for notice in report.notices:
                self.warn(
                    pytest.PytestWarning(one_line(f"{location(notice.place)}: {notice.message}"))
                )
            for chain in report.chains:
                if any(result.verdict is not Verdict.GIVEN for result in chain.steps):
                    name = self._name(chain)
                    yield Derivation.from_parent(
                        self, name=name, chain=chain, strict=self.settings.strict
                    )

    def _name(self, chain: Chain) -> str:
        place = chain.steps[0].step.place
        included = (
            "" if place.path == self.file.path else os.path.relpath(place.path, self.path.parent)
        )
        cell = "" if place.cell is None else f"cell{place.cell}"
        return "-".join(
            filter(None, (included, cell, f"line{place.line}", f"column{place.column}"))
        )


class Unreadable(pytest.Item):
    """A failure of its own, where an error in collection would stop every other test."""

    def __init__(self, *, report: Report, **node: Any) -> None:
        super().__init__(**node)
        self.report = report

    def runtest(self) -> None:
        pytest.fail(one_line(f"{self.report.path}: {self.report.error}"), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.path.name


class Derivation(pytest.Item):
    def __init__(self, *, chain: Chain, strict: bool, **node: Any) -> None:
        super().__init__(**node)
        self.chain, self.strict = chain, strict
        self.place = chain.steps[0].step.place

    def runtest(self) -> None:
        steps = self.chain.steps
        if failed := [result for result in steps if fails(result, self.strict)]:
            pytest.fail("\n\n".join(map(plain_diagnostic, failed)), pytrace=False)
        # Only what was checked throughout may look like a success.
        if held := sum(result.held for result in steps):
            pytest.xfail(f"the baseline holds back {counted(held, 'finding')}")
        for result in steps:
            if result.verdict not in (*HOLDING, Verdict.GIVEN):
                where = location(result.step.place)
                pytest.skip(one_line(f"{where}: {result.verdict}: {result.reason}"))

    def reportinfo(self) -> tuple[Path, int, str]:
        return (
            Path(self.place.path),
            self.place.line - 1,
            f"the derivation at {location(self.place)}",
        )

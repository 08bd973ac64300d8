"""`derive check`."""

import os
import sys
from argparse import Namespace
from functools import partial
from pathlib import Path

from derive import baseline
from derive.cli import fixing, output, records
from derive.cli.cache import Cache
from derive.cli.options import settings_for
from derive.cli.overwriting import is_target, refuse_a_source, refuse_an_input
from derive.cli.running import inputs_of, run_each
from derive.cli.status import CannotRun, Status, complain
from derive.cli.transcript import Transcript, appearance
from derive.files import STDIN, File, Text, Unreadable, each_file_once, find_files
from derive.formats import DocumentError
from derive.formats.decoding import read_bytes, read_stream
from derive.formats.folders import excluding, is_excluded, project_root
from derive.formats.inputs import Input, recording, snapshot
from derive.model.report import Report
from derive.model.settings import Settings
from derive.report.wording import counted
from derive.settings import SettingsError

_MAX_STEPS_SHOWN = 30  # a longer file shows its findings

Task = File | Text | Unreadable


def run(options: Namespace) -> Status:
    _refuse_clashes(options)
    paths = [Path(path) for path in options.paths if path != "-"]
    named = [Path(options.stdin_filename)] if options.stdin_filename else paths
    settings, base = settings_for(options, named)
    refuse_an_input(options.output, named)
    refuse_a_source(options.output)
    if options.jsonl is not None:
        return records.run(options, settings)
    with snapshot(), Cache(not options.no_cache) as cache:
        check = _Check(_tasks(paths, options, settings, base, cache), options, settings, base)
        return (check.fixed(cache) if options.fix else check.remembered(cache)).play(options)


class _Check:
    def __init__(
        self, tasks: list[Task], options: Namespace, settings: Settings, base: Path
    ) -> None:
        self.tasks, self.options, self.settings, self.base = tasks, options, settings, base
        self.is_alone = len(tasks) == 1 and not any(map(os.path.isdir, options.paths))

    def remembered(self, cache: Cache) -> Transcript:
        """When nothing has changed, not even the reports need be loaded."""
        options = self.options
        asked = vars(options) | {"jobs": None}
        key = "transcript", self.tasks, self.settings, asked, self.is_alone, appearance(options)
        transcript: Transcript | None = cache.load(key)
        if transcript is None:
            reports, inputs = self._reports(cache)
            with recording() as more:
                transcript = self._transcript(self._held(reports))
            if inputs is not None and not options.write_baseline:
                cache.store(key, inputs | more, transcript)
        return transcript

    def fixed(self, cache: Cache) -> Transcript:
        def checked() -> list[Report]:
            cache.look_afresh()
            return self._held(self._reports(cache)[0])

        reports, status = fixing.fix(checked(), checked)
        transcript = self._transcript(reports)
        return transcript._replace(status=max(status, transcript.status))

    def _reports(self, cache: Cache) -> tuple[list[Report], set[Input] | None]:
        """With all that they depend on, unless another run might give others."""
        options = self.options
        each = run_each(self.tasks, self.settings, options.jobs, options.format, cache)
        looks = {look for first, *_ in each for look, _ in first.inputs or ()}
        read = (look.arguments[0] for look in looks if look.function is read_bytes)
        refuse_an_input(options.output, read)
        inputs = list(map(inputs_of, self.tasks, each))
        reports = list(each_file_once(report for reports in each for report in reports))
        return reports, None if None in inputs else {one for own in inputs for one in own or ()}

    def _held(self, reports: list[Report]) -> list[Report]:
        options, strict = self.options, self.settings.strict
        try:
            if options.write_baseline:
                for file, size in baseline.record(reports, strict, self.base).items():
                    complain(f"recorded {counted(size, 'finding')} in {os.path.relpath(file)}")
            return reports if options.no_baseline else baseline.hold_back(reports, strict)
        except SettingsError as error:
            raise CannotRun(str(error)) from error

    def _transcript(self, reports: list[Report]) -> Transcript:
        return Transcript.of(partial(self._present, reports), self.options)

    def _present(self, reports: list[Report], options: Namespace) -> Status:
        status = output.status_of(reports, self.settings.strict)
        if options.diff:
            return max(fixing.print_patch(reports, options), status)
        is_short = sum(len(report.steps) for report in reports) <= _MAX_STEPS_SHOWN
        show = "all" if is_short and self.is_alone else "findings"
        output.write(reports, options, show, self.settings.strict)
        return status


def _refuse_clashes(options: Namespace) -> None:
    if name := options.stdin_filename:
        if options.paths not in ([], ["-"]) or options.jsonl is not None:
            raise CannotRun("--stdin-filename takes one document on standard input, and no other")
        if name.endswith(".py"):
            raise CannotRun("a Python derivation cannot be checked from standard input")
        options.paths = ["-"]
    if options.jsonl is not None:
        return
    if not options.paths:
        raise CannotRun("name a file or folder to check, or - for standard input")
    if options.context is not None or options.record_timeout:
        raise CannotRun("--context and --record-timeout go with --jsonl")
    if options.fix and "-" in options.paths:
        raise CannotRun("--fix cannot rewrite standard input; --diff prints the repairs")
    if options.write_baseline and ("-" in options.paths or options.no_baseline):
        raise CannotRun("--write-baseline takes files and folders, and no --no-baseline")
    if options.diff and options.format:
        raise CannotRun("--diff prints a patch, and takes no --format")


def _tasks(
    paths: list[Path], options: Namespace, settings: Settings, base: Path, cache: Cache
) -> list[Task]:
    excluded = [*excluding(settings.exclude, base), *excluding(options.exclude, Path.cwd())]

    def is_wanted(path: Path) -> bool:
        return not (options.force_exclude and is_excluded(path, excluded))

    files = find_files(filter(is_wanted, paths), excluded, cache.remember)
    # An earlier report in a checked folder is about to be replaced.
    tasks: list[Task] = [file for file in files if not is_target(options.output, file.path)]
    if "-" in options.paths:
        name = options.stdin_filename
        task = _standard_input(name)
        tasks += [task] if not name or is_wanted(Path(name)) else []
    return tasks


def _standard_input(name: str | None) -> Task:
    try:
        content = read_stream(sys.stdin.buffer)
    except DocumentError as error:
        return Unreadable(name or STDIN, str(error))
    if name:
        return File(str(Path(name)), project_root(Path(name)), len(content), content)
    return Text(STDIN, content)

"""`derive check`."""

import os
import sys
from argparse import Namespace
from pathlib import Path

from derive import baseline
from derive.cli import fixing, output, records
from derive.cli.options import settings_for
from derive.cli.running import run_all
from derive.cli.status import CannotRun, Status, complain
from derive.files import STDIN, File, Text, Unreadable, each_file_once, find_files
from derive.formats import DocumentError
from derive.formats.decoding import decode, read_stream
from derive.formats.folders import Ignores, excluding, is_excluded
from derive.model.report import Report
from derive.report.wording import counted
from derive.settings import SettingsError

_MAX_STEPS_SHOWN = 30  # a longer file shows its findings


def run(options: Namespace) -> Status:
    paths = [Path(path) for path in options.paths if path != "-"]
    settings, base = settings_for(options, paths)
    if options.jsonl is not None:
        _refuse_to_overwrite(options.output, [str(path) for path in paths])
        return records.run(options, settings)
    _refuse_clashes(options)
    excluded = [*excluding(settings.exclude, base), *excluding(options.exclude, Path.cwd())]
    if options.force_exclude:
        paths = [path for path in paths if not is_excluded(path, excluded)]
    tasks = _tasks(paths, excluded, "-" in options.paths)

    def checked() -> list[Report]:
        reports = list(each_file_once(run_all(tasks, settings, options.jobs, options.format)))
        return _with_baseline(reports, options, settings.strict, base)

    reports = checked()
    _refuse_to_overwrite(options.output, _sources(reports, paths))
    if options.diff:
        return max(fixing.print_patch(reports, options), output.status_of(reports, settings.strict))
    status = Status.CLEAN
    if options.fix:
        reports, status = fixing.fix(reports, checked)
    is_short = sum(len(report.steps) for report in reports) <= _MAX_STEPS_SHOWN
    is_alone = len(tasks) == 1 and not any(map(os.path.isdir, paths))
    show = "all" if is_short and is_alone else "findings"
    output.write(reports, options, show, settings.strict)
    return max(status, output.status_of(reports, settings.strict))


def _with_baseline(
    reports: list[Report], options: Namespace, strict: bool, base: Path
) -> list[Report]:
    try:
        if options.write_baseline:
            for file, size in baseline.record(reports, strict, base).items():
                complain(f"recorded {counted(size, 'finding')} in {os.path.relpath(file)}")
        return reports if options.no_baseline else baseline.hold_back(reports, strict)
    except SettingsError as error:
        raise CannotRun(str(error)) from error


def _refuse_clashes(options: Namespace) -> None:
    if not options.paths:
        raise CannotRun("name a file or folder to check, or - for standard input")
    if options.fix and "-" in options.paths:
        raise CannotRun("--fix cannot rewrite standard input; --diff prints the repairs")
    if options.write_baseline and ("-" in options.paths or options.no_baseline):
        raise CannotRun("--write-baseline takes files and folders, and no --no-baseline")
    if options.diff and options.format:
        raise CannotRun("--diff prints a patch, and takes no --format")


def _sources(reports: list[Report], named: list[Path]) -> list[str]:
    """An earlier report in a checked folder has no steps, and may be written again."""
    return [*map(str, named), *(report.path for report in reports if report.chains)]


def _refuse_to_overwrite(target: str | None, sources: list[str]) -> None:
    if target and os.path.realpath(target) in map(os.path.realpath, sources):
        raise CannotRun(f"{target}: --output would overwrite a file that is being checked")


def _tasks(paths: list[Path], excluded: Ignores, stdin: bool) -> list[File | Text | Unreadable]:
    tasks: list[File | Text | Unreadable] = [*find_files(paths, excluded)]
    if stdin:
        try:
            tasks.append(Text(STDIN, decode(read_stream(sys.stdin.buffer)).text))
        except DocumentError as error:
            tasks.append(Unreadable(STDIN, str(error)))
    return tasks

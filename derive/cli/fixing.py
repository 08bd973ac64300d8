"""`--fix` and `--diff`."""

from argparse import Namespace
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path

from derive.cli import output
from derive.cli.status import Status, complain
from derive.files import STDIN
from derive.formats import DocumentError
from derive.formats.decoding import read_bytes
from derive.formats.editing import by_file, edited, replace_content
from derive.model.report import Report
from derive.model.source import Edit
from derive.model.step import FINDINGS, HOLDING, Diagnosis
from derive.report import diff
from derive.report.findings import location
from derive.report.wording import counted

Key = tuple[str, int]  # a step's file and its number there, which an edit does not move


def _repairs(reports: Sequence[Report]) -> dict[Key, Diagnosis]:
    return {
        (report.path, number): result.diagnosis
        for report in reports
        for number, result in enumerate(report.steps)
        if result.diagnosis and result.diagnosis.edits
    }


def fix(reports: list[Report], check: Callable[[], list[Report]]) -> tuple[list[Report], Status]:
    """Make safe repairs until none is left, so that a second run has nothing to do.

    The files are checked again after each round. A round that adds a finding is taken back, and
    its repairs are then tried singly.
    """
    refused: set[Key] = set()
    unwritable: set[str] = set()
    singly = False
    while waiting := {
        key: repair
        for key, repair in _repairs(reports).items()
        if repair.safe and key not in refused and key[0] not in unwritable
    }:
        keys = list(waiting)[: 1 if singly else None]
        with ExitStack() as undo:
            written = _write(by_file(waiting[key].edits for key in keys), undo, unwritable)
            if written and _is_better(after := check(), reports):
                undo.pop_all()
                reports = after
                for path, count in written.items():
                    complain(f"{path}: made {counted(count, 'edit')}")
            elif written and len(keys) == 1:
                refused.update(keys)
                edit = waiting[keys[0]].edits[0]
                where = location(edit.source.place(edit.span.start))
                complain(f"{where}: not fixed, since another step would then fail")
            elif written:
                singly = True
    return reports, Status.COULD_NOT_RUN if unwritable else Status.CLEAN


def _write(edits: dict[str, list[Edit]], undo: ExitStack, unwritable: set[str]) -> dict[str, int]:
    """How many edits each file got. A file with several names gets those of the first."""
    written: dict[str, int] = {}
    for name, own in edits.items():
        path = Path(name)
        try:
            before = read_bytes(path)
            if not any(map(path.samefile, written)):
                replace_content(path, before, after := edited(before, own))
                undo.callback(replace_content, path, after, before)
                written[name] = len(own)
        except DocumentError as error:
            complain(f"{name} was not fixed: {error}")
            unwritable.add(name)
    return written


def _is_better(after: Sequence[Report], before: Sequence[Report]) -> bool:
    """Whether the same steps are there, a finding is gone, and none that held has stopped."""
    old, new = ([r.verdict for report in each for r in report.steps] for each in (before, after))
    if len(old) != len(new):
        return False
    changes = [(was, now) for was, now in zip(old, new, strict=True) if was is not now]
    is_worse = any(
        (now in FINDINGS and was not in FINDINGS) or (was in HOLDING and now not in HOLDING)
        for was, now in changes
    )
    return not is_worse and any(was in FINDINGS and now in HOLDING for was, now in changes)


def print_patch(reports: Sequence[Report], options: Namespace) -> Status:
    status = Status.CLEAN
    repairs = sorted(_repairs(reports).values(), key=lambda repair: not repair.safe)
    with output.destination(options) as stream:
        for path, edits in by_file(repair.edits for repair in repairs).items():
            try:
                patch = _patch(path, edits, Path(path) == Path(options.stdin_filename or STDIN))
            except DocumentError as error:
                complain(f"{path}: {error}")
                status = Status.COULD_NOT_RUN
            else:
                stream.buffer.write(diff.for_terminal(patch) if stream.isatty() else patch)
        stream.flush()
    output.complain_of_errors(reports)
    output.summarise(reports)
    return status


def _patch(path: str, edits: Sequence[Edit], is_piped: bool) -> bytes:
    """`git apply` refuses a whole patch for one file that it cannot take."""
    before = edits[0].source.text.encode() if is_piped else read_bytes(Path(path))
    if b"\0" in before:
        complain(f"{path} is left out: a patch cannot hold UTF-16 or UTF-32; save it as UTF-8")
        return b""
    name = Path(path).resolve()  # git patches a link's target, never the link
    if name.is_relative_to(here := Path.cwd().resolve()):
        name = name.relative_to(here)
    else:
        name = Path(path)
        complain(f"{path} is outside this folder, so `git apply` will not take the patch here")
    return diff.render(name, before, edited(before, edits))

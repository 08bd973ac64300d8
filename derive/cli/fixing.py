"""`--fix` and `--diff`."""

from argparse import Namespace
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from derive.cli import output
from derive.cli.status import Status, complain
from derive.files import STDIN
from derive.formats import DocumentError
from derive.formats.decoding import decode, read_bytes
from derive.formats.editing import edited, replace_content
from derive.model.report import Report
from derive.model.source import Edit
from derive.model.step import Diagnosis, Verdict
from derive.report import diff


def _repairs(reports: Sequence[Report]) -> tuple[list[Diagnosis], list[Diagnosis]]:
    """Those that are safe to apply unseen, and the others."""
    safe: list[Diagnosis] = []
    others: list[Diagnosis] = []
    for result in (result for report in reports for result in report.steps):
        if (diagnosis := result.diagnosis) and diagnosis.edits:
            is_safe = diagnosis.safe and result.verdict is Verdict.WRONG
            (safe if is_safe else others).append(diagnosis)
    return safe, others


def _positions(edit: Edit) -> list[tuple[str, int | None, int]]:
    start, end = edit.span
    return [(edit.source.path, edit.source.cell, at) for at in range(start, max(end, start + 1))]


def _edits_by_file(repairs: Iterable[Diagnosis]) -> dict[str, list[Edit]]:
    """A repair is taken whole, or left out if it would touch what an earlier one changes."""
    taken: dict[tuple[str, int | None, int], Edit] = {}
    edits = defaultdict(list)
    for repair in repairs:
        new = [edit for edit in repair.edits if taken.get(_positions(edit)[0]) != edit]
        if not any(position in taken for edit in new for position in _positions(edit)):
            for edit in new:
                taken.update(dict.fromkeys(_positions(edit), edit))
                edits[edit.source.path].append(edit)
    return edits


def fix(reports: Sequence[Report]) -> tuple[bool, Status]:
    """Whether any file was changed, and whether all could be."""
    changed, status = False, Status.CLEAN
    safe, _ = _repairs(reports)
    for path, edits in _edits_by_file(safe).items():
        try:
            replace_content(Path(path), edited(read_bytes(Path(path)), edits))
        except DocumentError as error:
            complain(f"{path} was not fixed: {error}")
            status = Status.COULD_NOT_RUN
        else:
            complain(f"{path}: made {len(edits)} edit{'s' * (len(edits) > 1)}")
            changed = True
    return changed, status


def print_patch(reports: Sequence[Report], options: Namespace) -> Status:
    status = Status.CLEAN
    safe, others = _repairs(reports)
    with output.destination(options) as stream:
        for path, edits in _edits_by_file(safe + others).items():
            try:
                patch = _patch(path, edits)
            except DocumentError as error:
                complain(f"{path}: {error}")
                status = Status.COULD_NOT_RUN
            else:
                stream.buffer.write(diff.for_terminal(patch) if stream.isatty() else patch)
        stream.flush()
    output.complain_of_errors(reports)
    output.summarise(reports)
    return status


def _patch(path: str, edits: Sequence[Edit]) -> bytes:
    before = edits[0].source.text.encode() if path == STDIN else read_bytes(Path(path))
    if b"\0" in before:  # no tool applies a patch to UTF-16, but people can read one in UTF-8
        before = decode(before).text.encode()
    return diff.render(path, before, edited(before, edits))

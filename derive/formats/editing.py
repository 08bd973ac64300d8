"""Apply edits to a file, keeping every other byte."""

import json
import os
import stat
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from derive.formats.decoding import decode
from derive.formats.errors import DocumentError
from derive.formats.notebook import cells_of, character_spans
from derive.model.source import Edit, Source

Splice = tuple[int, int, str]  # start, end, replacement

_CHANGED = "it has changed since it was checked"


def by_file(repairs: Iterable[Sequence[Edit]]) -> dict[str, list[Edit]]:
    """A repair is taken whole, or left out if it would touch what an earlier one changes."""
    taken: dict[tuple[str, int | None, int], Edit] = {}
    edits = defaultdict(list)
    for repair in repairs:
        new = [edit for edit in repair if taken.get(_positions(edit)[0]) != edit]
        if not any(position in taken for edit in new for position in _positions(edit)):
            for edit in new:
                taken.update(dict.fromkeys(_positions(edit), edit))
                edits[edit.source.path].append(edit)
    return edits


def _positions(edit: Edit) -> list[tuple[str, int | None, int]]:
    start, end = edit.span
    return [(edit.source.path, edit.source.cell, at) for at in range(start, max(end, start + 1))]


def edited(data: bytes, edits: Sequence[Edit]) -> bytes:
    """A file's content after edits to it, none of which overlap."""
    decoded = decode(data)
    text = decoded.text
    is_notebook = edits[0].source.cell is not None
    sources = [cell for cell, _ in cells_of("", text)] if is_notebook else [Source("", text)]
    texts = {source.cell: source.text for source in sources}
    if any(texts.get(edit.source.cell) != edit.source.text for edit in edits):
        raise DocumentError(_CHANGED)
    splices = (
        _within_json(text, edits) if is_notebook else [(*e.span, e.replacement) for e in edits]
    )
    try:
        return decoded.encode(_spliced(text, splices))
    except UnicodeError as error:
        raise DocumentError(f"the repair cannot be written in {decoded.encoding}") from error


def _within_json(text: str, edits: Sequence[Edit]) -> Iterable[Splice]:
    """Character by character, since a cell's lines are separate strings."""
    spans = character_spans(text, {edit.source.cell or 0 for edit in edits})
    for edit in edits:
        characters = spans[edit.source.cell or 0]
        start, end = edit.span
        at = characters[start][0] if start < len(characters) else characters[-1][1]
        yield at, at, json.dumps(edit.replacement, ensure_ascii=text.isascii())[1:-1]
        yield from ((first, last, "") for first, last in characters[start:end])


def _spliced(text: str, splices: Iterable[Splice]) -> str:
    pieces, done = [], 0
    for start, end, replacement in sorted(splices, key=lambda splice: splice[:2]):
        pieces += [text[done:start], replacement]
        done = end
    return "".join(pieces) + text[done:]


def replace_content(path: Path, old: bytes, new: bytes) -> None:
    """In place, so that the file keeps its owner, its permissions and all of its names."""
    try:
        if not path.stat().st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH):
            raise DocumentError("it is read-only")  # root could write it all the same
        if path.read_bytes() != old:
            raise DocumentError(_CHANGED)
        _grow(path, len(old), len(new))
        with path.open("r+b") as file:
            file.write(new)
            file.truncate()
            os.fsync(file.fileno())
    except OSError as error:
        raise DocumentError.from_os(error) from error


def _grow(path: Path, size: int, wanted: int) -> None:
    """So that a full disk is met before any of the text is overwritten."""
    try:
        with path.open("ab") as file:
            file.write(b" " * (wanted - size))
    except OSError:
        with suppress(OSError):
            os.truncate(path, size)
        raise

"""Apply edits to a file, keeping every other byte."""

import json
import os
import shutil
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from derive.formats.decoding import decode
from derive.formats.errors import DocumentError
from derive.formats.notebook import character_spans, typeset_cells
from derive.model.source import Edit, Source

Splice = tuple[int, int, str]  # start, end, replacement


def edited(data: bytes, edits: Sequence[Edit]) -> bytes:
    """A file's content after edits to it, none of which overlap."""
    decoded = decode(data)
    text = decoded.text
    is_notebook = edits[0].source.cell is not None
    sources = typeset_cells("", text) if is_notebook else [Source("", text)]
    texts = {source.cell: source.text for source in sources}
    if any(texts.get(edit.source.cell) != edit.source.text for edit in edits):
        raise DocumentError("it has changed since it was checked")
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


def replace_content(path: Path, data: bytes) -> None:
    """Atomically, and through a link, so that the link stays one."""
    target = path.resolve()
    if not os.access(target, os.W_OK):
        raise DocumentError("it is read-only")
    try:
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".derive-") as folder:
            draft = Path(folder, target.name)
            with draft.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise DocumentError.from_os(error) from error

"""Repairs as a patch that `git apply` and `patch -p1` take."""

import difflib
import io
import os
import re
from pathlib import Path


def render(path: str, before: bytes, after: bytes) -> bytes:
    """In bytes, since a patch must match the file's own encoding and line ends."""
    name = os.fsencode(Path(os.path.relpath(path)).as_posix())
    end = b"\t" if b" " in name else b""
    old, new = io.BytesIO(before).readlines(), io.BytesIO(after).readlines()
    lines = difflib.diff_bytes(
        difflib.unified_diff, old, new, b"a/" + name + end, b"b/" + name + end
    )
    return b"".join(
        line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"
        for line in lines
    )


def for_terminal(patch: bytes) -> bytes:
    """Without the control characters of the document's own text."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", patch.decode(errors="replace")).encode()

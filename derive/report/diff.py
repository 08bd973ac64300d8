"""Repairs as a patch that `git apply` and `patch -p1` take."""

import difflib
import io
import os
import re
from pathlib import Path


def render(path: Path, before: bytes, after: bytes) -> bytes:
    """In bytes, since a patch must match the file's own encoding and line ends."""
    old, new = io.BytesIO(before).readlines(), io.BytesIO(after).readlines()
    names = (_quoted(side + os.fsencode(path.as_posix())) for side in (b"a/", b"b/"))
    lines = difflib.diff_bytes(difflib.unified_diff, old, new, next(names), next(names))
    return b"".join(
        line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"
        for line in lines
    )


def _quoted(name: bytes) -> bytes:
    """As git writes a name with a space, a quote or a control character in it."""
    escaped = re.sub(rb'["\\\x00-\x1f]', lambda found: b"\\%03o" % ord(found[0]), name)
    return b'"%s"' % escaped if escaped != name else name + b"\t" * (b" " in name)


def for_terminal(patch: bytes) -> bytes:
    """Without the control characters of the document's own text."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", patch.decode(errors="replace")).encode()

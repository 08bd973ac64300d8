"""What a run prints, as a value. A book takes longer to typeset than to fetch from the cache."""

import io
import sys
from argparse import Namespace
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple

from derive.cli import output
from derive.cli.status import Status


class Transcript(NamedTuple):
    out: bytes
    err: str
    status: Status

    @classmethod
    def of(cls, present: Callable[[Namespace], Status], options: Namespace) -> "Transcript":
        out, err = _stand_in(options), io.StringIO()
        with redirect_stdout(out), redirect_stderr(err):
            status = present(Namespace(**vars(options) | {"output": options.output and "-"}))
        out.seek(0)
        return cls(bytes(out.buffer.read()), err.getvalue(), status)

    def play(self, options: Namespace) -> Status:
        with output.destination(options) as stream:
            stream.buffer.write(self.out)
            stream.flush()
        sys.stderr.write(self.err)
        return self.status


def appearance(options: Namespace) -> tuple[object, ...]:
    """All else that a transcript depends on, besides the reports and the options."""
    stream = _stand_in(options)
    if options.format not in (None, "text"):
        return stream.isatty(), stream.encoding
    console = output.console_on(stream)
    return stream.isatty(), stream.encoding, console.width, console.color_system, console.no_color


class _Screen(io.BytesIO):
    def isatty(self) -> bool:
        return True


def _stand_in(options: Namespace) -> io.TextIOWrapper:
    if options.output in (None, "-") and sys.stdout.isatty():
        return io.TextIOWrapper(_Screen(), sys.stdout.encoding, sys.stdout.errors)
    return io.TextIOWrapper(io.BytesIO(), "utf-8", "backslashreplace")

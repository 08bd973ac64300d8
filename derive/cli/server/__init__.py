"""`derive server`: the Language Server Protocol on standard input and output.

`protocol` speaks with the editor, and hands each question to the one worker that `queue` keeps.
There, `checking` holds the latest results, and `answers` and `fixes` word them.
"""

import signal
from argparse import Namespace

from derive.cli.status import Status


def run(options: Namespace) -> Status:
    from derive.cli.server.protocol import serve  # pygls is slow to import, and no worker needs it

    # An orderly exit would wait for the thread that reads the input. A worker ends by itself.
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, signal.SIG_DFL)
    serve()
    return Status.CLEAN

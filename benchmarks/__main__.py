"""Time every feature through every interface, beside the peers in the same run.

    python -m benchmarks [SECTION…] [--notes FILE] [--corpus FOLDER] [--seed N] [--cpu]

Work in this process is timed once, on input that it has not seen. A command is timed as a whole
process: the median of several runs, if it is short.
"""

import argparse
import compileall
import os
import platform
from contextlib import chdir
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import commands, editing, functions, library
from benchmarks.bench import ROOT, Bench

SECTIONS = {
    "logistic": library.logistic,
    "cases": library.cases,
    "reading": library.reading,
    "library": library.interfaces,
    "start": commands.start,
    "commands": commands.interfaces,
    "scaling": commands.scaling,
    "files": commands.files,
    "cached": commands.cached,
    "corpus": commands.corpus,
    "editor": editing.editor,
    "code": functions.functions,
}
EXTRAS = {
    "code": "numpy",
    "cases": "math_verify",
    "reading": "antlr4",
    "commands": "pytest",
    "corpus": "psutil",
    "editor": "psutil",
}


def existing(text: str) -> Path:
    if not os.path.exists(text):
        raise argparse.ArgumentTypeError(f"{text} does not exist")
    return Path(text).resolve()


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__.split("\n")[0])
    add = parser.add_argument
    add("sections", nargs="*", metavar="SECTION", help=f"{', '.join(SECTIONS)} (default: all)")
    add("--notes", type=existing, default=ROOT / "examples/notes.md", help="one document to time")
    add("--corpus", type=existing, help="a folder of documents (default: generated ones)")
    add("--seed", type=int, default=0, help="for the generated inputs")
    add("--cpu", action="store_true", help="count processor time, as on a busy machine")
    options = parser.parse_args()
    for name in options.sections:
        if name not in SECTIONS:
            parser.error(f"no section is named {name}")
    for folder in ("derive", "steps"):  # as an installer would have done
        compileall.compile_dir(ROOT / folder, quiet=1)
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores")
    for name in options.sections or SECTIONS:
        print(f"\n{name}: {SECTIONS[name].__doc__}")
        if name in EXTRAS and not find_spec(EXTRAS[name]):
            print(f"  skipped: it needs {EXTRAS[name]}; install the `benchmark` extra")
            continue
        with TemporaryDirectory() as scratch, chdir(scratch):
            SECTIONS[name](
                Bench(options.notes, options.corpus, options.cpu, f"{options.seed}{name}")
            )


main()

"""The command line, and its help."""

import argparse
import math
import os
import re
from collections.abc import Sequence
from typing import Any

FORMATS = ("text", "json", "concise", "github", "sarif", "html")
_FORMAT_BY_SUFFIX = {".html": "html", ".htm": "html", ".json": "json", ".sarif": "sarif"}

_EXAMPLES = r"""examples:
  derive                                  check the bundled derivations, step by step
  derive check notes.md                   check a document as it is written
  derive check book/ --diff               show the repairs for a whole folder
  derive equal '(x+1)**2' 'x^2 + 2x + 1'  compare two formulas

`derive COMMAND --help` tells more."""

_DEMO_EXAMPLES = """examples:
  derive demo --list
  derive demo --all --show findings
  derive demo --format html --output demo.html"""

_CHECK_EXAMPLES = r"""examples:
  derive check notes.md                  every step, with its verdict
  derive check book/ --strict            findings; fail also on what is doubtful or unchecked
  derive check chapter.tex --fix         apply the repairs that are safe
  derive check book/ --write-baseline    from now on, fail only on new findings
  derive check . --format sarif -o derive.sarif
  derive check --jsonl steps --context problem answers.jsonl
  echo '$$(a+b)^2 = a^2 + 2ab + b^2$$' | derive check -

exit status: 0 no wrong step, 1 a wrong step, 2 could not run"""

_EQUAL_EXAMPLES = r"""examples:
  derive equal '(x+1)**2' 'x^2 + 2x + 1'
  derive equal '\sqrt{x^2}' x --assume 'x > 0'

exit status: 0 proved or tested, 1 wrong, 2 could not run, 3 undecided"""


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version  # slow to import

        print(f"derive {version('derive-check')}")
        parser.exit()


def seconds(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"expected a positive number of seconds, not {text}")
    return float(text)


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected at least 1, not {text}")
    return int(text)


def _command(name: str, description: str, examples: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog=f"derive {name}",
        description=description,
        epilog=examples,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.set_defaults(command=name, show=None, strict=False, fix=False, diff=False, macros=[])
    add = parser.add_argument
    add(
        "--format", choices=FORMATS, help="how to report (default: by the output's suffix, or text)"
    )
    add("-o", "--output", metavar="FILE", help="write the report to a file")
    add("--timeout", type=seconds, metavar="SECONDS", help="processor time for a step (default: 5)")
    return parser


def _add_run_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--show", choices=("all", "findings"), help="every step, or only what needs attention")
    add("-j", "--jobs", type=count, metavar="N", help="worker processes (default: one a core)")


def _demo() -> argparse.ArgumentParser:
    parser = _command("demo", "check the bundled derivations, step by step", _DEMO_EXAMPLES)
    _add_run_options(parser)
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="which (default: those of logistic regression)")
    add("--list", action="store_true", help="name the bundled derivations")
    add("--all", action="store_true", help="check all of them")
    return parser


def _check() -> argparse.ArgumentParser:
    parser = _command("check", "check documents, folders and Python derivations", _CHECK_EXAMPLES)
    _add_run_options(parser)
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="a file, a folder, or - for standard input")
    add("--strict", action="store_true", help="fail also on doubtful, conditional and unchecked")
    add("--macros", action="append", metavar="FILE", help="read LaTeX macros from a file")
    add("--assume", action="append", default=[], metavar="FACT", help="assume this throughout")
    add("--exclude", action="append", default=[], metavar="PATTERN", help="skip what matches")
    add("--force-exclude", action="store_true", help="skip excluded files even when they are named")
    add("--stdin-filename", metavar="PATH", help="check standard input as if it were this file")
    add("--no-cache", action="store_true", help="neither use nor store the results of other runs")
    add("--no-baseline", action="store_true", help="report what the baseline holds back, too")
    mode = parser.add_mutually_exclusive_group().add_argument
    mode("--diff", action="store_true", help="print the repairs as a patch")
    mode("--fix", action="store_true", help="apply the safe repairs, then report what is left")
    mode("--write-baseline", action="store_true", help="let today's findings fail no later run")
    mode(
        "--jsonl",
        metavar="FIELD",
        help="check this field of each JSON line; print one result a line",
    )
    add("--context", metavar="FIELD", help="with --jsonl, the field that holds the problem")
    add(
        "--record-timeout",
        type=seconds,
        metavar="SECONDS",
        help="with --jsonl, the time limit for each record (default: 60)",
    )
    return parser


def _equal() -> argparse.ArgumentParser:
    parser = _command("equal", "compare two formulas, in LaTeX or typed", _EQUAL_EXAMPLES)
    add = parser.add_argument
    add("left", metavar="A", type=str.strip)
    add("right", metavar="B", type=str.strip)
    add("--assume", action="append", default=[], metavar="FACT", help="such as 'x > 0'")
    return parser


def _server() -> argparse.ArgumentParser:
    description = "serve an editor, by the Language Server Protocol on standard input and output"
    parser = argparse.ArgumentParser(prog="derive server", description=description)
    parser.set_defaults(command="server")
    parser.add_argument("--stdio", action="store_true", help=argparse.SUPPRESS)  # editors add it
    return parser


def _overview(commands: dict[str, argparse.ArgumentParser]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="derive",
        description="A spell-checker for mathematics: proves each step, or shows a counterexample.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("-V", "--version", action=_Version, nargs=0, help="print the version")
    choices = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, command in commands.items():
        choices.add_parser(name, help=command.description)
    return parser


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    commands = {"demo": _demo(), "check": _check(), "equal": _equal(), "server": _server()}
    name, *rest = arguments or ["demo"]
    if name not in commands:
        if not name.startswith("-") or name in ("-h", "--help", "-V", "--version"):
            _overview(commands).parse_args([name])  # prints help, the version or an error; exits
        name, rest = "demo", list(arguments)
    if name == "equal":
        # A leading space keeps "-x" and "-\sin x" from being taken for options.
        rest = [re.sub(r"^(?=-(?!-|[ho]$))", " ", argument) for argument in rest]
    names: list[str] = []
    if name == "check" and "--" in rest:  # which argparse loses when options may come anywhere
        rest, names = rest[: rest.index("--")], rest[rest.index("--") + 1 :]
    options = commands[name].parse_intermixed_args(rest)
    if names:
        options.paths += names
    if getattr(options, "output", None) and not (options.diff or getattr(options, "jsonl", None)):
        suffix = os.path.splitext(options.output)[1].lower()
        options.format = options.format or _FORMAT_BY_SUFFIX.get(suffix)
    return options

"""Macros kept in the configuration of MathJax, KaTeX, Sphinx, MyST or Quarto.

These files are JavaScript, Python, YAML or HTML. They are searched as text, and never run.
"""

import re
from collections.abc import Iterator

from derive.formats.definitions import DEFINITION_RULES
from derive.formats.scanner import Grammar, Match, Scanner, drop
from derive.model.passage import Kind, Passage
from derive.model.source import Source

_DEFINITIONS = Grammar((r"^[ \t]*+(?:%|#|//).*", drop), *DEFINITION_RULES)
_TABLE = re.compile(r"""(?i)(?:macros|^[ \t]*+math)["']?\]?[ \t]*+[:=]\s*+\{?""", re.MULTILINE)
_STRING = r""""(?:[^"\\\n]|\\.)*+"|'[^'\n]*+'"""
_ENTRY = re.compile(
    r"""(?:[\s,]|(?://|#).*+)*+r?["']?\\{0,2}(?P<name>[A-Za-z]++)["']?[ \t]*+:\s*+"""
    rf"""(?P<list>\[\s*+)?(?P<raw>r)?(?P<body>{_STRING}|\\.*+)"""
    rf"""(?(list)(?:\s*+,\s*+\d)?(?:\s*+,\s*+(?P<default>{_STRING}))?\s*+\])"""
)


def _as_definition(entry: Match) -> str:
    body = entry["body"]
    if body[0] in "\"'":
        body = body[1:-1]
        # A lone backslash shows a string that needs no escapes, as YAML's single quotes make.
        if not entry["raw"] and not re.search(r"(?<!\\)\\[A-Za-z]", body):
            body = body.replace("\\\\", "\\")
    count = max(re.findall(r"#(\d)", body), default="")
    options = f"[{count}]" * bool(count) + (
        f"[{entry['default'][1:-1]}]" if entry["default"] else ""
    )
    return rf"\newcommand{{\{entry['name']}}}{options}{{{body}}}"


def _tabled_definitions(text: str) -> Iterator[str]:
    position = 0
    while table := _TABLE.search(text, position):
        position = table.end()
        while entry := _ENTRY.match(text, position):
            yield _as_definition(entry)
            position = entry.end()


def configured_macros(text: str, origin: Scanner) -> list[Passage]:
    """The macros that a piece of configuration defines, in LaTeX or as a table of names."""
    tabled = list(_tabled_definitions(text))
    if re.search(r"\\\\(?:newcommand|def|DeclareMathOperator)\b", text):
        text = text.replace("\\\\", "\\")
    scanner = Scanner(Source(origin.source.path, "\n".join([text, *tabled])), origin.project)
    scanner.scan(_DEFINITIONS)
    return [passage for passage in scanner.finish() if passage.kind is Kind.MACROS]

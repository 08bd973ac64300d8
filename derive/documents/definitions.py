"""Find where a macro's definition ends, and learn those that shape the document itself.

What a macro means within a formula is `derive.latex`'s business. Here it matters only whether a
macro or an environment opens a display or a theorem.
"""

import re
from dataclasses import dataclass, field

from derive.documents.blocks import block_kind
from derive.documents.maths import DISPLAY_ENVIRONMENTS, emit_maths
from derive.documents.scanner import Match, Scanner
from derive.model.passage import Kind

_ARGUMENT = re.compile(
    r"[\s%]*+(?:(?P<option>\[(?:[^\[\]{}]|\{[^{}]*+\}){0,300}+\])"
    r"|(?P<group>\{)|(?P<name>\\(?:[A-Za-z@]++|.)))"
)
_OPEN = rf"\\begin ?\{{{DISPLAY_ENVIRONMENTS}\}}|(?<!\\)\\\[|\$\$|\\(?:equation|align|gather)\b"
_CLOSE = rf"\\end ?\{{{DISPLAY_ENVIRONMENTS}\}}|\\\]|\$\$|\\end(?:equation|align|gather)\b"
_LAYOUT = re.compile(rf"{_OPEN}|{_CLOSE}|\\label\{{[^{{}}]*\}}|\\no(?:number|tag)|%.*|\s")

# The number of arguments that each defining command takes, its name included.
_ARITIES = {
    r"(?:new|renew|provide)(?:robust)?(?:command|cmd)|DeclareRobustCommand": 2,
    r"DeclareMathOperator|newtheorem": 2,
    r"DeclarePairedDelimiter|(?:re)?newenvironment": 3,
    r"(?:New|Renew|Provide|Declare)DocumentCommand": 3,
}


@dataclass
class Vocabulary:
    """The author's own names for the structure of a document."""

    openers: set[str] = field(default_factory=set)  # \be for \begin{equation}
    closers: set[str] = field(default_factory=set)
    # \eq{…}: how many arguments it takes, and which one is the whole display, if one is
    wrappers: dict[str, tuple[int, int | None]] = field(default_factory=dict)
    displays: set[str] = field(default_factory=set)  # environments
    theorems: dict[str, str] = field(default_factory=dict)  # environment to kind of block

    def learn_macro(self, name: str, body: str) -> None:
        opens, closes = re.search(_OPEN, body), re.search(_CLOSE, body)
        content = _LAYOUT.sub("", body)
        self.openers.discard(name)
        self.closers.discard(name)
        self.wrappers.pop(name, None)
        if opens and closes and body.strip() != "$$":
            count = max(map(int, re.findall(r"#(\d)", body)), default=0)
            whole = re.fullmatch(r"#([1-9])[.,]?", content)
            self.wrappers[name] = (count, int(whole[1]) - 1 if whole else None)
        elif not content:
            if opens:
                self.openers.add(name)
            if closes:
                self.closers.add(name)

    def learn_environment(self, name: str, begin: str) -> None:
        if re.search(_OPEN, begin) and not _LAYOUT.sub("", begin):
            self.displays.add(name)
        elif kind := block_kind(*re.findall(r"\\begin\{(\w+)\}", begin)):
            self.theorems[name] = kind


def arguments(scanner: Scanner, start: int, count: int) -> list[tuple[int, int]]:
    """The spans, braces included, of up to `count` arguments; optional ones are passed over."""
    spans: list[tuple[int, int]] = []
    while len(spans) < count and (found := _ARGUMENT.match(scanner.text, start)):
        first = found.start(found.lastgroup or 0)
        end = scanner.group_end(first) if found["group"] else found.end()
        if end is None:
            break
        if not found["option"]:
            spans.append((first, end))
        start = end
    return spans


def inside(scanner: Scanner, span: tuple[int, int]) -> tuple[int, int]:
    start, end = span
    return (start + 1, end - 1) if scanner.text[start] == "{" else span


def content(scanner: Scanner, span: tuple[int, int]) -> str:
    start, end = inside(scanner, span)
    return scanner.text[start:end].strip()


def _emit(scanner: Scanner, start: int, end: int) -> int:
    emit_maths(scanner, Kind.MACROS, scanner.text[start:end], start)
    return scanner.jump(end)


def _command(scanner: Scanner, match: Match) -> int:
    command = match[1]
    arity = next(count for names, count in _ARITIES.items() if re.fullmatch(names, command))
    spans = arguments(scanner, match.end(), arity)
    if len(spans) < arity:
        return match.end()
    name, *rest = (content(scanner, span) for span in spans)
    vocabulary = scanner.project.vocabulary
    if command == "newtheorem":
        vocabulary.theorems[name] = block_kind(*re.findall(r"\w+", rest[0]), name) or "theorem"
        return spans[-1][1]
    if command.endswith("environment"):
        vocabulary.learn_environment(name, rest[0])
    else:
        vocabulary.learn_macro(name, rest[-1])
    return _emit(scanner, match.start(), spans[-1][1])


def _def(scanner: Scanner, match: Match) -> int:
    end = scanner.group_end(match.end())
    if end is None:
        return match.end()
    scanner.project.vocabulary.learn_macro(match[1], scanner.text[match.end() + 1 : end - 1])
    return _emit(scanner, match.start(), end)


def _let(scanner: Scanner, match: Match) -> int:
    return _emit(scanner, *match.span())


DEFINITION_RULES = [
    (rf"\\({'|'.join(_ARITIES)})(?![A-Za-z])\*?", _command),
    (r"\\[gex]?def\s*+(\\(?:[A-Za-z@]++|.))[^{}\n]{0,80}+\s*+(?=\{)", _def),
    (r"\\let\s*+\\[A-Za-z@]++\s*+=?\s*+\\(?:[A-Za-z@]++|.)", _let),
]

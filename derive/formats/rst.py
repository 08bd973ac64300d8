"""reStructuredText, with Sphinx's `math` role and directive, and dollars where authors use them."""

import re

from derive.formats.blocks import block_kind
from derive.formats.comments import read_comment
from derive.formats.configuration import configured_macros
from derive.formats.maths import Delimiters, emit_maths
from derive.formats.scanner import MAX_NESTING, Grammar, Match, Scanner, drop, keep, reference
from derive.model.passage import Kind

_MATHS = Delimiters()
_OPTIONS = re.compile(r"(?:\n[ \t]++:[\w-]++:.*+)*+")
_ROW_BREAK = re.compile(r"(?<=\S)[ \t]*+\n[ \t]*+\n\s*+(?=\S)")
_NOT_PROSE = re.compile(
    r"code|code-block|sourcecode|literalinclude|parsed-literal|highlight|raw|image|toctree|index"
    r"|doctest|test(?:code|output|setup|cleanup)|ipython|jupyter-\w+"
    r"|plot|runpython|graphviz|digraph|tikz|mermaid|auto\w+"
)
_ADORNMENT = r"""[=\-~^"'`#*+_.:]"""
_TITLE = (
    rf"^(?P<over>{_ADORNMENT}{{3,}}+ *+\n *+)?(?P<title>\S.*+)\n"
    rf"(?P<mark>{_ADORNMENT})(?P=mark){{2,}}+ *+$"
)
_DOTS = r"^(?P<indent>[ \t]*+(?:(?:[-*+]|[\d#]++\.) ++)?)\.\."


def emit_rows(scanner: Scanner, text: str, start: int, label: str) -> None:
    """Sphinx makes a row of each paragraph of a display."""

    def row_break(gap: Match) -> str:
        already_broken = text.endswith(r"\\", 0, gap.start())
        # The first line end stays, as it may close a comment; "\n\n" alone has no room for it.
        mark = "\n\\\\" if len(gap[0]) > 2 else "\\\\"
        return gap[0] if already_broken else mark.ljust(len(gap[0]))

    emit_maths(scanner, Kind.DISPLAY, _ROW_BREAK.sub(row_break, text), start, label)


def _block_end(scanner: Scanner, indent: str, start: int) -> int:
    """Where the lines after `start` stop being indented further than `indent`."""
    return scanner.offset_of(re.compile(rf"\n[ \t]{{0,{len(indent)}}}+\S"), start)


def _comment(scanner: Scanner, match: Match) -> int:
    end = _block_end(scanner, match["indent"], match.end())
    read_comment(scanner, match.end(), end)
    return end


def _literal_block(scanner: Scanner, match: Match) -> int:
    line = scanner.text[scanner.text.rfind("\n", 0, match.start()) + 1 : match.start()]
    margin = re.match(r"[ \t]*(?:[-*+] +|\d+\. +)?", line)
    scanner.keep(match.start() + 1)
    return scanner.substitute("\n\n", _block_end(scanner, margin[0] if margin else "", match.end()))


def _role(scanner: Scanner, match: Match) -> int:
    return _MATHS.emit(scanner, Kind.INLINE, *match.span("maths"), match.end())


class _Reader:
    """The rules, with what a file settles as it goes."""

    def __init__(self) -> None:
        self.title_styles: list[str] = []  # outermost first
        self.backticks_are_maths = False
        self.inline = Grammar(
            (r"``(?:[^`\n]|`(?!`)|\n(?! *+\n)){1,1000}+``", drop),
            (r":math:`(?P<maths>[^`]++)`", _role),
            (r"`(?P<maths>[^`]++)`:math:", _role),
            (r":eq:`(?P<label>[^`\n]++)`", reference),
            (r"(?P<role>:[\w:-]{1,30})?`(?P<maths>[^`]{1,1000}+)`(?P<link>_*+)", self.backticks),
            (r"\\[\\$*`]", keep),
            *_MATHS.rules,
            (r"\*++", drop),
        )
        self.body = Grammar(
            (rf"{_DOTS} ++(?P<name>[\w-]++(?::[\w-]++)*+) ?::(?P<argument>.*)", self.directive),
            (rf"{_DOTS} ++\[[^\]\n]++\]", self.footnote),
            (rf"{_DOTS}(?=\s)", _comment),
            (_TITLE, self.title),
            (r"::[ \t]*+$", _literal_block),
            (r"^[ \t]*+>>> .*+(?:\n[ \t]*+\S.*+)*+", drop),
            *self.inline.rules,
        )

    def directive(self, scanner: Scanner, match: Match) -> int:
        name, argument = match["name"].lower(), match["argument"].strip()
        end = min(_block_end(scanner, match["indent"], match.end()), scanner.limit)
        options = _OPTIONS.match(scanner.text, match.end(), max(end, match.end()))
        assert options is not None
        if name == "math":
            label = re.search(r":(?:label|name): *(\S+)", options[0])
            text = match["argument"] + " " * len(options[0]) + scanner.text[options.end() : end]
            emit_rows(scanner, text, match.start("argument"), label[1] if label else "")
            return scanner.jump(end)
        if name == "derive":
            scanner.emit(Kind.DIRECTIVE, argument, match.start("argument"))
        elif name == "include":
            scanner.project.include(scanner, argument, match.start("argument"))
        elif name == "raw":
            scanner.splice(configured_macros(scanner.text[match.end() : end], scanner))
        elif name == "default-role":
            self.backticks_are_maths = argument == "math"
        elif not _NOT_PROSE.fullmatch(name) and len(scanner.blocks) < MAX_NESTING:
            tags = re.findall(r":tag: *(\w+)", options[0])
            scanner.begin(block_kind(name.rpartition(":")[2], *tags), match.start())
            scanner.skip(match.start("argument"))
            scanner.scan(self.body, match.end())
            scanner.skip(options.end())
            scanner.scan(self.body, end)
            scanner.end(end)
        return end

    def footnote(self, scanner: Scanner, match: Match) -> int:
        scanner.aside(self.inline, match.end(), _block_end(scanner, match["indent"], match.end()))
        return scanner.position

    def title(self, scanner: Scanner, match: Match) -> int:
        style = match["mark"] * (2 if match["over"] else 1)
        if style not in self.title_styles:
            self.title_styles.append(style)
        scanner.heading(self.inline, *match.span("title"), self.title_styles.index(style) + 1)
        return scanner.substitute("\n\n", match.end())

    def backticks(self, scanner: Scanner, match: Match) -> int:
        if self.backticks_are_maths and not (match["role"] or match["link"]):
            return _role(scanner, match)
        return match.end()


def scan(scanner: Scanner, end: int | None = None) -> None:
    scanner.scan(_Reader().body, end)

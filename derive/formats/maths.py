"""Find where maths opens and closes, by the delimiters that all formats share."""

import html
import re
from collections.abc import Callable

from derive.formats import intent
from derive.formats.comments import read_comment
from derive.formats.scanner import Action, Match, Scanner, blank, drop
from derive.model.passage import Kind

# Undoes a format's own escaping of the maths at (start, end), keeping its length.
Unescape = Callable[[Scanner, int, int], str]

DISPLAY_ENVIRONMENTS = (
    "(?:equation|align|alignat|flalign|xalignat|gather|multline|eqnarray|displaymath|dmath"
    r"|IEEEeqnarray|empheq|aligned|gathered|split|(?:sub)?numcases)\*?"
)
_COMMENT = re.compile(r"\\.|<!--(?P<html>[^<>]*?)-->|%(?P<tex>.*)\n?")
_DEFINES = re.compile(r"\\(?:(?:re)?newcommand|def|let)\b")
_SIGN_OUTSIDE = re.compile(r"\$ *+= *+\$(?!\$)")
_PERCENTAGE = re.compile(r"\d ?%[ \t]*+(?:[^\w \t\n]|\d|$)")
_ENTITY = re.compile(r"&(?:[A-Za-z]{2,10}|#\d{1,7}|#[xX][\dA-Fa-f]{1,6});")
_BOOKDOWN_LABEL = re.compile(r"\(\\#(eq:[\w:/-]+)\)")
_INLINE_BODY = re.compile(
    r"(?:\\(?:text[a-z]*+|[mh]box)\{[^{}]{0,200}+\}|\\[\s\S]|[^$\\\n]++|\n(?![ \t>]*+\n))++(?=\$)"
)


def ending(environment: str) -> str:
    return rf"\\end ?\{{{re.escape(environment)}\}}"


def verbatim(scanner: Scanner, start: int, end: int) -> str:
    return scanner.text[start:end]


def without_entities(text: str) -> str:
    def character(entity: Match) -> str:
        decoded = html.unescape(entity[0]).replace("\xa0", " ")
        before_equals = text.startswith("=", entity.end())  # "&lt;=" and "&amp;=" stay whole
        return (decoded.rjust if before_equals else decoded.ljust)(len(entity[0]))

    return _ENTITY.sub(character, text)


def emit_maths(scanner: Scanner, kind: Kind, text: str, start: int, label: str = "") -> None:
    """Emit maths with its comments blanked out, after the directives that they hold."""

    def uncomment(match: Match) -> str:
        if match.lastgroup is None or _is_percent_sign(text, match.start()):
            return match[0]
        first, last = match.span(match.lastgroup)
        read_comment(scanner, start + first, start + last)
        return blank(match)

    if "%" in text or "<!--" in text:
        text = _COMMENT.sub(uncomment, text)
    if bookdown := _BOOKDOWN_LABEL.search(text):
        text, label = _BOOKDOWN_LABEL.sub(blank, text), bookdown[1]
    if text.strip():
        scanner.project.count_formula(text)
        scanner.emit(kind, text, start, label=label)


def _is_percent_sign(text: str, offset: int) -> bool:
    """To drop the end of "0.05 = 5%" as a comment would make a false claim of it."""
    return any(_PERCENTAGE.match(text, offset - back) for back in (1, 2) if offset >= back)


class Delimiters:
    """The rules that find maths, for a format with its own way of escaping it."""

    def __init__(self, unescape: Unescape = verbatim, *, is_latex: bool = False) -> None:
        self.unescape = unescape
        self.is_latex = is_latex  # there, a dollar is never money and `$$` is never inline

    @property
    def rules(self) -> list[tuple[str, Action]]:
        return [
            (r"(?:\$\$\$\$)++", drop),  # empty displays
            (r"\$\$", self.double_dollar),
            (r"\$", self.dollar),
            (r"\\\[", self.until(r"(?<!\\)(?:\\\\)*+(\\\])", Kind.DISPLAY)),
            (r"\\\(", self.until(r"\\\)", Kind.INLINE)),
            (rf"\\begin ?\{{({DISPLAY_ENVIRONMENTS})\}}", self.environment),
        ]

    def emit(self, scanner: Scanner, kind: Kind, start: int, end: int, after: int) -> int:
        """Emit the maths at (start, end), whose closing delimiter ends at `after`."""
        label = ""
        if kind is Kind.INLINE and intent.is_own_paragraph(scanner.text, scanner.position, after):
            kind = Kind.DISPLAY
        if kind is Kind.DISPLAY and (written := intent.LABEL_AFTER.match(scanner.text, after)):
            label, after = written[written.lastgroup or 0], written.end()
        text = self.unescape(scanner, start, end)
        is_group = self.is_latex and _DEFINES.search(text)  # MathJax's definitions outlive it
        if is_group:
            scanner.emit(Kind.MACROS, r"\begingroup", start)
        emit_maths(scanner, kind, text, start, label)
        if is_group:
            scanner.emit(Kind.MACROS, r"\endgroup", end)
        return scanner.jump(after)

    def until(self, closer: str, kind: Kind) -> Action:
        return lambda scanner, opener: self.enclosed(scanner, opener, opener.end(), closer, kind)

    def enclosed(self, scanner: Scanner, opener: Match, start: int, closer: str, kind: Kind) -> int:
        """Emit the maths from `start` to the closer, or to the closer's group if it has one."""
        close = _closer(scanner, opener, closer)
        if close is None:
            return self._left_open(scanner, opener, kind)
        return self.emit(scanner, kind, start, close.start(close.lastindex or 0), close.end())

    def environment(self, scanner: Scanner, match: Match) -> int:
        end = f"({ending(match[1])})"
        close = _closer(scanner, match, scanner.project.vocabulary.or_own_closers(end))
        if close is None:
            return self._left_open(scanner, match, Kind.DISPLAY)
        start, stop = (match.start(), close.end()) if close[1] else (match.end(), close.start())
        return self.emit(scanner, Kind.DISPLAY, start, stop, close.end())

    def double_dollar(self, scanner: Scanner, match: Match) -> int:
        close = scanner.find(re.compile(r"(?<!\\)(?:\\\\)*+(\$\$)"), match.end())
        if (
            close is None
            or close.end() > scanner.limit
            or intent.opens_another(scanner, match, close)
        ):
            return self._left_open(scanner, match, Kind.DISPLAY)
        # kramdown writes inline maths so, and has no use for single dollars.
        kramdown = not (self.is_latex or scanner.uses_single_dollars)
        inline = kramdown and intent.within_sentence(scanner, match.start(), close.end())
        kind = Kind.INLINE if inline else Kind.DISPLAY
        return self.emit(scanner, kind, match.end(), close.start(1), close.end())

    def dollar(self, scanner: Scanner, match: Match) -> int:
        body = _INLINE_BODY.match(scanner.text, match.end(), scanner.limit)
        if body is None or not (self.is_latex or intent.is_maths(scanner.text, body)):
            if not body and (self.is_latex or intent.is_plainly_maths(scanner.text, match.end())):
                scanner.never_closed(match.start(), "$", lost="its formula")
            return scanner.keep(match.end())
        scanner.uses_single_dollars = True
        start, end = body.span()
        # In `$a$ = $b$`, the sign has been left outside.
        while (sign := _SIGN_OUTSIDE.match(scanner.text, end)) and (
            more := _INLINE_BODY.match(scanner.text, sign.end(), scanner.limit)
        ):
            end = more.end()
        return self.emit(scanner, Kind.INLINE, start, end, end + 1)

    def _left_open(self, scanner: Scanner, opener: Match, kind: Kind) -> int:
        """Read a display to the end of its paragraph, so that the rest of the file is spared."""
        start = opener.end()
        end = min(
            scanner.offset_of(intent.BREAK, start), _next_like(scanner, opener), scanner.limit
        )
        if scanner.offset_of(intent.RELATION, start) >= end:
            return scanner.keep(opener.end())  # an escaped bracket, or money: nothing to check
        if kind is Kind.INLINE:
            scanner.never_closed(opener.start(), opener[0], lost="its formula")
            return scanner.keep(opener.end())
        scanner.never_closed(opener.start(), opener[0])
        return self.emit(scanner, kind, start, end, end)


def _closer(scanner: Scanner, opener: Match, pattern: str) -> Match | None:
    """None if it is missing, as when the same opener comes again before it."""
    close = scanner.find(re.compile(pattern), opener.end())
    if close is None or close.end() > scanner.limit:
        return None
    return close if close.start() < _next_like(scanner, opener) else None


def _next_like(scanner: Scanner, opener: Match) -> int:
    whole_word = r"\b" if opener[0][-1].isalpha() else ""
    pattern = re.compile(rf"(?<!\\){re.escape(opener[0])}{whole_word}")
    return scanner.offset_of(pattern, opener.end())

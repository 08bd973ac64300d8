"""HTML with the source of its maths in it, for MathJax or from KaTeX.

Maths is found before tags are, since `\\(a<b\\)` looks like one.
"""

import re

from derive.formats.blocks import block_kind
from derive.formats.comments import HTML_COMMENT
from derive.formats.configuration import configured_macros
from derive.formats.maths import Delimiters, without_entities
from derive.formats.scanner import (
    Grammar,
    Match,
    Scanner,
    begin_item,
    blank,
    drop,
    end_paragraph,
    keep,
)
from derive.model.passage import Kind

_ATTRIBUTES = r"""(?:\s(?:[^<>"'$\\]|"[^"<]*+"|'[^'<]*+')*+)?/?>"""
_TAG_IN_MATHS = re.compile(
    r"</?(?:br|p|span|div)(?: \w+=\"[^\"<>]*\")*+ ?/?>|<!\[CDATA\[|%? ?\]\]>"
)
_ANNOTATION = re.compile(r"<annotation[^<>]*application/x-tex[^<>]*>([^<]*+)")
_ALTERNATIVE = re.compile(r'alttext="([^"]++)"')  # as LaTeXML writes
_SPAN = re.compile(r"<(/?)span\b[^<>]*+>")


def _unescape(scanner: Scanner, start: int, end: int) -> str:
    return without_entities(_TAG_IN_MATHS.sub(blank, scanner.text[start:end]))


_MATHS = Delimiters(_unescape)


def _closing_tag(scanner: Scanner, opening: Match) -> Match | None:
    return scanner.find(re.compile(rf"(?i)</{opening['tag']}\s*+>"), opening.end())


def _code(scanner: Scanner, match: Match) -> int:
    close = _closing_tag(scanner, match)
    return close.end() if close else match.end()


def _script(scanner: Scanner, match: Match) -> int:
    close = _closing_tag(scanner, match)
    if close is None:
        return match.end()
    if "math/tex" in match[0]:
        kind = Kind.DISPLAY if "mode=display" in match[0] else Kind.INLINE
        return _MATHS.emit(scanner, kind, match.end(), close.start(), close.end())
    scanner.splice(configured_macros(scanner.text[match.end() : close.start()], scanner))
    return scanner.jump(close.end())


def _mathml(scanner: Scanner, match: Match) -> int:
    close = _closing_tag(scanner, match)
    if close is None:
        return match.end()
    kind = Kind.DISPLAY if re.search("display=.?block", match[0]) else Kind.INLINE
    if source := _ANNOTATION.search(scanner.text, match.end(), close.start()):
        return _MATHS.emit(scanner, kind, *source.span(1), close.end())
    if source := _ALTERNATIVE.search(scanner.text, match.start(), match.end()):
        return _MATHS.emit(scanner, kind, *source.span(1), close.end())
    if "=</mo>" in scanner.text[match.end() : close.start()]:
        scanner.notice(match.start(), "this MathML has no TeX source, so it was not checked")
    return close.end()


def _rendered_copy(scanner: Scanner, match: Match) -> int:
    """KaTeX follows the source with the same formula as nested spans."""
    depth = 1
    for span in _SPAN.finditer(scanner.text, match.end()):
        depth += -1 if span[1] else 1
        if depth == 0:
            return span.end()
    scanner.never_closed(match.start(), "<span>", lost="what follows")
    return len(scanner.text)


def _bare_maths(scanner: Scanner, match: Match) -> int:
    """Pandoc, writing for KaTeX, marks maths by its class alone."""
    kind = Kind.DISPLAY if match["mode"] == "display" else Kind.INLINE
    return _MATHS.emit(scanner, kind, *match.span("maths"), match.end())


def _heading(scanner: Scanner, match: Match) -> int:
    close = _closing_tag(scanner, match)
    again = scanner.offset_of(re.compile(r"(?i)<h[1-6]\b"), match.end())
    if close is None or again < close.start():
        return match.end()
    scanner.heading(_PAGE, match.end(), close.start(), level=int(match["tag"][1]))
    return scanner.substitute("\n\n", close.end())


def _division(scanner: Scanner, match: Match) -> int:
    if match["closing"]:
        scanner.end(match.start())
    else:
        classes = re.search(r"""class=["']([^"']*)""", match[0])
        # Sphinx gives every such block the class "proof", and then its own.
        names = reversed(classes[1].split()) if classes else ()
        scanner.begin(block_kind(*names, match["tag"]), match.start())
    return end_paragraph(scanner, match)


def _entity(scanner: Scanner, match: Match) -> int:
    return scanner.substitute(without_entities(match[0]), match.end())


# What Markdown may hold as well.
MARKUP_RULES = [
    HTML_COMMENT,
    (
        rf"(?i)<(?P<tag>pre|code|style|textarea|kbd|samp|tt|svg|title|del|s|strike){_ATTRIBUTES}",
        _code,
    ),
    (rf"(?i)<(?P<tag>script){_ATTRIBUTES}", _script),
    (rf"<(?P<tag>math){_ATTRIBUTES}", _mathml),
    (r'<span class="katex-html"[^<>]*+>', _rendered_copy),
    (
        r'<span\s++class="math (?P<mode>inline|display)">'
        r"(?!\s*+(?:\\[(\[]|\$))(?P<maths>[^<]++)</span>",
        _bare_maths,
    ),
    (rf"(?i)<(?P<tag>h[1-6]){_ATTRIBUTES}", _heading),
    (rf"(?i)<(?P<closing>/)?(?P<tag>div|aside|(?:fig)?caption){_ATTRIBUTES}", _division),
    (rf"(?i)<li{_ATTRIBUTES}", begin_item),
    (rf"(?i)</?(?:p|li|tr|blockquote|section|table|ul|ol|dd){_ATTRIBUTES}", end_paragraph),
    (rf"</?[A-Za-z][\w:-]*+{_ATTRIBUTES}|<[!?][A-Za-z][^<>]*+>", drop),
    (r"&#?\w{2,10};", _entity),
]

_PAGE = Grammar((r"\\[\\$]", keep), *_MATHS.rules, *MARKUP_RULES)


def scan(scanner: Scanner) -> None:
    scanner.scan(_PAGE)

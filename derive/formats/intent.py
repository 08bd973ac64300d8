"""Tell from the text round a delimiter what its author meant by it.

Outside LaTeX, a dollar may be money, `$$` may be inline, and either may have been left open.
"""

import re

from derive.formats.scanner import BLANK_LINE, Match, Scanner

LABEL_AFTER = re.compile(
    r"[ \t]*+\{[ \t]*+#(?P<quarto>[\w:.-]+)[^{}\n]*+\}"
    r"|[ \t]*+\((?P<myst>[\w:.-]+)\)(?=[ \t]*+(?:\n|\Z))"
    r"|\s{0,4}:eqlabel:`(?P<d2l>[^`\n]+)`"
)
# A blank line, or a line of words alone: where a display that was left open must have ended.
BREAK = re.compile(r"\n[ \t>]*+\n|\n[ \t]*+[^\W\d_]{3,}+(?:[ ,']++[^\W\d_]++)*+[.:,]?[ \t]*+\n")
_LOOKAHEAD = 4000  # characters; keeps the look at a paragraph from costing its whole length
_PARAGRAPH_OPENS = re.compile(r"(?:[\n:$]|\\\))[ \t]*+\n[ \t]*+\Z")
_PARAGRAPH_CLOSES = re.compile(r"[.,]?[ \t]*+(?:\Z|\n[ \t]*+(?:[\n$]|\\\(|\Z))")
RELATION = re.compile(r"[=<>≤≥]|\\[lg]eq?\b")
_PLAINLY_MATHS = re.compile(r"[A-Za-z\\(][^$\n]{0,80}?(?: = |\\[a-z]{2,}\{)")
_SENTENCE = re.compile(r"(?<![\\{\w])[^\W\d_]{2,}+[ \n]++[^\W\d_]{2,}")
_MATHS_SIGN = re.compile(r"[\\=^_<>+≤≥∈]")
_NOT_WORDS = re.compile(r'\$\$[^$\n]*\$\$|<[^<>]*>?|\{%[^%"]*(?:%\}|\Z)')  # maths and tags
_AMOUNT = re.compile(r"\.?\d|<<")  # the last opens a calculator's note
_WORD = re.compile(r"[^\W\d_]")


def opens_another(scanner: Scanner, opener: Match, closer: Match) -> bool:
    """Past a break, `$$` closes a display only if its own paragraph has no partner for it."""
    if scanner.offset_of(BREAK, opener.end()) >= closer.start():
        return False
    end = min(scanner.offset_of(BLANK_LINE, closer.start()), closer.start() + _LOOKAHEAD)
    return scanner.text.count("$$", closer.start(), end) % 2 == 0


def is_own_paragraph(text: str, start: int, end: int) -> bool:
    """Inline maths with a sign, set apart on a line of its own, is a display in all but size."""
    if not _PARAGRAPH_CLOSES.match(text, end) or not RELATION.search(text, start, end):
        return False
    return start == 0 or bool(_PARAGRAPH_OPENS.search(text, max(start - 20, 0), start))


def within_sentence(scanner: Scanner, start: int, end: int) -> bool:
    if scanner.line_end(start) < end:
        return False
    before = scanner.text[max(start - 200, 0) : start].rpartition("\n")[2]
    after = scanner.text[end : end + 200].partition("\n")[0].partition("<!--")[0]
    labelled = LABEL_AFTER.match(scanner.text, end)
    return not labelled and bool(_WORD.search(_NOT_WORDS.sub("", f"{before}\n{after}")))


def is_maths(text: str, body: Match) -> bool:
    """Tell "$x$" and "$ x = 1 $" from "$5 or $6", "5$ or 6$" and "$HOME/$USER"."""
    inside, before = body[0], text[max(body.start() - 2, 0) : body.start() - 1]
    after = text[body.end() + 1 : body.end() + 2]
    if (
        "`" in inside
        or "</" in inside
        or (_AMOUNT.match(inside) and _AMOUNT.match(text, body.end() + 1))
    ):
        return False
    padded_left, padded_right = inside[0].isspace(), inside[-1].isspace()
    if not (padded_left or padded_right):
        return not (after.isalnum() and inside[-1] in "/(-:")
    if (padded_right and after.isalnum() and after.isascii()) or (padded_left and before.isdigit()):
        return False
    if _SENTENCE.search(inside) and "\\" not in inside:
        return False
    return padded_left == padded_right or bool(_MATHS_SIGN.search(inside))


def is_plainly_maths(text: str, start: int) -> bool:
    """Of what follows a dollar that has no partner."""
    return bool(_PLAINLY_MATHS.match(text, start))

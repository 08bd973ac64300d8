"""Carry out TeX's commands, so that tokens that look the same on the page are the same."""

import re
import unicodedata
from collections.abc import Callable

from derive.latex import vocabulary as v
from derive.latex.tex.arguments import Input, bare, group_of, in_place, is_space
from derive.latex.tex.letters import accent, font
from derive.latex.tex.text import label, reference, text_box
from derive.latex.tokens import (
    MAX_NESTING,
    TOO_DEEP,
    Kind,
    Token,
    Tokens,
    merged,
    spelled,
)

_TEXTS = v.words(r"""
\text \textrm \textit \textbf \textsf \texttt \textsc \textup \textnormal \emph \mbox \hbox \fbox
""")
_LENGTH = re.compile(r"-?[\d.]+(pt|em|ex|mm|cm|in|mu|px)|.*\\(jot|baselineskip|\w+amount)")
_AMOUNT = re.compile(r"=?-?[\d.]+(pt|em|ex|mm|cm|mu)?")
_SKIPS = v.words(r"\kern \mkern \hskip \mskip \penalty \postdisplaypenalty \predisplaypenalty")
_LONGEST_OPTION = 30
_NEGATED = {"=": "≠", "∈": "∉", "≔": "≠", "∼": "≁", "≈": "≉"}
_FIXED = {
    **{word: (Kind.MARK, mark) for word, mark in v.MARKS.items()},
    **{word: (Kind.LETTER, letter) for word, letter in v.LETTERS.items()},
    **{word: (Kind.WORD, name) for word, name in v.WORDS.items()},
    **{word: (Kind.TEXT, phrase) for word, phrase in v.PHRASES.items()},
    **{digit: (Kind.NUMBER, digit) for digit in "0123456789"},
    **{letter: (Kind.LETTER, letter) for letter in "abcdefghijklmnopqrstuvwxyz"},
    **{mark: (Kind.MARK, mark) for mark in "+-=()[]^_&,."},
}


def typeset(tokens: Tokens) -> list[Token]:
    return Input((), _next, depth=0).typeset(tokens)


def _next(stream: Input) -> list[Token]:
    token = stream.pop()
    kind, text = token.kind, token.text
    if kind is Kind.ERROR:
        return [token]
    if stream.depth > 2 * MAX_NESTING:
        return [token._replace(kind=Kind.ERROR, text=TOO_DEEP, parts=())]
    if kind is Kind.GROUP or kind is Kind.TABLE:
        return group_of(token, stream.typeset(token.inside))
    if kind is Kind.DELIMITER:
        return [] if text == "." else [token._replace(kind=Kind.MARK)]
    if text in _FIXED:
        return [Token(*_FIXED[text], token.start, token.end, token.gap, call=token.call)]
    if text in _COMMANDS:
        return _COMMANDS[text](token, stream)
    if text in v.IGNORED or is_space(token):
        return []
    if text[0].isalpha():
        return [token._replace(kind=Kind.LETTER, text=_upright(text))]
    if text[0] == "\\" and text not in v.INFIX_FRACTIONS:
        return [_unknown(token, stream)]
    return [token._replace(kind=Kind.MARK)]


def _unknown(command: Token, stream: Input) -> Token:
    """Its arguments go with it: a sign among them is not one of the chain's."""
    ahead = stream.preview(_LONGEST_OPTION)
    star, option = ahead.take("*"), ahead.option()
    parts: list[Tokens] = []
    if (star or option is not None) and ahead.next.is_group(""):
        marks = [stream.pop()] if star else []
        parts.append(stream.typeset([*marks, *(stream.option() or ())]))
    last = command
    while stream.next.is_group(""):
        last = stream.pop()
        parts += [stream.typeset(last.inside)] if last.inside else []
    return merged(Kind.UNKNOWN, command.text, command, last, *parts)


def _upright(letter: str) -> str:
    """Unicode's italic alphabet, as pasted from a PDF, is the ordinary one."""
    name = unicodedata.name(letter[0], "")
    italic = name.startswith("MATHEMATICAL ITALIC") or name == "PLANCK CONSTANT"
    return unicodedata.normalize("NFKC" if italic else "NFC", letter)


def _fraction(command: Token, stream: Input) -> list[Token]:
    parts = stream.operand(), stream.operand()
    return [merged(Kind.COMMAND, v.FRACTIONS[command.text], command, stream.last, *parts)]


def _root(command: Token, stream: Input) -> list[Token]:
    degree = stream.typeset(stream.option() or ())
    radicand = stream.operand()
    if [token.mark for token in radicand] == ["("]:
        return [command._replace(kind=Kind.WORD, text="√"), *radicand]
    return [merged(Kind.COMMAND, "sqrt", command, stream.last, radicand, degree)]


def _stacked(command: Token, stream: Input) -> list[Token]:
    """Over a sign it is a remark, under an operator a subscript, and elsewhere decoration."""
    note, base = stream.operand(), stream.operand()
    if len(base) == 1 and base[0].mark in v.INFIX:
        return [in_place(base[0]._replace(sup=note), command, stream.last)]
    if len(base) == 1 and base[0].is_group(""):
        base = list(base[0].inside)
    if base and (base[0].kind in (Kind.WORD, Kind.TEXT) or base[0].mark in v.BIG_OPERATORS):
        script = command._replace(kind=Kind.MARK, text="_" if "under" in command.text else "^")
        base += [script, merged(Kind.GROUP, "", command, stream.last, note)]
    return bare(base, command, stream.last)


def _brace(command: Token, stream: Input) -> list[Token]:
    inside = stream.operand()
    if stream.take("_" if "under" in command.text else "^"):
        stream.operand()
    if any(token.mark in v.SIGNS for token in inside):
        return [merged(Kind.GROUP, "", command, stream.last, inside)]
    return bare(inside, command, stream.last)


def _not(command: Token, stream: Input) -> list[Token]:
    sign = spelled(struck := stream.operand())
    if sign in _NEGATED:
        return [merged(Kind.MARK, _NEGATED[sign], command, stream.last)]
    return [merged(Kind.UNKNOWN, command.text, command, stream.last, struck)]


def _row(command: Token, stream: Input) -> list[Token]:
    stream.take("*")
    if _LENGTH.fullmatch(spelled(stream.preview(12).option() or ())):
        stream.option()
    return [command._replace(kind=Kind.MARK)]


def _skip(command: Token, stream: Input) -> list[Token]:
    """\\kern 2pt and the like, whose argument has no braces."""
    ahead = stream.preview(10).rest()
    amount = _AMOUNT.match(spelled(ahead))
    for _ in ahead[: amount.end() if amount else 0]:
        stream.pop()
    return []


_COMMANDS: dict[str, Callable[[Token, Input], list[Token]]] = {
    **dict.fromkeys(v.FRACTIONS, _fraction),
    **dict.fromkeys(v.ACCENTS, accent),
    **dict.fromkeys(v.FONTS, font),
    **dict.fromkeys(_TEXTS, text_box),
    **dict.fromkeys((r"\label", r"\tag"), label),
    **dict.fromkeys((r"\eqref", r"\ref"), reference),
    **dict.fromkeys((r"\overset", r"\stackrel", r"\underset"), _stacked),
    **dict.fromkeys((r"\underbrace", r"\overbrace", r"\underbracket", r"\overbracket"), _brace),
    **dict.fromkeys(_SKIPS, _skip),
    r"\sqrt": _root,
    r"\not": _not,
    v.ROW: _row,
}

"""Carry out TeX's commands, so that tokens that look the same on the page are the same."""

import re
import unicodedata
from collections.abc import Callable

from derive.latex import vocabulary as v
from derive.latex.stream import Stream
from derive.latex.tokens import (
    MAX_NESTING,
    SPACED,
    THIN,
    TOO_DEEP,
    WIDE,
    Kind,
    Token,
    Tokens,
    merged,
    spelled,
    split,
)

_FRACTIONS = v.spellings(r"""
frac \frac \dfrac \tfrac \cfrac \nicefrac \sfrac \flatfrac \over  binom \binom \dbinom \tbinom \choose
""")
_TEXTS = v.words(r"""
\text \textrm \textit \textbf \textsf \texttt \textsc \textup \textnormal \emph \mbox \hbox \fbox
""")
_LENGTH = re.compile(r"-?[\d.]+(pt|em|ex|mm|cm|in|mu|px)|.*\\(jot|baselineskip|\w+amount)")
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


class _Input(Stream):
    def __init__(self, tokens: Tokens, depth: int) -> None:
        super().__init__(tokens)
        self.depth = depth

    def operand(self) -> list[Token]:
        """A command's argument, typeset: a group's contents, or one token with its own."""
        if self.next.is_group(""):
            return typeset(self.pop().inside, self.depth + 1)
        self.depth += 1
        tokens = _next(self) if self else []
        self.depth -= 1
        return tokens

    def raw(self) -> Token:
        """An argument as it was scanned, in a group."""
        if self.next.is_group(""):
            return self.pop()
        return merged(
            Kind.GROUP, "", self.last, self.last, [self.pop()] if self else [], [self.last]
        )


def typeset(tokens: Tokens, depth: int = 0) -> list[Token]:
    stream = _Input(tokens, depth)
    output: list[Token] = []
    gap = 0
    while stream:
        text = stream.next.text
        if text in v.WIDE_SPACES or text in v.THIN_SPACES or text.rstrip() == "\\":
            stream.pop()
            gap = WIDE if gap or text in v.WIDE_SPACES else THIN
        elif made := _next(stream):
            if gap > made[0].gap:
                made[0] = made[0]._replace(gap=gap)
            output += made
            gap = 0
    return _over(output)


def _over(tokens: list[Token]) -> list[Token]:
    for index, token in enumerate(tokens):
        if token.text in (r"\over", r"\choose") and token.kind is Kind.MARK:
            parts = tokens[:index], tokens[index + 1 :]
            return [merged(Kind.COMMAND, _FRACTIONS[token.text], tokens[0], tokens[-1], *parts)]
    return tokens


def _next(stream: _Input) -> list[Token]:
    token = stream.pop()
    kind, text = token.kind, token.text
    if kind is Kind.ERROR:
        return [token]
    if stream.depth > 2 * MAX_NESTING:
        return [token._replace(kind=Kind.ERROR, text=TOO_DEEP, parts=())]
    if kind is Kind.GROUP or kind is Kind.TABLE:
        return _group(token, typeset(token.inside, stream.depth + 1))
    if kind is Kind.DELIMITER:
        return [] if text == "." else [token._replace(kind=Kind.MARK)]
    if text in _FIXED:
        return [Token(*_FIXED[text], token.start, token.end, token.gap, call=token.call)]
    if text in _COMMANDS:
        return _COMMANDS[text](token, stream)
    if text in v.IGNORED or text in v.THIN_SPACES or text in v.WIDE_SPACES:
        return []
    if text[0].isalpha():
        return [token._replace(kind=Kind.LETTER, text=_upright(text))]
    if text[0] == "\\" and text not in (r"\over", r"\choose"):
        return [token._replace(kind=Kind.ERROR, text=f"unknown command {text}")]
    return [token._replace(kind=Kind.MARK)]


def _upright(letter: str) -> str:
    """Unicode's italic alphabet, as pasted from a PDF, is the ordinary one."""
    name = unicodedata.name(letter[0], "")
    italic = name.startswith("MATHEMATICAL ITALIC") or name == "PLANCK CONSTANT"
    return unicodedata.normalize("NFKC" if italic else "NFC", letter)


def _group(token: Token, inside: list[Token]) -> list[Token]:
    if token.is_group("") and len(inside) == 1:
        only = inside[0]
        text = "{,}" if only.mark == "," else only.text
        if only.kind not in (Kind.ERROR, Kind.NUMBER, Kind.GROUP) and only.mark not in ("^", "_"):
            return [_in_place(only._replace(text=text), token, token)]
    return [token._replace(parts=(inside,))]


def _in_place(token: Token, first: Token, last: Token) -> Token:
    return merged(token.kind, token.text, first, last, *token.parts)._replace(sup=token.sup)


def _bare(tokens: Tokens, command: Token, last: Token) -> list[Token]:
    """A command's argument in the command's place, as a macro's would be."""
    frame = (*(command.call or (command.start, last.end))[:2], command.start)
    framed = [token._replace(call=frame) for token in tokens]
    return [token._replace(gap=command.gap) for token in framed[:1]] + framed[1:]


def _fraction(command: Token, stream: _Input) -> list[Token]:
    parts = stream.operand(), stream.operand()
    return [merged(Kind.COMMAND, _FRACTIONS[command.text], command, stream.last, *parts)]


def _root(command: Token, stream: _Input) -> list[Token]:
    degree = typeset(stream.option() or (), stream.depth + 1)
    radicand = stream.operand()
    if [token.mark for token in radicand] == ["("]:
        return [command._replace(kind=Kind.WORD, text="√"), *radicand]
    return [merged(Kind.COMMAND, "sqrt", command, stream.last, radicand, degree)]


def _accent(command: Token, stream: _Input) -> list[Token]:
    accent, inside = v.ACCENTS[command.text], stream.operand()
    # The mean of x² is not the square of x̄, whereas σ̂² is written with the hat over either.
    scripts = {"_"} if accent in (v.BAR, v.ACCENTS[r"\dot"]) else {"_", "^"}
    is_name = bool(inside) and inside[0].kind in (Kind.LETTER, Kind.WORD, Kind.TEXT)
    if not (is_name and len(inside) % 2 and {token.mark for token in inside[1::2]} <= scripts):
        return [merged(Kind.COMMAND, accent, command, stream.last, inside)]
    inside[0] = inside[0]._replace(text=v.accented(inside[0].text, accent))
    return _group(merged(Kind.GROUP, "", command, stream.last), inside)


def _font(command: Token, stream: _Input) -> list[Token]:
    font = v.FONTS[command.text]
    if command.text in v.FONT_SWITCHES:
        return _restyled(typeset(stream.rest(), stream.depth + 1), font)
    stream.take("*")
    inside = _restyled(stream.operand(), font)
    if (
        len(inside) == 1
        or stream.next.text not in ("^", "_", "'")
        or inside[1:2]
        and inside[1].mark
    ):
        return _group(merged(Kind.GROUP, "", command, stream.last), inside)
    return _bare(inside, command, stream.last)


def _restyled(tokens: list[Token], font: str) -> list[Token]:
    name = spelled(tokens) if all(token.kind is Kind.LETTER for token in tokens) else ""
    if font == "UPRIGHT" or name in v.NAMED:
        return _as_words(tokens)
    output = []
    for before, token in zip([None, *tokens], tokens, strict=False):
        if before and before.mark in ("^", "_"):
            output.append(token)
        elif token.kind is Kind.LETTER or (token.text == "1" and len(tokens) == 1):
            output.append(token._replace(kind=Kind.LETTER, text=v.in_font(token.text, font)))
        else:
            parts = tuple(_restyled(list(part), font) for part in token.parts)
            output.append(token._replace(parts=parts))
    return output


def _as_words(tokens: Tokens) -> list[Token]:
    output: list[Token] = []
    for token in tokens:
        last = output[-1] if output else None
        if last and last.kind is Kind.WORD and token.kind is Kind.LETTER and token.gap < THIN:
            output[-1] = merged(Kind.WORD, last.text + token.text, last, token)
        else:
            output.append(token._replace(kind=Kind.WORD) if token.kind is Kind.LETTER else token)
    return output


def _text(command: Token, stream: _Input) -> list[Token]:
    group = stream.raw()
    pieces, dollars = split(group.inside, lambda token: token.text in ("$", r"\(", r"\)"))
    output = []
    for index, (piece, closer) in enumerate(zip(pieces, [*dollars, *group.parts[1]], strict=True)):
        words = _prose([*piece, closer._replace(text="")])
        if index % 2:
            output += typeset(piece, stream.depth + 1)
        elif words.strip() in v.INFIX:
            output.append(merged(Kind.MARK, words.strip(), command, group))
        elif words.strip():
            output.append(merged(Kind.TEXT, words, piece[0], piece[-1]))
    if len(output) != 1:
        return _bare(output, command, group)
    if command.text == r"\textbf" and len(output[0].text) == 1:
        return [merged(Kind.LETTER, v.in_font(output[0].text, "BOLD"), command, group)]
    return [_in_place(output[0], command, group)]


def _prose(tokens: Tokens) -> str:
    output = []
    for before, token in zip([None, *tokens], tokens, strict=False):
        text = token.text
        if token.parts:
            text = _prose(token.inside)
            if before and before.text.endswith("ref"):
                text = f"\\eqref{{{text}}}"
        elif text in v.THIN_SPACES or text in v.WIDE_SPACES or text.rstrip() == "\\":
            text = " "
        elif text.startswith("\\"):
            text = v.LETTERS.get(text, "" if text[1:].isalpha() else text[1:])
        output.append(" " * (token.gap >= SPACED) + text)
    return "".join(output)


def _reference(command: Token, stream: _Input) -> list[Token]:
    group = stream.raw()
    return [merged(Kind.TEXT, f" {_prose([command, group]).strip()} ", command, group)]


def _label(command: Token, stream: _Input) -> list[Token]:
    stream.take("*")
    return [command._replace(kind=Kind.LABEL, text=_prose(stream.raw().inside).strip())]


def _stacked(command: Token, stream: _Input) -> list[Token]:
    """Over a sign it is a remark; under an operator it is a subscript; elsewhere it is decoration."""
    note, base = stream.operand(), stream.operand()
    if len(base) == 1 and base[0].mark in v.INFIX:
        return [_in_place(base[0]._replace(sup=note), command, stream.last)]
    if base and (base[0].kind in (Kind.WORD, Kind.TEXT) or base[0].mark in v.BIG_OPERATORS):
        script = command._replace(kind=Kind.MARK, text="_" if "under" in command.text else "^")
        base += [script, merged(Kind.GROUP, "", command, stream.last, note)]
    return _bare(base, command, stream.last)


def _brace(command: Token, stream: _Input) -> list[Token]:
    inside = stream.operand()
    if stream.take("_" if "under" in command.text else "^"):
        stream.operand()
    if any(token.mark in v.SIGNS for token in inside):
        return [merged(Kind.GROUP, "", command, stream.last, inside)]
    return _bare(inside, command, stream.last)


def _not(command: Token, stream: _Input) -> list[Token]:
    sign = spelled(stream.operand())
    if sign in _NEGATED:
        return [merged(Kind.MARK, _NEGATED[sign], command, stream.last)]
    return [merged(Kind.ERROR, f"{sign} struck through is not read", command, stream.last)]


def _row(command: Token, stream: _Input) -> list[Token]:
    stream.take("*")
    if _LENGTH.fullmatch(spelled(stream.preview(12).option() or ())):
        stream.option()
    return [command._replace(kind=Kind.MARK)]


def _skip(command: Token, stream: _Input) -> list[Token]:
    ahead = stream.preview(10).rest()
    length = _LENGTH.match(spelled(ahead))
    for _ in ahead[: length.end() if length else 0]:
        stream.pop()
    return []


_COMMANDS: dict[str, Callable[[Token, _Input], list[Token]]] = {
    **dict.fromkeys(_FRACTIONS.keys() - {r"\over", r"\choose"}, _fraction),
    **dict.fromkeys(v.ACCENTS, _accent),
    **dict.fromkeys(v.FONTS, _font),
    **dict.fromkeys(_TEXTS, _text),
    **dict.fromkeys((r"\label", r"\tag"), _label),
    **dict.fromkeys((r"\eqref", r"\ref"), _reference),
    **dict.fromkeys((r"\overset", r"\stackrel", r"\underset"), _stacked),
    **dict.fromkeys((r"\underbrace", r"\overbrace", r"\underbracket", r"\overbracket"), _brace),
    **dict.fromkeys((r"\kern", r"\mkern", r"\hskip", r"\mskip"), _skip),
    r"\sqrt": _root,
    r"\not": _not,
    v.ROW: _row,
}

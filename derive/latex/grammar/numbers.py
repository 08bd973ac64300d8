"""Join digits into numbers."""

import re

from derive.latex.grammar.scope import Scope
from derive.latex.grammar.tree import run_end
from derive.latex.tokens import (
    MAX_DIGITS,
    SPACED,
    THIN,
    Kind,
    ReadError,
    Token,
    Tokens,
    merged,
)

_GROUPED = r"[1-9]\d{0,2}(?:%s\d{3}(?!\d))+(?:\.\d+)?"
_PLAIN = r"\d+(?:[.;]\d+)?(?:\.(?!\D))?|\.\d+"
# A comma in brackets parts a list, unless three zeros follow it. `;` stands for {,} and _ for \,
_OUTSIDE = re.compile(f"{_GROUPED % '[,;_]'}|\\d+,\\d+(?![\\d,])|{_PLAIN}")
_INSIDE = re.compile(f"{_GROUPED % '(?:[;_]|,(?=000))'}|{_PLAIN}")
_THOUSANDS = re.compile(_GROUPED % "[,;_]")
_EXPONENT = re.compile(r"[eE]([-+]?)(\d+)")


def number(tokens: Tokens, start: int, scope: Scope, listed: bool) -> tuple[Token, int]:
    """The number that starts here, and where it ends. `listed`: a comma may part items here."""
    text, ends = "", [start]
    for index in range(start, min(len(tokens), start + 2 * MAX_DIGITS)):
        token = tokens[index]
        character = ";" if token.mark == "{,}" else token.text
        if token.kind is not Kind.NUMBER and token.mark not in (".", ",", "{,}"):
            break
        is_apart = token.gap > SPACED or (
            token.gap and text[-1:] not in ".;" and character.isdigit()
        )
        if index > start and is_apart:
            if token.gap > THIN or text[-1] == ",":
                break
            text, ends = text + "_", [*ends, index]
        text += character
        ends.append(index + 1)
        if text[-4:].count(",") > 1:  # a list, not thousands
            break
    match = (_INSIDE if listed else _OUTSIDE).match(text)
    if match is None or match.end() > MAX_DIGITS:
        raise ReadError(f"not a number of at most {MAX_DIGITS} digits", tokens[start].start)
    if re.match(r"\d+\.\d+\.\d", text):
        raise ReadError("this number has two points", tokens[start].start)
    separator = "" if _THOUSANDS.fullmatch(match[0]) else "."
    digits = re.sub("[,;_]", separator, match[0]).rstrip(".")
    end = ends[match.end()]
    value = merged(Kind.NUMBER, "0" * (digits[0] == ".") + digits, tokens[start], tokens[end - 1])
    return _scientific(value, tokens, end, scope)


def _scientific(value: Token, tokens: Tokens, start: int, scope: Scope) -> tuple[Token, int]:
    if start == len(tokens) or tokens[start].text not in ("e", "E") or tokens[start].gap:
        return value, start
    tail = tokens[start : run_end(tokens, start, lambda token: len(token.text) == 1)][:6]
    match = _EXPONENT.match("".join(token.text for token in tail))
    if match is None:
        return value, start
    usual = not match[1] or scope.names.typed or value.text == "1" or "." in value.text
    if not scope.choices.either("exponent", usual, "e starts an exponent", "e is Euler's number"):
        return value, start
    last = tail[match.end() - 1]
    exponent = [
        *tail[1 : match.start(2)],
        merged(Kind.NUMBER, match[2], tail[match.start(2)], last),
    ]
    power = merged(Kind.NUMBER, "10", tail[0], last)._replace(sup=exponent)
    return merged(Kind.COMMAND, "product", value, last, [value, power]), start + match.end()

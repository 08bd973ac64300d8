"""Commands that take a length, and leave only a gap."""

import re

from derive.latex.tex.arguments import Input
from derive.latex.tokens import Kind, Token, spelled

_LENGTH = re.compile(r"-?[\d.]+(pt|em|ex|mm|cm|in|mu|px)|.*\\(jot|baselineskip|\w+amount)")
_AMOUNT = re.compile(r"=?(-?(?:\d+\.?\d*|\.\d+))(pt|em|ex|mm|cm|in|mu|px|bp)?")
_POINTS = {"em": 10, "ex": 4.3, "mm": 2.85, "cm": 28.5, "in": 72, "mu": 10 / 18}
_WIDE = 7  # points: nearer to \quad than to \;


def row(command: Token, stream: Input) -> list[Token]:
    stream.take("*")
    if _LENGTH.fullmatch(spelled(stream.preview(12).option() or ())):
        stream.option()
    return [command._replace(kind=Kind.MARK)]


def skip(command: Token, stream: Input) -> list[Token]:
    """\\hspace{1em}, and the likes of \\kern 2pt, whose argument needs no braces."""
    stream.take("*")
    if stream.next.is_group(""):
        amount = _AMOUNT.match(spelled(stream.pop().inside))
    else:
        ahead = stream.preview(10).rest()
        amount = _AMOUNT.match(spelled(ahead))
        for _ in ahead[: amount.end() if amount else 0]:
            stream.pop()
    points = float(amount[1]) * _POINTS.get(amount[2], 1) if amount else _WIDE
    if points > 0 and "penalty" not in command.text:
        stream.push([command._replace(text=r"\quad" if points >= _WIDE else r"\,")])
    return []

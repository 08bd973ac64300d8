"""The pieces that a formula is cut into, and the limits on its size."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from derive.expr.enums import quick
from derive.expr.tree import Span

MAX_TOKENS = 10_000  # in one operand, and in what one macro call expands to
MAX_NESTING = 40
MAX_DIGITS = 1000
TOO_DEEP = f"nested more than {MAX_NESTING} deep"
UNREAD = "unread"  # the style of a node that stands for text that was not read

# The room before a token: none, a space in the source, a thin space such as `\,`, a `\quad`.
TIGHT, SPACED, THIN, WIDE = range(4)


class ReadError(Exception):
    """A formula was refused; `offset` is the place in its source."""

    def __init__(self, cause: str, offset: int) -> None:
        super().__init__(cause, offset)
        self.cause = cause
        self.offset = offset

    def __str__(self) -> str:
        return self.cause

    def moved(self, by: int) -> ReadError:
        return type(self)(self.args[0], self.offset + by)


class LimitError(ReadError):
    """Past a limit on size, where no part of an operand is read."""


class UnknownCommandError(ReadError):
    def __init__(self, command: str, offset: int) -> None:
        super().__init__(f"unknown command {command}", offset)
        self.command = command
        self.args = command, offset  # so that it can be made again from them


@quick
class Kind(Enum):
    LETTER = auto()  # with its font and accents: x, θ, 𝐰, x̄
    NUMBER = auto()  # one digit, until the digits are joined
    WORD = auto()  # an upright name: sin, Var, d
    TEXT = auto()  # what \text holds
    MARK = auto()  # an operator, a sign, punctuation, a bracket that is not yet paired
    COMMAND = auto()  # its arguments are the `parts`
    GROUP = auto()  # the text is its two brackets, empty for braces; one part
    TABLE = auto()  # an environment; one part, with & and \\ in it
    DELIMITER = auto()  # a \left or a \right with no partner, until it is typeset as a MARK
    LABEL = auto()
    UNIT = auto()  # the words after a number that say what it measures or counts
    UNKNOWN = auto()  # a command with no known meaning; its arguments are the `parts`
    OPAQUE = auto()  # notation that is known, but only by its text; one part
    ERROR = auto()  # the text is the cause; it refuses the operand that it stands in


_MARK = Kind.MARK  # looking up an enum's member costs as much as the rest of `Token.mark`


class Token(NamedTuple):
    kind: Kind
    text: str
    start: int
    end: int
    gap: int = TIGHT
    parts: tuple[Tokens, ...] = ()
    sub: Tokens = ()
    sup: Tokens = ()
    primes: int = 0
    base: Span | None = None  # where it stands without its superscript
    # In a macro's argument, a token keeps its own place; this is the call's, and which argument.
    call: tuple[int, int, int] | None = None

    @property
    def mark(self) -> str:
        return self.text if self.kind is _MARK else ""

    @property
    def scripted(self) -> bool:
        return bool(self.sub or self.sup or self.primes)

    @property
    def is_plain(self) -> bool:
        return not (self.parts or self.sub or self.sup or self.primes)

    @property
    def inside(self) -> Tokens:
        return self.parts[0]

    def is_group(self, *brackets: str) -> bool:
        return self.text in brackets and self.kind is Kind.GROUP


Tokens = Sequence[Token]


def span_of(first: Token, last: Token) -> Span:
    """From one token to another, never cutting a macro call in two."""
    if first.call != last.call:
        ends = (*(first.call or first[2:4])[:2], *(last.call or last[2:4])[:2])
        return Span(min(ends), max(ends))
    return Span(min(first.start, last.start), max(first.end, last.end))


def merged(kind: Kind, text: str, first: Token, last: Token, *parts: Tokens) -> Token:
    """One token in the place of those from `first` to `last`."""
    start, end = span_of(first, last)
    call = first.call if first.call == last.call else None
    return Token(kind, text, start, end, first.gap, parts, call=call)


def spliced(tokens: Tokens, whole: Token) -> list[Token]:
    """The contents of `whole` in its place, as a macro's argument stands in its call's."""
    frame = (*(whole.call or (whole.start, whole.end))[:2], whole.start)
    framed = [token._replace(call=frame) for token in tokens]
    return [token._replace(gap=whole.gap) for token in framed[:1]] + framed[1:]


def walk(tokens: Tokens) -> Iterator[Token]:
    """Every token at every depth, in reading order."""
    pending = list(reversed(tokens))
    while pending:
        token = pending.pop()
        yield token
        if token.parts or token.sub or token.sup:
            for part in (token.sup, token.sub, *reversed(token.parts)):
                pending.extend(reversed(part))


def split(tokens: Iterable[Token], at: Callable[[Token], bool]) -> tuple[list[Tokens], list[Token]]:
    """The pieces between separators, and the separators, which are one fewer."""
    pieces: list[list[Token]] = [[]]
    separators = []
    for token in tokens:
        if at(token):
            separators.append(token)
            pieces.append([])
        else:
            pieces[-1].append(token)
    return list(pieces), separators


def split_at(tokens: Iterable[Token], *marks: str) -> list[Tokens]:
    return split(tokens, lambda token: token.mark in marks)[0]


def has_mark(tokens: Iterable[Token], marks: Iterable[str]) -> bool:
    return not {token.text for token in tokens if token.kind is _MARK}.isdisjoint(marks)


def normalised(tokens: Tokens) -> str:
    """The tokens as text that is the same only where they are."""
    return " ".join(map(_normal_form, tokens))


def _normal_form(token: Token) -> str:
    parts = [normalised(part) for part in token.parts]
    if token.kind is Kind.GROUP and token.text:
        text = token.text[0] + parts[0] + token.text[1:]
    elif token.kind in (Kind.OPAQUE, Kind.UNKNOWN) and not token.text:
        text = parts[0]
    else:
        text = token.text.strip() + "".join(f"{{{part}}}" for part in parts)
    scripts = (("_", token.sub), ("^", token.sup))
    text += "'" * token.primes
    return text + "".join(f"{mark}{{{normalised(script)}}}" for mark, script in scripts if script)


def spelled(tokens: Tokens) -> str:
    """The tokens as plain text, for a label or a remark."""
    return "".join(map(_spelling, tokens))


def _spelling(token: Token) -> str:
    if token.is_plain:
        return token.text
    inside = ",".join(spelled(part) for part in token.parts if part)
    if token.kind is Kind.GROUP:
        text = token.text[:1] + inside + token.text[1:]
    else:
        text = f"{token.text}({inside})" if token.parts else token.text
    sub, sup = spelled(token.sub), spelled(token.sup)
    return text + "'" * token.primes + (sub and f"_{sub}") + (sup and f"^{sup}")

"""TeX's and LaTeX's tests, as far as they can be decided without typesetting anything."""

import operator
import re
from collections.abc import Callable

from derive.latex.tex.definitions import NO_VALUE, YES, Lookup
from derive.latex.tex.stream import Stream
from derive.latex.tokens import Token, Tokens

Test = Callable[[Stream, Lookup], bool | None]  # None where it cannot be decided

_COMPARISON = re.compile(r"(-?\d{1,9})([<=>])(-?\d{1,9})")
_ORDERS = {"<": operator.lt, "=": operator.eq, ">": operator.gt}


def _texts(tokens: Tokens) -> list[str]:
    return [token.text for token in tokens]


def _is(value: Tokens) -> Test:
    return lambda stream, known: _texts(stream.argument()) == _texts(value)


def _meaning(tokens: Tokens, known: Lookup) -> list[str]:
    """With each macro that takes no argument expanded once."""
    meanings = ((token, known(token.text)) for token in tokens)
    return [
        text
        for token, macro in meanings
        for text in _texts(macro.body if macro and not macro.parameters else [token])
    ]


def _same(stream: Stream, known: Lookup) -> bool:
    return _meaning(stream.argument(), known) == _meaning(stream.argument(), known)


def _same_tokens(stream: Stream, known: Lookup) -> bool:
    """\\ifx and \\if, where \\detokenize of nothing leaves nothing."""
    tokens: list[Token] = []
    while stream and len(tokens) < 2:
        tokens += stream.argument() if stream.take(r"\detokenize") else [stream.pop()]
    stream.push(tokens[2:])
    return _meaning(tokens[:1], known) == _meaning(tokens[1:2], known)


def _numbers(stream: Stream, known: Lookup) -> bool | None:
    written: list[Token] = []
    while stream.next.text.isdigit() or stream.next.text in (*_ORDERS, "-"):
        if (
            written
            and written[-1].text.isdigit()
            and stream.next.text.isdigit()
            and stream.next.gap
        ):
            break
        written.append(stream.pop())
    match = _COMPARISON.fullmatch("".join(_texts(written)))
    return _ORDERS[match[2]](int(match[1]), int(match[3])) if match else None


def _if_then(stream: Stream, known: Lookup) -> bool | None:
    test = Stream(stream.argument())
    if test.take(r"\equal"):
        result: bool | None = _same(test, known)
    else:
        result = not test.argument() if test.take(r"\isempty") else _numbers(test, known)
    return None if test else result


def _next_is(stream: Stream, known: Lookup) -> bool:
    wanted, ahead = _texts(stream.argument()), stream.preview(500)
    ahead.argument(), ahead.argument()
    return wanted == [ahead.next.text]


def _starred(stream: Stream, known: Lookup) -> bool:
    branches = [*stream.group(), *stream.group()]
    is_starred = stream.take("*")
    stream.push(branches)
    return is_starred


_XPARSE: dict[str, Test] = {
    "NoValue": _is(NO_VALUE),
    "Value": lambda stream, known: not _is(NO_VALUE)(stream, known),
    "Boolean": _is(YES),
    "Blank": _is(()),
}
# Each test with the branches that follow it as arguments: T where it holds, F where it fails.
_WITH_ARGUMENTS: dict[str, tuple[Test, str]] = {
    **{
        rf"\If{name}{branches}": (test, branches)
        for name, test in _XPARSE.items()
        for branches in ("TF", "T", "F")
    },
    **dict.fromkeys((r"\ifblank", r"\ifstrempty", r"\@ifmtarg", r"\@ifempty"), (_is(()), "TF")),
    **dict.fromkeys((r"\ifstrequal", r"\IfStrEq"), (_same, "TF")),
    r"\ifthenelse": (_if_then, "TF"),
    r"\@ifnextchar": (_next_is, "TF"),
    r"\@ifstar": (_starred, "TF"),
}
_WITH_FI: dict[str, Test] = {
    **dict.fromkeys((r"\iftrue", r"\ifmmode", r"\if@display"), lambda stream, known: True),
    **dict.fromkeys((r"\ifx", r"\if"), _same_tokens),
    r"\iffalse": lambda stream, known: False,
    r"\ifnum": _numbers,
}


def _opens(name: str) -> bool:
    return name.startswith(r"\if") and name != r"\iff" and name not in _WITH_ARGUMENTS


def is_conditional(name: str) -> bool:
    return name in _WITH_ARGUMENTS or _opens(name)


def branch(name: str, stream: Stream, known: Lookup) -> Tokens | None:
    """Read a conditional to its end, for the branch that is taken; None if that is not known."""
    if name in _WITH_ARGUMENTS:
        test, letters = _WITH_ARGUMENTS[name]
        holds = test(stream, known)
        branches = {letter: stream.argument() for letter in letters}
    else:
        holds = _WITH_FI[name](stream, known) if name in _WITH_FI else None
        branches = _to_fi(stream)
    return None if holds is None else branches.get("T" if holds else "F", [])


def _to_fi(stream: Stream) -> dict[str, list[Token]]:
    branches: dict[str, list[Token]] = {"T": [], "F": []}
    current, depth = branches["T"], 0
    while stream:
        token = stream.pop()
        depth += _opens(token.text) - (token.text == r"\fi")
        if depth < 0:
            break
        if not depth and token.text == r"\else":
            current = branches["F"]
        else:
            current.append(token)
    return branches

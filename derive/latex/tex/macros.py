"""Authors' macros, and the expansion of their calls."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from derive.latex.tex.definitions import DEFINERS, Macro, Parameter, Table, learn, learn_all
from derive.latex.tex.prelude import PRELUDE
from derive.latex.tex.stream import Stream
from derive.latex.tokens import MAX_TOKENS, Kind, Token, Tokens

_GROWTH = 50  # beyond a few runaway calls, a display expands to this many times its length


@cache
def _prelude() -> Table:
    return learn_all(PRELUDE, {})


@dataclass(frozen=True, eq=False)
class Macros:
    layers: tuple[Table, ...] = ()  # the newest first, each under half the size of the next

    def defining(self, text: str) -> Macros:
        """With the definitions in `text` too; the rest of it is passed over."""
        learnt: Table = {}
        learn_all(text, ChainMap(learnt, *self.layers))
        return self._with(learnt)

    def expand(self, tokens: Tokens) -> tuple[list[Token], Macros]:
        """The tokens with no macro left, and the macros known after them."""
        learnt: Table = {}
        return _expand(tokens, ChainMap(learnt, *self.layers)), self._with(learnt)

    def _with(self, learnt: Table) -> Macros:
        """Small layers merge, so that a definition does not copy all those before it."""
        layers = list(self.layers)
        while layers and len(layers[0]) <= 2 * len(learnt):
            learnt = {**layers.pop(0), **learnt}
        return Macros((learnt, *layers)) if learnt else self


def _expand(tokens: Tokens, known: Table) -> list[Token]:
    output: list[Token] = []
    stream, allowance, prelude = Stream(tokens), _Allowance(len(tokens)), _prelude()
    while stream:
        token = stream.pop()
        name = token.text
        if name[0] != "\\" or token.kind is not Kind.MARK:
            output.append(token)
        elif name in DEFINERS:
            learn(name, stream, known)
        elif name in known:
            _call(token, known[name], stream, output, allowance)
        elif name in prelude:
            _call(token, _overload(name, stream, prelude), stream, output, allowance)
        else:
            output.append(token)
    return output


def _overload(name: str, stream: Stream, prelude: Table) -> Macro:
    if name + "@@" not in prelude:
        return prelude[name]
    ahead = stream.preview(500)
    ahead.take("*")
    ahead.option()
    count = 0
    while ahead.take("{"):
        ahead.until("}")
        count += 1
    return prelude.get(name + "@" * count, prelude[name])


class _Allowance:
    """Counts the tokens that each outermost call makes, and that all of them do."""

    def __init__(self, length: int) -> None:
        self.total = 20 * MAX_TOKENS + _GROWTH * length
        self.left = 0
        self.call = Token(Kind.MARK, "", -1, -1)

    def enter(self, call: Token) -> None:
        if call.start >= self.call.end:
            self.call, self.left = call, min(MAX_TOKENS, self.total)
        elif call.end > self.call.end:
            self.call = self.call._replace(end=call.end)

    def spend(self) -> bool:
        self.left -= 1
        self.total -= 1
        return self.left >= 0


def _call(name: Token, macro: Macro, stream: Stream, output: list[Token], room: _Allowance) -> None:
    """Replace a call by its body; or, where that runs away, the outermost call by an ERROR."""
    if macro.parameters:
        stream.take("*")
        stream.take(macro.opening)
    arguments = [_argument(parameter, stream) for parameter in macro.parameters]
    call = name._replace(end=max(name.end, stream.last.end))
    room.enter(call)
    body = []
    for token in _instantiate(macro, call, arguments):
        if not room.spend():
            while stream and stream.next.start < room.call.end:
                stream.pop()
            while output and output[-1].start >= room.call.start:
                output.pop()
            cause = f"{room.call.text} expands to more than {MAX_TOKENS} tokens"
            output.append(room.call._replace(kind=Kind.ERROR, text=cause))
            return
        body.append(token)
    if body:
        body[0] = body[0]._replace(gap=max(name.gap, body[0].gap))
    stream.push(body)


def _argument(parameter: Parameter, stream: Stream) -> Tokens:
    if parameter.default is not None:
        option = stream.option()
        return parameter.default if option is None else option
    return stream.until(parameter.until) if parameter.until else stream.argument()


def _instantiate(macro: Macro, call: Token, arguments: list[Tokens]) -> Iterator[Token]:
    for token in macro.body:
        place = "123456789".find(token.text[1:]) if token.text[:1] == "#" else -1
        if not 0 <= place < len(arguments):
            yield Token(token.kind, token.text, call.start, call.end, token.gap, call=call.call)
        elif arguments[place] is macro.parameters[place].default:
            yield from _instantiate(Macro(arguments[place]), call, [])
        else:
            frame = (*(call.call or (call.start, call.end))[:2], 10 * call.start + place)
            for given in arguments[place]:
                yield given._replace(call=frame)

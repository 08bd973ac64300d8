"""Expand macros as TeX does. A call that needs more of TeX than this is kept whole, and opaque."""

from bisect import bisect_left
from collections.abc import Iterator
from operator import attrgetter

from derive.latex import vocabulary as v
from derive.latex.tex import conditionals, prelude
from derive.latex.tex.definitions import DEFINERS, Macro, arguments, definitions
from derive.latex.tex.scanner import scan
from derive.latex.tex.stream import Stream
from derive.latex.tokens import MAX_TOKENS, Kind, Token, Tokens

Table = dict[str, Macro | None]  # None where a group's end has undone a definition
Arguments = list[tuple[Tokens, bool]]

_GROWTH = 50  # beyond a few runaway calls, a display expands to this many times its length
_MAX_GROUPS = 255  # as in TeX
_LOOK_BACK = 400  # tokens, for the fraction that an argument belongs to
_FIRST = Macro(scan("#1"))
_BRACED = scan("{}")
_PLACES = {f"#{number + 1}": number for number in range(9)}
_WANTS_ARGUMENT = {*v.FRACTIONS, *v.ACCENTS, *v.FONTS.keys() - v.FONT_SWITCHES, r"\sqrt"}
_FIXED = v.words(r"\left \right \label \eqref \begin \end")
_PROGRAMMING = v.words(r"""
\loop \advance \setbox \sbox \savebox \ooalign \halign \the \numexpr \foreach \pgfmathparse \tikz
\mathpalette \futurelet \newcount \newtoks \setlength \settowidth \romannumeral \StrSubstitute
\FPeval \aftergroup \fontdimen \mathgroup
""")


def _is_programming(name: str) -> bool:
    return name in _PROGRAMMING or "@" in name


def _only_restyles(name: str, macro: Macro) -> bool:
    """Whoever rebuilds a standard command from boxes and groups changes only how it looks."""
    is_standard = name in _WANTS_ARGUMENT or name in v.MARKS or name in v.WORDS
    is_standard |= name in v.WIDE_SPACES or name in v.THIN_SPACES or name in v.FONTS
    return name in _FIXED or (is_standard and any(t.text in _PROGRAMMING for t in macro.body))


class Meanings:
    """What each name means, while one text is expanded."""

    def __init__(self, layers: tuple[Table, ...], saved: tuple[Table, ...]) -> None:
        self.learnt: Table = {}
        self.saved = saved
        self._layers = (self.learnt, *layers)

    def own(self, name: str) -> Macro | None:
        for layer in self._layers:
            if name in layer:
                return layer[name]
        return None

    def get(self, name: str) -> Macro | None:
        return self.own(name) or prelude.macro(name)

    def define(self, name: str, macro: Macro, is_global: bool) -> None:
        if is_global:
            self.saved = tuple({k: m for k, m in old.items() if k != name} for old in self.saved)
        elif self.saved and name not in self.saved[-1]:
            self.saved = (*self.saved[:-1], {**self.saved[-1], name: self.own(name)})
        self.learnt[name] = macro

    def begin_group(self) -> None:
        self.saved = (*self.saved[-_MAX_GROUPS:], {})

    def end_group(self) -> None:
        if self.saved:
            self.learnt.update(self.saved[-1])
            self.saved = self.saved[:-1]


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

    def spend(self, count: int) -> bool:
        self.left -= count
        self.total -= count
        return self.left >= 0


class Expansion:
    def __init__(self, tokens: Tokens, meanings: Meanings, room: _Allowance | None = None) -> None:
        self._source = tokens
        self._stream = Stream(tokens)
        self._meanings = meanings
        self._room = room or _Allowance(len(tokens))
        self._is_within_definition = room is not None
        self._output: list[Token] = []

    def learn(self) -> None:
        """Carry out the definitions, and pass over the rest."""
        while self._stream:
            before = self._stream.last
            self._assign(self._stream.pop(), before)

    def run(self) -> list[Token]:
        stream, output = self._stream, self._output
        while stream:
            before, token = stream.last, stream.pop()
            if token.text[0] != "\\" or token.kind is not Kind.MARK:
                output.append(token)
            elif self._is_within_definition or not self._assign(token, before):
                self._command(token)
        return output

    def _assign(self, token: Token, before: Token) -> bool:
        """Carry out a command that changes what names mean, if this is one."""
        name, meanings = token.text, self._meanings
        if name in DEFINERS:
            is_global = name in (r"\gdef", r"\xdef") or before.text == r"\global"
            for key, macro in definitions(name, self._stream, meanings.get).items():
                if name in (r"\edef", r"\xdef"):
                    self._room.enter(token._replace(end=self._stream.last.end))
                    macro = macro._replace(body=Expansion(macro.body, meanings, self._room).run())
                is_provided = name.lower().startswith(r"\provide") and meanings.own(key)
                if not (is_provided or _only_restyles(key, macro)):
                    meanings.define(key, macro, is_global)
        elif name in (r"\usepackage", r"\require"):
            package = "".join(each.text for each in self._stream.argument())
            Expansion(scan(prelude.PACKAGES.get(package, "")), meanings).learn()
        elif name == r"\begingroup":
            meanings.begin_group()
        elif name == r"\endgroup":
            meanings.end_group()
        else:
            return False
        return True

    def _command(self, token: Token) -> None:
        name, stream = token.text, self._stream
        if name in (r"\begin", r"\end"):
            written = stream.group()
            key = name + "".join(each.text for each in written)
            if macro := self._meanings.get(key):
                self._call(token, macro, arguments(macro, stream))
            else:
                self._output += [token, *written]
        elif macro := self._meanings.get(name):
            self._call(token, macro, arguments(macro, stream))
        elif conditionals.is_conditional(name):
            self._choose(token)
        elif name == r"\csname":
            self._name(token)
        elif name == r"\expandafter" and stream:
            self._expand_after()
        elif _is_programming(name) or self._is_expl3():
            self._keep_whole(token)
        else:
            self._output.append(token)

    def _choose(self, token: Token) -> None:
        length = len(self._stream)
        branch = conditionals.branch(token.text, self._stream, self._meanings.get)
        if branch is None:
            self._keep_whole(token._replace(end=max(token.end, self._stream.last.end)))
        else:
            self._call(token, _FIRST, [(branch, True)], cost=length - len(self._stream))

    def _name(self, token: Token) -> None:
        letters = "".join(each.text for each in self._stream.until(r"\endcsname"))
        self._call(token, Macro([token._replace(text="\\" + letters)]), [])

    def _expand_after(self) -> None:
        first = self._stream.pop()
        second = self._stream.next
        if second.text == r"\csname":
            self._name(self._stream.pop())
        elif second.kind is Kind.MARK and (macro := self._meanings.get(second.text)):
            self._call(self._stream.pop(), macro, arguments(macro, self._stream))
        self._stream.push([first])

    def _is_expl3(self) -> bool:
        """Whether a name in a macro's body goes on, as \\seq_use:Nn does."""
        if self._stream.next.text != "_" or self._stream.next.start != self._stream.last.start:
            return False
        for token in self._stream.preview(40).rest():
            if token.gap or not (token.text.isalpha() or token.text == "_"):
                return token.text == ":" and not token.gap
        return False

    def _call(self, name: Token, macro: Macro, given: Arguments, cost: int = 0) -> None:
        """Replace a call by its body; or, where that runs away, the outermost call by an ERROR."""
        call, room = name._replace(end=max(name.end, self._stream.last.end)), self._room
        room.enter(call)
        body = []
        for token in _instantiate(macro, call, given):
            body.append(token)
            if len(body) > room.left:
                break
        if not room.spend(max(len(body), cost // _GROWTH, 1)):
            self._drop(room.call)
            cause = f"{room.call.text} expands to more than {MAX_TOKENS} tokens"
            self._output.append(room.call._replace(kind=Kind.ERROR, text=cause))
            return
        if len(body) > 1 and self._is_one_argument(name.text, macro):
            opener, closer = _instantiate(Macro(_BRACED), call, [])
            body = [opener, *body, closer]
        if body:
            body[0] = body[0]._replace(gap=max(name.gap, body[0].gap))
        self._stream.push(body)

    def _is_one_argument(self, name: str, macro: Macro) -> bool:
        """A command takes its arguments before they are expanded. A script does not, but what
        packages define keeps together there."""
        output = self._output
        if not output:
            return False
        if output[-1].text in ("^", "_"):
            return bool(macro.parameters) and macro is prelude.macro(name)
        if output[-1].text in _WANTS_ARGUMENT:
            return True
        depth = 0
        for index in range(len(output) - 1, max(len(output) - _LOOK_BACK, 0), -1):
            depth += (output[index].text == "}") - (output[index].text == "{")
            if depth <= 0:
                return not depth and output[index - 1].text in v.FRACTIONS
        return False

    def _drop(self, call: Token) -> None:
        """Forget all that a call has made."""
        while self._stream and call.start <= self._stream.next.start < call.end:
            self._stream.pop()
        while self._output and call.start <= self._output[-1].start < call.end:
            self._output.pop()

    def _keep_whole(self, culprit: Token) -> None:
        """The call that a token came from, as written, becomes an unknown command's argument."""
        first, last = (
            bisect_left(self._source, place, key=attrgetter("start")) for place in culprit[2:4]
        )
        self._drop(culprit)
        # A token of another kind is not expanded again.
        written = [token._replace(kind=Kind.COMMAND) for token in self._source[first:last]]
        opener, closer = _instantiate(Macro(_BRACED), culprit, [])
        self._output += [culprit._replace(kind=Kind.UNKNOWN), opener, *written, closer]


def _instantiate(macro: Macro, call: Token, given: Arguments) -> Iterator[Token]:
    for token in macro.body:
        text = token.text
        place = _PLACES.get(text, len(given))
        if place >= len(given):
            text = text[1:] if text.startswith("##") else text
            yield Token(token.kind, text, call.start, call.end, token.gap, call=call.call)
        elif given[place][1]:
            frame = (*(call.call or (call.start, call.end))[:2], 10 * call.start + place)
            for each in given[place][0]:
                yield each._replace(call=frame)
        else:
            yield from _instantiate(Macro(given[place][0]), call, [])

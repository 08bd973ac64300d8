"""Read \\newcommand and its kin."""

from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

from derive.latex.tex.scanner import scan
from derive.latex.tex.stream import Stream
from derive.latex.tokens import Kind, Token, Tokens

NO_VALUE, YES, NO = (
    (Token(Kind.MARK, text, 0, 0),) for text in ("-NoValue-", r"\BooleanTrue", r"\BooleanFalse")
)


class Takes(Enum):
    GROUP = auto()  # or one token
    UNTIL = auto()  # all up to the `marks`; with none, up to a brace
    BETWEEN = auto()  # what stands between the two `marks`, if the first comes next
    TOKEN = auto()  # whether the one mark comes next
    SCRIPTS = auto()  # one argument for each of the `marks`, in any order


class Parameter(NamedTuple):
    takes: Takes = Takes.GROUP
    marks: tuple[str, ...] = ()
    defaults: tuple[Tokens, ...] = ()


class Macro(NamedTuple):
    body: Tokens
    parameters: tuple[Parameter, ...] = ()
    unnumbered: int = 0  # this many arguments come before #1, and are dropped


Lookup = Callable[[str], Macro | None]
Definitions = dict[str, Macro]

_STAR = Parameter(Takes.TOKEN, ("*",))
_SIZE = Parameter(Takes.BETWEEN, ("[", "]"))
_BRACKETS = {"o": ("[", "]"), "g": ("{", "}")}
UNFOLLOWED = scan(r"\@unfollowed")  # the body of a macro whose arguments need more of TeX


def _text(tokens: Tokens) -> str:
    return "".join(token.text for token in tokens)


def _counted(stream: Stream) -> tuple[Parameter, ...]:
    """As in `[2][default]`."""
    digits = _text(stream.option() or ())
    parameters = [Parameter()] * (int(digits) if digits in tuple("123456789") else 0)
    if (default := stream.option()) is not None and parameters:
        parameters[0] = Parameter(Takes.BETWEEN, ("[", "]"), (default,))
    return tuple(parameters)


def specified(stream: Stream) -> tuple[Parameter, ...] | None:
    """As in `{s O{2} m}`; None if an argument is processed."""
    signature, parameters, is_processed = Stream(stream.argument()), [], False
    while signature:
        letter = signature.pop().text
        if letter in (">", "="):
            is_processed = bool(signature.argument())
        elif letter not in ("+", "!"):
            parameters.append(_parameter(letter, signature))
    return None if is_processed else tuple(parameters)


def _parameter(letter: str, signature: Stream) -> Parameter:
    kind = letter.lower()
    if kind in ("o", "g", "d", "r"):
        marks = _BRACKETS.get(kind) or (_text(signature.argument()), _text(signature.argument()))
        return Parameter(Takes.BETWEEN, marks, (signature.argument(),) if letter.isupper() else ())
    if kind == "e":
        texts = tuple(token.text for token in signature.argument())
        given = Stream(signature.argument() if letter == "E" else ())
        return Parameter(Takes.SCRIPTS, texts, tuple(given.argument() for _ in texts if given))
    if kind in ("t", "u"):
        texts = tuple(token.text for token in signature.argument())
        return Parameter(Takes.TOKEN if kind == "t" else Takes.UNTIL, texts)
    return {"s": _STAR, "l": Parameter(Takes.UNTIL)}.get(letter, Parameter())


def _newcommand(name: str, stream: Stream, known: Lookup) -> Definitions:
    parameters = _counted(stream)
    return {name: Macro(stream.argument(), parameters)}


def _document_command(name: str, stream: Stream, known: Lookup) -> Definitions:
    parameters, body = specified(stream), stream.argument()
    return {name: Macro(UNFOLLOWED) if parameters is None else Macro(body, parameters)}


def _def(name: str, stream: Stream, known: Lookup) -> Definitions:
    opening: list[Parameter] = []
    parameters: list[Parameter] = []
    for token in stream.until("{"):
        if token.text.startswith("#"):
            parameters.append(Parameter())
        elif parameters:
            parameters[-1] = Parameter(Takes.UNTIL, (*parameters[-1].marks, token.text))
        else:
            opening.append(Parameter(Takes.TOKEN, (token.text,)))
    return {name: Macro(stream.until("}"), (*opening, *parameters), len(opening))}


def _let(name: str, stream: Stream, known: Lookup) -> Definitions:
    stream.take("=")
    target = stream.argument()
    # Only a MARK is ever expanded, so a later definition of the target leaves this one alone.
    frozen = Macro([token._replace(kind=Kind.COMMAND) for token in target])
    return {name: known(_text(target)) or frozen}


def _operator(name: str, stream: Stream, known: Lookup) -> Definitions:
    return {name: Macro([*scan(r"\operatorname{"), *stream.argument(), *scan("}")])}


def _delimiters(has_body: bool, has_ends: bool) -> "Definer":
    """\\DeclarePairedDelimiter, with an X for a body, and PP for code before and after."""

    def define(name: str, stream: Stream, known: Lookup) -> Definitions:
        parameters = _counted(stream) if has_body else (Parameter(),)
        before = stream.argument() if has_ends else []
        left, right = stream.argument() or scan("."), stream.argument() or scan(".")
        after = stream.argument() if has_ends else []
        inside = stream.argument() if has_body else scan("#1")
        body = [*before, *scan(r"\left"), *left, *inside, *scan(r"\right"), *right, *after]
        return {name: Macro(body, (_STAR, _SIZE, *parameters), unnumbered=2)}

    return define


def _environment(read: Callable[[Stream], tuple[Parameter, ...] | None]) -> "Definer":
    def define(name: str, stream: Stream, known: Lookup) -> Definitions:
        parameters, begin, end = read(stream), stream.argument(), stream.argument()
        if parameters is None or not (begin or end):
            return {}
        return {rf"\begin{{{name}}}": Macro(begin, parameters), rf"\end{{{name}}}": Macro(end)}

    return define


Definer = Callable[[str, Stream, Lookup], Definitions]
_VERBS = ("New", "Renew", "Provide", "Declare")
DEFINERS: dict[str, Definer] = {
    **{
        rf"\{verb}{noun}": _newcommand
        for verb in ("new", "renew", "provide")
        for noun in ("command", "robustcmd")
    },
    **{
        rf"\{verb}{kind}DocumentCommand": _document_command
        for verb in _VERBS
        for kind in ("", "Expandable")
    },
    **{rf"\{verb}DocumentEnvironment": _environment(specified) for verb in _VERBS},
    **dict.fromkeys((r"\newenvironment", r"\renewenvironment"), _environment(_counted)),
    **dict.fromkeys((r"\def", r"\gdef", r"\edef", r"\xdef"), _def),
    **dict.fromkeys((r"\let", r"\LetLtxMacro", *(rf"\{v}CommandCopy" for v in _VERBS)), _let),
    r"\DeclareRobustCommand": _newcommand,
    r"\DeclareMathOperator": _operator,
    r"\DeclarePairedDelimiter": _delimiters(has_body=False, has_ends=False),
    r"\DeclarePairedDelimiterX": _delimiters(has_body=True, has_ends=False),
    r"\DeclarePairedDelimiterXPP": _delimiters(has_body=True, has_ends=True),
}


def definitions(definer: str, stream: Stream, known: Lookup) -> Definitions:
    """What the definition that follows `definer` defines, by name."""
    stream.take("*")
    made = DEFINERS[definer](_text(stream.argument()), stream, known)
    return {name: macro for name, macro in made.items() if name.startswith("\\")}


def arguments(macro: Macro, stream: Stream) -> list[tuple[Tokens, bool]]:
    """The arguments of a call, each with whether it is written there, rather than a default."""
    taken = [each for parameter in macro.parameters for each in _take(parameter, stream)]
    return taken[macro.unnumbered :]


def _take(parameter: Parameter, stream: Stream) -> list[tuple[Tokens, bool]]:
    takes, marks, defaults = parameter
    if takes is Takes.GROUP:
        return [(stream.argument(), True)]
    if takes is Takes.TOKEN:
        return [(YES if stream.take("".join(marks)) else NO, False)]
    if takes is Takes.UNTIL:
        return [(stream.until(*marks) if marks else stream.before("{"), True)]
    found: dict[int, Tokens] = {}
    if takes is Takes.BETWEEN and stream.take(marks[0]):
        found[0] = stream.until(marks[1], opener=marks[0])
    while takes is Takes.SCRIPTS and stream.next.text in marks:
        place = marks.index(stream.pop().text)
        found[place] = stream.argument()
    count = len(marks) if takes is Takes.SCRIPTS else 1
    absent = [*defaults, *[NO_VALUE] * count]
    return [(found.get(place, absent[place]), place in found) for place in range(count)]

"""Read \\newcommand and its kin."""

from collections.abc import Callable, MutableMapping
from typing import NamedTuple

from derive.latex.tex.scanner import scan
from derive.latex.tex.stream import Stream
from derive.latex.tokens import Kind, Tokens


class Parameter(NamedTuple):
    default: Tokens | None = None  # an optional one, in square brackets, has this
    until: str = ""  # the token that ends it, in a \def


class Macro(NamedTuple):
    body: Tokens
    parameters: tuple[Parameter, ...] = ()
    opening: str = ""  # the token that a \def wants before its first argument


Table = MutableMapping[str, Macro]


def _newcommand(stream: Stream, known: Table) -> Macro:
    digits = "".join(token.text for token in stream.option() or ())
    count = int(digits) if digits in tuple("123456789") else 0
    default = stream.option()
    parameters = tuple(Parameter(None if place else default) for place in range(count))
    return Macro(stream.argument(), parameters)


def _def(stream: Stream, known: Table) -> Macro:
    opening = ""
    parameters: list[Parameter] = []
    for token in stream.until("{"):
        if token.text.startswith("#"):
            parameters.append(Parameter())
        elif parameters:
            parameters[-1] = Parameter(until=token.text)
        else:
            opening = token.text
    return Macro(stream.until("}"), tuple(parameters), opening)


def _let(stream: Stream, known: Table) -> Macro:
    stream.take("=")
    target = [stream.pop()] if stream else []
    if target and target[0].text in known:
        return known[target[0].text]
    # Only a MARK is ever expanded, so a later definition of the target leaves this one alone.
    return Macro([token._replace(kind=Kind.COMMAND) for token in target])


def _operator(stream: Stream, known: Table) -> Macro:
    return Macro([*scan(r"\operatorname{"), *stream.argument(), *scan("}")])


def _delimiters(stream: Stream, known: Table) -> Macro:
    left, right = stream.argument(), stream.argument()
    body = [*scan(r"\left"), *left, *scan(r"#2\right"), *right]
    return Macro(body, (Parameter(default=()), Parameter()))


def _document_command(stream: Stream, known: Table) -> Macro:
    signature = Stream(stream.argument())
    parameters = []
    while signature:
        letter = signature.pop().text
        default = signature.argument() if letter == "O" else ()
        parameters.append(Parameter(None if letter == "m" else default))
    return Macro(stream.argument(), tuple(parameters))


DEFINERS: dict[str, Callable[[Stream, Table], Macro]] = {
    **dict.fromkeys((r"\newcommand", r"\renewcommand", r"\providecommand"), _newcommand),
    **dict.fromkeys((r"\def", r"\gdef", r"\edef", r"\xdef"), _def),
    **dict.fromkeys((r"\NewDocumentCommand", r"\DeclareDocumentCommand"), _document_command),
    r"\DeclareRobustCommand": _newcommand,
    r"\let": _let,
    r"\DeclareMathOperator": _operator,
    r"\DeclarePairedDelimiter": _delimiters,
}


def learn(definer: str, stream: Stream, table: Table) -> None:
    """Read the definition that follows `definer` into `table`."""
    stream.take("*")
    name = stream.argument()
    macro = DEFINERS[definer](stream, table)
    is_command = len(name) == 1 and name[0].text.startswith("\\")
    if is_command and not (definer == r"\providecommand" and name[0].text in table):
        table[name[0].text] = macro


def learn_all(text: str, table: Table) -> Table:
    stream = Stream(scan(text))
    while stream:
        if (word := stream.pop().text) in DEFINERS:
            learn(word, stream, table)
    return table

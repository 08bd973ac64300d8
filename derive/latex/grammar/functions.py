"""Functions and operators with standard names, and how far each reaches with no brackets."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derive.latex import vocabulary as v
from derive.latex.grammar import calls, lexicon, sums, symbols
from derive.latex.grammar.tree import (
    Parsed,
    at,
    ends_term,
    is_d,
    is_prefix,
    node,
    operator,
    symbols_in,
    term_end,
    unexpected,
)
from derive.latex.tokens import THIN, Kind, Token, Tokens, has_mark, merged, spelled
from derive.model.expr import TWO, Expr, Op, number
from derive.model.substitution import fresh

if TYPE_CHECKING:
    from derive.latex.grammar.parser import Parser

_BRACKETS = ("()", "[]", "{}", "", "(]", "[)")
_OPTIMA = v.words("min max argmin argmax sup inf limsup liminf")
_ARITIES = {"log": (1, 2), "binomial": (2,), "min": range(2, 100), "max": range(2, 100)}


def standard(p: Parser, tokens: Tokens, start: int) -> Parsed | None:
    token = tokens[start]
    name = token.text
    if name in lexicon.MOMENTS or name == "V":
        return _moment(p, tokens, start)
    if token.kind is not Kind.WORD or name not in lexicon.PREFIXES:
        return None
    if name == "lim":
        return sums.limit(p, tokens, start)
    is_bracketed = at(tokens, start + 1).is_group(*_BRACKETS)
    if name in lexicon.OPERATORS and (name in p.names.functions or start + 1 == len(tokens)):
        return None
    if name in _OPTIMA and (token.sub or not is_bracketed):
        end = term_end(tokens, start + 1) if is_bracketed else len(tokens)
        body = p.expression(tokens[start + 1 : end], token)
        return operator(name, (body, *sums.annotations(p, token)), tokens[start:end]), end
    argument, end = _argument(p, tokens, start)
    written = tokens[start:end]
    items = [item for side in calls.arguments(p, argument) for item in side]
    if has_mark(argument.inside, "|‖") and name not in lexicon.OPERATORS:
        items = [p.expression(argument.inside, token)]
    bare = [token, argument._replace(end=argument.base.end) if argument.base else argument]
    power = token.sup
    if spelled(power) == "-1":
        name, power = lexicon.INVERSES.get(lexicon.FUNCTIONS.get(name, name), name + "⁻¹"), ()
    value = _applied(p, name, items, bare)
    return symbols.scripted(p, symbols.raised(p, value, power, written), argument, written), end


def _applied(p: Parser, name: str, items: list[Expr], written: Tokens) -> Expr:
    token = written[0]
    if name in lexicon.MATRIX_FUNCTIONS and len(items) == 1 and not token.sub:
        return node(lexicon.MATRIX_FUNCTIONS[name], items, written)
    function = lexicon.FUNCTIONS.get(name, "")
    if function == "log" and len(items) == 1 and (token.sub or name in lexicon.LOG_BASES):
        items = [
            *items,
            p.expression(token.sub, token) if token.sub else number(lexicon.LOG_BASES[name]),
        ]
    elif token.sub or name == "lg":
        function = ""
    if (
        not function
        or len(items) not in _ARITIES.get(function, (1,))
        or Op.DOTS in (item.op for item in items)
    ):
        return operator(
            name + "'" * token.primes,
            (*items, *sums.annotations(p, token._replace(sup=()))),
            written,
        )
    if function == "sqrt":
        return node(Op.ROOT, (*items, TWO), written)
    value = node(Op.FUNCTION, items, written, function, name if name in ("ln", "exp") else "")
    if not token.primes:
        return value
    variable = fresh("t", value.unknowns)
    value = value.with_args((variable, *items[1:]))
    for _ in range(token.primes):
        value = Expr(Op.DERIVATIVE, (value, variable))
    return node(Op.AT, (value, variable, items[0]), written)


def _argument(p: Parser, tokens: Tokens, start: int) -> tuple[Token, int]:
    """The argument as a group, whose scripts act on the function's value; and where it ends."""
    name, first = tokens[start].text, at(tokens, start + 1)
    if start + 1 == len(tokens):
        raise unexpected(first)
    end = start + 2
    if not first.is_group(*_BRACKETS):
        end = _reach(p, tokens, start)
    elif at(tokens, end).mark == "!":
        end += 1
    elif _has_factor_after(name, tokens, end):
        end += p.choices.pick(
            "argument", f"the argument of {name} takes in the letter after its bracket"
        )
    if first.is_group(*_BRACKETS) and end == start + 2 and not _is_power_inside(p, name, first):
        return first, end
    return merged(Kind.GROUP, "", first, tokens[end - 1], tokens[start + 1 : end]), end


def _has_factor_after(name: str, tokens: Tokens, index: int) -> bool:
    """As in sin (n + 1)x."""
    after = at(tokens, index)
    is_letter = (
        after.kind is Kind.LETTER and not after.scripted and after.gap < THIN and not is_d(after)
    )
    is_sum = has_mark(tokens[index - 1].inside[1:], v.SIGNS)
    return (
        name in lexicon.TRIGONOMETRIC
        and is_letter
        and is_sum
        and at(tokens, index + 1).kind is not Kind.GROUP
    )


def _is_power_inside(p: Parser, name: str, group: Token) -> bool:
    """Whether log (1 − p)ⁿ is the logarithm of a power, as log(x)² is not."""
    if not group.sup or spelled(group.sup) in ("T", "⊤") and name not in lexicon.MATRIX_FUNCTIONS:
        return False
    is_sum = has_mark(group.inside[1:], v.SIGNS)
    if name in lexicon.MOMENTS:
        usual = is_sum and group.text == "()"
    elif name in ("log", "ln"):
        usual = group.sup[0].kind is not Kind.NUMBER or len(group.sup) > 1
    else:
        usual = (
            spelled(group.sup) in ("T", "⊤", "-1")
            and name in lexicon.MATRIX_FUNCTIONS
            and name.lower() != "diag"
        )
    if not usual and len(group.inside) == 1 and group.inside[0].kind is Kind.LETTER:
        return False
    notes = f"the power is read as inside {name}", f"the power is read as outside {name}"
    return p.choices.either("power", usual, *notes)


def _reach(p: Parser, tokens: Tokens, start: int) -> int:
    """log 2x takes both factors; sin x cos y, log x (1 − y) and sin x eˣ take one."""
    name, index = tokens[start].text, start + 1
    while at(tokens, index).mark in v.SIGNS:
        index += 1
    first = factor_end(p, tokens, index)
    is_whole = tokens[first - 1].kind is not Kind.NUMBER and name not in lexicon.TRIGONOMETRIC
    usual = first if name == "√" or (is_whole and at(tokens, index).parts) else None
    end = first
    while not ends_term(tokens, end) and not is_prefix(token := tokens[end]) and not is_d(token):
        if token.mark in v.TIMES - {"/"} or token.mark == "…":
            break
        is_exponential = token.text in ("e", "ⅇ") and bool(token.sup)
        is_bracket = (
            token.kind in (Kind.GROUP, Kind.TABLE) and tokens[end - 1].kind is not Kind.NUMBER
        )
        is_fraction = token.kind is Kind.COMMAND and token.text == "frac"
        is_outside = token.mark == "/" and not (
            name in lexicon.TRIGONOMETRIC
            and at(tokens, end + 1).kind is Kind.NUMBER
            or spelled(tokens[index:end]) == "1"
        )
        if usual is None and (
            is_exponential or is_bracket or is_fraction or is_outside or token.gap >= THIN
        ):
            usual = end
        if token.mark == "/" and is_prefix(at(tokens, end + 1)):
            break
        end = factor_end(p, tokens, end + (token.mark == "/"))
    if tokens[first - 1].kind is Kind.NUMBER and name in lexicon.TRIGONOMETRIC:
        first = usual or end
    notes = (
        (first, f"{name} takes only the next factor"),
        (end, f"{name} takes the whole product after it"),
    )
    return p.choices.extent("argument", usual or end, *notes)


def factor_end(p: Parser, tokens: Tokens, start: int) -> int:
    """Where the factor that starts here ends; an operator takes the rest of its term."""
    token = at(tokens, start)
    if start >= len(tokens):
        raise unexpected(token)
    is_bracketed = at(tokens, start + 1).is_group(*_BRACKETS)
    if token.kind is Kind.WORD and is_prefix(token) and is_bracketed and token.text != "lim":
        return start + 2
    if is_prefix(token):
        return term_end(tokens, start + 1)
    end = (
        start
        + 1
        + ((token.text in lexicon.MOMENTS and is_bracketed) or calls.is_call(p, tokens, start))
    )
    return end + (at(tokens, end).mark in ("!", "°", "%"))


def _moment(p: Parser, tokens: Tokens, start: int) -> Parsed | None:
    token, following = tokens[start], at(tokens, start + 1)
    name = token.text
    if ends_term(tokens, start + 1) or following.mark in v.TIMES or token.primes:
        return None
    if name in ("E", "V", "𝐄") and not _is_moment(p, token, following):
        return None
    argument, end = _argument(p, tokens, start)
    written = tokens[start:end]
    items, given = calls.arguments(p, argument)
    op = lexicon.MOMENTS.get(name, Op.VARIANCE)
    if op is Op.COVARIANCE and len(items) == 1:
        op = Op.VARIANCE
    indices = [each for each in symbols_in(token.sub) if each.name in p.enclosing]
    bare = [token, argument._replace(end=argument.base.end) if argument.base else argument]
    if indices or len(items) != 1 + (op is Op.COVARIANCE):
        value = operator(spelled([token]), (*items, *given, *indices), bare)
    else:
        value = node(op, (*items, *given), bare, spelled(token.sub))
    return symbols.scripted(p, symbols.raised(p, value, token.sup, written), argument, written), end


def _is_moment(p: Parser, token: Token, group: Token) -> bool:
    """A plain E or V may as well be an energy, an error or a volume."""
    name = token.text
    if name in p.names.values or name in p.names.functions or not group.is_group("()", "[]", "{}"):
        return False
    if name == "V":
        is_random = len(group.inside) == 1 and group.inside[0].text in tuple("XYZ")
        return group.text == "[]" and is_random
    if group.text != "()" or has_mark(group.inside, "|"):
        return True
    is_random = any(each.name.isupper() for each in symbols_in(group.inside))
    if has_mark(group.inside, ",") or name in p.scope.lone_letters:
        return False
    notes = "E is read as an expectation", "E is read as an ordinary name"
    return p.choices.either("expectation", is_random, *notes, about=name)

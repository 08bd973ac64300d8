"""Derivatives in Leibniz's notation, gradients, and differentials that stand alone."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derive.latex import vocabulary as v
from derive.latex.grammar import calls, functions, lexicon, symbols, vectors
from derive.latex.grammar.tree import (
    Parsed,
    at,
    ends_term,
    is_derivative_operator,
    is_leibniz,
    is_marker,
    is_prefix,
    mentions,
    node,
    operator,
    symbols_in,
    term_end,
)
from derive.latex.tokens import (
    THIN,
    TIGHT,
    Kind,
    ReadError,
    Token,
    Tokens,
    has_mark,
    merged,
    spelled,
    split,
    walk,
)
from derive.model.expr import Expr, Op

if TYPE_CHECKING:
    from derive.latex.grammar.parser import Parser

MAX_ORDER = 12
_VARIABLES = (Op.SYMBOL, Op.MEMBER, Op.ENTRY)


def is_quotient(p: Parser, top: Tokens, bottom: Tokens) -> bool:
    """Whether a fraction is dy/dx, rather than a ratio of products that start with d or δ."""
    if len(top) < 2 or not is_leibniz(top, bottom) or top[1].mark in v.INFIX:
        return False
    marker = top[0].text
    if has_mark(top, v.SIGNS) and any(token.text == marker for token in top[1:]):  # (dx + dy)/dt
        return False
    if top[0].kind is Kind.LETTER and marker in p.names.values:
        notes = f"{marker}…/{marker}… is read as a derivative", f"{marker} is read as a number"
        return p.choices.either("derivative or ratio", marker == "d", *notes, about=marker)
    return marker != "D"


def quotient(p: Parser, top: Tokens, bottom: Tokens, written: Tokens) -> Expr:
    return _differentiated(p, p.expression(top[1:], top[0]), top[0], bottom, written)


def _differentiated(p: Parser, body: Expr, marker: Token, bottom: Tokens, written: Tokens) -> Expr:
    """∂²/∂x² is of the second order, and ∂/∂σ² of the first."""
    pieces = split(bottom, lambda token: token.text == marker.text and not token.sub)[0][1:]
    order = spelled(marker.sup) or "1"
    is_single = order == str(len(pieces))
    variables = []
    for piece in pieces:
        variable = p.expression(piece, marker)
        if variable.op is Op.POW and not is_single and variable.args[1].name.isdigit():
            variables += [variable.args[0]] * min(int(variable.args[1].name), MAX_ORDER + 1)
        else:
            variables.append(variable)
    if order != str(len(variables)) or len(variables) > MAX_ORDER or marker.text == "D":
        return operator(f"{marker.text}^{order}", (body, *variables), written)
    if len(variables) == 2 and variables[1] == Expr(Op.TRANSPOSE, (variables[0],)):  # a Hessian
        variables[1] = variables[0]
    for variable in reversed(variables):
        body = _derivative(p, body, variable, written, "d" if marker.text == "d" else "∂")
    return body


def _derivative(p: Parser, body: Expr, variable: Expr, written: Tokens, style: str) -> Expr:
    core = (
        variable.args[0] if variable.op is Op.POW and variable.args[1].op is Op.NUMBER else variable
    )
    if core.op not in _VARIABLES:
        return operator("∂", (body, variable), written)
    may_be_jacobian = vectors.is_vector(p, variable) and written[0].mark != "∇"
    note = "derivatives by vectors are laid out the other way"
    is_transposed = may_be_jacobian and p.choices.pick("layout", note, about="all")
    return node(
        Op.DERIVATIVE, (body, variable), written, "transposed" if is_transposed else "", style
    )


def applied(p: Parser, tokens: Tokens, start: int) -> Parsed:
    """d/dx, ∂ₓ or ∇, with what it acts on."""
    token = tokens[start]
    index, product = start + 1, ""
    if token.mark == "∇" and at(tokens, index).mark in ("·", "×"):
        index, product = index + 1, tokens[index].text
    elif at(tokens, index).mark in ("·", "*"):
        index += 1
    if index >= len(tokens):
        raise ReadError("the derivative has nothing to act on", token.start)
    if token.kind is Kind.MARK and (product or not token.sub):
        end = functions.factor_end(p, tokens, index)
        body = p.expression(tokens[index:end], token)
        return operator(
            token.text + spelled(token.sup) + product,
            (body, *symbols_in(token.sub)),
            tokens[start:end],
        ), end
    below = token.sub or token.parts[1][1:]
    end = _reach(p, tokens, index, [each.name for each in symbols_in(below)][:1])
    body, written = p.expression(tokens[index:end], token), tokens[start:end]
    if token.kind is Kind.COMMAND:
        if token.scripted:
            raise ReadError("a script on d/dx is not read", token.start)
        return _differentiated(p, body, token.parts[0][0], token.parts[1], written), end
    order = spelled(token.sup) or "1"
    variable = p.expression(token.sub, token)
    is_index = token.text == "∂" and variable.name in ("i", "j", "k", "μ", "ν")
    if order not in ("1", "2") or is_index:
        return operator(token.text + spelled(token.sup), (body, variable), written), end
    for each in (
        variable.args if variable.op is Op.MUL and token.text == "∂" else [variable]
    ) * int(order):
        body = _derivative(p, body, each, written, "∂")
    return body, end


def _reach(p: Parser, tokens: Tokens, start: int, variable: list[str]) -> int:
    """Over its term, up to the next derivative; or over one factor; or over later terms too."""
    term = usual = term_end(tokens, start)
    if tokens[start].mark in v.SIGNS:
        if not mentions(tokens[start:term], variable):  # as in (d/dx − a) y
            raise ReadError("the derivative has nothing to act on", tokens[start - 1].start)
        first = term
    else:
        first = functions.factor_end(p, tokens, start)
    for index in range(first, term):
        if _is_derivative(p, tokens[index]) and not is_prefix(tokens[index - 1]):
            usual = index - (tokens[index - 1].mark in v.TIMES)
            break
    is_bracketed = tokens[start].is_group("()", "[]", "{}")
    later = term
    while not (is_bracketed and term == start + 1) and at(tokens, later).mark in v.SIGNS:
        following = term_end(tokens, later)
        if any(_is_derivative(p, token) for token in walk(tokens[later:following])):
            break
        later = following
    return p.choices.extent(
        "derivative",
        usual,
        (later, "the derivative reaches over the later terms"),
        (first, "the derivative takes only the next factor"),
        (term, "the derivative takes the whole product"),
    )


def _is_derivative(p: Parser, token: Token) -> bool:
    is_fraction = token.kind is Kind.COMMAND and token.text == "frac"
    return is_derivative_operator(token) or (is_fraction and is_quotient(p, *token.parts))


def differential(p: Parser, tokens: Tokens, start: int) -> Parsed | None:
    """dy/dx on one line, and dx, Δx or δx as a quantity of its own."""
    token = tokens[start]
    if (
        not (is_marker(token) or token.text == "Δ")
        or token.sub
        or token.primes
        or token.text == "D"
    ):
        return None
    if slashed := _slashed(p, tokens, start):
        return slashed
    following = at(tokens, start + 1)
    is_certain = token.kind is not Kind.LETTER
    if ends_term(tokens, start + 1) or following.mark in v.INFIX:
        return None
    is_name = following.kind is Kind.LETTER and following.text not in ("e", "π") and not token.sup
    if not is_certain and not (is_name and _is_increment(p, token, following)):
        return None
    if not is_name or token.text == "∂" or calls.is_call(p, tokens, start + 1):
        end = functions.factor_end(p, tokens, start + 1)
        operand = p.expression(tokens[start + 1 : end], token)
        return operator(token.text + spelled(token.sup), [operand], tokens[start:end]), end
    whole = merged(Kind.LETTER, token.text + following.text, token, following)
    base = following.base and following.base._replace(start=whole.start)
    joined = following._replace(text=whole.text, start=whole.start, end=whole.end, base=base)
    return symbols.value(p, joined, before_factor=False), start + 2


def _is_increment(p: Parser, marker: Token, letter: Token) -> bool:
    name = marker.text + letter.text
    if name in p.names.values or name in p.enclosing:
        return True
    if marker.text in p.names.values or letter.gap >= THIN:
        return False
    is_latin = letter.text.isascii()
    is_touching = marker.text != "d" or letter.gap == TIGHT or not is_latin
    is_variable = letter.text in lexicon.DIFFERENTIATED or letter.text.isupper() or not is_latin
    usual = marker.text == "Δ" or (is_touching and is_variable)
    notes = f"{name} is read as one quantity", f"{name} is read as a product"
    return (is_touching or is_variable) and p.choices.either(
        "differential", usual, *notes, about=name
    )


def _slashed(p: Parser, tokens: Tokens, start: int) -> Parsed | None:
    marker = tokens[start]
    ahead = range(start + 1, min(start + 4, len(tokens) - 2))
    slash = next((index for index in ahead if tokens[index].mark == "/"), None)
    if (
        slash is None
        or marker.text not in ("d", "∂")
        or any(token.mark for token in tokens[start + 1 : slash])
    ):
        return None
    top, bottom = tokens[start:slash], tokens[slash + 1 : slash + 3]
    if bottom[0].text != marker.text or bottom[1].kind is not Kind.LETTER:
        return None
    if len(top) > 1:
        return quotient(p, top, bottom, tokens[start : slash + 3]), slash + 3
    fraction = merged(Kind.COMMAND, "frac", marker, bottom[-1], top, bottom)
    value, end = applied(p, [fraction, *tokens[slash + 3 :]], 0)
    return value, end + slash + 2

"""Subscripts on a bracket or a number that are no index: (x)₊, (a)ₙ and 110₂."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derive.expr.substitution import fresh
from derive.expr.tree import ONE, ZERO, Expr, Op, number
from derive.latex.grammar import vectors
from derive.latex.grammar.tree import node
from derive.latex.tokens import Kind, Token, Tokens, spelled

if TYPE_CHECKING:
    from derive.latex.grammar.parser import Parser

_SPELT = "two three four five six seven eight nine ten"
_RADICES = {str(radix): radix for radix in range(2, 17)} | {
    word: radix for radix, word in enumerate(_SPELT.split(), start=2)
}


def special(p: Parser, base: Expr, token: Token, written: Tokens) -> Expr | None:
    label = spelled(token.sub)
    if label == "+" and token.is_group("()", "[]"):
        return node(Op.FUNCTION, (base, ZERO), written, "max")
    if base.op is Op.NUMBER and (radix := _RADICES.get(label.strip("() "))):
        return _numeral(base.name, radix, written)
    if token.is_group("()") and _may_rise(p, base, token.sub):
        notes = "(a)ₙ is read as a falling factorial", "(a)ₙ is read as an entry"
        if (answer := p.choices.pick("factorial", *notes, about="all")) < 2:
            count = p.sum(token.sub)
            step = fresh("j", base.unknowns | count.unknowns)
            over = Expr(Op.RANGE, (ZERO, count - ONE))
            return node(Op.PRODUCT, (base - step if answer else base + step, step, over), written)
    return None


def _numeral(digits: str, radix: int, written: Tokens) -> Expr | None:
    """Not 0₃ or 1₃, which are vectors."""
    whole, _, fraction = digits.partition(".")
    if digits in ("0", "1") or int(max(whole + fraction)) >= radix:
        return None
    value = node(Op.NUMBER, (), written, str(int(whole + fraction, radix)), "numeral")
    return node(Op.DIV, (value, number(radix ** len(fraction))), written) if fraction else value


def _may_rise(p: Parser, base: Expr, count: Tokens) -> bool:
    """A number or a parameter, unlike the entry (Ax)ᵢ or the sequence (aₙ)ₙ."""
    if count[0].text not in ("k", "n") or any(each.kind is Kind.WORD for each in count):
        return False
    if count[-1].mark or any(each.mark not in ("", "+", "-") for each in count):
        return False
    is_simple = base.ops <= {Op.SYMBOL, Op.MEMBER, Op.NUMBER, Op.ADD, Op.NEG, Op.DIV}
    is_shifted = base.op in (Op.SYMBOL, Op.MEMBER) or base.has(Op.NUMBER)
    if base.has(Op.MEMBER) and count[0].text in base.unknowns:
        return False
    is_small = all(name.islower() for name in base.unknowns)
    return is_simple and is_shifted and is_small and not vectors.is_matrix(p, base)

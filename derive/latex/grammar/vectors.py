"""The products that are not plain multiplication, and what a vector looks like."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derive.expr.names import axis_of
from derive.expr.tree import Expr, Op
from derive.latex import vocabulary as v
from derive.latex.grammar.tree import node, operator
from derive.latex.tokens import Token, Tokens

if TYPE_CHECKING:
    from derive.latex.grammar.parser import Parser


_OF_MOTION = "𝐤𝐩𝐫𝐯"
_FIELDS = "𝐁𝐄𝐅𝐇𝐉𝐋"


def is_matrix(p: Parser, value: Expr) -> bool:
    """Whether this is, by declaration or by its type, a matrix or a vector."""
    if value.op in (Op.SYMBOL, Op.MEMBER):
        is_declared = value.key in p.names.matrices or value.key in p.names.vectors
        return is_declared or v.is_bold(value.name) or value.name.endswith("⟩")
    if value.op in (Op.ADD, Op.NEG, Op.MUL, Op.POW, Op.DIV, Op.HADAMARD):
        return any(is_matrix(p, arg) for arg in value.args)
    return value.op in (Op.TRANSPOSE, Op.MATRIX, Op.IDENTITY, Op.DIAG)


def is_vector_name(p: Parser, key: str) -> bool:
    name = key[1:] if key[0] in "dδΔ" and v.is_bold(key[1:2]) else key
    is_small = name[0].islower() or name is not key
    return (
        key in p.names.vectors
        or (v.is_bold(name) and is_small)
        or v.ARROW in key
        or axis_of(key) is not None
    )


def _is_field(p: Parser, letter: Expr) -> bool:
    """A bold capital is a matrix to a statistician, and a vector to a physicist."""
    if not v.is_bold(letter.name) or letter.key in p.names.matrices:
        return False
    notes = "bold capitals are read as vectors", "bold capitals are read as matrices"
    usual = p.scope.has_fields or letter.name[0] in _FIELDS
    return p.choices.either("bold capitals", usual, *notes, about=notes[usual])


def is_vector(p: Parser, value: Expr) -> bool:
    if value.op in (Op.SYMBOL, Op.MEMBER):
        return is_vector_name(p, value.key) or _is_field(p, value)
    if value.op is Op.CALL:
        return v.is_bold(value.name) and is_vector(p, Expr(Op.SYMBOL, name=value.name))
    if value.op is Op.DERIVATIVE:
        return is_vector(p, value.args[0]) != is_vector(p, value.args[1])
    if value.op is Op.MATRIX:
        return all(len(row.args) == 1 for row in value.args)
    if value.op is Op.TUPLE:
        return bool(value.style)
    if value.op is Op.MUL:
        last = [arg for arg in value.args if not _is_differential(arg)][-1:]
        return any(is_vector(p, arg) for arg in last) and not value.has(Op.TRANSPOSE)
    if value.op is Op.OPERATOR:
        return value.name in ("×", "∇", "∇×") or is_vector_name(p, value.name[0])
    return value.op in (Op.ADD, Op.NEG, Op.DIV) and is_vector(p, value.args[0])


def _is_differential(value: Expr) -> bool:
    return (
        value.op is Op.SYMBOL
        and value.name[0] == "d"
        and value.name[1:].isascii()
        and len(value.name) == 2
    )


def is_length_squared(p: Parser, base: Expr) -> bool:
    """A physicist squares a velocity by its dot product, and a programmer entry by entry."""
    letters = [key for key in sorted(base.unknowns) if is_vector_name(p, key)]
    if not letters or base.op not in (Op.SYMBOL, Op.MEMBER, Op.ADD) or not is_vector(p, base):
        return False
    usual = all(v.ARROW in key or key[0] in _OF_MOTION for key in letters)
    notes = "a vector's square is read as a dot product", "a vector is squared entry by entry"
    return p.choices.either("square", usual, *notes, about=notes[usual])


def takes_product(p: Parser, left: Expr, sign: Token, right: Expr) -> bool:
    """Whether the sign binds more loosely than juxtaposition, as in a ⊙ Wb and w · Ax."""
    if sign.text in ("·", "×"):
        return is_vector(p, left) and not is_vector(p, right)
    return sign.text in ("⊙", "∘", "⊗")


def are_paired(p: Parser, factors: list[Expr], right: Expr, sign: Token) -> bool:
    """Whether a dot, cross or star is an inner product, a cross product or a convolution."""
    left = factors[-1]
    if sign.text == "*":
        return all(
            side.op is Op.SYMBOL and side.name in p.names.functions for side in (left, right)
        )
    is_number = any(factor.op is Op.TRANSPOSE for factor in factors)
    return is_vector(p, right) and is_vector(p, Expr(Op.MUL, tuple(factors))) and not is_number


def combined(p: Parser, left: Expr, sign: Token, right: Expr, tokens: Tokens) -> Expr:
    mark = sign.text
    if mark in ("/", "÷"):
        return node(Op.DIV, (left, right), tokens, style="/")
    if mark in ("·", "."):
        return node(Op.INNER, (left, right), tokens)
    if mark == "⊙" or (mark == "∘" and (is_matrix(p, left) or is_matrix(p, right))):
        return node(
            Op.HADAMARD, (*(left.args if left.op is Op.HADAMARD else [left]), right), tokens
        )
    return operator("∗" if mark == "*" else mark, (left, right), tokens)

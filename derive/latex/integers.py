"""Congruences, and division with a remainder, as plain equations between numbers."""

import re
from dataclasses import dataclass

from derive.expr.tree import Expr, Op, number
from derive.latex.tokens import Kind, Token, Tokens, merged, spelled, walk

REMAINDER = "remainder"  # the name of a COMMAND, and of its OPERATOR: (quotient, remainder)
_MODULUS = re.compile(r"modulo(\d{1,30})|\(\s*mod(?:ulo)?\s*(\d{1,30})\s*\)")
_BARE_MODULUS = re.compile(r"\s*mod\s*(\d{1,30})")
_SAYS_REMAINDER = re.compile(r"(?:(?:with|and) (?:a )?)?(?:[Rr]|[Rr]em\.?|[Rr]emainder)(?: of)?")
_DIVISION = re.compile(r"[\d,]+[÷/:]([\d,]+)|frac\([\d,]+,(\d+)\)")
_LONGEST = 40  # tokens in a modulus


@dataclass(frozen=True)
class Integers:
    """What the rest of its chain says of an operand."""

    modulus: int = 0
    divisor: int = 0

    def applied(self, expr: Expr) -> Expr:
        if self.modulus:
            return Expr(Op.FUNCTION, (expr, number(self.modulus)), "mod", expr.span)
        if expr.op is Op.OPERATOR and expr.name.endswith(REMAINDER):
            quotient, remainder = expr.args
            return Expr(Op.ADD, (quotient, remainder / self.divisor), span=expr.span)
        return expr


def with_remainders(tokens: Tokens) -> Tokens:
    """`34 R 5` becomes one token, or its words would end the formula."""
    output: list[Token] = []
    index = 0
    while index < len(tokens):
        token = tokens[index]
        is_said = token.kind in (Kind.TEXT, Kind.WORD, Kind.UNIT) or (
            token.text == "R" and token.gap
        )
        if is_said and _SAYS_REMAINDER.fullmatch(" ".join(token.text.split())):
            first, end = _digits(output, len(output) - 1, -1) + 1, _digits(tokens, index + 1, 1)
            if 0 < first < len(output) and output[first - 1].mark == "=" and end > index + 1:
                parts = output[first:], tokens[index + 1 : end]
                output[first:] = [
                    merged(Kind.COMMAND, REMAINDER, parts[0][0], parts[1][-1], *parts)
                ]
                index = end
                continue
        output.append(token)
        index += 1
    return output


def _digits(tokens: Tokens, index: int, step: int) -> int:
    while 0 <= index < len(tokens) and tokens[index].kind is Kind.NUMBER:
        index += step
    return index


def divisor_of(left: Tokens, right: Tokens) -> int:
    """If the right side is a quotient with its remainder; else 0."""
    if [token.text for token in right] != [REMAINDER]:
        return 0
    division = _DIVISION.fullmatch(spelled(left))
    return int((division[1] or division[2]).replace(",", "")[:30] or 0) if division else 0


def modulus_of(tokens: Tokens, is_congruence: bool) -> tuple[int, int]:
    """The modulus that ends an operand, or 0; and where it starts."""
    for start in range(max(1, len(tokens) - _LONGEST), len(tokens)):
        if tokens[start].text.strip().startswith(("mod", "(")):
            text = spelled(tokens[start:]).strip()
            if match := _MODULUS.fullmatch(text) or (
                is_congruence and _BARE_MODULUS.fullmatch(text)
            ):
                return int(match[match.lastindex or 0]), start
    return 0, len(tokens)


def is_whole(tokens: Tokens) -> bool:
    """Whether it is integer arithmetic. Modulo n, a fraction or a negative power is an inverse."""
    flat = list(walk(tokens))
    return (
        bool(tokens)
        and "^-" not in spelled(tokens)
        and all(
            token.kind in (Kind.NUMBER, Kind.GROUP)
            or token.text == "binom"
            or token.mark in ("+", "-", "·", "×", "*", "^", "(", ")", "!", ",")
            for token in flat
        )
    )

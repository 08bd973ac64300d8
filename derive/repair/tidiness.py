"""What nobody leaves in a line: a − a, x/x, and in a result, 14 − 18 or 10/5."""

from collections import defaultdict
from fractions import Fraction
from math import gcd

from derive.expr.tree import ONE, ZERO, Expr, Op, multiply, number
from derive.repair.tree import joined, operands, scaled, unsigned

_NEVER_TWICE = (Op.ADD, Op.DIV, Op.RELATION, Op.AND, Op.OR, Op.POW, Op.FUNCTION, Op.CALL)


def is_pointless(node: Expr) -> bool:
    """Whether it is more likely a slip than meant: x¹, a − a, a sum of xⱼ over i."""
    if node.op in (Op.SUM, Op.PRODUCT):
        body, variable, over = node.args
        is_unused = body.has(Op.MEMBER) and variable.key not in body.unknowns
        return is_unused or variable.key in over.unknowns
    if node.op in (Op.POW, Op.DIV) and node.args[1] == ONE:
        return True
    parts = [unsigned(arg) if node.op is Op.ADD else arg for arg in node.args]
    named = [part for part in parts if part.rational is None]
    return node.op in _NEVER_TWICE and len(set(named)) < len(named)


def is_untidy(node: Expr) -> bool:
    bases = [arg.args[0] if arg.op is Op.POW else arg for arg in node.args]
    repeats = node.op is Op.MUL and len(set(bases)) < len(bases)
    is_stacked = node.op is Op.DIV and node.args[0].op is Op.DIV
    return repeats or is_stacked or _collected(node) is not node


def tidied(expr: Expr, written: Expr) -> Expr:
    """With like terms collected and fractions reduced, if they were in the line as `written`."""
    return expr if any(map(is_untidy, written.walk())) else expr.transform(_collected)


def _collected(node: Expr) -> Expr:
    if node.op is Op.DIV and all(arg.name.isdigit() for arg in node.args):
        top, bottom = (int(arg.name) for arg in node.args)
        return number(Fraction(top, bottom)) if bottom and gcd(top, bottom) > 1 else node
    if node.op is Op.MUL and ONE in node.args:
        return multiply(node.args)
    if node.op is not Op.ADD:
        return node
    alike: dict[Expr, list[Expr]] = defaultdict(list)
    for term in node.args:
        alike[_split(term)[1]].append(term)
    if len(alike) == len(node.args):
        return node
    terms = (_sum(group, body) for body, group in alike.items())
    return joined(Op.ADD, (term for term in terms if term != ZERO))


def _split(term: Expr) -> tuple[Fraction, Expr]:
    """A term's coefficient, and the rest of it."""
    divisor = term.args[1].rational if term.op is Op.DIV else -1 if term.op is Op.NEG else None
    if divisor:
        coefficient, body = _split(term.args[0])
        return coefficient / divisor, body
    first, *rest = operands(Op.MUL, term)
    return (Fraction(1), term) if first.rational is None else (first.rational, joined(Op.MUL, rest))


def _sum(terms: list[Expr], body: Expr) -> Expr:
    if len(terms) == 1:
        return terms[0]
    total = number(sum((_split(term)[0] for term in terms), Fraction()))
    return total if body == ONE or total == ZERO else scaled(body, total)

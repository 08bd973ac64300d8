"""Steps in solving a first-order differential equation, as algebra on dx and dy.

dy/dx is a quotient, and an equation with a constant of integration says the same as its
differential. Both hold along a curve in the two variables, wherever dx is not 0.
"""

import re

from derive.expr.names import CONSTANT
from derive.expr.tree import ZERO, Expr, Op, add, relation, symbol

_INDEPENDENT = ("x", "t")
_OURS = "partial"  # the style of the derivatives that are made here


def in_differentials(premise: Expr, conclusion: Expr) -> tuple[Expr, list[Expr]] | None:
    """The implication in those terms, and its two variables."""
    variables = _variables(premise, conclusion)
    if premise.name != "=" or conclusion.name != "=" or variables is None:
        return None
    before, after = (_as_quotients(each, *variables) for each in (premise, conclusion))
    if after.unknowns.isdisjoint((variables[0].key, _d(variables[0]).key)):
        return None  # an initial value, say
    nodes = [node for each in (before, after) for node in each.walk()]
    if any(map(_is_of_higher_order, nodes)):
        return None
    constants = {n for n in after.walk() if _is_constant(n) and n not in before.walk()}
    terms = [term for side in after.args for term in _terms(side)]
    if constants or after.has(Op.ANTIDERIVATIVE):
        inside = (node for term in terms if term not in constants for node in term.walk())
        if not constants.isdisjoint(inside) or any(_d(v) in after.walk() for v in variables):
            return None
        after = after.with_args(_differential(side, variables) for side in after.args)
    if before.has(Op.ANTIDERIVATIVE) or after.has(Op.ANTIDERIVATIVE):
        return None
    moving = relation(_d(variables[1]), "≠", ZERO)  # y may stand still, as in dy/dx = 0
    return Expr(Op.IMPLIES, (Expr(Op.AND, (before, moving)), after)), list(variables)


def _d(variable: Expr) -> Expr:
    return symbol(f"d{variable.name}")


def _is_constant(node: Expr) -> bool:
    return node.op in (Op.SYMBOL, Op.MEMBER) and bool(CONSTANT.fullmatch(node.name))


def _is_of_higher_order(node: Expr) -> bool:
    """Or in any other way more than a function of the two variables and their differentials."""
    return (
        "'" in node.name
        or node.op is Op.INTEGRAL
        or (node.op is Op.DERIVATIVE and node.style != _OURS)
    )


def _terms(side: Expr) -> tuple[Expr, ...]:
    return side.args if side.op is Op.ADD else (side,)


def _variables(premise: Expr, conclusion: Expr) -> tuple[Expr, Expr] | None:
    """The dependent variable and the independent one, as the premise shows them."""
    for node in premise.walk():
        if node.op is Op.DERIVATIVE and all(part.op is Op.SYMBOL for part in node.args):
            return (node.args[0], node.args[1]) if node.style != "∂" else None
    names = sorted(premise.unknowns)
    differentials = [symbol(name[1]) for name in names if re.fullmatch(r"d\w", name)]
    if len(differentials) == 2:
        return differentials[1], differentials[0]
    primed = [name[0] for name in names if re.fullmatch(r"\w'", name)]
    seen = premise.unknowns | conclusion.unknowns
    others = [name for name in _INDEPENDENT if name in seen and name not in primed]
    return (symbol(primed[0]), symbol(others[0])) if len(primed) == len(others) == 1 else None


def _as_quotients(equation: Expr, y: Expr, x: Expr) -> Expr:
    spellings = {
        Expr(Op.CALL, (x,), y.name): y,
        symbol(f"{y.name}'"): _d(y) / _d(x),
        Expr(Op.CALL, (x,), f"{y.name}'"): _d(y) / _d(x),
    }

    def rewritten(node: Expr) -> Expr:
        if node.op is Op.DERIVATIVE and node.args[1] in (x, y) and node.style != "∂":
            simple = not node.args[0].has(Op.DERIVATIVE) and _d(y).key not in node.unknowns
            return _differential(node.args[0], (y, x)) / _d(node.args[1]) if simple else node
        return spellings.get(node, node)

    return equation.transform(rewritten)


def _differential(side: Expr, variables: tuple[Expr, Expr]) -> Expr:
    def of(term: Expr) -> Expr:
        if _is_constant(term):
            return ZERO
        if term in variables:
            return _d(term)
        if term.op is Op.ANTIDERIVATIVE and term.args[1] in variables:
            return term.args[0] * _d(term.args[1])
        if term.op is Op.NEG:
            return -of(term.args[0])
        return add(Expr(Op.DERIVATIVE, (term, v), style=_OURS) * _d(v) for v in variables)

    return add(map(of, _terms(side)))

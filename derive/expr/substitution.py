"""Replace parts of an expression without capturing a bound variable."""

from collections.abc import Collection, Mapping

from derive.expr.tree import BINDERS, Expr, Op, symbol


def fresh(stem: str, taken: Collection[str]) -> Expr:
    """A symbol named after `stem` that is not among the keys `taken`."""
    while stem in taken:
        stem += "′"
    return symbol(stem)


def substitute(expr: Expr, values: Mapping[Expr, Expr]) -> Expr:
    """Replace every free occurrence of each key, all at once."""
    if expr in values:
        return values[expr]
    if not expr.args:
        return expr
    unknowns = expr.unknowns
    values = {old: new for old, new in values.items() if old.unknowns <= unknowns}
    if not values:
        return expr
    if expr.op in BINDERS:
        return _under_binder(expr, values)
    if expr.op in (Op.DERIVATIVE, Op.ANTIDERIVATIVE) and expr.args[1].op is Op.SYMBOL:
        return _under_derivative(expr, values)
    return expr.with_args([substitute(arg, values) for arg in expr.args])


def signed(expr: Expr, plus: str) -> Expr:
    """With whichever of ± and ∓ is `plus` as +, and the other as −."""

    def choose(node: Expr) -> Expr:
        if node.op is not Op.PLUS_MINUS:
            return node
        return node.args[0] if (node.name or "±") == plus else -node.args[0]

    return expr.transform(choose) if expr.has(Op.PLUS_MINUS) else expr


def _incoming(values: Mapping[Expr, Expr]) -> frozenset[str]:
    return frozenset().union(*(new.unknowns for new in values.values()))


def _under_binder(expr: Expr, values: Mapping[Expr, Expr]) -> Expr:
    body, variable, over = expr.args
    inner = {old: new for old, new in values.items() if variable.key not in old.unknowns}
    if variable.key in (incoming := _incoming(inner)):
        inner[variable] = fresh(variable.name, incoming | body.unknowns)
    return expr.with_args(
        (substitute(body, inner), inner.get(variable, variable), substitute(over, values))
    )


def _under_derivative(expr: Expr, values: Mapping[Expr, Expr]) -> Expr:
    """The variable is bound, and then evaluated at itself: d/dx f at x = 2 is not d/d2 f."""
    body, variable = expr.args
    others = {old: new for old, new in values.items() if old != variable}
    point, incoming = values.get(variable, variable), _incoming(others)
    taken = incoming | (body.unknowns - {variable.key})
    inner = (
        point if point.op is Op.SYMBOL and point.key not in taken else fresh(variable.name, taken)
    )
    result = expr.with_args((substitute(body, {**others, variable: inner}), inner))
    return result if inner == point else Expr(Op.AT, (result, inner, point))


def replaced(expr: Expr, old: Expr, new: Expr) -> Expr:
    """Unlike a substitution, this reaches under the sums that bind `old`'s letters."""
    return expr.transform(lambda node: new if node == old else node)

"""Find the integrals, limits, bars and series in a statement, and what they need of it."""

from derive.engine.domain import requirements
from derive.engine.prove.calculus.oracle import is_explicit
from derive.engine.prove.logic.polynomials import pointwise
from derive.engine.prove.logic.setting import INFINITIES, Setting
from derive.expr.context import Context
from derive.expr.tree import BINDERS, INFINITY, REALS, Expr, Op

_PROBLEMS = (Op.INTEGRAL, Op.LIMIT, Op.BETWEEN, Op.ANTIDERIVATIVE)


def is_open(expr: Expr) -> bool:
    """Whether something in it is still to be evaluated."""
    return expr.has(*_PROBLEMS) or (
        expr.has(Op.SUM, Op.PRODUCT) and any(map(is_series, expr.walk()))
    )


def suits_sympy(expr: Expr) -> bool:
    return any(_is_problem(node) and is_explicit(node) for node in expr.walk())


def _is_problem(node: Expr) -> bool:
    return node.op in _PROBLEMS or is_series(node)


def is_series(node: Expr) -> bool:
    return node.op in (Op.SUM, Op.PRODUCT) and any(e in INFINITIES for e in node.args[2].args)


def with_ranges(expr: Expr) -> Expr:
    """Integrals over ℝ or an interval as integrals between two ends."""

    def spelt(node: Expr) -> Expr:
        if node.op is Op.INTEGRAL and (node.args[2] == REALS or node.args[2].op is Op.INTERVAL):
            ends = node.args[2].args or (-INFINITY, INFINITY)
            return node.with_args((*node.args[:2], Expr(Op.RANGE, ends)))
        return node

    return expr.transform(spelt)


def domain_of(statement: Expr, context: Context) -> Setting:
    """With what the parameters need, inside an integral, limit or series as well as outside."""
    setting = Setting(context).where_defined(statement)
    for node in (node for side in statement.args for node in pointwise(side)):
        if is_open(node) and node.op in BINDERS and setting.is_real(node):
            body, variable, over = node.args
            needed = (fact for fact in requirements(body) if variable.key not in fact.unknowns)
            setting = setting.assuming(*needed, *requirements(over))
    return setting

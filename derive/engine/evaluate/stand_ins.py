"""For a statement that has no value, one that has, and that must hold if its proof is right."""

from derive.engine.evaluate.space import STATEMENTS
from derive.expr.tree import Expr, Op, add

_NO_VALUE = STATEMENTS | {Op.TUPLE, Op.SET, Op.RANGE, Op.INTERVAL, Op.DOTS, Op.UNSTATED}
_MAX_NESTING = 3


def with_functions(expr: Expr) -> Expr:
    """Nothing is known of an operator but that it gives equal results for equal operands."""

    def called(node: Expr) -> Expr:
        if node.op is not Op.OPERATOR:
            return node
        return Expr(Op.CALL, tuple(_operands(node)), f"⟨{node.name}⟩")

    return expr.transform(called) if expr.has(Op.OPERATOR) else expr


def _operands(node: Expr) -> list[Expr]:
    def parts(arg: Expr) -> list[Expr]:
        is_set = arg.op is Op.CONSTANT and arg.name not in "πeγi"
        return _operands(arg) if arg.op in _NO_VALUE or is_set else [arg]

    return [part for arg in node.args for part in parts(arg)]


def as_slopes(statement: Expr) -> Expr | None:
    """An equation, differentiated until it has no antiderivative; None if that cannot be done."""
    for _ in range(_MAX_NESTING):
        if not statement.has(Op.ANTIDERIVATIVE):
            return statement
        variables = {x for side in statement.args for x in _variables(side)}
        if statement.name != "=" or len(variables) != 1:
            return None
        left, right = (_slope(side, *variables) for side in statement.args)
        if left is None or right is None:
            return None
        statement = statement.with_args((left, right))
    return None


def _variables(expr: Expr) -> list[Expr]:
    """That of each outermost antiderivative; after a substitution, those of the point."""
    if expr.op is Op.ANTIDERIVATIVE:
        return [expr.args[1]]
    if expr.op is Op.AT and expr.args[0].op is Op.ANTIDERIVATIVE:
        return [node for node in expr.args[2].walk() if node.op is Op.SYMBOL]
    return [x for arg in expr.args if arg.has(Op.ANTIDERIVATIVE) for x in _variables(arg)]


def _slope(expr: Expr, x: Expr) -> Expr | None:
    """It must be linear in its antiderivatives, with constant coefficients."""
    if not expr.has(Op.ANTIDERIVATIVE):
        return Expr(Op.DERIVATIVE, (expr, x))
    if expr.op is Op.ANTIDERIVATIVE:
        return expr.args[0]
    first, *others = expr.args
    if expr.op is Op.AT and first.op is Op.ANTIDERIVATIVE and first.args[1] == others[0]:
        return expr.with_args((first.args[0], *others)) * Expr(Op.DERIVATIVE, (others[1], x))
    if expr.op is Op.ADD:
        terms = [slope for term in expr.args if (slope := _slope(term, x))]
        return add(terms) if len(terms) == len(expr.args) else None
    moving = [arg for arg in expr.args if x.key in arg.unknowns or arg.has(Op.ANTIDERIVATIVE)]
    is_linear = expr.op is Op.MUL or (expr.op in (Op.NEG, Op.DIV) and moving[0] is first)
    if not is_linear or len(moving) > 1 or (slope := _slope(moving[0], x)) is None:
        return None
    return expr.with_args(slope if arg is moving[0] else arg for arg in expr.args)

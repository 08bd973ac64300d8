"""A logarithm whose base is not written."""

from derive.expr.tree import Expr


def in_base(expr: Expr, base: Expr) -> Expr:
    return expr.transform(lambda n: n.with_args((*n.args, base)) if is_bare_log(n) else n)


def is_bare_log(node: Expr) -> bool:
    return node.name == "log" and len(node.args) == 1 and node.style != "ln"

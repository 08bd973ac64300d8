from derive.model.context import Context
from derive.model.expr import Expr
from derive.model.outcome import Counterexample


def prove(statement: Expr, context: Context) -> str | None:
    return None


def refute(statement: Expr, context: Context) -> Counterexample | None:
    return None

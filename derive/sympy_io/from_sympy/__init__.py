"""Read SymPy expressions into `Expr`. No string is ever parsed."""

from derive.expr.tree import Expr, Op
from derive.sympy_io.from_sympy import matrices, operators, probability, scalars, statements
from derive.sympy_io.from_sympy.reader import Reader, as_sympy, plain
from derive.sympy_io.from_sympy.unknowns import NotSupported, Unknowns

__all__ = ["NotSupported", "Unknowns", "as_sympy", "from_sympy"]

MAX_NODES = 200_000

_RULES = {op.value: plain(op) for op in Op}  # a Held node may name an Op
_RULES |= scalars.RULES | operators.RULES | matrices.RULES | probability.RULES | statements.RULES
_NODE_RULES = (
    scalars.NODE_RULES | probability.NODE_RULES | matrices.NODE_RULES | statements.NODE_RULES
)


def from_sympy(expression: object, unknowns: Unknowns | None = None) -> Expr:
    """Expressions read with the same `unknowns` name their symbols alike, and record them there."""
    try:
        expr = Reader(unknowns or Unknowns(), _RULES, _NODE_RULES).read(as_sympy(expression))
        if expr.size() > MAX_NODES:
            raise NotSupported(f"the expression has more than {MAX_NODES:,} parts")
    except RecursionError:
        raise NotSupported("the expression is nested too deeply") from None
    return expr

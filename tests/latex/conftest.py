import pytest

from derive.expr.tree import Op
from derive.latex import Macros, Names, lay_out, readings

INFIX = {Op.ADD: "+", Op.MUL: "·", Op.DIV: "/", Op.POW: "^"}


def terse(expr):
    """A tree with every grouping shown: `(2·x)`, `x[i]` for a member, `#e` for a constant."""
    args = [terse(arg) for arg in expr.args]
    if expr.op in INFIX:
        return f"({INFIX[expr.op].join(args)})".replace("+-", "-")
    if expr.style == "unread":
        return f"«{expr.name}»" + (f"({','.join(args)})" if args else "")
    match expr.op:
        case Op.NUMBER | Op.SYMBOL:
            return expr.name
        case Op.CONSTANT:
            return "#" + expr.name
        case Op.NEG:
            return "-" + args[0]
        case Op.UNSTATED:
            return "?"
        case Op.RELATION:
            return expr.name.join(args)
        case Op.RANGE:
            return "..".join(args)
        case Op.MEMBER:
            return f"{expr.name}[{','.join(args)}]"
        case Op.TUPLE:
            return f"<{','.join(args)}>"
        case Op.CALL | Op.FUNCTION:
            return f"{expr.name}({','.join(args)})"
    return f"{expr.op.name}{expr.name and ':' + expr.name}({','.join(args)})"


@pytest.fixture
def read():
    """Every reading of one operand, the usual one first. Names are given as `values="x y"`."""

    def read(text, preamble="", imaginary="", **sets):
        names = Names(
            imaginary=imaginary, **{kind: frozenset(s.split()) for kind, s in sets.items()}
        )
        (formula,) = lay_out(text, 0, Macros().defining(preamble)).formulas
        (operand,) = formula.operands
        return [terse(reading.expr) for reading in readings(operand, names)]

    return read


@pytest.fixture
def show():
    return terse

"""Whether an expression is certainly defined, and continuous, throughout a setting.

Unknown functions are taken to be smooth, as everywhere in the engine.
"""

from derive.engine.prove.logic.literals import Literal, certain, literal
from derive.engine.prove.logic.polynomials import whole_exponent
from derive.engine.prove.logic.setting import INFINITIES, Setting
from derive.expr.context import Trait
from derive.expr.functions import about
from derive.expr.tree import UNSTATED, Expr, Op

_WITH_COMPLEX_POLES = ("atan", "acot", "asinh", "tanh", "coth", "sech", "csch")
_ALWAYS = frozenset(
    (Op.ADD, Op.NEG, Op.MUL, Op.SYMBOL, Op.NUMBER, Op.CONSTANT, Op.CALL, Op.DERIVATIVE)
)


def is_continuous(expr: Expr, x: Expr, setting: Setting) -> bool:
    """In x; the parts without x need only be defined."""
    if expr.ops <= _ALWAYS:
        return True
    if expr.op in (Op.SUM, Op.PRODUCT) and expr.args[2].op is Op.RANGE:
        if any(end in INFINITIES for end in expr.args[2].args):
            return x.key not in expr.unknowns
        body, _, inner = setting.inside(expr)
        is_stepwise = x.key in expr.args[2].unknowns and not setting.context.has_trait(
            x.key, Trait.INTEGER
        )
        return not is_stepwise and is_continuous(body, x, inner)
    if expr.op is Op.AT:
        return expr.args[0].op is Op.DERIVATIVE and is_continuous(expr.args[2], x, setting)
    if expr.op not in _ALWAYS and expr.op not in (Op.DIV, Op.POW, Op.ROOT, Op.FUNCTION):
        return x.key not in expr.unknowns
    if not all(is_continuous(arg, x, setting) for arg in expr.args):
        return False
    if expr.op in _ALWAYS or (whole_exponent(expr) or 0) > 0:
        return True
    return any(all(map(setting.shows, way)) for way in _safeguards(expr, x, setting))


def _safeguards(node: Expr, x: Expr, setting: Setting) -> list[list[Literal]]:
    """Alternatives, each enough for one node to be continuous in its arguments."""
    is_index = setting.context.has_trait(x.key, Trait.INTEGER)
    match node:
        case Expr(Op.DIV, (_, bottom)):
            return [[literal(bottom, "≠")]]
        case Expr(Op.POW, (base, exponent)):
            is_steady = x.key not in exponent.unknowns or is_index
            if is_steady and setting.is_integer(exponent):
                return [[literal(exponent, "≥")], [literal(base, "≠")]]
            return [[literal(base, ">")], [literal(base, "≥"), literal(exponent, ">")]]
        case Expr(Op.ROOT, (inner, degree)):
            is_odd = degree.rational is not None and degree.rational % 2 == 1
            return [[literal(degree, ">"), *([] if is_odd else [literal(inner, "≥")])]]
        case Expr(Op.FUNCTION, (inner, base), "log"):
            return [[literal(inner, ">"), literal(base, ">"), literal(base - 1, "≠")]]
        case Expr(Op.FUNCTION, _, name) if name in _WITH_COMPLEX_POLES and not setting.is_real(
            node
        ):
            return []
        case Expr(Op.FUNCTION, (inner,), "sign") if x.key in node.unknowns:
            return [[literal(inner, "≠")]]
        case Expr(Op.FUNCTION, args) if not (row := about(node)).jumps and node.name != "binomial":
            return [certain(fact for arg in args for fact in (row.regular or row.domain)(arg))]
        case Expr(Op.FUNCTION) if x.key in node.unknowns:
            return []
    return [[]]


def is_defined(expr: Expr, setting: Setting) -> bool:
    return is_continuous(expr, UNSTATED, setting)

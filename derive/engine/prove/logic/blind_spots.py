"""Points at which an expression has a value, and its normal form has none.

The normal form writes xⁿ⁻¹ as xⁿ/x, Γ(x + 2) as (x + 1)Γ(x + 1), and pieces over one denominator.
An identity carries over to the points that this leaves out, but an arrow or a sign need not.
"""

from collections.abc import Iterator
from dataclasses import replace

from derive.engine.prove.algebra import Algebra
from derive.engine.prove.logic.case import Case
from derive.engine.prove.logic.literals import literal
from derive.engine.prove.logic.polynomials import pointwise
from derive.engine.prove.logic.setting import Setting
from derive.engine.prove.lowering.parts import unconditional
from derive.expr.substitution import substitute
from derive.expr.tree import ZERO, Expr, Op

_GAMMAS = frozenset(("gamma", "factorial", "binomial", "beta", "digamma"))


def may_hide_a_pole(case: Case, setting: Setting) -> bool:
    """Whether a Γ, a product or pieces have a normal form that is not seen to be defined."""
    return any(_may_hide(node, setting) for goal in case.goals for node in pointwise(goal.expr))


def _may_hide(node: Expr, setting: Setting) -> bool:
    algebra = setting.algebra
    if node.op is Op.PRODUCT:  # it may become a power, or the exponential of a sum of logarithms
        return 0 in algebra.signs(node) and algebra.simplified(node).has(Op.SUM, Op.POW)
    if node.op is not Op.CASES and not _seems_to_vanish(node, setting):
        return False
    parts = list(pointwise(algebra.simplified(node)))
    needs = [literal(part.args[1], "≠") for part in parts if part.op is Op.DIV]
    needs += [literal(part.args[0], ">") for part in parts if part.name in ("gamma", "digamma")]
    return not all(map(setting.shows, needs))


def _seems_to_vanish(node: Expr, setting: Setting) -> bool:
    """Γ has no zero, so one in its normal form meets a pole. The facts may be as blind to it."""
    is_gamma = node.op is Op.FUNCTION and node.name in _GAMMAS
    return is_gamma and 0 in Algebra(replace(setting.context, facts=())).signs(node)


def at_zero_bases(case: Case, setting: Setting) -> Iterator[Case]:
    """The case again for each base of a symbolic power, with that base 0."""
    exprs = [goal.expr for goal in case.goals]
    powers = dict.fromkeys(node for expr in exprs for node in expr.walk() if _is_symbolic(node))
    parts = unconditional(*exprs) if powers else []
    free = frozenset[str]().union(*(expr.unknowns for expr in exprs))
    for base in dict.fromkeys(node.args[0] for node in powers):
        if base.unknowns <= free and 0 in setting.algebra.signs(base):
            exponents = (node.args[1] for node in powers if node.args[0] == base and node in parts)
            part = _with_zero(case, base).knowing(*(literal(e, "≥") for e in exponents))
            yield replace(part, goals=(literal(base, "="), *part.goals))


def _is_symbolic(node: Expr) -> bool:
    return node.op is Op.POW and node.args[1].rational is None and bool(node.args[0].unknowns)


def _with_zero(case: Case, base: Expr) -> Case:
    return case.rewritten(lambda expr: substitute(expr, {base: ZERO}))

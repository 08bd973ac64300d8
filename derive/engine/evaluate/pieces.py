"""Functions that are given in pieces, where a ball may lie across two."""

from __future__ import annotations

from flint import arb, fmpq

from derive.engine.evaluate.frame import Frame, Truth
from derive.engine.evaluate.matrices import Value
from derive.engine.evaluate.point import Env
from derive.engine.evaluate.scalars import (
    NOUGHT,
    UNIT,
    Imprecise,
    Scalar,
    Undefined,
    span,
)
from derive.expr.tree import Expr, Op


def cases(at: Frame, node: Expr, env: Env) -> Value:
    for k in range(0, len(node.args), 2):
        holds = at.truth(node.args[k + 1], env)
        if holds is Truth.TRUE:
            return at.value(node.args[k], env)
        if holds is not Truth.FALSE:
            value, rest = at.value(node.args[k], env), node.args[k + 2 :]
            # An integral needs only a bound on the sliver where two pieces meet.
            other = at.value(Expr(Op.CASES, rest), env) if rest or not at.coarse else value
            return _either(value, other, env)
    raise Undefined("none of the cases applies")


def indicator(at: Frame, node: Expr, env: Env) -> Value:
    holds = at.truth(node.args[0], env)
    if holds in (Truth.TRUE, Truth.FALSE):
        return UNIT if holds is Truth.TRUE else NOUGHT
    return _either(NOUGHT, UNIT, env)


def _either(a: Value, b: Value, env: Env) -> Scalar:
    """Both pieces at once, which says nothing of a derivative or a continuation."""
    if not all(type(x) in (fmpq, arb) for x in (a, b, *env.values())):
        raise Imprecise("a condition could not be decided")
    return span(a, b)

"""A formula that is given for some arguments says nothing of the others."""

from collections.abc import Iterator, Sequence

from derive.engine import holds
from derive.engine.unfolding import unfold
from derive.expr.context import Context
from derive.expr.substitution import substitute
from derive.expr.tree import BINDERS, FALSE, INFINITY, ONE, REALS, ZERO, Expr, Op, relation
from derive.page.scope.ledger import Defined

_CLOSED = {"<": "≤", ">": "≥"}


def is_overstepped(defined: Defined, exprs: Sequence[Expr], context: Context) -> bool:
    """Whether its uses in `exprs` cannot all lie in its domain."""
    others = Context(definitions=tuple(d for d in context.definitions if d != defined.definition))
    needs = {need: None for expr in exprs for need in _needs(unfold(expr, others), defined)}
    if needs.keys() <= set(context.facts) or (tuple(needs) == defined.domain and not context.facts):
        return False
    absurd = Expr(Op.IMPLIES, (Expr(Op.AND, tuple(needs)), relation(ZERO, "=", ONE)))
    return FALSE in needs or holds(absurd, Context(facts=context.facts))


def _needs(expr: Expr, defined: Defined) -> Iterator[Expr]:
    if (values := defined.definition.match(expr)) is not None:
        yield from (substitute(condition, values) for condition in defined.domain)
    for need in (need for part in expr.args for need in _needs(part, defined)):
        is_bound = expr.op in BINDERS and expr.args[1].key in need.unknowns
        yield from _at_ends(need, expr) if is_bound else [need]


def _at_ends(need: Expr, binder: Expr) -> Iterator[Expr]:
    """An integral or a limit only comes close to its ends."""
    _, variable, over = binder.args
    ends = {Op.RANGE: over.args, Op.UNSTATED: ()}.get(over.op, (over,))
    if binder.op not in (Op.SUM, Op.PRODUCT, Op.AT):
        if need.name == "≠":
            return
        need = Expr(need.op, need.args, _CLOSED.get(need.name, need.name))
    for end in (-INFINITY, INFINITY) if over == REALS else ends:
        reached = substitute(need, {variable: end})
        low, high = reached.args[:: -1 if need.name in ">≥" else 1]
        if INFINITY not in end.walk():
            yield reached
        elif need.name in "<≤>≥" and (low == INFINITY or high == -INFINITY):
            yield FALSE

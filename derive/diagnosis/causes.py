"""Name the reasoning behind a wrong equality, where it follows a well-known pattern."""

from collections.abc import Callable, Iterator
from itertools import islice

from derive.diagnosis.tree import joined, replaced, sites, size, unsigned, with_arg
from derive.model.expr import ZERO, Expr, Op
from derive.notation import to_text

MAX_RULES_TRIED = 60
MAX_RULE_SIZE = 24
MAX_INNER_FUNCTIONS = 6

Agree = Callable[[Expr, Expr], bool]

_SPREAD_OVER = {
    **dict.fromkeys((Op.FUNCTION, Op.ROOT, Op.NORM, Op.DET, Op.TRACE, Op.TRANSPOSE), (0,)),
    **dict.fromkeys((Op.DERIVATIVE, Op.INTEGRAL, Op.ANTIDERIVATIVE, Op.SUM, Op.PRODUCT), (0,)),
    **dict.fromkeys((Op.EXPECTATION, Op.VARIANCE), (0,)),
    Op.POW: (0, 1),
    Op.DIV: (1,),
}


def false_rule(left: Expr, right: Expr, agree: Agree) -> str | None:
    """The false rule that, used once in either direction, gives this step."""
    for start, end in ((left, right), (right, left)):
        uses = ((site, new) for site in sites(start) for new in _temptations(site.node))
        for site, new in islice(uses, MAX_RULES_TRIED):
            if size(site.node) <= MAX_RULE_SIZE and agree(replaced(start, site.path, new), end):
                return f"a false rule: {to_text(site.node)} is not {to_text(new)}"
    return None


def _temptations(node: Expr) -> Iterator[Expr]:
    for k in _SPREAD_OVER.get(node.op, ()):
        inner = node.args[k]
        if inner.op in (Op.ADD, Op.MUL, Op.DIV) and inner.rational is None:
            pieces = [with_arg(node, k, unsigned(arg)) for arg in inner.args]
            signed = [-p if a.op is Op.NEG else p for a, p in zip(inner.args, pieces, strict=True)]
            yield Expr(inner.op, tuple(signed))
            if inner.op is Op.ADD and node.name == "log":
                yield pieces[0] / pieces[1] if signed[1].op is Op.NEG else joined(Op.MUL, pieces)
    match node:
        case Expr(Op.POW, (Expr(Op.POW, (base, a)), b)):
            yield base ** (a + b)
        case Expr(Op.MUL, (Expr(Op.POW, (base, a)), Expr(Op.POW, (same, b)))) if base == same:
            yield base ** (a * b)
        case Expr(Op.ADD, (Expr(Op.DIV, (a, b)), Expr(Op.DIV, (c, d)))):
            yield (a + c) / (b + d)
        case Expr(Op.ROOT, (Expr(Op.POW, (base, power)), degree)) if power == degree:
            yield base


def forgotten_derivative(task: Expr, written: Expr, corrected: Expr, agree: Agree) -> Expr | None:
    """The derivative of something inside `task` that is the factor which `written` lacks."""
    for derivative in (node for node in task.walk() if node.op is Op.DERIVATIVE):
        body, variable = derivative.args
        for inner in islice(_inner_functions(body, variable), MAX_INNER_FUNCTIONS):
            slope = derivative.with_args((inner, variable))
            if agree(written * slope, corrected) and not agree(slope, ZERO):
                return slope
    return None


def _inner_functions(body: Expr, variable: Expr) -> Iterator[Expr]:
    for node in body.walk():
        if node.op in (Op.FUNCTION, Op.POW, Op.ROOT, Op.CALL):
            yield from (arg for arg in node.args if arg.args and arg != variable and arg.unknowns)

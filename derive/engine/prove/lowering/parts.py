"""The parts of an expression as it is written: its factors, divisors, steps and random letters."""

from collections.abc import Iterator

from derive.expr.context import Context, Trait
from derive.expr.functions import about
from derive.expr.tree import BINDERS, MOMENTS, ONE, Expr, Op

CHANCE = (*MOMENTS, Op.PROBABILITY)
DIFFERENTIAL = (Op.DERIVATIVE, Op.ANTIDERIVATIVE)  # what holds at a point says nothing of these

_VANISHING_WITH_FIRST = (Op.DIV, Op.POW, Op.ROOT, Op.PRODUCT, Op.DET)
_LOG, _ABS = (Op.FUNCTION, "log"), (Op.FUNCTION, "abs")


def written_factors(expr: Expr) -> list[Expr]:
    """The factors of a product or quotient as it stands; a divisor comes as its reciprocal."""
    match expr:
        case Expr(Op.MUL, factors):
            return [inner for factor in factors for inner in written_factors(factor)]
        case Expr(Op.DIV, (top, bottom)):
            return [*written_factors(top), *(ONE / factor for factor in written_factors(bottom))]
        case Expr(Op.NEG, (inner,)):
            return [-ONE, *written_factors(inner)]
    return [] if expr == ONE else [expr]


def unconditional(*exprs: Expr) -> list[Expr]:
    """The parts that must be defined if the wholes are, children first, and each once."""
    visited: dict[tuple[Expr, frozenset[str]], None] = {}

    def visit(expr: Expr, bound: frozenset[str]) -> None:
        if expr.op not in (Op.CASES, *DIFFERENTIAL):
            inner = bound | {expr.args[1].key} if expr.op in BINDERS else bound
            for arg in expr.args:
                if (arg, inner) not in visited:
                    visit(arg, inner)
        visited[expr, bound] = None

    for expr in exprs:
        visit(expr, frozenset())
    return list(dict.fromkeys(part for part, bound in visited if not part.unknowns & bound))


def steps(expr: Expr) -> Iterator[Expr]:
    """The parts whose values leap: the conditions of pieces, signs, floors and the like."""
    for node in expr.find(Op.CASES, Op.INDICATOR, Op.FUNCTION):
        if node.op is Op.CASES:
            yield from node.args[1::2]
        elif node.op is Op.INDICATOR or about(node).jumps:
            yield node


def divisor(node: Expr) -> Expr | None:
    if node.op is Op.POW and (node.args[1].rational or 0) < 0:
        return node.args[0]
    return node.args[1] if node.op is Op.DIV else None


def nonzero(expr: Expr) -> Iterator[Expr]:
    """The factors of its divisors and logarithms, which must not be zero or singular."""
    nodes, seen = [expr], {expr}
    for node in nodes:  # each once: a derivative of high order shares most of its parts
        nodes += (new := [arg for arg in node.args if arg not in seen])
        seen.update(new)
    pending = list(filter(None, map(divisor, nodes)))
    pending += [node.args[0] for node in nodes if (node.op, node.name) == _LOG]
    while pending:
        part = pending.pop()
        if part.op in (Op.MUL, Op.NEG):
            pending += part.args
        elif part.op in _VANISHING_WITH_FIRST or (part.op, part.name) == _ABS:
            pending.append(part.args[0])
        else:
            yield part


def is_endless(domain: Expr) -> bool:
    """Whether the range of a sum or an integral is written to reach infinity."""
    return any(node.op is Op.CONSTANT and node.name in "∞ℕℤℚℝℂ" for node in domain.walk())


def random_keys(expr: Expr, context: Context) -> frozenset[str]:
    return frozenset(key for key in expr.unknowns if context.has_trait(key, Trait.RANDOM))

"""Which letters under an expectation are random, where the page does not say."""

from collections.abc import Iterator

from derive.expr.context import Context, Trait
from derive.expr.names import has_hat
from derive.expr.tree import MOMENTS, Expr, Op

_NOISE = frozenset("εϵξ")


def random_keys(exprs: list[Expr], context: Context, constants: frozenset[str]) -> set[str]:
    """What stands alone in a moment is random, as is a capital or an estimate never seen outside
    one. A moment that is still of nothing random makes its other letters so."""
    moments = [node for expr in exprs for node in expr.walk() if node.op in MOMENTS]
    operands = [a for m in moments for a in m.args[: 2 if m.op is Op.COVARIANCE else 1]]
    outside = {key for expr in exprs for key in _outside(expr)}
    found = {key for key in context.declarations if context.has_trait(key, Trait.RANDOM)}
    found |= {
        operand.key for operand in operands if operand.op in (Op.SYMBOL, Op.MEMBER)
    } - constants
    given = (part for m in moments for part in m.args[2 if m.op is Op.COVARIANCE else 1 :])
    subjects = (part.args[0] if part.op is Op.RELATION else part for part in given)
    found |= {subject.key for subject in subjects if subject.key[:1].isupper()} - constants
    # The N of a sum up to N is a size, though it is a capital, or stands in a subscript ε₁,…,ε_N.
    counts = {
        key
        for m in moments
        for total in m.find(Op.SUM, Op.PRODUCT)
        for key in total.args[2].unknowns
    }
    for m in moments:
        found |= {key for key in _values(m) - counts if key in _measure(m) or key in _NOISE}
    for operand in operands:
        found |= set(filter(_looks_random, _values(operand) - outside - constants - counts))
    for operand in operands:
        if not _values(operand) & found:
            found |= (_values(operand) - outside or _values(operand)) - constants
    return found


def _measure(moment: Expr) -> str:
    """The letter that a subscript names: the x of x ∼ p."""
    return moment.name.partition("∼")[0].strip()


def _values(expr: Expr) -> set[str]:
    members = (node for node in expr.walk() if node.op is Op.MEMBER)
    indices = {key for member in members for index in member.args for key in index.unknowns}
    return {key for key in expr.unknowns - indices if not key.endswith("()")}


def _looks_random(key: str) -> bool:
    return key[0].isupper() or has_hat(key)


def _outside(expr: Expr) -> Iterator[str]:
    if expr.op not in MOMENTS:
        yield expr.key
        for part in expr.args:
            yield from _outside(part)

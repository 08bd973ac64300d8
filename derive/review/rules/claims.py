"""Whether the author claims that a step holds. Most equals signs define or demand instead."""

from derive.expr.tree import ZERO, Expr, Op
from derive.review.page.cues import Stance
from derive.review.page.definitions import LETTERS, QUANTITIES
from derive.review.reading.dependence import letter
from derive.review.rules.question import Question
from derive.review.rules.strangers import leaked_indices, undeclared

_EVALUATED = (
    *(Op.DERIVATIVE, Op.ANTIDERIVATIVE, Op.INTEGRAL, Op.BETWEEN),
    *(Op.LIMIT, Op.SUM, Op.PRODUCT),
)
_NAMES = (*LETTERS, Op.CALL, Op.ENTRY, *QUANTITIES)
INTRODUCED_AS = {
    Stance.HYPOTHESIS: "a hypothesis",
    Stance.CONDITION: "a condition",
    Stance.PROBLEM: "an equation to solve",
    Stance.DISOWNED: "the text shows it as a mistake",
}


def is_asserted(question: Question) -> bool:
    """After "Then" or "We have", with every unknown declared."""
    if question.insisted:
        return True
    return question.stance is Stance.ASSERTED and not undeclared(question.known)


def is_requirement(question: Question) -> bool:
    """A constant opposite unknowns, as where a derivative is set to zero."""
    if question.is_arrow:
        return False
    written, unfolded = question.statement.args, question.known.unfolded
    for constant, other in zip(written, reversed(unfolded), strict=True):
        if not constant.unknowns and other.unknowns:
            demands = question.stance in (Stance.PROBLEM, Stance.HYPOTHESIS)
            inequality = question.step.sign not in "=≈"
            plain = question.first and other.op is not Op.DERIVATIVE
            if constant == ZERO or inequality or (constant.rational and (demands or plain)):
                return True
    return False


def why_no_claim(question: Question) -> str | None:
    """The reason to take a step as given, or None if its author claims it."""
    left, right = question.statement.args
    if question.insisted:
        return None
    if question.stance is Stance.DISOWNED:
        return INTRODUCED_AS[Stance.DISOWNED]
    if question.is_arrow:
        return None
    if left.op is right.op is Op.NUMBER and question.step.sign == "=":
        return "two plain numbers, as in a contradiction or a change of units"
    if question.first and is_asserted(question) and not _is_bare(question.known.unfolded[0]):
        return None
    if is_requirement(question):
        return "a condition on its unknowns"
    if not question.first:
        return "an equation between two formulas" if _is_balance(question) else None
    if question.stance in INTRODUCED_AS:
        return INTRODUCED_AS[question.stance]
    if question.restates:
        rewritten = question.stance is Stance.REWRITTEN or leaked_indices(question.known)
        return None if rewritten else "a new definition, which replaces the earlier one"
    return None if is_evaluation(question) else "an equation that is stated, not derived"


def _is_balance(question: Question) -> bool:
    """In y = 2x + 1 = 5 − x neither side has anything to work out, and neither copies the other."""
    sides = question.statement.args
    if question.step.sign != "=" or not question.last or question.known.unfolded != sides:
        return False
    left, right = map(_plain_terms, sides)
    if not (left and right) or question.stance in (Stance.ASSERTED, Stance.REWRITTEN):
        return False
    is_sum = any(side.op is Op.ADD for side in sides)
    if is_sum and (len(question.statement.unknowns) > 1 or question.statement.has(Op.DIV)):
        return False  # it may be taking out a factor, or a common denominator
    is_copy = not {*left.values()}.isdisjoint(right.values())
    return not is_copy and len({*left, *right}) > 1 and all(side.unknowns for side in sides)


def _plain_terms(side: Expr) -> dict[frozenset[str], Expr]:
    """A sum's unsigned terms by their letters; empty if it could be tidied, or has a bracket."""
    found = {}
    for term in side.args if side.op is Op.ADD else (side,):
        unsigned = term.args[0] if term.op is Op.NEG else term
        leaves = [node for node in unsigned.walk() if not node.args]
        is_tidy = len(leaves) - len(term.unknowns) <= 1 and term.unknowns not in found
        if not (is_tidy and unsigned.ops <= {Op.NUMBER, Op.SYMBOL, Op.MUL, Op.DIV}):
            return {}
        found[term.unknowns] = unsigned
    return found


def _is_bare(expr: Expr) -> bool:
    """A name, or something like E[X] or ∂y/∂x that is made of nothing but a name."""
    if expr.op in (Op.DERIVATIVE, Op.EXPECTATION, Op.VARIANCE, Op.COVARIANCE):
        return all(map(_is_bare, expr.args))
    return expr.op in _NAMES and expr.op is not Op.PROBABILITY


def is_differential_equation(question: Question) -> bool:
    """dy/dx = −ky poses a problem, whatever formula y had before."""
    left, right = question.statement.args
    bodies = (node.args[0] for node in left.walk() if node.op is Op.DERIVATIVE)
    letters = {body.key for body in bodies if body.op in LETTERS}
    return bool(letters & (right.unknowns | question.varying))


def is_evaluation(question: Question) -> bool:
    """Whether the left side is arithmetic, or holds something explicit to work out."""
    written, (left, right) = question.statement.args, question.known.unfolded
    if not written[0].unknowns and not written[0].has(Op.MATRIX, *QUANTITIES):
        return written[0].op is not Op.NUMBER or not right.unknowns
    if written[0].op is Op.CALL and written[0].key != left.key:  # a defined function, at a point
        return written[1].op is not Op.NUMBER and written[0].key not in written[1].unknowns
    if is_differential_equation(question):
        return False
    shown = {letter(n.args[0].key) for n in written[1].walk() if n.op is Op.DERIVATIVE}
    if question.known.supposed & set(map(letter, left.unknowns)) - shown:
        return False  # it differentiates a letter that has no formula, and does not say so
    if left.op is not Op.DERIVATIVE and any(key.endswith("()") for key in left.unknowns):
        return False  # an equation for an unknown function
    nodes = [node for node in left.walk() if node.op in _EVALUATED]
    explicit = (n.op is Op.SUM or n.args[0] == n.args[1] or not _is_bare(n.args[0]) for n in nodes)
    return written[0].has(*_EVALUATED) and any(explicit)

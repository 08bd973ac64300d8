"""Other ways to read a step that fails as written. They add no fact, and so may prove it."""

from dataclasses import replace
from decimal import Decimal

from derive.engine.prepare import prepare
from derive.expr.context import Context
from derive.expr.substitution import fresh, substitute
from derive.expr.tree import IMAGINARY, PI, Expr, Op, relation, symbol
from derive.model.step import Result
from derive.review.reading.dependence import letter
from derive.review.reading.differentials import CONSTANT
from derive.review.rules.operators import expectations, held_partials, laplace
from derive.review.rules.question import Question, Rescue

_CIRCULAR = ("sin", "cos", "tan", "cot", "sec", "csc")
BASE_NOTE = "log is read in base "


def rounded(question: Question) -> Result | None:
    sides = [as_decimal(side) for side in question.statement.args]
    unsigned = (side.args[0] if side.op is Op.NEG else side for side in sides)
    if question.step.sign == "=" and any(s.op is Op.NUMBER and "." in s.name for s in unsigned):
        return question.agreed(relation(sides[0], "≈", sides[1]), "to the digits shown")
    return None


def as_decimal(node: Expr) -> Expr:
    """33% is 0.33, and as likely to be rounded."""
    if node.style != "%" or node.args[0].op is not Op.NUMBER:
        return node
    return Expr(Op.NUMBER, name=f"{Decimal(node.args[0].name).scaleb(-2):f}")


def imaginary_unit(question: Question) -> Result | None:
    for name in sorted(question.statement.unknowns & {"i", "j"} - question.known.declared):
        members = (node for node in question.statement.walk() if node.op is Op.MEMBER)
        if not any(name in member.unknowns for member in members):
            statement = substitute(question.statement, {symbol(name): IMAGINARY})
            return question.agreed(statement, f"{name} is read as the imaginary unit")
    return None


def degrees(question: Question) -> Result | None:
    """Where the sign for them is left out: sin 30, arctan 1 = 45, 180 − 60 = 120°."""
    is_sum = not question.statement.has(Op.FUNCTION)

    def in_radians(node: Expr) -> Expr:
        if is_sum and node.style == "°":
            return node.args[0]
        if node.name in ("asin", "acos", "atan") and not question.statement.unknowns:
            return node * 180 / PI
        angle = node.args[0].rational if node.name in _CIRCULAR and node.args else None
        return node.with_args([node.args[0] * PI / 180]) if angle and abs(angle) >= 10 else node

    statement = question.statement.transform(in_radians)
    if statement == question.statement:
        return None
    return question.agreed(statement, "angles are read in degrees")


def log_base(question: Question) -> Result | None:
    if not question.refuted or not any(map(_is_bare_log, question.statement.walk())):
        return None
    for base in question.bases:
        if result := question.agreed(in_base(question.statement, base), BASE_NOTE + base.name):
            return result
    return None


def in_base(expr: Expr, base: Expr) -> Expr:
    return expr.transform(lambda n: n.with_args((*n.args, base)) if _is_bare_log(n) else n)


def _is_bare_log(node: Expr) -> bool:
    return node.name == "log" and len(node.args) == 1 and node.style != "ln"


def up_to_a_constant(question: Question) -> Result | None:
    if (problem := without_constants(question)) is None:
        return None
    names = ", ".join(variable.name for variable in chain_variables(question))
    return question.agreed(problem[0], f"up to what does not depend on {names}", problem[1])


def without_constants(question: Question) -> tuple[Expr, Context] | None:
    """`+ const` and ∝ speak of the variables of the function that opens the chain: the step says
    that the sides' difference, or ratio, is the same at any two points."""
    variables = chain_variables(question)
    if not (variables and has_free_constant(question)):
        return None
    problem = prepare(question.statement, question.context)
    moved = {v: fresh(v.name, problem.statement.unknowns) for v in variables}
    (left, right), context = problem.statement.args, _doubled(problem.context, moved)
    if not all(side.unknowns & {v.key for v in variables} for side in (left, right)):
        return None
    far_left, far_right = substitute(left, moved), substitute(right, moved)
    if question.step.sign == "∝":
        statement = relation(left / right, "=", far_left / far_right)
    else:
        statement = relation(left - far_left, "=", right - far_right)
    return statement, replace(context, lenient=question.context.lenient)


def has_free_constant(question: Question) -> bool:
    if question.step.sign == "∝":
        return True
    if question.opening and question.opening.op is Op.ANTIDERIVATIVE:
        return question.step.sign == "=" and not question.statement.has(Op.ANTIDERIVATIVE)
    terms = (t for side in question.statement.args if side.op is Op.ADD for t in side.args)
    names = [t.name for t in terms if t.op in (Op.SYMBOL, Op.MEMBER)]
    loose = (name for name in names if name not in question.known.declared)
    return question.step.sign == "=" and any(map(CONSTANT.fullmatch, loose))


def chain_variables(question: Question) -> list[Expr]:
    """The w of a chain that opens with f(w), log q(w), p(w | x) or ∫ … dw."""
    opening = question.opening
    if opening is not None and opening.op is Op.ANTIDERIVATIVE:
        return [opening.args[1]]
    while opening is not None and (opening.op is Op.NEG or opening.name == "log"):
        opening = opening.args[0]
    if opening is None or opening.op not in (Op.CALL, Op.PROBABILITY):
        return []
    arguments = opening.args if opening.op is Op.CALL else opening.args[0].args
    present = {letter(key) for side in question.known.unfolded for key in side.unknowns}
    return [a for a in arguments if a.op is Op.SYMBOL and a.key in present]


def _doubled(context: Context, moved: dict[Expr, Expr]) -> Context:
    declared = context.declarations
    copies = {new.key: declared[old.key] for old, new in moved.items() if old.key in declared}
    facts = (substitute(fact, moved) for fact in context.facts)
    return context.declaring(copies).assuming(*(f for f in facts if f not in context.facts))


READINGS: tuple[Rescue, ...] = (
    rounded,
    up_to_a_constant,
    imaginary_unit,
    degrees,
    log_base,
    held_partials,
    laplace,
    expectations,
)

"""The usual meanings of operators that the engine does not know. They may prove a step, but
since an author may mean something else by them, they never make one wrong."""

from contextlib import suppress
from dataclasses import replace

from derive.engine.unfolding import unfold
from derive.expr.context import Trait
from derive.expr.tree import INFINITY, MOMENTS, ZERO, Expr, Op, function, number, relation, symbol
from derive.latex import ReadError, read_formula
from derive.model.step import Result
from derive.review.reading.dependence import HELD
from derive.review.rules.question import Question

_LAPLACE, _INVERSE = "ℒ", "ℒ⁻¹"
_PIECEWISE = ("abs", "sign", "min", "max", "floor", "ceil", "mod")
_FAR = 1000  # any half-line of s will do, and far out the integrals are quick to evaluate
_STATE = frozenset("FGHSTUVPp")  # of which only two are independent
_S, _T = symbol("s"), symbol("t")


def _is(node: Expr, name: str) -> bool:
    return node.op is Op.OPERATOR and node.name == name


def held_partials(question: Question) -> Result | None:
    """(∂F/∂V)_T is the plain derivative, if F's formula is in V and T, and constants."""

    def plain(node: Expr) -> Expr:
        if not _is(node, HELD):
            return node
        body, variable = node.args[0].args
        named = variable.unknowns.union(*(held.unknowns for held in node.args[1:]))
        letters = unfold(body, question.context).unknowns
        return node.args[0] if letters & _STATE <= named <= letters else node

    if not question.statement.has(Op.OPERATOR):
        return None
    statement = question.statement.transform(plain)
    if statement == question.statement:
        return None
    return question.agreed(statement, "every other letter of the formula is held constant")


def laplace(question: Question) -> Result | None:
    """An inverse transform is checked by transforming both sides."""
    if not question.statement.has(Op.OPERATOR) or question.step.sign != "=":
        return None
    names = {node.name for node in question.statement.walk() if node.op is Op.OPERATOR}
    if not names <= {_LAPLACE, _INVERSE}:
        return None
    sides = [side.transform(_written_out) for side in question.statement.args]
    statement = question.statement.with_args(
        map(_transformed, sides) if _INVERSE in names else sides
    )
    # What is analytic in s holds wherever it converges, if it holds on a half-line.
    if any("s" in node.unknowns and _is_piecewise(node) for node in statement.walk()):
        return None
    rates = (symbol(key) for key in sorted(statement.unknowns - {"s", "t"}) if key.isalpha())
    numbers = sum(int(node.rational or 0) for node in statement.walk() if node.op is Op.NUMBER)
    large = [relation(_S, ">", bound) for bound in (number(_FAR + numbers), *rates)]
    note = "ℒ is read as the Laplace transform from t to s, where it converges"
    return question.agreed(statement, note, question.context.assuming(*large))


def _is_piecewise(node: Expr) -> bool:
    return node.op in (Op.CASES, Op.INDICATOR) or node.name in _PIECEWISE


def _written_out(node: Expr) -> Expr:
    return _integral(node.args[0]) if _is(node, _LAPLACE) and len(node.args) == 1 else node


def _integral(signal: Expr) -> Expr:
    whole = Expr(Op.RANGE, (ZERO, INFINITY))
    return Expr(Op.INTEGRAL, (function("exp", -_S * _T) * signal, _T, whole))


def _transformed(side: Expr) -> Expr:
    inverses = [part for part in side.args if part.has(Op.OPERATOR)]
    scaled = side.op is Op.MUL and len(inverses) == 1 and side.unknowns.isdisjoint("t")
    if _is(side, _INVERSE) and len(side.args) == 1:
        return side.args[0]
    if inverses and side.op in (Op.ADD, Op.NEG):
        return side.with_args(map(_transformed, side.args))
    if scaled:
        return side.with_args(_transformed(p) if p in inverses else p for p in side.args)
    return _integral(side)


def expectations(question: Question) -> Result | None:
    """An expectation that names its distribution is a sum or an integral against it."""
    if not question.statement.has(Op.EXPECTATION):
        return None
    binders = [n for n in question.statement.walk() if n.op in (Op.SUM, Op.INTEGRAL)]

    def written_out(node: Expr) -> Expr:
        density = _density(node.name) if node.op is Op.EXPECTATION and len(node.args) == 1 else None
        if density is None:
            return node
        body = density * node.args[0]
        for variable in density.args[0].args:
            usual = Expr(Op.SUM, (body, variable, symbol(f"range of {variable.name}")))
            like = next((binder for binder in binders if binder.args[1] == variable), usual)
            body = like.with_args((body, *like.args[1:]))
        return body

    statement = question.statement.transform(written_out)
    if statement == question.statement:
        return None
    declared = question.context.declarations
    plain = {key: replace(d, traits=d.traits - {Trait.RANDOM}) for key, d in declared.items()}
    context = question.context if statement.has(*MOMENTS) else question.context.declaring(plain)
    return question.agreed(statement, "an expectation is written out against its density", context)


def _density(measure: str) -> Expr | None:
    """From z∼q, z∼q(z | x), q(z) or Z | X."""
    variable, drawn, source = measure.partition("∼")
    if drawn:
        text = source if "(" in source else f"{source}({variable})"
    else:
        text = measure if "(" in measure or "|" not in measure else f"P({measure})"
    with suppress(ReadError):
        density = read_formula(text)
        values = density.args[0].args if density.op is Op.PROBABILITY else ()
        if values and all(value.op is Op.SYMBOL for value in values):
            return density
    return None

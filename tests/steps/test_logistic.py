"""The verdicts on the logistic-regression notes, and checks of them that bypass the engine."""

import math
import random
from functools import cache
from importlib import import_module
from pathlib import Path

import mpmath
import pytest

from derive.derivations import bundled, review_bundled, review_python_file
from derive.engine import decide
from derive.expr.printing import to_text
from derive.expr.tree import TWO, Expr, Op, relation, symbol
from derive.model.outcome import Proved, Refuted, Undecided
from derive.model.settings import Settings
from derive.report.terminal import plain_diagnostic

NOTES = ("log-rules", "cost", "gradient", "first-attempt")


@cache
def report(name):
    return review_bundled(name, Settings())


def line_of(result):
    return int(result.step.citation.rpartition(":")[2])


def faults(steps):
    """Each wrong step's line in the notes, with the line that it inherits from."""
    lines = {result.step.place: line_of(result) for result in steps}
    return [(line_of(r), lines.get(r.inherited_from)) for r in steps if r.verdict == "wrong"]


def notes():
    return [result for name in NOTES for result in report(name).steps]


def test_two_mistakes_and_three_steps_that_inherit_one():
    assert faults(notes()) == [(12, None), (27, None), (30, 27), (32, 27), (44, 27)]


def test_the_other_displayed_steps_are_proved():
    proved = [line_of(result) for result in notes() if result.verdict == "proved"]
    assert len([line for line in proved if line != 5]) == 45
    assert {5, 58} <= set(proved)
    rest = {(line_of(r), r.verdict) for r in notes() if r.verdict not in ("proved", "wrong")}
    assert rest == {(3, "given"), (5, "given"), (6, "given"), (59, "unchecked")}


@pytest.mark.parametrize("name", ["first-attempt-repaired", "loss"])
def test_every_claim_is_proved(name):
    assert set(report(name).counts) == {"proved", "given"}


def test_the_repaired_attempt_reaches_the_same_gradient():
    assert report("first-attempt-repaired").steps[-1].step.right.expr == gradient().step.right.expr


def test_the_mistakes_are_explained():
    twelve, twenty_seven = (result for name in NOTES for result in report(name).mistakes)
    assert "−4x/(2x² + 3)" in plain_diagnostic(twelve)
    assert "sign" in twenty_seven.reason


def test_flipping_line_58_is_a_third_mistake(tmp_path):
    folder = Path(import_module("derive.steps").__file__).parent
    text = (folder / "first_attempt.py").read_text(encoding="utf-8")
    flipped = text.replace("y[i] * x_j * h(x[i]) * e", "y[i] * -x_j * h(x[i]) * e")
    (tmp_path / "flipped.py").write_text(flipped.replace("from .", "from derive.steps."), "utf-8")
    steps = review_python_file(tmp_path / "flipped.py", Settings()).steps
    assert faults(steps) == [(27, None), (30, 27), (32, 27), (44, 27), (58, None)]


def test_lines_stay_as_the_author_wrote_them():
    sides = {side.text for r in notes() for side in (r.step.left, r.step.right)}
    assert {"log(eᵃ)", "(1/x) · 1", "0 + ∂/∂θⱼ e^(−θᵀx⁽ⁱ⁾)"} <= sides
    assert any("log(1) −" in side for side in sides)
    assert [line_of(r) for r in notes() if r.step.left.expr == r.step.right.expr] == [40]


def test_bare_derive_shows_logistic_regression():
    shown = [name for name, bare in bundled().items() if bare]
    assert shown == [*NOTES, "first-attempt-repaired", "loss"]


def point(seed):
    """Three examples with two features. The labels need not be 0 or 1 for these steps to hold."""
    generator = random.Random(seed)

    def numbers(count):
        return [mpmath.mpf(generator.uniform(0.2, 1.5)) for _ in range(count)]

    return {
        **dict(zip("axy", numbers(3), strict=True)),
        "m": 3,
        "n": 2,
        "i": 1,
        "j": 2,
        "θ": mpmath.matrix(numbers(2)),
        "x^": [mpmath.matrix(numbers(2)) for _ in range(3)],
        "y^": numbers(3),
    }


def value(expr, at, definitions):
    """Evaluate with mpmath alone; a derivative is a central difference."""

    def of(part, **changed):
        return value(part, at | changed, definitions)

    match expr.op, expr.args:
        case Op.SUM, [body, index, _]:
            return sum(of(body, **{index.name: k}) for k in range(1, at["m"] + 1))
        case Op.DERIVATIVE, [body, variable]:
            step = mpmath.mpf(10) ** -6
            name, shift = variable.name, step
            if variable.op is Op.ENTRY:
                name, shift = "θ", step * mpmath.eye(2)[:, of(variable.args[1]) - 1]
            above, below = (of(body, **{name: at[name] + s * shift}) for s in (1, -1))
            return (above - below) / (2 * step)
    args = [of(arg) for arg in expr.args]
    for definition in definitions:
        if definition.head.key == expr.key:
            names = [parameter.name for parameter in definition.parameters]
            return of(definition.body, **dict(zip(names, args, strict=True)))
    return OPERATIONS[expr.op](expr.name, at, *args)


def product(*factors):
    found = math.prod(factors)
    return found[0] if isinstance(found, mpmath.matrix) and len(found) == 1 else found


OPERATIONS = {
    Op.NUMBER: lambda name, at: mpmath.mpf(name),
    Op.SYMBOL: lambda name, at: at[name],
    Op.MEMBER: lambda name, at, k: at[name][k - 1],
    Op.ENTRY: lambda name, at, vector, k: vector[k - 1],
    Op.CALL: lambda name, at, x: 2 + mpmath.sin(x),
    Op.FUNCTION: lambda name, at, x: getattr(mpmath, name)(x),
    Op.ADD: lambda name, at, *terms: sum(terms),
    Op.NEG: lambda name, at, x: -x,
    Op.MUL: lambda name, at, *factors: product(*factors),
    Op.DIV: lambda name, at, top, bottom: top / bottom,
    Op.POW: lambda name, at, base, exponent: base**exponent,
    Op.TRANSPOSE: lambda name, at, x: x.T,
}


def agree(left, right, context):
    at = point(0)
    return abs(value(left, at, context.definitions) - value(right, at, context.definitions)) < 1e-7


def gradient():
    return report("gradient").steps[-2]


def claims():
    for name in NOTES:
        for working in import_module("derive.steps." + name.replace("-", "_")).page.workings:
            before = working.start
            for line in [] if working.defines else working.lines:
                if line.expr:
                    yield before, line.expr, line.context
                before = line.expr


def test_the_proved_gradient_matches_finite_differences():
    working = import_module("derive.steps.gradient").page.workings[-1]
    assert to_text(working.start) == "∂/∂θⱼ J(θ)"
    assert agree(working.start, gradient().step.right.expr, working.lines[-1].context)


def test_every_verdict_matches_finite_differences():
    judged = [r.verdict == "proved" for r in notes() if r.verdict in ("proved", "wrong")]
    assert [agree(*claim) for claim in claims()] == judged


def mutants(expr):
    """With one sign, factor or index changed, or one term dropped."""
    if expr.op is Op.NEG:
        yield expr.args[0]
    if expr.op in (Op.MUL, Op.FUNCTION):
        yield TWO * expr
    if expr.op is Op.ADD:
        yield Expr(Op.ADD, expr.args[1:]) if len(expr.args) > 2 else expr.args[1]
    if expr.op is Op.MEMBER and expr.args == (symbol("i"),):
        yield expr.with_args([symbol("j")])
    for k, arg in enumerate(expr.args):
        for changed in mutants(arg):
            yield expr.with_args([*expr.args[:k], changed, *expr.args[k + 1 :]])


def test_no_mutant_that_changes_the_value_passes():
    generator, refuted, tried = random.Random(0), 0, 0
    for left, right, context in (claim for claim in claims() if agree(*claim)):
        candidates = list(mutants(right))
        for mutant in generator.sample(candidates, min(len(candidates), 4)):
            if not agree(left, mutant, context):
                outcome = decide(relation(left, "=", mutant), context)
                assert isinstance(outcome, Refuted | Undecided), to_text(mutant)
                refuted += isinstance(outcome, Refuted)
                tried += 1
    assert tried > 120
    assert refuted > 0.95 * tried


def test_no_step_is_proved_from_premises_that_clash():
    j = symbol("j")
    for left, right, context in list(claims())[::5]:
        clashing = context.assuming(relation(j, ">", TWO), relation(j, "<", TWO))
        assert not isinstance(decide(relation(left, "=", right), clashing), Proved)

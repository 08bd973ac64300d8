"""Each line of statements/*.txt, given to the provers alone, with no sampling to back them up.

A line is `facts :: statement`, under a heading that says what must become of it. Besides formulas,
a fact may be `int n`, `rand X`, `complex z`, `mat A rows columns traits`, or `all …` for every i.
"""

from pathlib import Path

import pytest

from derive.engine.prepare import prepare
from derive.engine.prove import calculus, logic
from derive.engine.prove.lowering import lower
from derive.expr.context import Context, Declaration, Definition, Shape, Trait
from derive.expr.tree import UNSTATED, Expr, Op, symbol
from derive.latex import read_formula

TRAITS = {"int": Trait.INTEGER, "rand": Trait.RANDOM, "complex": Trait.COMPLEX}


def problem(line):
    given, _, text = line.rpartition(" :: ")
    statement, facts = read_formula(text), []
    declared = dict.fromkeys(sorted(statement.unknowns), Declaration())
    for fact in filter(None, given.split(";")):
        match fact.split():
            case [kind, *names] if kind in TRAITS:
                declared |= dict.fromkeys(names, Declaration(traits=frozenset({TRAITS[kind]})))
            case ["mat", name, rows, columns, *traits]:
                shape = Shape(read_formula(rows), read_formula(columns))
                declared[name] = Declaration(shape, frozenset(map(Trait, traits)))
            case ["all", formula]:
                facts.append(Expr(Op.FORALL, (read_formula(formula), symbol("i"), UNSTATED)))
            case _:
                facts.append(read_formula(fact))
    prepared = prepare(statement, Context(declared, facts=tuple(facts)))
    return prepared.statement, prepared.context


def lines(*headings):
    for path in sorted((Path(__file__).parent / "statements").glob("*.txt")):
        heading = None
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            if line.strip("[]") in ("proved", "refuted", "unproved", "unrefuted"):
                heading = line.strip("[]")
            elif line and heading in headings:
                yield pytest.param(line, id=f"{path.stem}:{number}")


def is_proved(line):
    statement, context = problem(line)
    if statement.op is not Op.RELATION:
        return bool(logic.prove(statement, context))
    return any(
        calculus.prove(goal, scalars, with_sympy=False)
        if goal.name == "="
        else logic.prove(goal, scalars)
        for goal, scalars in lower(statement, context)
    )


def counterexample(line):
    statement, context = problem(line)
    return (calculus if statement.name == "=" else logic).refute(statement, context)


@pytest.mark.parametrize("line", list(lines("proved")))
def test_true_statement_is_proved(line):
    assert is_proved(line)


@pytest.mark.parametrize("line", list(lines("refuted", "unproved")))
def test_false_statement_is_not_proved(line):
    assert not is_proved(line)


@pytest.mark.parametrize("line", list(lines("refuted")))
def test_false_statement_is_refuted(line):
    assert counterexample(line)


@pytest.mark.parametrize("line", list(lines("unrefuted")))
def test_statement_with_a_true_reading_is_not_refuted(line):
    assert counterexample(line) is None


def test_lost_and_spurious_solutions_are_named():
    left, right = map(read_formula, ("x^2 = 3x", "(x - 3)(x + 1) = 0"))
    lost, spurious = logic.compare_solutions(left, right, Context())
    assert lost == (read_formula("x = 0"),)
    assert spurious == (read_formula("x = -1"),)


def test_a_free_integer_in_a_general_solution_is_not_a_counterexample():
    assert counterexample(r"int k :: \sin x = 0 \iff x = k\pi") is None


def test_an_unstated_condition_for_convergence_is_not_a_mistake():
    series = read_formula(r"\sum_{k=0}^\infty r^k = \frac{1}{1-r}")
    positive = Context(facts=(read_formula("r > 0"),))
    assert calculus.refute(series, positive) is None
    assert calculus.refute(series, positive.declaring({"r": Declaration()})).left == "∞"


@pytest.mark.parametrize(("power", "holds"), [("3", True), ("2", False)])
def test_substitution_in_an_antiderivative(power, holds):
    defined = Context(definitions=(Definition(symbol("u"), read_formula("x^2 + 1")),))
    step = prepare(read_formula(rf"\int 2x (x^2+1)^3 dx = \int u^{power} du"), defined)
    assert bool(calculus.prove(step.statement, step.context, with_sympy=False)) is holds
    assert bool(calculus.refute(step.statement, step.context)) is not holds

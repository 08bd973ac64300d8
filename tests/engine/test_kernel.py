"""What the kernel promises, whichever prover is behind it."""

import ast
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import pytest

import derive
from derive.engine import decide, is_impossible, kernel
from derive.engine.prepare import prepare
from derive.engine.prospects import has_stray
from derive.engine.prove.algebra import Algebra
from derive.expr.context import Context, Declaration, Definition, Shape
from derive.expr.printing import to_text
from derive.expr.tree import ONE, TWO, UNSTATED, Expr, Op, function, number, relation, symbol
from derive.latex import Names, read_formula
from derive.model import outcome

NAMES = Names(functions=frozenset("fg"))


def read(text):
    return read_formula(text, NAMES)


def decided(statement, *facts, define=()):
    equations = map(read, define)
    definitions = tuple(
        Definition(head, body, tuple(arg for arg in head.args if arg.unknowns))
        for head, body in (equation.args for equation in equations)
    )
    return decide(read(statement), Context({}, definitions, tuple(map(read, facts))))


def test_only_the_kernel_proves_or_refutes():
    package = Path(derive.__file__).parent
    builders = {
        path.relative_to(package).as_posix()
        for path in package.rglob("*.py")
        if "Proved" in (text := path.read_text("utf-8")) or "Refuted" in text
        for node in ast.walk(ast.parse(text))
        if isinstance(node, ast.Call)
        and ast.unparse(node).startswith(("Refuted(", "object.__new__(Proved"))
    }
    assert builders == {"engine/kernel.py"}


def test_a_proof_says_what_it_proves_and_cannot_be_moved():
    proof = decided("|x| = x", "x > 0")
    assert (proof.statement, proof.context.facts) == (read("|x| = x"), (read("x > 0"),))
    with pytest.raises(TypeError, match="only the kernel"):
        replace(proof, statement=read("|x| = -x"))


def test_evaluation_overrules_a_faulty_prover(monkeypatch):
    monkeypatch.setattr(kernel, "by_algebra", lambda *_: "faulty")
    assert decided("x = x").method == "faulty"
    assert isinstance(decided("(x+1)^2 = x^2 + 1"), outcome.Refuted)


@pytest.mark.parametrize(
    "problem",
    [
        (r"\log(-x^2) = 7",),
        (r"\frac{y}{x - x} = \frac{y}{x - x}",),
        (r"\log(-x^2) = \log(-x^2)",),
        (r"\sqrt{x-2} \sqrt{1-x} = \sqrt{1-x} \sqrt{x-2}",),
        ("x = x", "y = 0", "y = 1"),
        ("x = x + 1", "x > 1", "x < 0"),
    ],
)
def test_nothing_is_proved_vacuously(problem):
    assert isinstance(decided(*problem), outcome.Undecided)


def test_a_narrowed_domain_is_reported():
    assert list(map(to_text, decided(r"\log(x^2) = 2 \log x").narrowed)) == ["x > 0"]
    assert decided(r"2 \log x = \log(x^2)").narrowed == ()


def test_a_proof_names_only_the_facts_that_bear_on_it():
    proof = decided("|u| = u", "x > 0", "z > 0", define=["u = 2x"])
    assert list(map(to_text, proof.using)) == ["u = 2x", "x > 0"]


@pytest.mark.parametrize(
    ("definition", "true", "false"),
    [
        (r"f(t) = \int_0^1 x t \, dx", "2 f(x) = x", "3 f(x) = 1"),
        (r"f(t) = \frac{d}{dx} (t x^2)", "f(x) = 2 x^2", "f(x) = 3 x^2"),
        (r"f(x) = \frac{d}{dx} x^3", "f(2) = 12", "f(2) = 0"),
        ("f(t) = x t", "f'(x) = x", "f'(x) = 2x"),
        ("u = x^2", r"\frac{d}{dx} u = 2x", r"\frac{d}{dx} u = 0"),
        ("u = x^2", r"\frac{d}{du} u^2 = 2 x^2", r"\frac{d}{du} u^2 = 4 x^3"),
        ("x = 3", r"\sum_{x=1}^2 x = x", r"\sum_{x=1}^2 x = 6"),
        ("a_1 = 5", r"\sum_{i=1}^2 a_i = a_2 + 5", r"\sum_{i=1}^2 a_i = 10"),
    ],
)
def test_definitions_unfold_without_capture(definition, true, false):
    assert isinstance(decided(true, define=[definition]), outcome.Proved)
    assert isinstance(decided(false, define=[definition]), outcome.Refuted)


def test_definitions_that_double_at_each_level_are_refused():
    names = [symbol(f"v{k}") for k in range(60)]
    definitions = tuple(Definition(a, b * b + b) for a, b in pairwise(names))
    statement = read("x = 1").with_args((names[0], names[1]))
    assert decide(statement, Context(definitions=definitions)).spent


def test_definitions_that_build_on_one_another_are_each_unfolded_once():
    names = [Expr(Op.MEMBER, (number(k),), "a") for k in range(17)]
    sums = map(Definition, names[2:], map(Expr.__add__, names, names[1:]))
    statement = relation(names[16], "=", read("610 a_0 + 987 a_1"))
    proof = decide(statement, Context(definitions=tuple(sums)))
    assert len(proof.using) == 15 and not prepare(statement, proof.context).context.facts


def test_a_bound_vector_keeps_its_shape():
    context = Context({"x": Declaration(Shape(TWO, ONE))})
    over = r"\int_{\mathbb{R}^2} e^{-x^T x} %s \, dx"
    statement = read(over % r"x^T x x^T x" + " = " + over % r"\operatorname{tr}(x x^T)^2")
    assert "x" in prepare(statement, context).context.declarations


def test_deeply_nested_unknown_functions_stay_small():
    nested = "f(" * 30 + "x" + ")" * 30
    assert isinstance(decided(f"{nested} + 1 = 1 + {nested}"), outcome.Proved)


def test_a_fact_about_every_index_is_applied_only_so_often():
    fact = Expr(Op.FORALL, (read(r"a_k \le \prod_{j=1}^k (1 + a_j)"), symbol("k"), UNSTATED))
    assert not Algebra(Context(facts=(fact,))).holds(read("a_n < 0"))


@pytest.mark.parametrize(
    ("statement", "facts", "expected"),
    [
        (r"\mathcal{L}(f(t)) = F(s) + F(2s)", (), True),
        (r"2x + c = x + x", (), True),
        (r"2x + c = x + x", ("c = 0",), False),
        (r"2x + c = x + x", ("c > 0",), True),
        (r"\frac{d}{dx} (x + c) = x/x", (), False),
        (r"\int 2x dx = x^2 + C", (), False),
    ],
)
def test_a_stray_is_written_once_and_tied_to_nothing(statement, facts, expected):
    assert has_stray(read(statement), tuple(map(read, facts))) is expected


def test_zeta_is_not_evaluated_where_that_would_never_end():
    names = Names(imaginary="i")
    far = function("zeta", read_formula(r"\frac12 + 10^{20} i", names))
    assert isinstance(decide(relation(far, "=", ONE), Context()), outcome.Undecided)


def test_a_premise_with_a_stray_can_be_impossible():
    positive = Context(facts=(read("x > 0"), read("y > 0")))
    assert is_impossible(read("x + 2y = -1"), positive)
    assert not is_impossible(read("x - 2y = -1"), positive)

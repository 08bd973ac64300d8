import pytest

from derive import check_text
from derive.engine import holds
from derive.expr.context import Context, Declaration, Shape, Trait
from derive.expr.shapes import ShapeError, infer_shapes, shape_of
from derive.expr.tree import ONE, UNSTATED, Op, symbol
from derive.latex import read_formula

n, p = symbol("n"), symbol("p")
STATED = Context(
    {
        "A": Declaration(Shape(n, n)),
        "X": Declaration(Shape(n, p)),
        "w": Declaration(Shape(p, ONE)),
        "y": Declaration(Shape(n, ONE)),
    }
)


def inferred(text, context=Context()):  # noqa: B008
    (statement,), context = infer_shapes([read_formula(text)], context)
    return statement, context


@pytest.mark.parametrize(
    ("text", "vectors", "matrices"),
    [
        (r"\theta^T x + b", "x θ", ""),
        (r"(X^T X + \lambda I) w = X^T y", "w y", "X"),
        (r"\|Y - X\Theta\|^2", "Y Θ", "X"),
        (r"(AB)^{-1} = B^{-1} A^{-1}", "", "A B"),
        (r"A + u v^T = A^T", "u v", "A"),
        (r"\frac{1}{N} \sum_{i=1}^N x_i x_i^T", "x_", ""),
        (r"e^{-\theta^T x^{(i)}} (-x_j^{(i)})", "x^_ θ", ""),
        (r"a^T (X - \mu) = (X - \mu)^T a", "X a μ", ""),
        (r"(Ax)_i", "x", "A"),
        (r"k T^{-1} + P V", "", ""),
    ],
)
def test_use_shows_what_a_letter_is(text, vectors, matrices):
    shapes = {key: d.shape for key, d in sorted(inferred(text)[1].declarations.items())}
    assert [k for k, s in shapes.items() if s.rows != ONE == s.columns] == vectors.split()
    assert [k for k, s in shapes.items() if ONE not in s] == matrices.split()


def test_a_sum_of_entries_gives_the_length():
    _, context = inferred(r"\theta^T x = \sum_{j=1}^n \theta_j x_j")
    assert context.shape("x") == (n, ONE)


def test_bars_are_a_determinant_and_a_bare_i_is_the_identity():
    statement, _ = inferred(r"|A + I|", STATED)
    assert statement.op is Op.DET
    assert statement.args[0].args[1].args == (n,)


def test_a_product_from_row_to_column_is_a_number():
    assert shape_of(inferred(r"X y^T y w", STATED)[0], STATED) == (n, ONE)


@pytest.mark.parametrize("text", ["X y", "w + y", r"\operatorname{tr}(X)", "X^{-1}", "X w = w"])
def test_stated_shapes_that_clash_are_reported(text):
    with pytest.raises(ShapeError):
        inferred(text, STATED)


def test_a_guess_that_fails_is_no_finding_and_no_proof(proves):
    assert not proves("x^T A = A x")
    assert not proves(r"\mathbf{A}\mathbf{x} = \mathbf{x}\mathbf{A}")
    assert not proves(r"\|AB\| = \|A\|\|B\|")
    assert not proves(r"\|A\|_2^2 = \operatorname{tr}(A^T A)")
    assert not proves(r"\mathbf{A}\mathbf{B} = \mathbf{B}\mathbf{A}")


def test_a_complex_inner_product_is_not_symmetric():
    vector = Declaration(Shape(n, ONE), frozenset({Trait.COMPLEX}))
    context = Context({"u": vector, "v": vector})
    claim = read_formula(r"\langle u, v \rangle = \langle v, u \rangle")
    assert not holds(claim, context)
    assert holds(read_formula(r"\|2u\|^2 = 4\|u\|^2"), context)


def test_stated_matrices_do_not_shrink_to_fit_a_guess():
    matrices = Context(dict.fromkeys("AB", Declaration(Shape(UNSTATED, UNSTATED))))
    chain = map(read_formula, ("y = (A + B)^2", "(A + B)^2 = A^2 + 2AB + B^2"))
    (_, expanded), context = infer_shapes(list(chain), matrices)
    assert not holds(expanded, context)


@pytest.mark.parametrize(("power", "is_true"), [("2", True), ("4", False)])
def test_a_range_that_was_left_out_gives_the_length(power, is_true):
    page = rf"$$d = \|x - y\|^2 = \sum_i (x_i - y_i)^{power}$$"
    assert check_text(page).steps[-1].verdict == ("proved" if is_true else "doubtful")

"""Print a random tree and read it again: the meaning is the same."""

from hypothesis import given, settings
from hypothesis import strategies as st

from derive.expr.printing import to_latex
from derive.expr.tree import PI, E, Expr, Op, function, number, summation, symbol
from derive.latex import Names, read_formula

LETTERS = ("a", "b", "x", "y", "n", "θ", "σ", "k_B", "x̄")
NAMES = Names(functions=frozenset({"f", "h_θ"}), values=frozenset({*LETTERS, "i", "w_", "x^_"}))
i, n, x = symbol("i"), symbol("n"), symbol("x")

leaves = st.one_of(
    st.sampled_from(LETTERS).map(symbol),
    st.integers(0, 120).map(number),
    st.sampled_from(
        [
            PI,
            E,
            Expr(Op.NUMBER, name="0.25"),
            Expr(Op.MEMBER, (i,), "w"),
            Expr(Op.MEMBER, (n - 1,), "w"),
            Expr(Op.MEMBER, (i, n), "x^"),
        ]
    ),
)


def branches(trees):
    def node(op, *args, name=""):
        return st.tuples(*args).map(lambda built: Expr(op, built, name))

    functions = st.sampled_from(["log", "exp", "sin", "tanh", "abs", "floor", "factorial", "gamma"])
    return st.one_of(
        *(node(op, trees, trees) for op in (Op.ADD, Op.MUL, Op.DIV, Op.POW, Op.ROOT)),
        *(node(op, trees) for op in (Op.NEG, Op.TRANSPOSE, Op.TRACE, Op.NORM, Op.EXPECTATION)),
        *(node(Op.CALL, trees, name=name) for name in ("f", "f'", "h_θ")),
        *(node(op, trees, st.just(x)) for op in (Op.DERIVATIVE, Op.ANTIDERIVATIVE)),
        node(Op.MUL, trees, trees, trees),
        node(Op.LIMIT, trees, st.just(x), leaves),
        node(Op.INTEGRAL, trees, st.just(x), node(Op.RANGE, leaves, leaves)),
        st.builds(function, functions, trees),
        st.builds(lambda body: summation(body, i, number(1), n), trees),
    )


def regrouped(tree):
    """One form for what differs only in grouping, in where a sign stands, or as exp from eˣ."""
    if tree.op is Op.FUNCTION and tree.name == "exp":
        return E ** tree.args[0]
    if tree.op is Op.NEG:
        return regrouped(Expr(Op.MUL, (symbol("-1"), *tree.args)))
    if tree.op not in (Op.ADD, Op.MUL):
        return tree
    args = [part for arg in tree.args for part in (arg.args if arg.op is tree.op else [arg])]
    return Expr(tree.op, tuple(args))


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.recursive(leaves, branches, max_leaves=8))
def test_a_printed_tree_reads_back(tree):
    printed = to_latex(tree)
    assert read_formula(printed, NAMES).transform(regrouped) == tree.transform(regrouped), printed

"""Least squares with a penalty on the weights has a solution in closed form."""

from derive.writing import (
    Derivation,
    Derivative,
    Eq,
    function,
    identity,
    matrix,
    norm,
    symbol,
    symbols,
    vector,
)

m, n = symbols("m n", integer=True, positive=True)
X, y, w = matrix("X", m, n), vector("y", m), vector("w", n)
penalty, J = symbol("λ", positive=True), function("J")
gram = X.T * X + penalty * identity(n)

page = Derivation("Ridge regression's normal equations")
page.define(J(w), norm(y - X * w) ** 2 + penalty * norm(w) ** 2, "the cost")

page.section("The gradient")
page.start(Derivative(J(w), w))
page.equals(
    Derivative((y - X * w).T * (y - X * w) + penalty * w.T * w, w),
    "a squared norm is an inner product",
)
page.equals(
    Derivative(y.T * y - 2 * w.T * X.T * y + w.T * gram * w, w),
    "multiply out; the two cross terms are the same number",
)
page.equals(-2 * X.T * y + 2 * gram * w, "the matrix of the quadratic form is symmetric")

page.section("Where it vanishes")
page.start(Eq(-2 * X.T * y + 2 * gram * w, 0))
page.iff(Eq(gram * w, X.T * y), "the normal equations")
page.iff(Eq(w, gram**-1 * X.T * y), "the penalty makes the matrix invertible")

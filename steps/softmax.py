"""The gradient of the cross-entropy of a softmax, by its scores."""

from derive.writing import (
    Derivation,
    Derivative,
    Eq,
    Family,
    Sum,
    exp,
    kronecker,
    log,
    symbols,
    vector,
)

n, i, j, k = symbols("n i j k", integer=True, positive=True)
z, y = vector("z", n), vector("y", n)
p = Family("p")
(L,) = symbols("L")
total = Sum(exp(z[k]), (k, 1, n))

page = Derivation("Softmax with cross-entropy")
page.assume(i <= n)
page.assume(j <= n)
page.define(p[i], exp(z[i]) / total, "the softmax of the scores")

page.section("The Jacobian of the softmax")
page.start(Derivative(p[i], z[j]))
page.equals(
    (kronecker(i, j) * exp(z[i]) * total - exp(z[i]) * exp(z[j])) / total**2,
    "the quotient rule; the numerator depends on the j-th score only if i = j",
)
page.equals(kronecker(i, j) * p[i] - p[i] * p[j], "each fraction is a softmax")
page.equals(p[i] * (kronecker(i, j) - p[j]), "take out the common factor")

page.section("The gradient of the loss")
page.define(L, -Sum(y[i] * log(p[i]), (i, 1, n)), "the cross-entropy")
page.assume(Eq(Sum(y[i], (i, 1, n)), 1))
page.start(Derivative(L, z[j]))
page.equals(-Sum(y[i] / p[i] * Derivative(p[i], z[j]), (i, 1, n)), "the chain rule, in each term")
page.equals(-Sum(y[i] * (kronecker(i, j) - p[j]), (i, 1, n)), "put in the Jacobian, and cancel")
page.equals(-y[j] + p[j] * Sum(y[i], (i, 1, n)), "the delta picks one term")
page.equals(p[j] - y[j], "the labels sum to 1")

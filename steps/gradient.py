"""The gradient of the cost, from its simplified form."""

from derive.writing import Derivation, Family

from ._logistic import (
    NOTES,
    J,
    cost,
    d,
    e,
    example,
    h,
    i,
    j,
    m,
    n,
    sigmoid,
    theta,
    total,
    x,
    x_j,
    y,
)

target = Family("target")

page = Derivation("The gradient", source=NOTES)
page.define(J(theta), cost, "the cost", line=3)
page.define(target[j], 1 / m * total((h(x[i]) - y[i]) * x_j), "the result to reach", line=5)
page.define(h(example), sigmoid, "the sigmoid", line=6)
page.assume(j >= 1, j <= n)

page.start(d(J(theta)), line=16)
page.equals(
    1 / m * total(e * -x_j / (1 + e) + (1 - y[i]) * x_j),
    "differentiate the simplified cost term by term",
)
page.equals(1 / m * total((-e / (1 + e) + 1 - y[i]) * x_j), "both terms share a factor")
page.equals(1 / m * total((1 / (1 + e) - y[i]) * x_j), "add the 1 to the fraction")
page.equals(1 / m * total((h(x[i]) - y[i]) * x_j), "that fraction is the sigmoid")
page.equals(target[j], "this is the stated target", line=5)

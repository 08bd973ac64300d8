"""The author's first attempt at the gradient, which differentiates the cost as it stands."""

from derive.writing import Derivation, log

from ._logistic import NOTES, d, e, example, h, i, j, n, sigmoid, x, x_j, y, z

page = Derivation("The first attempt", source=NOTES)
page.define(h(example), sigmoid, "the sigmoid", line=6)
page.assume(j >= 1, j <= n)

page.section("The exponential")
page.start(d(e), line=18)
page.equals(e * d(-z), "the chain rule")
page.equals(e * -x_j, "only one term of the inner product varies")

page.start(d(1 + e), line=24)
page.equals(0 + d(e), "a constant has no slope")
page.equals(e * -x_j, "as above")

page.section("The sigmoid")
page.start(d(1 / (1 + e)), line=25)
page.equals(d((1 + e) ** -1), "a reciprocal is a power")
page.equals(-1 * (1 + e) ** -2 * d(1 + e), "the power rule and the chain rule")

page.start(d(1 / (1 + e)), line=27)
page.equals(e * -x_j / (1 + e) ** 2, "put in the derivative of the denominator")

page.section("The log of the sigmoid")
page.start(d(log(1 / (1 + e))), line=28)
page.equals((1 + e) * d(1 / (1 + e)), "the chain rule")

page.start(d(log(1 / (1 + e))), line=30)
page.equals((1 + e) * (e * -x_j / (1 + e) ** 2), "put in the derivative of the sigmoid")
page.equals(e * -x_j / (1 + e), "cancel")

page.start(d(log(1 / (1 + e))), line=32)
page.equals((1 + e) * (e * -x_j / (1 + e) ** 2), "put in the derivative of the sigmoid")
page.equals(h(x[i]) * e * -x_j, "cancel, and recognise the sigmoid")

page.section("The log of one minus the sigmoid")
page.start(d(log(1 - h(x[i]))), line=36)
page.equals(d(log(1 - 1 / (1 + e))), "write the sigmoid out")
page.equals(d(log((1 + e) / (1 + e) - 1 / (1 + e))), "a common denominator", line=38)
page.equals(d(log(e / (1 + e))), "subtract")
page.equals(d(log(e / (1 + e))), "the same again", line=40)
page.equals((1 + e) / e * d(e / (1 + e)), "the chain rule")
page.equals((1 + e) / e * d(e * (1 / (1 + e))), "the quotient as a product", line=42)
page.equals(
    (1 + e) / e * (e * (e * -x_j / (1 + e) ** 2) + (e * -x_j) * (1 / (1 + e))),
    "the product rule, with the derivatives found above",
    line=44,
)
page.equals(
    (1 + e) / e * (e**2 * -x_j / (1 + e) ** 2 + e * -x_j / (1 + e)),
    "each term as one fraction",
    line=46,
)
page.equals(
    (1 + e) / e * (e**2 * -x_j / (1 + e) ** 2 + e * -x_j * (1 + e) / (1 + e) ** 2),
    "a common denominator",
    line=48,
)
page.equals(
    (1 + e) / e * ((e**2 * -x_j + e * -x_j * (1 + e)) / (1 + e) ** 2),
    "add the fractions",
    line=50,
)
page.equals((e * -x_j + -x_j * (1 + e)) / (1 + e), "cancel across the product", line=52)
page.equals(-x_j * (e + (1 + e)) / (1 + e), "both terms share a factor", line=54)
page.equals(-x_j * (2 * e + 1) / (1 + e), "collect like terms")
page.equals((-2 * x_j * e - x_j) / (1 + e), "multiply out", line=55)
page.equals((-2 * x_j * e - x_j) * h(x[i]), "recognise the sigmoid", line=57)

page.section("The two terms of the cost")
page.start(d(y[i] * log(h(x[i]))), line=58)
page.equals(y[i] * x_j * h(x[i]) * e, "the label is a constant factor")

page.start(d((1 - y[i]) * log(1 - h(x[i]))), line=59)
page.equals(..., "the notes break off here")

"""The route of the first attempt, followed to its end. This one is not in the notes."""

from derive.writing import Derivation, log

from ._logistic import J, cost, d, e, example, h, i, j, m, n, sigmoid, theta, total, x, x_j, y

page = Derivation("The first attempt, repaired and finished")
page.define(J(theta), cost, "the cost")
page.define(h(example), sigmoid, "the sigmoid")
page.assume(j >= 1, j <= n)

page.section("The sigmoid")
page.start(d(1 / (1 + e)))
page.equals(-1 * (1 + e) ** -2 * d(1 + e), "the power rule and the chain rule")
page.equals(-1 * (1 + e) ** -2 * (e * -x_j), "put in the derivative of the denominator")
page.equals(e * x_j / (1 + e) ** 2, "two minus signs make a plus")

page.section("The log of the sigmoid")
page.start(d(log(h(x[i]))))
page.equals((1 + e) * d(1 / (1 + e)), "the chain rule")
page.equals((1 + e) * (e * x_j / (1 + e) ** 2), "put in the derivative of the sigmoid")
page.equals(e * x_j / (1 + e), "cancel")
page.equals((1 - h(x[i])) * x_j, "recognise one minus the sigmoid")

page.section("The log of one minus the sigmoid")
page.start(d(log(1 - h(x[i]))))
page.equals((1 + e) / e * d(e * (1 / (1 + e))), "the chain rule")
page.equals(
    (1 + e) / e * (e * (e * x_j / (1 + e) ** 2) + (e * -x_j) * (1 / (1 + e))),
    "the product rule, with the derivatives found above",
)
page.equals((e * x_j - x_j * (1 + e)) / (1 + e), "add the fractions, and cancel")
page.equals(-x_j / (1 + e), "the exponentials cancel")
page.equals(-x_j * h(x[i]), "recognise the sigmoid")

page.section("The gradient")
page.start(d(J(theta)))
page.equals(
    -(1 / m) * total(y[i] * d(log(h(x[i]))) + (1 - y[i]) * d(log(1 - h(x[i])))),
    "differentiate term by term",
)
page.equals(
    -(1 / m) * total(y[i] * (1 - h(x[i])) * x_j - (1 - y[i]) * x_j * h(x[i])),
    "put in the two derivatives",
)
page.equals(-(1 / m) * total((y[i] - h(x[i])) * x_j), "the products of y and h cancel")
page.equals(1 / m * total((h(x[i]) - y[i]) * x_j), "take the minus sign inside")

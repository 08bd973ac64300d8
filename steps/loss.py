"""The loss in one line, the cost as its average, and why that cost is the one to minimise."""

from derive.writing import (
    Contains,
    Derivation,
    Derivative,
    Eq,
    Piecewise,
    Product,
    function,
    log,
    symbol,
    vector,
    written,
)

from ._logistic import J, example, i, m, n, sigmoid, theta, total, x, y

label = symbol("y")
f, loss = function("f"), function("Loss")
v = vector("v", n)
p, p_i = f(example), f(x[i])  # the predictions for any x, and for the i-th example

page = Derivation("The loss, the likelihood and convexity", source="simplified-cost.txt")
page.define(f(example), sigmoid, "the prediction", line=19)
page.define(
    loss(example, label),
    -(label * log(p) + (1 - label) * log(1 - p)),
    "the loss in one line",
    line=21,
)

page.section("One line for both labels")
with page.case(Eq(label, 1)):
    page.start(loss(example, label), line=29)
    page.equals(-(1 * log(p) + (1 - written(1)) * log(1 - p)), "put in the label")
    page.equals(-log(p), "the second term vanishes", line=33)

with page.case(Eq(label, 0)):
    page.start(loss(example, label), line=41)
    page.equals(-(0 * log(p) + (1 - written(0)) * log(1 - p)), "put in the label")
    page.equals(-log(1 - p), "the first term vanishes", line=45)

with page.case(Contains(label, {0, 1})):
    page.start(loss(example, label), line=47)
    page.equals(
        Piecewise((-log(p), Eq(label, 1)), (-log(1 - p), Eq(label, 0))),
        "the two cases together are the piecewise loss",
    )

page.section("The cost")
page.define(J(theta), 1 / m * total(loss(x[i], y[i])), "the average loss", line=51)
page.start(J(theta), line=59)
page.equals(
    1 / m * total(-y[i] * log(p_i) - (1 - y[i]) * log(1 - p_i)),
    "write the loss out",
)
page.equals(
    -(1 / m) * total(y[i] * log(p_i) + (1 - y[i]) * log(1 - p_i)),
    "one minus sign in front, for those of both terms",
    line=61,
)

page.section("Maximum likelihood")
page.start(-(1 / m) * log(Product(p_i ** y[i] * (1 - p_i) ** (1 - y[i]), (i, 1, m))), line=65)
page.equals(
    -(1 / m) * total(log(p_i ** y[i] * (1 - p_i) ** (1 - y[i]))),
    "the log of the Bernoulli likelihood, a product, is a sum",
)
page.equals(
    -(1 / m) * total(y[i] * log(p_i) + (1 - y[i]) * log(1 - p_i)),
    "the logs of a product and of a power",
)
page.equals(J(theta), "this is the cost")

page.section("Convexity")
page.start(v.T * Derivative(J(theta), theta, theta) * v, line=65)
page.equals(
    v.T * Derivative(1 / m * total((p_i - y[i]) * x[i]), theta) * v,
    "the Hessian is the derivative of the gradient",
)
page.equals(
    v.T * (1 / m * total(p_i * (1 - p_i) * x[i] * x[i].T)) * v,
    "the slope of the sigmoid is f(1 − f)",
)
page.equals(1 / m * total(p_i * (1 - p_i) * (v.T * x[i]) ** 2), "take v inside the sum")
page.at_least(0, "no factor is negative, whatever v is")

"""The cost of logistic regression, brought to a form that is easy to differentiate."""

from derive.writing import Derivation, log

from ._logistic import NOTES, J, cost, e, example, h, i, m, sigmoid, theta, total, x, y, z

page = Derivation("The cost, simplified", source=NOTES)
page.define(J(theta), cost, "the cost", line=3)
page.define(h(example), sigmoid, "the sigmoid", line=6)

page.start(J(theta), line=14)
page.equals(
    -(1 / m) * total(y[i] * log(h(x[i])) + (1 - y[i]) * log(1 - h(x[i]))),
    "the definition of J",
)
page.equals(
    -(1 / m) * total(y[i] * log(1 / (1 + e)) + (1 - y[i]) * log(1 - 1 / (1 + e))),
    "write the sigmoid out",
)
page.equals(
    -(1 / m) * total(y[i] * log(1 / (1 + e)) + (1 - y[i]) * log(e / (1 + e))),
    "one fraction inside the second log",
)
page.equals(
    -(1 / m) * total(y[i] * (log(1) - log(1 + e)) + (1 - y[i]) * log(e / (1 + e))),
    "split the first log of a quotient",
)
page.equals(
    -(1 / m) * total(-y[i] * log(1 + e) + (1 - y[i]) * log(e / (1 + e))),
    "log 1 is 0",
)
page.equals(
    -(1 / m) * total(-y[i] * log(1 + e) + (1 - y[i]) * log(e) - (1 - y[i]) * log(1 + e)),
    "split the second log of a quotient",
)
page.equals(
    -(1 / m) * total(-y[i] * log(1 + e) + (1 - y[i]) * -z - (1 - y[i]) * log(1 + e)),
    "log undoes exp",
)
page.equals(
    1 / m * total(y[i] * log(1 + e) + (1 - y[i]) * z + (1 - y[i]) * log(1 + e)),
    "negate each term instead of the sum",
)
page.equals(
    1 / m * total(log(1 + e) + (1 - y[i]) * z),
    "the two logs have weights that add up to 1",
)

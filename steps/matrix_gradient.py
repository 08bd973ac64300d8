"""The gradient of the logistic cost, for all examples and parameters at once."""

from derive.writing import (
    Derivation,
    Derivative,
    exp,
    function,
    log,
    matrix,
    ones,
    symbol,
    symbols,
    vector,
)

m, n = symbols("m n", integer=True, positive=True)
X, y, theta = matrix("X", m, n), vector("y", m), vector("θ", n)
z, sigma, J = symbol("z"), function("σ"), function("J")
scores = X * theta

page = Derivation("The logistic gradient in matrix form")
page.define(sigma(z), 1 / (1 + exp(-z)), "the sigmoid, taken entry by entry")
page.define(
    J(theta),
    -(1 / m) * (y.T * log(sigma(scores)) + (ones(m) - y).T * log(1 - sigma(scores))),
    "the cost, with one example in each row of X",
)

page.start(Derivative(J(theta), theta))
page.equals(
    Derivative(1 / m * (ones(m).T * log(1 + exp(scores)) - y.T * scores), theta),
    "log σ(z) is z − log(1 + eᶻ), and log(1 − σ(z)) is −log(1 + eᶻ)",
)
page.equals(
    1 / m * (Derivative(ones(m).T * log(1 + exp(scores)), theta) - X.T * y),
    "the second term is linear in θ",
)
page.equals(1 / m * (X.T * sigma(scores) - X.T * y), "the slope of log(1 + eᶻ) is the sigmoid")
page.equals(X.T * (sigma(scores) - y) / m, "take out the common factor")

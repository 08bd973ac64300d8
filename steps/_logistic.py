"""The notation of logistic regression: m examples x⁽ⁱ⁾ with n features each, and labels y⁽ⁱ⁾."""

from derive.writing import (
    Derivative,
    Family,
    Sum,
    Written,
    exp,
    function,
    log,
    symbol,
    symbols,
    vector,
)

NOTES = "gradient-notes.txt"

m = symbol("m", integer=True, positive=True)
i, j, n = symbols("i j n", integer=True)
theta = vector("theta", n)
example = vector("x", n)
x = Family("x", n, superscript=True)
y = Family("y", superscript=True)
h, J = function("h_theta"), function("J")

z = theta.T * x[i]  # θᵀx⁽ⁱ⁾; where the notes write x, they mean x⁽ⁱ⁾
e = exp(-z)
x_j = x[i][j]


def total(term: object) -> Written:
    """The sum over the examples."""
    return Sum(term, (i, 1, m))


def d(expression: object) -> Written:
    """∂/∂θⱼ"""
    return Derivative(expression, theta[j])


sigmoid = 1 / (1 + exp(-theta.T * example))
cost = -(1 / m) * total(y[i] * log(h(x[i])) + (1 - y[i]) * log(1 - h(x[i])))

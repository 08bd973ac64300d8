"""The gradients of a network with one hidden layer, from the output back to the input."""

from derive.writing import (
    Derivation,
    Derivative,
    frac,
    hadamard,
    matrix,
    norm,
    symbol,
    symbols,
    tanh,
    vector,
)

d, k, q = symbols("d k q", integer=True, positive=True)
x, y = vector("x", d), vector("y", q)
W, b = matrix("W", k, d), vector("b", k)
V, c = matrix("V", q, k), vector("c", q)
h, output = vector("h", k), vector("ŷ", q)
error, delta = vector("ε", q), vector("δ", k)
L = symbol("L")

page = Derivation("Backpropagation through two layers")
page.define(h, tanh(W * x + b), "the hidden layer")
page.define(output, V * h + c, "the output")
page.define(L, frac(1, 2) * norm(output - y) ** 2, "the loss")
page.define(error, output - y, "the error at the output")
page.define(delta, hadamard(V.T * error, 1 - hadamard(h, h)), "the error at the hidden layer")

page.section("The output layer")
page.start(Derivative(L, c))
page.equals(Derivative(output, c).T * (output - y), "the chain rule")
page.equals(error, "the Jacobian is the identity")

page.start(Derivative(L, V))
page.equals((V * h + c - y) * h.T, "a weight acts on one output, through one hidden unit")
page.equals(error * h.T, "this is the error at the output")

page.section("The hidden layer")
page.start(Derivative(L, b))
page.equals(Derivative(h, b).T * V.T * error, "the chain rule, back through V")
page.equals(hadamard(V.T * error, 1 - hadamard(h, h)), "the slope of tanh is 1 − tanh², by entries")
page.equals(delta, "this is the error at the hidden layer")

page.start(Derivative(L, W))
page.equals(Derivative(L, b) * x.T, "a weight acts as its unit's bias does, times one input")
page.equals(delta * x.T, "the same form as for the output layer")

"""A derivation in Python, with one slip. Run `derive check examples/softplus.py`."""

from derive.writing import Derivation, Derivative, exp, function, log, symbol

x = symbol("x")
softplus, sigma = function("softplus"), function("sigma")

page = Derivation("The slope and the curvature of softplus")
page.define(softplus(x), log(1 + exp(x)))
page.define(sigma(x), 1 / (1 + exp(-x)))

page.start(Derivative(softplus(x), x))
page.equals(exp(x) / (1 + exp(x)), "the chain rule")
page.equals(sigma(x), "divide through by the exponential")

page.start(Derivative(sigma(x), x))
page.equals(-exp(-x) / (1 + exp(-x)) ** 2, "the power rule")
page.equals(-sigma(x) * (1 - sigma(x)), "split the fraction")

"""The rules for logarithms that the notes rely on, and their two worked derivatives."""

from derive.writing import Derivation, Derivative, exp, function, log, symbols

from ._logistic import NOTES

a, x, y = symbols("a x y")
u = function("u")

page = Derivation("Logarithms and their derivatives", source=NOTES)

page.section("Rules")
page.start(log(x / y), line=7)
page.equals(log(x) - log(y), "the log of a quotient")

page.start(log(exp(a)), line=8)
page.equals(a, "log undoes exp")

page.start(Derivative(log(u(x)), x), line=9)
page.equals(1 / u(x) * Derivative(u(x), x), "the chain rule, for any expression u")

page.section("Examples")
page.start(Derivative(log(x), x), line=11)
page.equals(1 / x * Derivative(x, x), "the chain rule")
page.equals(1 / x * 1, "the derivative of x")
page.equals(1 / x, "drop the factor 1")

page.start(Derivative(log(1 / (2 * x**2 + 3)), x), line=12)
page.equals((2 * x**2 + 3) * Derivative(2 * x**2 + 3, x), "the chain rule")
page.equals((2 * x**2 + 3) * (4 * x), "differentiate the polynomial")
page.equals(8 * x**3 + 12 * x, "multiply out")

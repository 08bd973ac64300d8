"""An estimate's mean squared error is its variance plus the square of its bias."""

from derive.writing import Derivation, Expectation, Variance, symbol

theta, estimate = symbol("θ"), symbol("θ̂", random=True)
mean, bias = symbol("μ"), symbol("b")

page = Derivation("The bias–variance decomposition")
page.define(mean, Expectation(estimate), "the estimate's mean")
page.define(bias, mean - theta, "its bias")

page.start(Expectation((estimate - theta) ** 2))
page.equals(Expectation(((estimate - mean) + (mean - theta)) ** 2), "subtract the mean, and add it")
page.equals(
    Expectation((estimate - mean) ** 2 + 2 * (estimate - mean) * bias + bias**2),
    "expand the square",
)
page.equals(
    Expectation((estimate - mean) ** 2) + 2 * bias * Expectation(estimate - mean) + bias**2,
    "expectation is linear, and the bias is not random",
)
page.equals(Expectation((estimate - mean) ** 2) + bias**2, "deviations from the mean average 0")
page.equals(Variance(estimate) + bias**2, "the first term is the variance")

"""The mean and the variance that make a normal sample likeliest."""

from derive.writing import (
    Derivation,
    Derivative,
    Eq,
    Family,
    Product,
    Sum,
    exp,
    frac,
    log,
    pi,
    sqrt,
    symbol,
    symbols,
)

n, i = symbols("n i", integer=True, positive=True)
x, mu, sigma = Family("x"), symbol("μ"), symbol("σ", positive=True)
likelihood = symbol("ℓ")
each = (i, 1, n)
square = (x[i] - mu) ** 2
density = 1 / sqrt(2 * pi * sigma**2) * exp(-square / (2 * sigma**2))
mean_slope = 1 / sigma**2 * Sum(x[i] - mu, each)
variance_slope = -n / (2 * sigma**2) + 1 / (2 * sigma**4) * Sum(square, each)

page = Derivation("The Gaussian's maximum-likelihood estimates")
page.define(likelihood, log(Product(density, each)), "the log-likelihood of independent draws")

page.section("The log-likelihood")
page.start(likelihood)
page.equals(
    Sum(-frac(1, 2) * log(2 * pi * sigma**2) - square / (2 * sigma**2), each),
    "the log of a product is a sum",
)
page.equals(
    -n / 2 * log(2 * pi * sigma**2) - 1 / (2 * sigma**2) * Sum(square, each),
    "the first term is the same for every draw",
)

page.section("The mean")
page.start(Derivative(likelihood, mu))
page.equals(mean_slope, "differentiate each square")
page.start(Eq(mean_slope, 0))
page.iff(Eq(Sum(x[i], each) - n * mu, 0), "multiply by σ², and split the sum")
page.iff(Eq(mu, 1 / n * Sum(x[i], each)), "the estimate is the sample's mean")

page.section("The variance")
page.start(Derivative(likelihood, sigma**2))
page.equals(variance_slope, "take σ² as the variable")
page.start(Eq(variance_slope, 0))
page.iff(Eq(Sum(square, each), n * sigma**2), "multiply by 2σ⁴")
page.iff(Eq(sigma**2, 1 / n * Sum(square, each)), "the estimate is the mean squared deviation")

"""Functions against their formulas and their gradients."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from benchmarks.bench import ROOT, Bench, row, times
from derive import check_text, compare_code, compare_gradient

with suppress(ImportError):  # the section is then skipped
    import numpy as np

COST = (
    r"-\frac1m \sum_{i=1}^m \left[y_i \log \frac{1}{1 + e^{-w^T x_i}}"
    r" + (1 - y_i) \log\left(1 - \frac{1}{1 + e^{-w^T x_i}}\right)\right]"
)


def cost(X, y, w):
    h = 1 / (1 + np.exp(-X @ w))
    return -np.mean(y * np.log(h) + (1 - y) * np.log(1 - h))


def gradient(X, y, w):
    return X.T @ (1 / (1 + np.exp(-X @ w)) - y) / len(y)


def slipped(X, y, w):
    return X.T @ (1 / (1 + np.exp(-X @ w)) - y)


def _page(bench: Bench, count: int) -> str:
    """Each section has a cost of its own, as a loop."""
    return "".join(
        f"# Cost {k}\n\n$$J = \\frac{{{scale}}}{{m}} \\sum_{{i=1}}^m (w^T x_i - y_i)^{power}$$\n\n"
        "```python\ndef cost(X, y, w):\n    total = 0\n    for i in range(len(y)):\n"
        f"        total += (X[i] @ w - y[i]) ** {power}\n"
        f"    return {scale} * total / len(y)\n```\n\n"
        for k in range(count)
        for scale, power in [(bench.random.randint(2, 999), bench.random.randint(2, 4))]
    )


def _of_code(text: str) -> Iterator[str]:
    return (result.verdict for result in check_text(text).steps if result.step.right.is_code)


def functions(bench: Bench) -> None:
    """Python functions against formulas, through each interface"""
    unit = bench.unit
    compare_code(lambda x: x + x, "2x")  # so that no row pays for the imports
    calls: dict[str, Callable[[], object]] = {
        "compare_code": partial(compare_code, cost, COST),
        "compare_gradient": partial(compare_gradient, cost, gradient),
        "the same, with a slip": partial(compare_gradient, cost, slipped),
    }
    for name, call in calls.items():
        timing = bench.call(lambda call=call: [call().verdict])
        row(name, timing, times(timing, unit, "the import"))
    for count in (10, 100):
        timing = bench.call(partial(_of_code, _page(bench, count)))
        row(f"a page of {count} functions", timing, times(timing, unit, "the import"))
    timing = bench.derive("check", "--no-cache", ROOT / "examples/logistic.ipynb")
    row("check, the example notebook", timing, times(timing, unit, "the import"))

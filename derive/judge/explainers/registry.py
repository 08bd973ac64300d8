"""Which function proposes each explanation."""

from collections.abc import Callable, Iterator

from derive.judge.trial import Guess, Trial

Guesses = Iterator[Guess]
Explainer = Callable[[Trial], Guesses]

EXPLAINERS: dict[str, Explainer] = {}


def explainer(code: str) -> Callable[[Explainer], Explainer]:
    """`code` is its row in `costs.RULES`, and its name in the JSON report."""
    return lambda function: EXPLAINERS.setdefault(code, function)

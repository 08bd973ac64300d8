"""Explain a document's mistakes."""

from collections.abc import Sequence

from derive.model.report import Chain
from derive.model.step import Claim, Result


def explain(chains: Sequence[Sequence[tuple[Claim, Result]]], titles: Sequence[str]) -> list[Chain]:
    return [
        Chain(tuple(result for _, result in chain), title)
        for chain, title in zip(chains, titles, strict=True)
    ]

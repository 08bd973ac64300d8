"""From a document's passages, through the engine, to verdicts."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from derive.review.document import review_document
    from derive.review.equality import review_equality

__all__ = ["review_document", "review_equality"]

_HOMES = {"review_document": "document", "review_equality": "equality"}


def __getattr__(name: str) -> object:
    """Exports are lazy, so that a derivation written in Python loads no LaTeX reader."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

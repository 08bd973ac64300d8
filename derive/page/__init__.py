"""From a document's passages to its steps, each with its context, and so to a report."""

from derive.page.document import review_document
from derive.page.equality import review_equality

__all__ = ["review_document", "review_equality"]

"""Authors' macros: learning their definitions and expanding their calls."""

from __future__ import annotations


class Macros:
    def defining(self, text: str) -> Macros:
        raise NotImplementedError

"""Where an argument turns, at a list's next item or at "otherwise", with no scope closing."""

import re
from typing import NamedTuple

from derive.page.text.cues import hears

ITEM = re.compile(r"(?:[-*+•]|[*_]*(?:Q?\d\d?[.)]|[(\[]*(?:[a-h]|[ivx]+|\d)\)\]?)[*_]*)(?!\S)")
_FIRST_ITEM = re.compile(r"\W*Q?[1ai][.)]")
_VALUE = re.compile(r"(?P<name>[^=]{1,24})=[^=]{1,24}")
_LONGEST_CASE = 20  # sentences
_RECENT = 12  # sentences whose suppositions a turn puts in doubt


class Turn(NamedTuple):
    """From sentence `at`, what has been supposed `since` may not hold."""

    at: int
    since: int


class Turns:
    def __init__(self) -> None:
        self.last = Turn(-1, 0)
        self._item: int | None = None  # the sentence that opened the last list item
        self._cases: dict[str, tuple[int, str]] = {}  # the last value tried for each name
        self._maths = self._condition = -1  # the last sentences that had one

    def sentence(self, number: int, opening: str, prior: str) -> None:
        since = None
        if hears("alternative", opening):  # it denies the last "if", or else a supposition
            since = max(self._condition, number - _RECENT)
        elif hears("widening", opening):
            since = number - _RECENT
        if ITEM.match(opening):
            is_first = _FIRST_ITEM.match(opening) or prior.endswith(":")
            since, self._item = since if is_first else self._item, number
        if since is not None:
            is_pending = self.last.at > self._maths
            self.last = Turn(number, min(since, self.last.since) if is_pending else since)

    def maths(self, sentence: int, is_conditional: bool) -> None:
        self._maths = sentence
        if is_conditional:
            self._condition = sentence

    def case(self, sentence: int, formula: str) -> None:
        """ "For r = 2" ends what came of "for r = 1"."""
        if not (value := _VALUE.fullmatch(formula)):
            return
        since, other = self._cases.get(value["name"], (sentence, formula))
        if other != formula and since < sentence <= since + _LONGEST_CASE:
            self.last = Turn(sentence, since)
        self._cases[value["name"]] = sentence, formula

    def heading(self) -> None:
        self._item = None

"""Phrases that tell what a formula is. They are data: one file a language, one list a cue.

A row is a pattern and an example that it must match. Patterns see prose in lower case, with § for
each piece of inline maths; those in `notation.toml` see it as it is written. `<next>` says that
only a list of formulas may stand between the phrase and the maths, and `<ends>` that nothing may.
"""

import re
import tomllib
from collections import defaultdict
from functools import cache, lru_cache
from pathlib import Path

NOTATION = "notation"

_PLACES = {
    "<next>": r"(?=(?:[\s,:§]|\b(?:and|or|all|any|each|every|some|the|an?|integers?|real)\b)*$)",
    "<ends>": r"(?=[\s,:：§]*$)",
}
_LETTER = "[a-zà-ÿ]"  # of a script that parts its words with spaces


@cache
def rows() -> dict[tuple[str, str], list[list[str]]]:
    """By language and cue."""
    files = sorted(Path(__file__).parent.glob("*.toml"))
    tables = {file.stem: tomllib.loads(file.read_text("utf-8")) for file in files}
    return {(name, cue): found for name, table in tables.items() for cue, found in table.items()}


def expanded(pattern: str) -> str:
    for mark, place in _PLACES.items():
        pattern = pattern.replace(mark, place)
    return rf"(?<!{_LETTER})(?:{pattern})(?!{_LETTER})"


@cache
def _sources() -> dict[tuple[str, bool], str]:
    found = defaultdict[tuple[str, bool], list[str]](list)
    for (language, cue), listed in rows().items():
        found[cue, language == NOTATION] += (pattern for pattern, _ in listed)
    return {key: "|".join(patterns) for key, patterns in found.items()}


def phrases(cue: str) -> str:
    """The pattern for a cue in every language."""
    return expanded(_sources()[cue, False])


@cache
def _compiled(cue: str, is_notation: bool) -> re.Pattern[str] | None:
    if (cue, is_notation) not in _sources():
        assert (cue, not is_notation) in _sources(), f"no file has the cue {cue}"
        return None
    return re.compile(_sources()[cue, True] if is_notation else phrases(cue))


@lru_cache(maxsize=256)
def plain(words: str) -> str:
    return re.sub(r"\$[^$]*\$", "§", words).lower().strip()


@lru_cache(maxsize=8192)
def hears(cue: str, words: str) -> bool:
    prose, notation = _compiled(cue, False), _compiled(cue, True)
    return bool((prose and prose.search(plain(words))) or (notation and notation.search(words)))


def opens_with(cue: str, words: str) -> bool:
    """Whether the cue is the first thing said, after any numbering or markup."""
    prose = _compiled(cue, False)
    return bool(prose and prose.match(re.sub(r"^(?:[^\w§]|[\d_])+", "", plain(words))))

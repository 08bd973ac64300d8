"""What the words before a formula say that it is. Other languages give no cue."""

import re
from enum import Enum, auto

from derive.review.page.prose import Maths


class Stance(Enum):
    NEUTRAL = auto()
    HYPOTHESIS = auto()  # holds to the end of its scope
    CONDITION = auto()  # holds for its own sentence
    RECALLED = auto()  # a reason for what follows
    PROBLEM = auto()  # an equation to solve
    GOAL = auto()  # yet to be shown, or not asserted at all: never a premise
    ASSERTED = auto()
    REWRITTEN = auto()  # said to equal what its name stood for
    DISOWNED = auto()  # shown as an example of a mistake


# A small word is a cue only right before the maths, or before a list that the maths is in.
_NEXT = r"(?=(?:[\s,:§]|\b(?:and|or|all|any|each|every|some|the|an?|integers?|real)\b)*$)"
_CUES = {
    Stance.HYPOTHESIS: r"let(?!'s| us)|assum\w+|suppos\w+|defin(?:e|es|ed|ing)|denot\w+|put"
    rf"|satisf\w+|obeys?|such that|subject to|s\.t|fix|(?:where|with|given|here|take){_NEXT}"
    r"|where(?= §)",
    Stance.CONDITION: rf"if|whenever|provided|case|(?:for|at|when|as long as){_NEXT}"
    r"|when(?= §)",
    Stance.RECALLED: rf"(?:since|because|using|substitut\w+|plug\w*(?: in)?)(?: that)?{_NEXT}",
    Stance.PROBLEM: r"solv(?:e|es)|set|setting|equat(?:e|ing)|look(?:ing)? for|find(?! that)|seek"
    r"|consider|requir\w+|must|need|want|impos\w+|test|constraints?|conditions?|equations? §?$",
    Stance.GOAL: r"(?:show|prove|verify|check|claim)(?: that| whether)?|to be shown",
    Stance.ASSERTED: r"then(?=[\s,:§]*$)|we have(?: that)?(?=[\s,:§]*$)|identity(?=[\s,:]*$)",
    Stance.REWRITTEN: r"re-?writ\w+|simplif\w+|rearrang\w+|expand\w*|factori[sz]\w+|equivalently"
    r"|complet\w+ the square",
    Stance.NEUTRAL: r"then|gives?|yields?|get|obtain\w*|becomes?|have|thus|hence|therefore|so"
    r"|implies|follows|leads? to|find that|see that|reads?|reduces? to",
}
_CUE = re.compile("|".join(rf"\b(?P<{s.name}>{words})(?!\w)" for s, words in _CUES.items()))
_DISOWNING = re.compile(
    r"\b(?:(?:tempting|common|classic|typical|frequent) (?:mistake|error)|tempt(?:ed|ing) to"
    r"|(?:is|are|be) (?:\w+ly )?(?:false|wrong|incorrect|not (?:true|correct|valid))"
    r"|(?:does|do) not hold|incorrectly|wrongly|mistakenly|fallacy|absurd)\b"
)
_HEDGE_BEFORE = re.compile(
    r"(?:\b(?:not|n't|never|without) (?:\w+ ){0,2}(?:assum|requir|suppos|need)\w*(?: that)?"
    r"|\bcontradiction,? that|\bunless|§,? or)$"
)
_HEDGE_AFTER = re.compile(r",? ?(?:or §|for (?:some|at least one) §)")
_BRIEF = 24  # characters; longer inline maths is a statement of its own, not one of a list
_CARRIES_ON = re.compile(r"\W*(?:$|then\b|we have\b|in th(?:is|at) case\b)")
_REFERENCE = re.compile(r"(?:ref\s*\{|:(?:eq|eqref):`|@(?=eq-)|\()([\w:.+-]+)")


def plain(words: str) -> str:
    """In lower case, with § for each piece of inline maths."""
    return re.sub(r"\$[^$]*\$", "§", words).lower().strip()


def cue_in(words: str) -> Stance:
    """The last cue has the say, but "rewrite" is not undone by "gives" or "we have"."""
    found = [Stance[str(match.lastgroup)] for match in _CUE.finditer(plain(words))]
    if Stance.REWRITTEN in found and found[-1] in (Stance.NEUTRAL, Stance.ASSERTED):
        return Stance.REWRITTEN
    return found[-1] if found else Stance.NEUTRAL


def stance_of(maths: Maths) -> Stance:
    if _DISOWNING.search(plain(f"{maths.before or maths.prior} {maths.after}")):
        return Stance.DISOWNED
    if maths.inline and _is_hedged(plain(maths.before), plain(maths.after)):
        return Stance.GOAL
    if maths.before:
        stance = cue_in(maths.before)
        # In "if $x > 0$:" the cue is spent on the inline maths, and the display is what follows.
        spent = (not maths.inline or len(maths.passage.text) > _BRIEF) and stance in (
            Stance.CONDITION,
            Stance.RECALLED,
        )
        return Stance.NEUTRAL if spent and maths.before.rstrip(" ,:").endswith("$") else stance
    earlier = cue_in(maths.prior)
    return earlier if earlier is Stance.GOAL else Stance.NEUTRAL


def _is_hedged(before: str, after: str) -> bool:
    """Denied, one of two alternatives, true only of some, or supposed so as to be refuted."""
    return bool(_HEDGE_BEFORE.search(before) or _HEDGE_AFTER.match(after))


def carries_on(maths: Maths) -> bool:
    """Whether its sentence draws the consequence of the one before, whose conditions then last."""
    return _CARRIES_ON.match(plain(maths.before)) is not None


def is_illustration(maths: Maths) -> bool:
    return re.search(r"for (?:instance|example)|e\.g\.|such as", maths.before.lower()) is not None


def references(words: str) -> list[str]:
    """The labels and tags that `words` may cite."""
    return _REFERENCE.findall(words)

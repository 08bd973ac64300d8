"""What the words before a formula say that it is."""

import re
from enum import Enum, auto
from functools import lru_cache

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


PREMISES = (Stance.HYPOTHESIS, Stance.CONDITION, Stance.RECALLED)
UNASSERTED = (Stance.GOAL, Stance.DISOWNED)

# A small word is a cue only right before the maths, or before a list that the maths is in.
_NEXT = r"(?=(?:[\s,:§]|\b(?:and|or|all|any|each|every|some|the|an?|integers?|real)\b)*$)"
_ENDS = r"(?=[\s,:§]*$)"
_CUES = {
    Stance.HYPOTHESIS: r"let(?!'s| us)|assum\w+|suppos\w+|defin(?:e|es|ed|ing)|denot\w+|put"
    rf"|satisf\w+|obeys?|such that|subject to|s\.t|fix|(?:where|with|given|here|take){_NEXT}"
    r"|where(?= §)",
    Stance.CONDITION: rf"iff?|whenever|provided|case|(?:for|at|when|as long as){_NEXT}"
    r"|(?:when|(?:region|set|point|interval|value)s? where)(?= §|$)",
    Stance.RECALLED: rf"(?:since|because|using|substitut\w+|plug\w*(?: in)?)(?: that)?{_NEXT}",
    Stance.PROBLEM: r"solv(?:e|es)|set|setting|equat(?:e|ing)|look(?:ing)? for|find(?! that)|seek"
    r"|consider|requir\w+|must|need|want|impos\w+|test|constraints?|conditions?|equations? §?$",
    Stance.GOAL: r"(?:show|prove|verify|check|claim)(?: that| whether)?|to be shown",
    Stance.ASSERTED: rf"(?:then|we have(?: that)?){_ENDS}|identity(?=[\s,:]*$)",
    Stance.REWRITTEN: r"re-?writ\w+|simplif\w+|rearrang\w+|expand\w*|factori[sz]\w+|equivalently"
    r"|complet\w+ the square",
    Stance.NEUTRAL: r"then|gives?|yields?|get|obtain\w*|becomes?|have|thus|hence|therefore|so"
    r"|implies|follows|leads? to|find that|see that|reads?|reduces? to",
}
# French, German and Spanish. A word that English has too must stand right before the maths.
_FOREIGN_CUES = {
    Stance.HYPOTHESIS: rf"soient|seien|(?:soit|sei|sean?|où|avec|wobei|mit|donde|con){_NEXT}"
    r"|(?:soit|sei|sean?|où|wobei|donde)(?= §)|posons|on pose|notons|on note|défini\w*"
    r"|tel(?:le)?s? que|angenommen|supong\w+|tal(?:es)? que",
    Stance.CONDITION: rf"wenn|lorsque|cuando|(?:si|pour|falls|für|para){_NEXT}|si(?= §)",
    Stance.PROBLEM: r"résou\w+|résolv\w+|cherch\w+|considér\w+|löse\w*|gesucht|betrachte\w*"
    r"|resolver|resuelv\w+",
    Stance.GOAL: r"montr(?:er|ons|ez)|démontr(?:er|ons|ez)|zeigen?|demostrar|demuestr\w+",
    Stance.ASSERTED: rf"(?:alors(?: on a)?|dann (?:gilt|ist)|entonces){_ENDS}",
    Stance.NEUTRAL: r"alors|donc|d'où|ainsi|on a|obtient|dann|folgt|ergibt|erhalten|entonces"
    r"|tanto|tenemos|obtenemos",
}
_CUE = re.compile(
    r"\b(?:"
    + "|".join(
        f"(?P<{stance.name}>{'|'.join(filter(None, (words, _FOREIGN_CUES.get(stance))))})"
        for stance, words in _CUES.items()
    )
    + r")(?!\w)"
)
_DISOWNING = re.compile(
    r"\b(?:(?:tempting|common|classic|typical|frequent) (?:mistake|error)|tempt(?:ed|ing) to"
    r"|(?:is|are|be) (?:\w+ly )?(?:false|wrong|incorrect|not (?:true|correct|valid))"
    r"|(?:does|do) not hold|incorrectly|wrongly|mistakenly|fallacy|absurd"
    r"|true or false|is it true|(?:find|spot|where is) the (?:error|mistake|flaw)"
    r"|cannot (?:write|say|conclude)|(?:might|may) (?:think|hope)|a student (?:writes|claims))\b"
)
_HEDGE_BEFORE = re.compile(
    r"(?:(?:\b(?:can)?not|n't|\bnever|\bwithout) (?:\w+ ){0,3}"
    r"(?:assum|requir|suppos|need|mean|impl[yi]|guarantee|case|true)\w*(?: that)?"
    r"|\b(?:contradiction|contrary),? that|\b(?:unless|whether(?: or not)?|(?:even|what) if)"
    r"|\bexcept(?: when| if| for| at)?|\b(?:probability|chance|event) (?:that|of)|§,? n?or"
    r"|\b(?:unlikely|unclear|doubt\w*|hope|wish)(?: that)?|^no|\bneither"
    r"|\b(?:unlike(?: the case)?|instead of|rather than))(?: §,?(?: and)?)*$"
)
_TENTATIVE = re.compile(
    r"\b(?:usually|often|typically|sometimes|ideally|may|might|could|once|until|while|regions?"
    r"|cases)\b"
)
_HEDGE_AFTER = re.compile(r",? ?(?:or §|for (?:some|at least one) §|fails|is violated)")
_NULL_HYPOTHESIS = re.compile(r"\s*H_\{?[01aA]\}?[\s\\,;]*(?::|colon)")
_BRIEF = 24  # characters; longer inline maths is a statement of its own, not one of a list
_CARRIES_ON = re.compile(r"\W*(?:$|(?:then|we have|in th(?:is|at) case|alors|dann|entonces)\b)")
_ILLUSTRATION = re.compile(
    r"for (?:instance|example)|as an example|e\.g\.|such as|(?:special|base) case"
    r"|par exemple|zum beispiel|por ejemplo"
)
_AFRESH = re.compile(r"\b(?:let\b|(?:soit|soient|sei|seien|sean?)(?= §|$))")
_STANDING = re.compile(r"throughout|always|henceforth|from (?:now|here) on")
_STIPULATION = re.compile(r"\b(?:let|assum\w+|suppos\w+|fix|defin\w+|case|soit|sei|sea)\b")
_EXISTS = re.compile(r"\b(?:[Tt]here (?:exists?|is|are)|some) (?:\w+ ){0,4}\$(\w)\b")
_ONE_POINT = re.compile(
    r"\b(?:at the (?:\w+ )?(?:m[ai][xn]imum|optimum|point|root|surface|boundary|time)"
    r"|(?:true|correct) (?:class|label)|point where|solve[,:]?$)"
)
_AT_AN_END = re.compile(r"(?:boundary|initial|terminal) conditions?")
_ASIDE = re.compile(
    r"\b(?:not(?:e|ing)|recall\w*|remember\w*|us(?:e|ing)|since|because|where|identity|rule|fact)\b"
)
_DEPARTURE = re.compile(
    r"\W*(?:now|next|let|suppose|consider|similarly|likewise|again|repeat\w*|however|but"
    r"|(?:on|in|at|for|with|after) (?:an?|the) [\w -]{1,30},)(?!\w)"
)
_LOOKS_BACK = re.compile(
    r"[-*\s]*(?:here|where|so|(?:note|recall) that|in (?:this|these|the above)(?: \w+)?)?,? ?"
    r"(?:the(?: [\w-]+){1,3})?(?:[ ,§]|and|(?:is|are) (?:an? )?\w++)*+"
)
_RECOVERS = re.compile(r"\b(?:recovers?|reduces to|special case|get back)\b")
_REFERENCE = re.compile(r"(?:ref\s*\{|:(?:eq|eqref):`|@(?=eq-)|\()([\w:.+-]+)")


@lru_cache(maxsize=64)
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
    if _NULL_HYPOTHESIS.match(maths.passage.text):
        return Stance.GOAL
    if maths.inline and _is_hedged(plain(maths.before), plain(maths.after)):
        return Stance.GOAL
    if maths.before:
        stance = cue_in(maths.before)
        return Stance.NEUTRAL if _is_spent(stance, maths) else stance
    earlier = cue_in(maths.prior)
    return earlier if earlier is Stance.GOAL else Stance.NEUTRAL


def _is_spent(stance: Stance, maths: Maths) -> bool:
    """In "if $x > 0$, $y = x$" the cue belongs to the first formula, and the second follows."""
    if stance not in (Stance.CONDITION, Stance.RECALLED):
        return False
    opens_with_cue = _CUE.match(plain(maths.before)) is not None
    main_clause = opens_with_cue and maths.before.endswith(",") and not maths.after
    stands_alone = not maths.inline or len(maths.passage.text) > _BRIEF or main_clause
    return stands_alone and maths.before.rstrip(" ,:").endswith("$")


def _is_hedged(before: str, after: str) -> bool:
    """Denied, one of two alternatives, true only of some, or supposed so as to be refuted."""
    return bool(_HEDGE_BEFORE.search(before) or _HEDGE_AFTER.match(after))


def carries_on(maths: Maths) -> bool:
    """Whether its sentence draws the consequence of the one before, whose conditions then last."""
    return _CARRIES_ON.match(plain(maths.before)) is not None


def is_illustration(maths: Maths) -> bool:
    return bool(_ILLUSTRATION.search(plain(maths.before)) or _RECOVERS.search(maths.after))


def is_aside(maths: Maths) -> bool:
    return _ASIDE.search(plain(maths.before)) is not None


def looks_back(maths: Maths) -> bool:
    """Whether its sentence only says what the letters of the formula above are."""
    return _LOOKS_BACK.fullmatch(plain(maths.before)) is not None


def is_departure(maths: Maths) -> bool:
    """Whether its sentence moves on to something new, as after "Now" or "On the Moon,"."""
    return _DEPARTURE.match(plain(maths.before or maths.prior)) is not None


def starts_afresh(maths: Maths) -> bool:
    return _AFRESH.search(plain(maths.before)) is not None


def is_standing(maths: Maths) -> bool:
    return _STANDING.search(plain(maths.before)) is not None


def is_stipulated(maths: Maths) -> bool:
    """By "let" or "suppose", where "with" or "here" only reports how things were."""
    return _STIPULATION.search(plain(maths.before or maths.prior)) is not None


def is_tentative(maths: Maths) -> bool:
    return _TENTATIVE.search(plain(maths.before)) is not None


def is_particular(name: str, maths: Maths) -> bool:
    """As c is in "there is a $c$ such that", and L in "the boundary condition is u(L) = 0"."""
    words = plain(maths.before)
    is_end = name.isupper() and _AT_AN_END.search(words)
    return bool(name in _EXISTS.findall(maths.before) or is_end or _ONE_POINT.search(words))


def references(words: str) -> list[str]:
    """The labels and tags that `words` may cite."""
    return _REFERENCE.findall(words)

"""Words that say an equals sign is not meant as an identity between real numbers."""

import re

from derive.review.page.chains import Run
from derive.review.page.cues import plain

_APPROXIMATE = "the text says that it is approximate"
_ARITHMETIC = "the text works in another arithmetic"
_ALLOWANCES = {
    _APPROXIMATE: r"approximately|roughly|(?:first|second|leading|lowest)[- ]order(?! [a-z])"
    r"|to (?:first|second|leading|lowest)[- ]order|neglect\w*|negligible|small[- ]angle"
    r"|(?:ignor|dropp?|discard)\w* (?:[\w-]+ ){0,3}terms?|lineari[sz]\w+|in the limit"
    r"|for (?:\w+ly |very )?(?:small|large) §|§ (?:is )?(?:\w+ly |very )?(?:small|large|tiny)"
    r"|round(?:ed|ing) (?:to|up|down|off)"
    r"|approximativement|négli\w+|premier ordre|näherungsweise|vernachlässig\w+|aproximadamente",
    _ARITHMETIC: r"modulo|mod(?= [§\d])|modular arithmetic|xor"
    r"|in (?:binary|octal|hex\w*|base [§\d]+)(?! [a-z]{5})|boolean (?:algebra|arithmetic|logic)"
    r"|(?:finite|galois) field|characteristic (?:2|two|§)|(?:tropical|max-plus) \w+"
    r"|floating[- ]point (?:arithmetic|addition)|integer division",
    "the text measures angles in degrees": r"in degrees|en degrés|in grad|en grados",
    "it holds only at the points that the text speaks of": r"(?:meets?|intersects?|cross(?:es)?)"
    r" (?:\S+ ){0,4}(?:where|when|at)|at (?:the |an? )?(?:equilibrium|steady state|intersection)"
    r"|(?:fixed|critical|stationary) points? (?:\S+ ){0,3}(?:satisf\w+|solves?)"
    r"|for (?:which|what) (?:values?|§)|find (?:\S+ ){1,4}such that|on the unit (?:circle|sphere)",
    "the text says that it holds up to a constant or a sign": r"up to (?:an? )?(?:\w+ )?"
    r"(?:sign|constant|factor)s?",
    "the text changes its units": r"convert\w* (?:\w+ )?(?:to|into) (?:\w+s|feet|kelvin)(?=,|:)",
    "it rests on a property that is given only in words": r"idempotent|nilpotent|commutes?"
    r"|projector",
    "it is part of a supposition": r"(?:suppose|assume)(?: that)?(?= \. )",
    "it rests on a letter being 0 or 1": r"§ (?:is|are) (?:binary|boolean|an indicator)(?! [a-z])",
}
_PATTERNS = {reason: re.compile(rf"(?<!\w)(?:{w})(?!\w)") for reason, w in _ALLOWANCES.items()}
_IN_MATHS = {
    _APPROXIMATE: re.compile(r"\\(?:ll|gg)\b|[≪≫]"),
    _ARITHMETIC: re.compile(
        r"\b(?:[Ii]n|[Oo]ver)(?: the \w+)? \$(?:\\mathbb\W*[FZ]\W*?[_/](?!\W*[+>g])|[^$]{0,9}GF)"
    ),
}


def allowance(run: Run) -> str | None:
    """Why a step of this chain may fail with no fault of its author's."""
    first, last = run.maths, run.marks[-1].maths
    remarks = (mark.sign.remark for mark in run.marks)
    words = " . ".join((first.before, last.before, *remarks, last.after))
    found = [reason for reason, pattern in _PATTERNS.items() if pattern.search(plain(words))]
    found += [reason for reason, pattern in _IN_MATHS.items() if pattern.search(words)]
    # An author who writes ≈ or ≤ in a chain means each of its signs exactly.
    exact = any(mark.sign.name in "≈<≤>≥" for mark in run.marks)
    return next((reason for reason in found if not (exact and reason == _APPROXIMATE)), None)

"""Words that say an equals sign is not meant as an identity between real numbers."""

import re
from collections.abc import Callable
from typing import NamedTuple

from derive.model.expr import BINDERS, MOMENTS, Op
from derive.model.step import Result, Verdict
from derive.review.page.chains import Run
from derive.review.page.cues import plain


class Allowance(NamedTuple):
    reason: str
    words: str  # a pattern for prose in lower case, where § stands for inline maths
    maths: str = "(?!)"  # and one for prose as it is written
    standing: Callable[[Result], bool] = lambda result: False  # for these, it may be said earlier
    about: tuple[Op, ...] = ()  # it speaks only of steps that hold one of these


def _is_doubtful(result: Result) -> bool:
    return result.verdict is Verdict.DOUBTFUL


def _is_far_from_algebra(result: Result) -> bool:
    """A function on one side is gone from the other, as sin θ is from θ."""
    sides = (result.step.left.expr, result.step.right.expr)
    left, right = (side and side.has(Op.FUNCTION, Op.ROOT) for side in sides)
    return bool(left and not right) and not any(s and s.has(*BINDERS, Op.DERIVATIVE) for s in sides)


_APPROXIMATE = Allowance(
    "the text says that it is approximate",
    r"approximat\w+|roughly|(?:first|second|leading|lowest)[- ]order(?! [a-z])|asymptotically"
    r"|to (?:first|second|leading|lowest)[- ]order|neglect\w*|negligible|lineari[sz]\w+"
    r"|(?:ignor|dropp?|discard|keep|retain)\w* (?:[\w-]+ ){0,3}terms?|in the (?:[\w-]+ ){0,2}limit"
    r"|(?:small|low|high|large|weak)[- ](?:angle|oscillation|amplitude|speed|velocit|temperature"
    r"|frequenc|energ|field|distance)\w*"
    r"|for (?:\w+ly |very )?(?:small|large) §|§ (?:is )?(?:\w+ly |very )?(?:small|large|tiny)"
    r"|round(?:ed|ing) (?:to|up|down|off)"
    r"|approximativement|négli\w+|premier ordre|näherungsweise|vernachlässig\w+|aproximadamente",
    r"\\(?:ll|gg)\b|[≪≫]",
    standing=_is_far_from_algebra,
)
_WORDED = "it rests on a property that is given only in words"
_ALLOWANCES = (
    _APPROXIMATE,
    Allowance(
        "the text works in another arithmetic",
        r"(?:modulo|mod)(?= [§\d])|(?:modular|clock) arithmetic|on an? (?:[\w-]+ )?clock|xor"
        r"|in (?:binary|octal|hex\w*|base [§\d]+)(?! [a-z]{5})|boolean (?:algebra|arithmetic|logic)"
        r"|(?:finite|galois) field|characteristic (?:2|two|§)|(?:tropical|max-plus) \w+"
        r"|floating[- ]point (?:arithmetic|addition)|integer division",
        r"(?:\b(?:[Ii]n|[Oo]ver)(?: the \w+)? \$|\\in *)"
        r"(?:\\mathbb\W*[FZ]\W*?[_/](?!\W*[+>g])|[^$]{0,9}GF)",
        standing=lambda result: True,
    ),
    Allowance("the text measures angles in degrees", r"in degrees|en degrés|in grad|en grados"),
    Allowance(
        "it holds only at the points that the text speaks of",
        r"(?:meets?|intersects?|cross(?:es)?) (?:\S+ ){0,4}(?:where|when|at)"
        r"|(?:at|on|for) (?:the |an? )?(?:equilibrium|steady state|intersection|resonance"
        r"|(?:decision )?boundary)"
        r"|(?:fixed|critical|stationary) points? (?:\S+ ){0,3}(?:satisf\w+|solves?)"
        r"|for (?:which|what) (?:values?|§)|find (?:\S+ ){1,4}such that"
        r"|on the unit (?:circle|sphere)",
    ),
    Allowance(
        "the text says that it holds up to a constant or a sign",
        r"up to (?:an? )?(?:\w+ )?(?:sign|constant|factor)s?"
        r"|(?:absorb|ignor|dropp?|omitt?)\w* (?:[\w§-]+ ){0,3}(?:constant|factor)s?",
    ),
    Allowance(
        "the text changes what its letters stand for",
        r"re(?:label|nam|scal|defin)\w+|instead(?=[,:])",
    ),
    Allowance(
        "the text changes its units", r"convert\w* (?:\w+ )?(?:to|into) (?:\w+s|feet|kelvin)(?=,|:)"
    ),
    Allowance(
        _WORDED,
        r"idempotent|nilpotent|(?:anti-?)?commutes?|projector|(?:are|being) equal(?=,|:)"
        r"|(?:sums?|adds?(?: up)?) to (?:one|1|unity|zero)",
    ),
    Allowance(
        _WORDED,
        r"by symmetry|(?:is|are) (?:even|odd|periodic)|(?:even|odd|periodic) functions?"
        r"|stationarity|identically distributed|bernoulli (?:random )?variables?|indicator",
        about=(Op.CALL, *MOMENTS),
    ),
    Allowance(
        _WORDED,
        r"zero[- ]mean|mean (?:of )?(?:zero|0)|cent(?:e?red)|uncorrelated|standard normal"
        r"|unbiased|unit (?:vector|norm|length)s?|orthonormal",
        standing=_is_doubtful,
        about=(*MOMENTS, Op.TRANSPOSE),
    ),
    Allowance("it is part of a supposition", r"(?:suppose|assume)(?: that)?(?= \. )"),
    Allowance(
        "it rests on a letter being 0 or 1",
        r"§ (?:is|are) (?:binary|boolean|an indicator)(?! [a-z])",
    ),
)
_MARKED_SIGNS = {"d": "it is an equality in distribution", "!": "a demand", "?": "a question"}
_CONGRUENCE = re.compile(r"\\p?mod\b")
_ANNOTATED = re.compile(r"\\(?:under|over)brace\b.*?\}[_^]\{?\s*[=\d]|\\[bx]?cancel\{\d", re.DOTALL)
_GOES_ON = re.compile(
    r"(?:\$++|\\[)\]])(?: *(?:(?:[+×·]|times|plus|minus|divided by) *[$\d]|squared|cubed)"
    r"|\s*(?:\$+|\\[(\[])(?:[\s&]|\\q?quad)*+(?:\+|\\cdot\b|\\times|-[^=<>$]*+(?:\$|\Z)))"
)
_COMES_AFTER = re.compile(r"[$\d] *(?:[+×·]|times|plus|minus|divided by) *(?:\$+|\\\()\Z")


def is_cut_short(run: Run, k: int) -> bool:
    """Whether a side of step k goes on outside its delimiters, as in "$y = x^2$ + $2x$"."""
    passage = run.marks[k].maths.passage
    text, start, end = passage.source.text, passage.start, passage.start + len(passage.text)
    opens, closes = k == 0, k == len(run.marks) - 1
    before, after = text[max(start - 20, 0) : start], text[end : end + 200]
    return bool((opens and _COMES_AFTER.search(before)) or (closes and _GOES_ON.match(after)))


def allowance(run: Run, result: Result) -> str | None:
    """Why a step of this chain may fail with no fault of its author's."""
    first, last, step = run.maths, run.marks[-1].maths, result.step
    if step.remark in _MARKED_SIGNS:
        return _MARKED_SIGNS[step.remark]
    if _CONGRUENCE.search(last.passage.text):
        return "it is a congruence"
    if _ANNOTATED.search(step.left.text):
        return "it rests on a value that is written beside a part of it"
    remarks = (mark.sign.remark for mark in run.marks)
    words = " . ".join((first.before, last.before, *remarks, last.after))
    # An author who writes ≈ or ≤ in a chain means each of its signs exactly.
    is_exact = any(mark.sign.name in "≈<≤>≥" for mark in run.marks)
    for each in _ALLOWANCES:
        is_relevant = not each.about or (step.statement and step.statement.has(*each.about))
        if is_relevant and not (is_exact and each is _APPROXIMATE):
            said = " . ".join((words, *first.standing)) if each.standing(result) else words
            if re.search(rf"(?<!\w)(?:{each.words})(?!\w)", plain(said)) or re.search(
                each.maths, said
            ):
                return each.reason
    return None

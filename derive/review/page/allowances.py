"""Words that say an equals sign is not meant as an identity between real numbers."""

import re
from collections.abc import Callable
from typing import NamedTuple

from derive.expr.tree import BINDERS, MOMENTS, E, Op
from derive.model.step import Result, Step, Verdict
from derive.review.page.chains import Run
from derive.review.page.cues import plain


class Allowance(NamedTuple):
    reason: str
    words: str  # a pattern for prose in lower case, where § stands for inline maths
    maths: str = "(?!)"  # and one for prose as it is written
    standing: bool = False  # it may be said earlier in the section
    applies: Callable[[Result], bool] = bool


def _of(*ops: Op) -> Callable[[Result], bool]:
    return lambda result: bool(result.step.statement and result.step.statement.has(*ops))


def _lacks_a_fact(result: Result) -> bool:
    return result.verdict is Verdict.DOUBTFUL and _of(*MOMENTS, Op.TRANSPOSE)(result)


def _loses_a_function(result: Result) -> bool:
    """As where sin θ becomes θ, and there is nothing to work out."""
    left, right = (
        {n.name for n in side.expr.walk() if n.op in (Op.FUNCTION, Op.ROOT) or n == E}
        if side.expr
        else set()
        for side in (result.step.left, result.step.right)
    )
    return bool(left - right) and not _of(*BINDERS, Op.DERIVATIVE, Op.ANTIDERIVATIVE)(result)


_APPROXIMATE = "the text says that it is approximate"
_ARITHMETIC = "the text works in another arithmetic"
_WORDED = "it rests on a property that is given only in words"
_ALLOWANCES = (
    Allowance(
        _APPROXIMATE,
        r"approximately|roughly|(?:first|second|leading|lowest)[- ]order(?! [a-z])|asymptotically"
        r"|to (?:first|second|leading|lowest)[- ]order|neglect\w*|negligible|small[- ]angle"
        r"|(?:ignor|dropp?|discard)\w* (?:[\w-]+ ){0,3}terms?|lineari[sz]\w+|in the limit"
        r"|for (?:\w+ly |very )?(?:small|large) §|§ (?:is )?(?:\w+ly |very )?(?:small|large|tiny)"
        r"|round(?:ed|ing) (?:to|up|down|off)"
        r"|approximativement|négli\w+|premier ordre|näherungsweise|vernachlässig\w+"
        r"|aproximadamente",
        r"\\(?:ll|gg)\b|[≪≫]",
    ),
    Allowance(
        _APPROXIMATE,
        r"approximation|taylor|(?:keep|retain)\w* (?:[\w-]+ ){0,3}terms?|in the [\w -]{1,30} limit"
        r"|(?:at|for) (?:very )?(?:small|low|high|large|weak) \w+",
        applies=_loses_a_function,
    ),
    Allowance(
        _APPROXIMATE,
        r"(?:assum|suppos)\w+ (?:[\w§]+ ){0,4}small",
        standing=True,
        applies=_loses_a_function,
    ),
    Allowance(
        _ARITHMETIC,
        r"modulo|mod(?= [§\d])|on an? (?:[\w-]+ )?clock|xor"
        r"|in (?:binary|octal|hex\w*|base [§\d]+)(?! [a-z]{5})|boolean (?:algebra|arithmetic|logic)"
        r"|(?:finite|galois) field|characteristic (?:2|two|§)|(?:tropical|max-plus) \w+"
        r"|floating[- ]point (?:arithmetic|addition)|integer division",
    ),
    Allowance(
        _ARITHMETIC,
        r"(?:work\w*|arithmetic|is|are) mod(?:ulo)? [§\d]+|(?:modular|clock|binary) arithmetic"
        r"|work\w* in (?:binary|base [§\d]+)",
        r"(?:\b(?:[Ii]n|[Oo]ver)(?: the \w+)? \$|\\in *)"
        r"(?:\\mathbb\W*[FZ]\W*?[_/](?!\W*[+>g])|[^$]{0,9}GF)",
        standing=True,
    ),
    Allowance("the text measures angles in degrees", r"in degrees|en degrés|in grad|en grados"),
    Allowance(
        "it holds only at the points that the text speaks of",
        r"(?:meets?|intersects?|cross(?:es)?) (?:\S+ ){0,4}(?:where|when|at)"
        r"|at (?:the |an? )?(?:equilibrium|steady state|intersection|resonance)"
        r"|(?:fixed|critical|stationary) points? (?:\S+ ){0,3}(?:satisf\w+|solves?)"
        r"|for (?:which|what) (?:values?|§)|find (?:\S+ ){1,4}such that"
        r"|on the unit (?:circle|sphere)|(?:at|on|for) the decision boundary",
    ),
    Allowance(
        "the text says that it holds up to a constant or a sign",
        r"up to (?:an? )?(?:\w+ )?(?:sign|constant|factor)s?"
        r"|(?:absorb|ignor|dropp?|omitt?)\w* (?:[\w§-]+ ){0,3}(?:constant|factor)s?",
    ),
    Allowance("the text changes what its letters stand for", r"re(?:label|nam)\w+|instead(?=[,:])"),
    Allowance(
        "the text changes its units", r"convert\w* (?:\w+ )?(?:to|into) (?:\w+s|feet|kelvin)(?=,|:)"
    ),
    Allowance(
        _WORDED,
        r"idempotent|nilpotent|(?:anti-?)?commutes?|projector|(?:are|being) equal(?=,|:)"
        r"|(?:sums?|adds?(?: up)?) to (?:one|1|unity|zero)|by orthogonality"
        r"|cross[- ]terms? (?:vanish|cancel|(?:is|are) zero)\w*",
    ),
    Allowance(
        _WORDED,
        r"by independence|independently|markov|one-hot|(?:two|of) equal"
        r"|(?:since|because|as) [^.]{0,40}(?:independent|uncorrelated)",
        applies=lambda result: result.verdict is Verdict.DOUBTFUL,
    ),
    Allowance(
        _WORDED,
        r"by symmetry|(?:is|are) (?:even|odd|periodic)|(?:even|odd|periodic) functions?",
        applies=_of(Op.CALL, *MOMENTS),
    ),
    Allowance(
        _WORDED,
        r"stationarity|identically distributed|bernoulli (?:random )?variables?|indicator",
        applies=_of(*MOMENTS),
    ),
    Allowance(
        _WORDED,
        r"zero[- ]mean|mean (?:of )?(?:zero|0)|cente?red|uncorrelated|standard normal|unbiased"
        r"|unit (?:vector|norm|length)s?|orthonormal",
        standing=True,
        applies=_lacks_a_fact,
    ),
    Allowance("it is part of a supposition", r"(?:suppose|assume)(?: that)?(?= \. )"),
    Allowance(
        "it rests on a letter being 0 or 1",
        r"§ (?:is|are) (?:binary|boolean|an indicator)(?! [a-z])",
    ),
)
_MARKED_SIGNS = {"d": "it is an equality in distribution", "!": "a demand", "?": "a question"}
_CONGRUENCE = re.compile(r"\\p?mod\b")
_BROWNIAN = re.compile(r"\b(?:brownian|wiener|it[oôō]\b)", re.I)
_NOISE = re.compile(r"(?<![a-z])d[}\s]*[WB](_\{?[stu]\b|\([stu]\))?")
_GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\}"
_ANNOTATED = re.compile(rf"\\(?:under|over)brace{_GROUP}[_^]\{{?\s*[=\d]|\\[bx]?cancel\{{\d")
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


def is_stochastic(run: Run, step: Step) -> bool:
    """Whether it has a dWₜ, or a dW where the text speaks of Brownian motion."""
    times = _NOISE.findall(f"{step.left.text} {step.right.text}")
    if any(times) and not (step.statement and step.statement.has(Op.DERIVATIVE)):
        return True
    return bool(times and _BROWNIAN.search(" ".join((run.maths.before, *run.maths.standing))))


def allowance(run: Run, result: Result) -> str | None:
    """Why a step of this chain may fail with no fault of its author's."""
    first, last, step = run.maths, run.marks[-1].maths, result.step
    if step.remark in _MARKED_SIGNS:
        return _MARKED_SIGNS[step.remark]
    if _CONGRUENCE.search(run.terms[-1].operand.text):
        return "it is a congruence"
    if is_stochastic(run, step):
        return "it may rest on Itô's rules, which are not modelled"
    if _ANNOTATED.search(step.left.text):
        return "it rests on a value that is written beside a part of it"
    remarks = (mark.sign.remark for mark in run.marks)
    words = " . ".join((first.before, last.before, *remarks, last.after))
    # An author who writes ≈ or ≤ in a chain means each of its signs exactly.
    is_exact = any(mark.sign.name in "≈<≤>≥" for mark in run.marks)
    for each in _ALLOWANCES:
        said = " . ".join((words, *first.standing)) if each.standing else words
        is_said = re.search(rf"(?<!\w)(?:{each.words})(?!\w)", plain(said))
        if is_exact and each.reason == _APPROXIMATE:
            continue
        if (is_said or re.search(each.maths, said)) and each.applies(result):
            return each.reason
    return None

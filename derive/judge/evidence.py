"""What about a step makes each kind of explanation likelier or less so: rows of `EVIDENCE`."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache

from derive.engine import is_impossible
from derive.expr.context import SCALAR, Trait
from derive.expr.names import LETTERS, letter
from derive.expr.tree import MOMENTS, PI, ZERO, E, Expr, Op
from derive.judge.case import Case, Cue
from derive.judge.costs import EVIDENCE, Kind
from derive.judge.forms import LONG, has_work, is_bare, is_evaluation, is_solved, leaned_on
from derive.judge.guesses import as_numbers
from derive.judge.letters import leaked_indices
from derive.judge.plain import REMEMBERED
from derive.judge.trial import ALIKE, Trial
from derive.repair.forms.tidy import is_pointless

Rows = Iterator[str]

_CALCULUS = {Op.DERIVATIVE, Op.ANTIDERIVATIVE, Op.INTEGRAL, Op.LIMIT, Op.EXPECTATION, Op.SUM}
_ANALYSIS = (*_CALCULUS - {Op.SUM}, Op.MATRIX, Op.ROOT)
_POLYNOMIAL = {Op.ADD, Op.NEG, Op.MUL, Op.POW, Op.NUMBER, Op.SYMBOL}
_WHOLE = ("floor", "ceil", "mod")
_WORD = re.compile(r"(?<![\\a-zA-Z])(?=[a-z]*[aeiou])[a-z]{4,}")
_COMMAND = re.compile(
    r"\\(?:text|math|operator|label|tag|begin|end|mbox|color)\w*\*?\s*(?:\[\w+\])?\{[^{}]*\}"
)
_ITERATE = re.compile(r"(?<![a-z\\])[fgh]\^(?:[a-z]|\{[a-z][^(){}]*\}) *(?:\\left)?\(")
_UNCERTAIN = re.compile(r"[1-9]\d*\.\d{2,}\(\d\d?\)")  # 3.363(4)
_BITS = re.compile("0[01]{2,}")
_STAR = re.compile(r"(?<![\^{])(?:\*|\\ast|\\star)")


def _is_asserted(trial: Trial) -> bool:
    """After "Then" or "We have", with every unknown declared, and something to work out."""
    if not trial.hears(Cue.ASSERTED) or trial.undeclared:
        return False
    left, right = trial.unfolded.args
    if trial.case.first and (is_bare(left) or trial.case.restates):
        return False
    if _is_constraint(trial):
        return False
    return bool(left.unknowns and right.unknowns) or any(map(has_work, (left, right)))


def _is_constraint(trial: Trial) -> bool:
    """A number bounds an expression, or equals one that is written out, and so is no constant."""
    varying = [side for side in trial.unfolded.args if side.unknowns]
    if len(trial.unfolded.unknowns) == 1 and all(map(_is_linear_and_tidy, trial.statement.args)):
        return True  # 4a = a − 3
    if len(varying) != 1 or trial.is_arrow:
        return False
    [side] = varying
    inner = (node for node in side.walk() if node.op is Op.ADD and node is not side)
    is_written_out = side.ops <= _POLYNOMIAL and not any(inner)
    return side.ops.isdisjoint(_CALCULUS) and (trial.sign in "<≤>≥" or is_written_out)


def _is_linear_and_tidy(side: Expr) -> bool:
    nodes = Counter(node.op for node in side.walk())
    is_flat = side.op is Op.ADD or not nodes[Op.ADD]
    is_short = nodes[Op.SYMBOL] == 1 and nodes[Op.NUMBER] <= 1 + nodes[Op.ADD] <= 2
    return side.ops <= _POLYNOMIAL - {Op.POW} and is_flat and is_short


def _of_a_fact(trial: Trial) -> Rows:
    if _is_asserted(trial):
        yield "asserted"
    elif not trial.undeclared:
        yield "declared"


def _of_no_claim(trial: Trial) -> Rows:
    case = trial.case
    if case.witnessed and not is_bare(trial.left):
        yield "bridged"
    if case.earlier:
        yield from _of_a_new_equation(trial)
    elif _is_asserted(trial):
        yield "asserted"
    elif case.restates:
        if trial.hears(Cue.REWRITTEN) or leaked_indices(trial.unfolded):
            yield "rewritten"
    elif case.first and not trial.is_arrow and not is_bare(trial.unfolded.args[0]):
        left, right = trial.unfolded.args
        if any(map(is_pointless, trial.nodes)):
            yield "pointless"
        is_own = left.op is Op.CONSTANT  # the page's own e or π
        if right.unknowns and trial.sign in "=≈" and is_evaluation(trial) and not is_own:
            yield "worked out"
        elif left.unknowns == right.unknowns and _is_law(left, right) and trial.sign == "=":
            yield "same letters"
            yield from ["alike"] * (trial.likeness >= ALIKE)
            yield from ["support"] * (case.support + has_work(left))


def _is_law(left: Expr, right: Expr) -> bool:
    """Most equations in one letter are to be solved, but few between long runs of functions."""
    is_transcendental = all(side.has(Op.FUNCTION) or E in side.walk() for side in (left, right))
    return len(left.unknowns) > 1 or (is_transcendental and left.size() + right.size() > 9)


def _of_a_new_equation(trial: Trial) -> Rows:
    before, after = trial.statement.args
    if is_solved(trial.case.earlier[-1]):
        yield "solved already"
    if trial.hears(Cue.RESTATED):
        yield "restated"
    if trial.hears(Cue.REARRANGED, Cue.REWRITTEN, Cue.RESTATED):
        yield "rearranged"
    elif trial.case.adjoins:
        yield "adjoins"
    if after.size() < before.size() or is_solved(after):
        yield "simpler"
    elif trial.likeness >= ALIKE and before.args[-1] == after.args[-1]:
        yield "alike"
    if len(after.unknowns) > 1 and trial.likeness < ALIKE and after.args[0].op not in LETTERS:
        yield "another row"
    yield from ["support"] * (2 * trial.case.support)


def _of_a_lapse(trial: Trial) -> Rows:
    premises = leaned_on(trial)
    if any(premise.distant for premise in premises):
        yield "distant"
    elif any(
        p.found or (trial.hears(Cue.DEPARTURE) and p.definition.body.rational) for p in premises
    ):
        yield "found"
    if any(premise.unsettled for premise in premises):
        yield "unsettled"
    if trial.likeness >= ALIKE:
        yield "alike"
    yield from ["support"] * trial.case.support


def _of_a_slip(trial: Trial) -> Rows:
    if trial.case.witnessed:
        yield "witness"
    is_solving = trial.is_arrow and trial.is_refuted and len(trial.statement.unknowns) == 1
    if is_solving and is_impossible(Expr(Op.AND, trial.statement.args), trial.context):
        yield "no common solution"


def _of_ignorance(trial: Trial) -> Rows:
    """Where one part shows a fault, what else the step has matters little."""
    rows = [tuple(_doubts(trial))]
    if trial.local_fault:
        rows.append(("lined up", *_odd_notation(trial)))
    yield from max(rows, key=lambda each: sum(EVIDENCE[row] for row in each))


def _doubts(trial: Trial) -> Rows:
    case, whole = trial.case, trial.unfolded
    if _is_asserted(trial):
        yield "support"
    if trial.hears(Cue.RESTATED):
        yield "restated"
    if trial.strangers:
        yield "stranger"
    elif whole.args[0].unknowns != whole.args[1].unknowns and _has_values_put_in(trial):
        yield "one-sided letter"
    is_swap = sum(thing in trial.unfolded.args[0].walk() for thing in trial.strangers) == 1
    if len(trial.strangers) > 1 + is_swap:
        yield "more strangers"
    if not trial.is_refuted and trial.sign != "∝":
        yield "stand-ins"
        yield from ["opening"] * (case.first and not case.support)
    elif any(p.lapsed and p.definition.body.has(Op.DOTS, Op.OPERATOR) for p in case.premises):
        yield "stand-ins"  # the counterexample may be no value that the name can have
    else:
        yield from _open_parts(trial)
    if trial.undeclared and trial.sign in "<≤>≥≠":
        yield "inequality"
    if case.unread:
        yield "unread"
    if case.misfit:
        yield "misfit"
    if trial.hears(Cue.MEASURED) and whole.unknowns:
        yield "letters among units"
    if any(_is_named_function(thing) for thing in trial.undeclared):
        yield "named function"
    if case.inline:
        yield "inline"
    if trial.likeness >= ALIKE:
        yield "alike"
    if _is_long_rewriting(trial):
        yield "long"
    yield from ["support"] * (case.support + case.witnessed)
    yield from _odd_notation(trial)
    is_read = any(node.style == "numeral" for node in trial.nodes)
    if trial.hears(Cue.OTHER_ARITHMETIC) and not (is_read or whole.has(*_ANALYSIS)):
        yield "other arithmetic"
    if trial.hears(Cue.PROPERTY, Cue.ANNOTATED) and _has_structure(trial):
        yield "property"
    if trial.hears(Cue.RENAMED) and whole.unknowns:
        yield "renamed"
    if case.troubles:
        yield "trouble"


def _is_long_rewriting(trial: Trial) -> bool:
    """A long line that brings in nothing new is algebra, and seldom a law that goes unsaid."""
    is_plain = trial.is_refuted and trial.sign == "=" and not (trial.case.first or trial.strangers)
    is_long = trial.statement.size() >= 1.5 * LONG and trial.likeness >= ALIKE
    return is_plain and is_long and not trial.statement.has(Op.NORM, Op.INNER)


def _is_named_function(thing: Expr) -> bool:
    """One with a word for its name has laws of its own, which an arbitrary function lacks."""
    return (
        thing.op is Op.CALL
        and len(thing.name) > 2
        and thing.name.isascii()
        and thing.name.isalpha()
    )


def _has_values_put_in(trial: Trial) -> bool:
    """A problem declares its unknowns, and they still have values that we may not know."""
    left, right = (side.unknowns for side in trial.unfolded.args)
    is_data = not right and any(key.endswith(("_", "()")) for key in left)
    return is_data or (bool(right - left) and trial.statement.ops.isdisjoint(_CALCULUS))


def _has_structure(trial: Trial) -> bool:
    """Whether it has anything that a property given in words could be about."""
    whole = trial.unfolded
    arrays = any(trial.context.shape(key) != SCALAR for key in whole.unknowns)
    return (
        arrays
        or any(map(str.isupper, whole.unknowns))
        or whole.has(*MOMENTS, Op.CALL, Op.MEMBER, Op.PROBABILITY)
    )


def _open_parts(trial: Trial) -> Rows:
    whole, context = trial.unfolded, trial.context
    loose = [thing.key for thing in trial.undeclared]
    if loose:
        yield "undeclared"
    if len(set(loose)) > 2 and not (trial.strangers or is_evaluation(trial)):
        yield "several letters"  # which some law of the subject may tie together
    if any(context.shape(key) != SCALAR for key in loose):
        yield "matrices"
    if whole.has(Op.PROBABILITY) or any(context.has_trait(key, Trait.RANDOM) for key in loose):
        yield "random"
    elif any(key.endswith("()") for key in loose):
        yield "unknown functions"
    if loose and any(node.name in _WHOLE for node in trial.nodes):
        yield "whole numbers"
    if context.definitions:
        yield "definitions"
    if trial.is_arrow and len(whole.unknowns) > 1:
        yield "arrow"


def _odd_notation(trial: Trial) -> Rows:
    """Signs that the tree is not what the author meant."""
    case, text = trial.case, " ".join(trial.case.texts)
    if trial.statement.unknowns & case.letters.not_numbers or any(as_numbers(case)):
        yield "not numbers"
    words = _WORD.findall(_COMMAND.sub("", text)) if trial.statement.unknowns else []
    if any(word not in repr(trial.statement) for word in words):
        yield "words"
    if _has_loose_constant(trial):
        yield "loose constant"
    under = (n for n in trial.nodes if n.op in (Op.DERIVATIVE, Op.ANTIDERIVATIVE))
    inside = {key for node in under for key in node.args[0].unknowns - node.args[1].unknowns}
    if (
        inside & trial.unfolded.unknowns & case.letters.varying - trial.declared
        or _loses_its_variable(trial)
    ):
        yield "varying"
    if trial.is_arrow and _acts_on_both_sides(trial):
        yield "both sides"
    products = (node for node in trial.nodes if node.op is Op.MUL and _STAR.search(text))
    convolves = any(sum("t" in f.unknowns for f in product.args) > 1 for product in products)
    # A stand-in for ∇ or ∂ obeys none of their rules.
    operators = (node.name for node in trial.nodes if node.op is Op.OPERATOR)
    is_modelled = any(name.startswith(("∇", "∂")) for name in operators)
    is_total = trial.left.has(Op.ANTIDERIVATIVE) and trial.strangers  # ∫ dq = Q
    is_odd = (
        (not case.variant and (is_modelled or is_total))
        or convolves
        or any(map(_is_odd, trial.nodes))
    )
    if (
        is_odd
        or _ITERATE.search(text)
        or _UNCERTAIN.search(text)
        or trial.hears(Cue.CUT_SHORT, Cue.STOCHASTIC)
    ):
        yield "odd notation"


def _is_odd(node: Expr) -> bool:
    """Nobody means 00111 as a number, Dᵢ⁰ or F^μν as a power, or ‖2‖ as a number's size."""
    match node:
        case Expr(Op.POW, (Expr(Op.MEMBER), power)):
            return power.rational in (0, 1)
        case Expr(Op.POW, (_, Expr(Op.MUL, indices))):
            return ZERO in indices or all(index.name in tuple("μνρσ") for index in indices)
        case Expr(Op.NORM, (inside, *_)):
            return not inside.unknowns and not inside.has(Op.MATRIX, Op.TUPLE)
    return node.op is Op.NUMBER and bool(_BITS.fullmatch(node.name))


def _loses_its_variable(trial: Trial) -> bool:
    """y · dσ(z)/dz = y · a(1 − a) turns on how a is tied to z, even if a is on both sides."""
    left, right = trial.unfolded.args
    slopes = (node for node in left.walk() if node.op is Op.DERIVATIVE)
    lost = [node for node in slopes if node.args[1].unknowns <= left.unknowns - right.unknowns]
    if any(node.args[0] in (E, PI) for node in lost):
        return True  # nobody differentiates the constant itself
    before, after = (Counter(node.key for node in side.walk()) for side in (left, right))
    outside = (key for node in lost for key in left.unknowns - node.unknowns - trial.declared)
    return any(after[key] > before[key] for key in outside)


def _has_loose_constant(trial: Trial) -> bool:
    """An e or a π that stands as an ordinary letter would, on one side of plain algebra."""
    is_valued = "." in trial.case.texts[1] and not trial.hears(Cue.MEASURED)
    if trial.statement.has(*_CALCULUS, Op.FUNCTION, Op.ROOT) or is_valued:
        return False
    powers = (node for node in trial.nodes if node.op is Op.POW and node.args[0] == E)
    is_called = any(re.search(r"\\pi *(?:\\left)?\(", text) for text in trial.case.texts)
    one_sided = (PI in trial.left.walk()) != (PI in trial.right.walk())
    is_exponential = any(node.args[1].rational is None for node in powers)
    is_upright = any(re.search(r"rm\W*e\b", text) for text in trial.case.texts)
    return (E in trial.nodes and not (is_exponential or is_upright)) or (is_called and one_sided)


def _acts_on_both_sides(trial: Trial) -> bool:
    """An arrow that differentiates, integrates or sums both sides is not about one point."""
    before, after = (side.ops & _CALCULUS for side in trial.statement.args)
    primes = [{key for key in side.unknowns if "'" in key} for side in trial.statement.args]
    is_undone = bool(before - after and trial.case.letters.supposed)
    return bool(after - before) or primes[0] != primes[1] or is_undone


def notation_of(case: Case) -> frozenset[str]:
    """What a page may use in a sense of its own: functions, constants, capitals."""
    return _notation(case.goal.statement, case.letters.declared)


@lru_cache(maxsize=REMEMBERED)
def _notation(statement: Expr, declared: frozenset[str]) -> frozenset[str]:
    nodes = [n for n in statement.walk() if n.key not in declared]
    capitals = (letter(n.key) for n in nodes if n.op in (*LETTERS, Op.CALL) and n.name[0].isupper())
    constants = () if statement.has(*_CALCULUS, Op.FUNCTION) else ("e", "π")
    named = (n.name for n in nodes if n.op is Op.CALL or n.name in (*_WHOLE, *constants))
    return frozenset((*capitals, *named))


def _nothing(trial: Trial) -> Rows:
    return iter(())


BY_KIND: dict[Kind, Callable[[Trial], Rows]] = {
    Kind.READING: _nothing,
    Kind.ROUNDING: _nothing,
    Kind.CONVENTION: _nothing,
    Kind.FACT: _of_a_fact,
    Kind.APPROXIMATION: _nothing,
    Kind.NO_CLAIM: _of_no_claim,
    Kind.ONE_CASE: _nothing,
    Kind.LAPSED: _of_a_lapse,
    Kind.NOT_UNDERSTOOD: _of_ignorance,
    Kind.SLIP: _of_a_slip,
}

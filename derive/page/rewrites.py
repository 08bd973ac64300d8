"""An equation or inequality that the words draw from the lines before it.

"Dividing both sides by 4" is a claim about two lines alone, and "so y = 3" one about the system
that is being solved. They are judged apart from the page, whose values and suppositions may be
stale; the page is asked only for what would excuse a step.
"""

import re
import unicodedata
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from math import inf

from derive.engine import Effort, decide, is_impossible
from derive.expr.context import SCALAR, Context
from derive.expr.tree import ZERO, Expr, Op, relation
from derive.judge.forms import is_solved
from derive.judge.guard import guarded
from derive.judge.plain import agrees
from derive.latex.tokens import Kind, spelled, walk
from derive.model.step import FINDINGS, Judged, Verdict
from derive.page.chain import ChainReview, Surroundings
from derive.page.openings import as_identity, as_quantity, if_mended
from derive.page.scope.definitions import reached
from derive.page.scope.ledger import Scope
from derive.page.steps.equations import Equation, equation_of, relations_of
from derive.page.steps.operands import Candidates, read_terms
from derive.page.systems import letters_of, system_for
from derive.page.text.chains import Mark, Run, Term
from derive.page.text.cues import hears
from derive.page.text.links import RESTATED
from derive.page.text.stance import UNASSERTED, Stance

MAX_LINES = 12  # that are searched for a system, or for an excuse
MAX_NODES = 150
REACH = 3  # sentences
VALUES_LAST = 6  # sentences
OPEN = (Verdict.GIVEN, Verdict.UNCHECKED, Verdict.DOUBTFUL)

_ALGEBRA = frozenset(
    (
        *(Op.RELATION, Op.OR, Op.NUMBER, Op.SYMBOL, Op.MEMBER, Op.CONSTANT, Op.CALL, Op.FUNCTION),
        *(Op.ADD, Op.NEG, Op.MUL, Op.DIV, Op.POW, Op.ROOT, Op.PLUS_MINUS),
    )
)
_SIGNS = frozenset("=<≤>≥")
_QUANTITY = re.compile(r"(?:[PEℙ𝔼]|Pr|[Vv]ar|Va)\W?$")
_SOLUTION = re.compile(r"|_(?:[12]|1[,/]2)|\^[*∗]")
_PRODUCT = re.compile(r"\)(?:\^\d)?$")
_CLAUSE = re.compile(r"(?:^| )(?:[A-Z\d]|so |which |and )")

Line = list[Run]  # one relation, or several that are alternatives


class Rewrites:
    def __init__(self) -> None:
        self._lines: deque[Line] = deque(maxlen=MAX_LINES)
        self._afresh = 0  # the sentence from which letters mean what they do now
        self._opened = 0  # the first of this section or exercise
        self._is_unbroken = False  # nothing has opened since the last line

    def remember(self, lines: list[Line]) -> None:
        for line in lines:
            run = line[0]
            if hears("afresh", run.maths.before):
                self._afresh = run.maths.sentence
            is_aside = run.maths.inline and run.stance in (Stance.CONDITION, Stance.RECALLED)
            if all(each.marks for each in line) and not is_aside:
                self._lines.append(line)
                self._is_unbroken = True

    def interrupt(self, sentence: int) -> None:
        self._afresh = self._opened = sentence + 1
        self._is_unbroken = False

    def judged(self, line: Line, around: Surroundings) -> Judged | None:
        """Its first sign, if that is proved from the line before, or follows from nothing above."""
        run = line[0]
        if not _is_asserted(line) or around.directives.order_for(run.marks[0]):
            return None
        found = guarded(run.marks[0].place, around.seconds, partial(self._judged, line, around))
        return found if isinstance(found, Judged) else None

    def _judged(self, line: Line, around: Surroundings) -> Judged | None:
        run = line[0]
        end = self._lines[-1][-1].marks[-1].maths.sentence if self._lines else -inf
        found = self._worked_out(run, around) if len(line) == 1 else None
        return found or (self._drawn(line, around) if run.maths.sentence - end <= REACH else None)

    def _worked_out(self, run: Run, around: Surroundings) -> Judged | None:
        if run.marks[0].sign.name != "=" or run.stance in (Stance.HYPOTHESIS, Stance.PROBLEM):
            return None
        if _QUANTITY.match(spelled(run.terms[0].operand.tokens[:2])):
            since = max(run.maths.sentence - VALUES_LAST, run.maths.turn.at, self._opened)
            return as_quantity(run, read_terms(run.terms, around.scope)[:2], around, since)
        words = run.maths.before or run.maths.prior
        if _factors_for_roots(run):
            return as_identity(run, read_terms(run.terms, around.scope)[:2], around)
        if not hears("worked_out", words) or hears("brings_in", f"{words} . {run.maths.after}"):
            return None
        posed = (old for line in self._lines for old in line if old.stance is not Stance.GOAL)
        if any(_letters(old) & _letters(run) for old in posed):
            return None
        return as_identity(run, read_terms(run.terms, around.scope)[:2], around)

    def _drawn(self, line: Line, around: Surroundings) -> Judged | None:
        run, last = line[0], self._lines[-1][-1]
        is_under = last.maths is run.maths or not (run.maths.before or run.maths.prior)
        words = "" if is_under else _words_between(last, run)
        # Only words that say so tie a line to one in the section or exercise before.
        is_under &= self._is_unbroken
        rest = f"{words} . {_CLAUSE.split(run.maths.after)[0]} {run.marks[0].sign.remark}"
        is_alone = len(self._lines[-1]) == 1 and (last.link is None or last.after_arrow)
        if is_alone and not hears("brings_in", rest):
            is_said = hears("same_equation", words) or (is_under and _solves_inequality(last, run))
            is_heard = run.maths.sentence - last.marks[-1].maths.sentence < REACH  # every word
            if is_said and is_heard and (found := self._rewritten(line, around)):
                return found
            is_implied = is_under or (self._is_unbroken and hears("only_so", words))
            is_implied = is_implied and _changes_subject(last, run)
            if is_implied or (is_said and not is_heard):
                found = self._rewritten(line, around)
                if found := if_mended(found, "or else it rests on more than the line before"):
                    return found
        is_drawn = hears("drawn", words) and run.stance is not Stance.HYPOTHESIS
        is_drawn |= hears("gives_roots", run.maths.before)
        return self._solved(line, around) if is_drawn and not hears("afar", rest) else None

    def _rewritten(self, line: Line, around: Surroundings) -> Judged | None:
        old = _equations(self._lines[-1], around.scope)[-1]
        new = _conclusion(line, old, around.scope)
        premise, conclusion = old.usual, new.usual
        if not (premise and conclusion and _may_restate(premise, conclusion, around.scope)):
            return None
        judged = _apart(old, new, line[0], around)
        if judged.result.verdict in FINDINGS:
            return None if self._is_excused(premise, conclusion, around.scope) else judged
        is_proved = judged.result.verdict is Verdict.PROVED
        return judged if is_proved and not is_impossible(premise, Context()) else None

    def _solved(self, line: Line, around: Surroundings) -> Judged | None:
        """A line that keeps none of the solutions of the equations that are being solved."""
        maths, scope = line[0].maths, around.scope
        since = max(self._afresh, maths.turn.at)
        lines = [old for old in self._lines if old[0].maths.sentence >= since]
        known = [_equations(old, scope)[-1] for old in lines]
        if not known or not (conclusion := (new := _conclusion(line, known[-1], scope)).usual):
            return None
        if not (system := system_for(conclusion, known)) or not (premise := system.usual):
            return None
        judged = _apart(system, new, line[0], around)
        is_slip = judged.result.verdict in FINDINGS
        return judged if is_slip and not self._is_excused(premise, conclusion, scope) else None

    def _is_excused(self, premise: Expr, conclusion: Expr, scope: Scope) -> bool:
        """It follows from another line, or with one; or it is one case of a line."""
        lines = (each.usual for line in reversed(self._lines) for each in _equations(line, scope))
        others = [
            line
            for line in dict.fromkeys(lines)
            if line and _is_algebra(line) and line.unknowns & premise.unknowns
        ][:MAX_LINES]
        cases = [line for line in others if "=" in line.name + conclusion.name]
        wider = (line for line in cases if line.unknowns <= conclusion.unknowns)
        trials = (
            *((conclusion, line, Context()) for line in wider if line.name in "="),
            *((line, conclusion, Context()) for line in others if line != premise),
            *((premise, conclusion, context) for context in _grounds(premise, others, scope)),
        )
        return any(
            agrees(decide(Expr(Op.IMPLIES, (given, claimed)), context, Effort.GUESS))
            and not is_impossible(given, context)
            for given, claimed, context in trials
        )


def _apart(old: Equation, new: Equation, run: Run, around: Surroundings) -> Judged:
    arrow = Mark(replace(run.marks[0].sign, name="⇒", remark=RESTATED), run.maths)
    earlier = tuple(filter(None, [old.usual]))
    apart = Surroundings(Scope(), around.directives, around.seconds, earlier=earlier)
    [(claim, result)] = ChainReview([old, new], [arrow], apart).judged()
    return Judged(claim, result)


def _is_asserted(line: Line) -> bool:
    run = line[0]
    if not all(each.marks for each in line) or run.continued or run.link or run.provisos:
        return False
    is_aside = run.stance in (*UNASSERTED, Stance.CONDITION, Stance.RECALLED)
    return run.marks[0].sign.name in _SIGNS and not is_aside and not run.is_band


def _factors_for_roots(run: Run) -> bool:
    """In x² − 5x + 6 = (x − 2)(x − 3) = 0, only the last sign poses an equation."""
    if len(run.terms) != 3 or run.terms[2].operand.text.strip(" .,") != "0":
        return False
    return bool(_PRODUCT.search(spelled(run.terms[1].operand.tokens))) and len(_letters(run)) == 1


def _letters(run: Run) -> set[str]:
    tokens = (token for term in run.terms for token in walk(term.operand.tokens))
    return {token.text for token in tokens if token.kind is Kind.LETTER}


def _as_unknown(subject: Term, old: Expr) -> Term:
    """A solution for x may be called x₁, x*, or x̂."""
    first, *script = tokens = subject.operand.tokens
    plain = first._replace(text=unicodedata.normalize("NFD", first.text).removesuffix("\u0302"))
    is_taken = {f"{plain.text}_", first.text, f"{plain.text}*"} - {plain.text} & old.unknowns
    if plain.text not in old.unknowns or is_taken or not _SOLUTION.fullmatch(spelled(script)):
        return subject
    tokens = (plain._replace(end=tokens[-1].end),)
    return subject._replace(operand=replace(subject.operand, tokens=tokens))


def _conclusion(line: Line, old: Equation, scope: Scope) -> Equation:
    """What is a number in the line before is one here, as g is in g(sin θ + 1)."""
    numbers = {node.name for node in old.usual.walk() if node.op is Op.SYMBOL} if old.usual else ()
    names = read_terms(line[0].terms[:1], scope)[0].names
    names = replace(names, values=names.values.union(numbers))
    read = {run: [Candidates(term, names) for term in run.terms] for run in line}
    for run in line:
        if old.usual and run.terms[0].operand.tokens:
            read[run][0] = Candidates(_as_unknown(run.terms[0], old.usual), names)
    if len(line) > 1:
        return equation_of(line, read)
    return Equation(relations_of(line[0], read[line[0]])[:1])


def _grounds(premise: Expr, others: list[Expr], scope: Scope) -> Iterator[Context]:
    """What else the author may have had in mind."""
    if premise.name in "<≤>≥" or premise.has(Op.ROOT, Op.FUNCTION):
        letters = sorted(letters_of(premise), key=repr)
        yield Context(facts=tuple(relation(letter, ">", ZERO) for letter in letters))
    if defined := tuple(each.definition for each in reversed(reached([premise], scope))):
        yield Context(definitions=defined)
    stated = (fact.statement for key in sorted(premise.unknowns) for fact in scope.facts.about(key))
    for line in islice(dict.fromkeys((*others, *stated)), MAX_LINES):
        if line != premise:
            yield Context(facts=(line,))


def _equations(line: Line, scope: Scope) -> list[Equation]:
    """Each link of a chain, and last its two ends."""
    read = {run: read_terms(run.terms, scope) for run in line}
    if len(line) > 1:
        return [equation_of(line, read)]
    links = relations_of(line[0], read[line[0]])
    is_plain = len(links) > 1 and all(link.sign == "=" for link in links[1:])
    ends = [links[0]._replace(right=links[-1].right)] if is_plain else []
    return [Equation([link]) for link in (*links[-3:], *ends)]


def _is_algebra(statement: Expr) -> bool:
    return statement.ops <= _ALGEBRA and statement.size() <= MAX_NODES


def _may_restate(premise: Expr, conclusion: Expr, scope: Scope) -> bool:
    """Both are about numbers, and about the same ones, but for one that may have cancelled."""
    if premise == conclusion or not (_is_algebra(premise) and _is_algebra(conclusion)):
        return False
    letters = (scope.letters.latest(key) for key in premise.unknowns)
    if any(known and known.declaration.shape != SCALAR for known in letters):
        return False
    before, after = letters_of(premise), letters_of(conclusion)
    repeated = [node for node in premise.walk() if node in before - after]
    has_cancelled = len(before - after) == 1 and len(repeated) > 1
    is_alike = premise.name in _SIGNS and (premise.name == "=") == (conclusion.name in "=")
    is_other_root = is_solved(premise) and premise.name == "="
    is_same = bool(after) and after <= before and (after == before or has_cancelled)
    return is_same and is_alike and not is_other_root


def _solves_inequality(last: Run, run: Run) -> bool:
    """Of two inequalities with no words between them, the second has its letter alone."""
    are_orders = all(len(each.marks) == 1 and each.is_condition for each in (last, run))
    return are_orders and [len(each.terms[0].operand.tokens) > 1 for each in (last, run)] == [1, 0]


def _changes_subject(last: Run, run: Run) -> bool:
    """A letter, or its power, has come to stand alone; the next row of a system seldom has that."""
    old = [token.text for term in last.terms for token in walk(term.operand.tokens)]
    new = [token.text for token in run.terms[0].operand.tokens]
    was_subject = spelled(last.terms[0].operand.tokens) == spelled(run.terms[0].operand.tokens)
    is_subject = len(new) == 1 or (len(new) == 3 and new[1] == "^")
    return is_subject and new[0] in old and not was_subject and len(run.marks) == 1


def _words_between(last: Run, run: Run) -> str:
    """Its sentence since the last line, and the one before if that stands between them."""
    maths, end = run.maths, last.marks[-1].maths
    if end.sentence == maths.sentence and end.inline:
        return maths.before.rpartition(end.passage.text.strip()[:60])[2].removeprefix("$")
    return f"{maths.prior} . {maths.before}" if end.sentence < maths.sentence - 1 else maths.before

"""Judge the steps of one chain, whose sides are expressions or whole equations."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import NamedTuple

from derive.engine import holds
from derive.expr.context import Context
from derive.expr.shapes import ShapeError
from derive.expr.tree import Expr, Op, number, relation
from derive.model.outcome import Refuted, Undecided
from derive.model.source import Edit
from derive.model.step import (
    ARROWS,
    HOLDING,
    Claim,
    Obstacle,
    Result,
    Side,
    Step,
    Verdict,
)
from derive.repair import judge
from derive.review.guard import Failure, guarded
from derive.review.page.chains import Mark
from derive.review.page.cues import Stance
from derive.review.page.definitions import definition_of, is_fresh_name, is_name, same_words
from derive.review.page.directives import Directives, Order
from derive.review.page.scope import Defined, Scope
from derive.review.reading.choice import choose
from derive.review.reading.dependence import Tangled, name_variable
from derive.review.reading.equations import Equation
from derive.review.reading.operands import Candidates
from derive.review.reading.setting import Known, Setting
from derive.review.rules.question import TO_CLAIM, Question
from derive.review.rules.typos import slip_in
from derive.review.rules.verdict import shape_verdict, verdict
from derive.review.trial import Trial, agrees, is_promising, try_statement

# For one step, the most usual first: many where it might be called wrong, few if it is undecided.
MAX_READINGS_TRIED = (64, 3)

MARKED = "marked as given"
REPEATED = "it repeats a definition"


class Judged(NamedTuple):
    claim: Claim
    result: Result


@dataclass(frozen=True)
class Surroundings:
    scope: Scope
    directives: Directives
    seconds: float
    stance: Stance = Stance.NEUTRAL
    assumed: bool = False  # the chain is a condition, already laid down
    continued: bool = False  # the chain began before its first side
    nearby: Callable[[], list[Expr]] = list
    without: Collection[Expr] = ()  # names whose definitions are not to be used


@dataclass(eq=False)
class ChainReview:
    sides: Sequence[Candidates | Equation]
    marks: Sequence[Mark]
    around: Surroundings
    _trials: dict[tuple[int, int, int], Trial | Failure] = field(default_factory=dict)
    _guesses: Counter[int] = field(default_factory=Counter)

    @cached_property
    def choices(self) -> list[int]:
        return choose(len(self.sides), lambda k: max(self.sides[k].count(), 1), self._fails)

    @cached_property
    def exprs(self) -> list[Expr | None]:
        """Each side in the reading chosen, as written."""
        pairs = zip(self.sides, self.choices, strict=True)
        return [None if side.failure else side.reading(choice).expr for side, choice in pairs]

    def judged(self) -> list[Judged]:
        found = [self._judge(k) for k in range(len(self.marks))]
        for k in range(1, len(found)):
            if not {found[k - 1].result.verdict, found[k].result.verdict} & set(HOLDING):
                self._check_detour(found, k)
        return found

    # Trying a step.

    def _statement(self, k: int, left: Expr, right: Expr) -> Expr:
        sign = self.marks[k].sign.name
        if sign == "⇐":
            return Expr(Op.IMPLIES, (right, left))
        return Expr(ARROWS[sign], (left, right)) if sign in ARROWS else relation(left, sign, right)

    def _new_setting(self, sides: Sequence[Candidates | Equation]) -> Setting | Failure:
        exprs = [side.usual for side in sides if side.usual]

        def work() -> Setting | Failure:
            try:
                return Setting(exprs, self.around.scope, self.around.without)
            except Tangled as error:
                return Failure(Obstacle.UNDECIDED, str(error))

        return guarded(self.marks[0].place, self.around.seconds * len(sides), work)

    @cached_property
    def _whole_setting(self) -> Setting | Failure:
        return self._new_setting(self.sides)

    def _setting(self, k: int) -> Setting | Failure:
        whole = self._whole_setting
        alone = isinstance(whole, Failure) and len(self.sides) > 2
        return self._new_setting(self.sides[k : k + 2]) if alone else whole

    def _trial(self, k: int, a: int, b: int) -> Trial | Failure:
        if (k, a, b) not in self._trials:
            left, right = self.sides[k].reading(a).expr, self.sides[k + 1].reading(b).expr
            setting = self._setting(k)
            self._trials[k, a, b] = (
                setting
                if isinstance(setting, Failure)
                else guarded(
                    self.marks[k].place,
                    self.around.seconds,
                    partial(
                        try_statement,
                        setting,
                        self._statement(k, left, right),
                        self._may_be_claim(k),
                    ),
                )
            )
        return self._trials[k, a, b]

    def _may_be_claim(self, k: int) -> bool:
        """Most signs only state something, and are worth no long search."""
        around, left = self.around, self.sides[k].usual
        if k or around.continued or around.stance in (Stance.ASSERTED, Stance.REWRITTEN):
            return True
        insisted = around.directives.order_for(self.marks[k]) is Order.CLAIM
        left = left and left.transform(name_variable)  # an integral may lack its dx
        unknown = left is not None and (left.has(Op.OPERATOR, Op.PROBABILITY) or is_name(left))
        return insisted or not unknown

    def _tried(self, k: int) -> Trial | Failure | None:
        return self._trials.get((k, self.choices[k], self.choices[k + 1]))

    def _fails(self, k: int, a: int, b: int) -> bool:
        if self._needs_no_trial(k):
            return False
        usual = self._trial(k, 0, 0)
        if isinstance(usual, Failure) or getattr(usual.outcome, "spent", False):
            return False  # other readings would only run out of time again
        if (a or b) and not self._is_promising(k, a, b):
            return True
        trial = self._trial(k, a, b)
        return isinstance(trial, Failure) or not agrees(trial.outcome)

    def _is_promising(self, k: int, a: int, b: int) -> bool:
        left, right = self.sides[k].reading(a).expr, self.sides[k + 1].reading(b).expr
        statement, setting = self._statement(k, left, right), self._setting(k)
        self._guesses[k] += 1
        usual = self._trial(k, 0, 0)
        undecided = isinstance(usual, Trial) and isinstance(usual.outcome, Undecided)
        if isinstance(setting, Failure) or self._guesses[k] > MAX_READINGS_TRIED[undecided]:
            return False

        urgent = not undecided and self._may_be_claim(k)

        def work() -> bool:
            with suppress(ShapeError):
                return is_promising(setting.known(statement), urgent)
            return False

        return guarded(self.marks[k].place, self.around.seconds, work) is True

    def _needs_no_trial(self, k: int) -> Failure | str | None:
        """What stops a step from being tried, or why it is plainly given."""
        left, right, sign = self.sides[k], self.sides[k + 1], self.marks[k].sign
        order, scope = self.around.directives.order_for(self.marks[k]), self.around.scope
        if order in (Order.GIVEN, Order.IGNORE):
            return MARKED
        if left.usual is None or right.usual is None:
            return left.failure or right.failure
        if self.around.assumed:
            return "an assumption"
        if sign.name in "∼∈∉":
            return "it says what kind of thing this is"
        if order is Order.CLAIM or sign.name != "=":
            return None
        if sign.defines and (is_name(left.usual) or is_name(right.usual)):
            return "a definition"
        names = (side.usual for side in self.sides[: min(k, 3) + 1])
        if self.around.continued or k > 2 or not all(n and is_name(n) for n in names):
            return None
        if is_fresh_name(left.usual, right.usual, scope):
            return "a definition"
        defined = definition_of(left.usual, scope)
        if defined and defined.definition.head == left.usual:
            return REPEATED if same_words(defined.text, right.written.text) else None
        return None

    # Judging it.

    @cached_property
    def _shown(self) -> list[Side]:
        """The sides as the engine saw them; a step shares each with its neighbour."""
        exprs = list(self.exprs)
        for k in reversed(range(len(self.marks))):
            trial = self._tried(k)
            if isinstance(trial, Trial):
                pair = trial.known.statement.args
                exprs[k : k + 2] = pair[::-1] if self.marks[k].sign.name == "⇐" else pair
        return [replace(s.written, expr=e) for s, e in zip(self.sides, exprs, strict=True)]

    def _step(self, k: int) -> Step:
        mark, (left, right) = self.marks[k], self._shown[k : k + 2]
        if mark.sign.name == "⇐":
            return Step(mark.place, right, "⇒", left, mark.sign.remark)
        return Step(mark.place, left, mark.sign.name, right, mark.sign.remark)

    def _reread(self, k: int, side: Side, edits: tuple[Edit, ...]) -> Expr | None:
        own, other = (k, k + 1) if side is self._shown[k] else (k + 1, k)
        setting, fixed = self._setting(k), self.exprs[other]
        expr = self.sides[own].edited(self.choices[own], edits)
        if expr is None or fixed is None or isinstance(setting, Failure):
            return None
        op = Op.IFF if isinstance(self.sides[own], Equation) else Op.RELATION
        try:
            return setting.known(Expr(op, (expr, fixed), "=" * (op is Op.RELATION))).statement.args[
                0
            ]
        except ShapeError:
            return None

    def _judge(self, k: int) -> Judged:
        plain = self._needs_no_trial(k)
        trial = plain or self._trial(k, *self.choices[k : k + 2])
        step = self._step(k)
        if isinstance(trial, str):
            advice = "" if trial == MARKED else TO_CLAIM
            return Judged(Claim(step, Context()), Result(step, Verdict.GIVEN, trial, advice=advice))
        if isinstance(trial, Failure):
            return Judged(Claim(step, Context()), trial.result(step))
        question = self._question(k, step, trial.known)
        outcome = trial.outcome
        rule = (
            partial(shape_verdict, question, outcome)
            if isinstance(outcome, ShapeError)
            else partial(verdict, question, outcome)
        )
        result = guarded(step.place, self.around.seconds, rule)
        if isinstance(result, Failure):
            result = result.result(step)
        notes = (*result.notes, *trial.known.notes, *self._reading_notes(k))
        return Judged(question.claim, replace(result, notes=tuple(dict.fromkeys(notes))))

    def _reading_notes(self, k: int) -> list[str]:
        """Each side's are shown once, at the first step beside it that is tried."""
        positions = (k + 1,) if k and self._tried(k - 1) else (k, k + 1)
        return [note for p in positions for note in self.sides[p].reading(self.choices[p]).notes]

    def _question(self, k: int, step: Step, known: Known) -> Question:
        scope, left = self.around.scope, self.exprs[k]
        first = k == 0 and not self.around.continued
        defined = definition_of(left, scope) if first and left else None
        base = scope.bases.latest("log")
        return Question(
            Claim(step, known.context, partial(self._reread, k)),
            known,
            self.around.stance,
            first,
            last=k == len(self.marks) - 1,
            insisted=self.around.directives.order_for(self.marks[k]) is Order.CLAIM,
            restates=bool(defined and defined.text and left and _is_restated(left, defined)),
            opening=self.exprs[0],
            nearby=self.around.nearby,
            bases=(base,) if base else (number(2), number(10)),
            varying=_varying(known.statement, scope),
        )

    def _check_detour(self, found: list[Judged], k: int) -> None:
        """Where the lines on either side of one agree, a slip in that one is certain."""
        around = found[k - 1 : k + 1]
        before, after = self.exprs[k - 1], self.exprs[k + 1]
        tried = [self._tried(k - 1), self._tried(k)]
        outcomes = (t.outcome for t in tried if isinstance(t, Trial) and not t.known.set_aside)
        refutations = [outcome for outcome in outcomes if isinstance(outcome, Refuted)]
        setting = self._setting(k)
        if len(refutations) < 2 or not before or not after or isinstance(setting, Failure):
            return
        if all(j.result.verdict is Verdict.WRONG for j in around) or not self._is_plain(k):
            return

        def slip() -> bool:
            skipping = setting.known(self._statement(k, before, after))
            if before == after or not holds(skipping.statement, skipping.context):
                return False
            return slip_in(around[1].claim, side=self._shown[k]) is not None

        if guarded(self.marks[k].place, self.around.seconds, slip) is True:
            for j, (claim, result), refuted in zip((k - 1, k), around, refutations, strict=True):
                wrong = judge(claim, refuted)
                found[j] = Judged(claim, replace(wrong, notes=result.notes))

    def _is_plain(self, k: int) -> bool:
        signs = {mark.sign.name for mark in self.marks[k - 1 : k + 1]}
        return signs <= {"=", "⇒", "⇔"} and self.around.stance is not Stance.DISOWNED


def _varying(statement: Expr, scope: Scope) -> frozenset[str]:
    """The letters that the page has differentiated by one of this statement's unknowns."""
    variables = {"", *(key.rstrip("_") for key in statement.unknowns)}
    return frozenset(key for key in statement.unknowns if variables & set(scope.varying.about(key)))


def _is_restated(left: Expr, defined: Defined) -> bool:
    """Whether a defined left side is the name itself, not a function at a particular point."""
    return left.op is not Op.CALL or is_name(left) or left == defined.definition.head

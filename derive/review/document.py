"""Review a document from top to bottom, keeping track of what its page has said."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial

from derive.diagnosis import explain
from derive.model.context import Context
from derive.model.expr import Expr, relation
from derive.model.passage import Document, Passage
from derive.model.report import Chain, Notice, Report
from derive.model.settings import Settings
from derive.model.source import Place
from derive.model.step import Claim, Obstacle, Side, Step, Verdict
from derive.review.chain import FINDINGS, ChainReview, Judged, Surroundings
from derive.review.guard import Failure, contained, guarded
from derive.review.learning import Lesson
from derive.review.listening import Listener, assumption_runs
from derive.review.page.arguments import Argument, Part, group_arguments, is_alternative
from derive.review.page.chains import Run, join_chains
from derive.review.page.conventions import conventions_in
from derive.review.page.cues import Stance
from derive.review.page.definitions import filed_under, is_name
from derive.review.page.directives import Directive, Directives, Order, read_directives
from derive.review.page.outline import Closing, Opening, Role
from derive.review.page.prose import read_pieces
from derive.review.page.scope import Defined, Scope
from derive.review.reading.equations import Equation, Relation
from derive.review.reading.operands import Candidates, read_terms
from derive.review.succession import Line, Succession
from derive.review.theorems import Theorems


def review_document(document: Document, settings: Settings) -> tuple[Report, ...]:
    """One report for each of the document's files."""
    items = join_chains(read_pieces(document.passages))
    scope = Scope()
    for definition in conventions_in("".join(passage.text for passage in document.passages)):
        scope.definitions.add([filed_under(definition.head)], Defined(definition))
    reviewer = Reviewer(scope, read_directives(items), settings.timeout)
    reviewer.hear(
        [run for item in items if isinstance(item, Run) for run in (item, *item.provisos)]
    )
    for text in settings.assume:
        if not reviewer.assume(text):
            place = Place(document.paths[0], 1, 1)
            reviewer.notices.append(Notice(place, f"the standing assumption `{text}` was not read"))
    for part in group_arguments(items):
        reviewer.take(part)
    chains = reviewer.finish(settings.fixing)
    by_path: dict[str, list[Chain]] = {path: [] for path in document.paths}
    for chain in chains:
        by_path[chain.steps[0].step.place.path].append(chain)
    notices = (*document.notices, *reviewer.notices)
    return tuple(
        Report(path, tuple(own), tuple(notice for notice in notices if notice.place.path == path))
        for path, own in by_path.items()
    )


class Reviewer:
    def __init__(self, scope: Scope, directives: Directives, seconds: float) -> None:
        self.scope = scope
        self.notices = list(directives.notices)
        self._around = Surroundings(scope, directives, seconds)
        self._listener = Listener(scope)
        self._succession = Succession()
        self._theorems = Theorems()
        self._chains: list[tuple[Run, str, list[Judged]]] = []
        self._sentences: dict[int, list[Run]] = {}
        self._unused: dict[Directive, frozenset[str]] = {}  # assumptions, with what they speak of

    def hear(self, runs: Sequence[Run]) -> None:
        for run in runs:
            if run.maths.inline and run.marks and run.stance is not Stance.GOAL:
                self._sentences.setdefault(run.maths.sentence, []).append(run)

    def take(self, part: Part) -> None:
        match part:
            case Opening():
                self._listener.enter(part)
                self._succession.interrupt()
            case Closing():
                self._theorems.close(self._around)
                self.scope.leave()
                self._succession.interrupt()
            case Passage():
                self._obey(self._around.directives.at(part))
            case Run():
                self._contain([part], partial(self._run, part))
            case Argument(lines):
                self._contain(
                    [run for line in lines for run in line], partial(self._argument, part)
                )

    def _contain(self, runs: list[Run], work: Callable[[], None]) -> None:
        """A fault that no step's own guard caught costs these runs, and no others."""
        recorded, depth = len(self._chains), len(self.scope.frames)
        if isinstance(failure := contained(work), Failure):
            del self._chains[recorded:]
            while len(self.scope.frames) > depth:
                self.scope.leave()
            for run in runs:
                self._give_up(run, failure)

    def finish(self, fixing: bool) -> list[Chain]:
        for directive in self._unused:
            message = "`derive: assume` has no effect: no later step speaks of it"
            self.notices.append(Notice(directive.place, message))
        self._chains.sort(
            key=lambda found: (found[0].maths.sentence, found[0].marks[0].sign.offset)
        )
        shown = [
            (title, kept) for run, title, all_ in self._chains if (kept := self._shown(run, all_))
        ]
        chains, titles = [kept for _, kept in shown], [title for title, _ in shown]
        return explain(chains, titles, self._around.seconds, fixing)

    def assume(self, text: str) -> frozenset[str]:
        """Lay down an assumption from outside the page; gives the names that it speaks of."""
        before, count = self.scope.entries, len(self._chains)
        names: set[str] = set()
        for run in assumption_runs(text, self.scope.sentence):
            operands = read_terms(run.terms, self.scope)
            if any(operand.failure for operand in operands):
                return frozenset()
            names.update(*(operand.usual.unknowns for operand in operands if operand.usual))
            self._run(run)
        del self._chains[count:]
        return frozenset(names or {""} if self.scope.entries > before else ())

    def _obey(self, directive: Directive | None) -> None:
        if directive is None:
            return
        if names := self.assume(directive.argument):
            self._unused[directive] = frozenset(name[:1] for name in names)
        else:
            message = f"`derive: assume` has no effect: `{directive.argument}` was not understood"
            self.notices.append(Notice(directive.place, message))

    def _run(self, run: Run) -> None:
        self._listener.reach(run.maths)
        restricting = [p for p in run.provisos if p.stance is not Stance.HYPOTHESIS]
        for proviso in run.provisos:
            if proviso not in restricting:
                self._chain(proviso)
        if not restricting:
            self._chain(run)
        else:
            self.scope.enter(Opening(Role.CASE))
            for proviso in restricting:
                self._chain(proviso)
            lesson = self._chain(run, learn=False)
            self.scope.leave()
            if lesson and not any(proviso.restricts for proviso in restricting):
                self._learn(run, lesson)
        if not run.maths.inline:
            self._listener.displayed()

    def _chain(self, run: Run, learn: bool = True) -> Lesson | None:
        directives = self._around.directives
        if run.marks and all(directives.order_for(mark) is Order.IGNORE for mark in run.marks):
            return None
        place = run.maths.passage.source.place(run.maths.passage.start)
        heard = guarded(place, self._around.seconds, partial(self._listener.take, run))
        if isinstance(heard, Failure):
            self._give_up(run, heard)
        if isinstance(heard, Failure) or not heard.operands:
            return None
        around = replace(self._surroundings(run), assumed=heard.assumed)
        review = ChainReview(heard.operands, run.marks, around)
        judged = self._record(run, review)
        if heard.assumed:
            return None
        self._theorems.note(review, judged)
        line = _line(run, heard.operands, judged)
        if not run.continued:
            self._succession.follow(line, around)
        if line.derived or any(
            result.verdict in (Verdict.GIVEN, *FINDINGS) for _, result in judged
        ):
            self._succession.remember(line)
        results = [result for _, result in judged]
        lesson = Lesson(run, review.exprs, results, self.scope, self._listener.lifetime(run))
        if learn:
            self._learn(run, lesson)
        return lesson

    def _give_up(self, run: Run, failure: Failure) -> None:
        sides = [Side(None, operand.text, source, operand.span) for operand, source in run.terms]
        links = zip(run.marks, sides, sides[1:], strict=False)
        steps = (Step(mark.place, left, mark.sign.name, right) for mark, left, right in links)
        judged = [Judged(Claim(step, Context()), failure.result(step)) for step in steps]
        if judged:
            self._chains.append((run, self.scope.title, judged))

    def _learn(self, run: Run, lesson: Lesson) -> None:
        place = run.marks[0].place
        if isinstance(failure := guarded(place, self._around.seconds, lesson.learn), Failure):
            self.notices.append(Notice(place, f"later steps cannot use this: {failure.cause}"))

    def _argument(self, argument: Argument) -> None:
        first, last = argument.lines[0][0], argument.lines[-1][-1]
        self._listener.reach(last.maths)
        read = {run: read_terms(run.terms, self.scope) for line in argument.lines for run in line}
        equations = [_equation(line, read) for line in argument.lines]
        subjects = [r.left.usual for e in equations for r in e.relations if r.left.usual]
        around = replace(self._surroundings(first), without=subjects)
        posed = replace(around, stance=Stance.PROBLEM, without=())
        for run in argument.lines[0]:
            judged = self._record(run, ChainReview(read[run], run.marks, posed))
            if run is first:
                self._succession.follow(Line(run, equations[0], judged, equations[0]), around)
        later = [run for line in argument.lines[1:] for run in line]
        arrows = [run.link for run in later if run.link and run.after_arrow]
        if arrows:
            judged = self._record(later[0], ChainReview(equations, arrows, around))
            self._succession.remember(Line(last, equations[-1], judged, equations[-1], True))
        for run in later:
            skip = _operand_after_names(read[run])
            if not run.is_condition and len(run.marks) > skip:
                rest = replace(posed, continued=True)
                self._record(run, ChainReview(read[run][skip:], run.marks[skip:], rest))
        if not last.maths.inline:
            self._listener.displayed()

    def _surroundings(self, run: Run) -> Surroundings:
        nearby = cache(partial(self._nearby, run))
        return replace(self._around, stance=run.stance, continued=run.continued, nearby=nearby)

    def _nearby(self, run: Run) -> list[Expr]:
        start, end = run.maths.sentence, run.marks[-1].maths.sentence
        others = [r for s in range(start - 1, end + 2) for r in self._sentences.get(s, ())]
        apart = (r for r in others[:8] if r is not run)
        meant = (
            r for r in apart if r.stance is not Stance.CONDITION or start <= r.maths.sentence <= end
        )
        return [fact for other in meant for fact in _statements(other, self.scope)]

    def _record(self, run: Run, review: ChainReview) -> list[Judged]:
        judged = review.judged()
        self._chains.append((run, self.scope.title, judged))
        if self._unused:
            contexts = (claim.context for claim, _ in judged)
            used = {key[:1] for expr in review.exprs if expr for key in expr.unknowns} | {""}
            used |= {key[:1] for c in contexts for d in c.definitions for key in d.body.unknowns}
            self._unused = {d: names for d, names in self._unused.items() if not names & used}
        return judged

    def _shown(self, run: Run, judged: list[Judged]) -> list[Judged]:
        """Inline, a lone condition or value is context rather than a step."""
        if run.maths.inline and len(judged) == 1:
            step, result = judged[0].claim.step, judged[0].result
            quiet = result.verdict is Verdict.GIVEN or result.obstacle is Obstacle.UNFINISHED
            right = step.right.expr
            if quiet and (step.sign != "=" or right is None or right.rational is not None):
                return []
        ignored = self._around.directives.ignored
        return [each for each in judged if each.claim.step.place not in ignored]


def _statements(run: Run, scope: Scope) -> Iterator[Expr]:
    exprs = [operand.usual for operand in read_terms(run.terms, scope)]
    for left, mark, right in zip(exprs, run.marks, exprs[1:], strict=False):
        if left and right and mark.sign.name in "=<≤>≥":
            yield relation(left, mark.sign.name, right)


def _line(run: Run, operands: list[Candidates], judged: list[Judged]) -> Line:
    """What a chain leaves for the next equation: its last given step, or else its two ends."""
    signs = [mark.sign.name for mark in run.marks]
    links = [Relation(*link) for link in zip(operands, signs, operands[1:], strict=False)]
    given = [k for k, (_, result) in enumerate(judged) if k and result.verdict is Verdict.GIVEN]
    ends = Relation(operands[0], signs[0], operands[-1]) if set(signs[1:]) <= {"="} else links[0]
    return Line(run, Equation([links[given[-1]] if given else ends]), judged, Equation(links[:1]))


def _operand_after_names(operands: list[Candidates]) -> int:
    """In X = g(Y) = Y − c, the equation is X = Y − c."""
    names = [k for k in range(1, len(operands) - 1) if (e := operands[k].usual) and is_name(e)]
    return next(k for k in range(1, len(operands)) if k not in names)


def _equation(line: list[Run], read: dict[Run, list[Candidates]]) -> Equation:
    relations: list[Relation] = []
    for run in line:
        operands, signs = read[run], [mark.sign.name for mark in run.marks]
        if run.is_condition:
            relations += (Relation(*r) for r in zip(operands, signs, operands[1:], strict=False))
        else:
            relations.append(
                Relation(operands[0], signs[0], operands[_operand_after_names(operands)])
            )
    return Equation(relations, any(map(is_alternative, line)))

"""The sentences that the terminal and the web page share."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from derive.expr.printing import to_text
from derive.expr.shapes.sizes import is_open
from derive.expr.tree import BINDERS, Expr, Op, symbol
from derive.model.outcome import Counterexample
from derive.model.report import Chain, Report
from derive.model.source import Place
from derive.model.step import ARROWS, FINDINGS, Result, Side, Step, Verdict

MAX_QUOTED = 400  # characters of a side that was not read
_SIDES = "the left side", "the right side"
_CODE = "the formula", "the code"
_LINES = "the line before", "this line"
MARKS = dict(zip(Verdict, "✓~◇✗?·–", strict=True))


class Note(NamedTuple):
    label: str  # "note" for evidence, "help" for advice
    text: str
    maths: Expr | None = None  # follows the text
    code: str = ""  # or this does, in the author's own notation
    place: Place | None = None  # the line that it speaks of
    repaired: Expr | None = None  # the side that `maths` or `code` spells, for a web page

    def __str__(self) -> str:
        shown = to_text(self.maths) if self.maths else self.code
        return f"{self.text} `{shown}`" if shown else self.text


class Lineage:
    """Which steps inherit from which, and what that does to the ends of their chains."""

    def __init__(self, reports: Sequence[Report] = ()) -> None:
        self._wrong: dict[Place, Result] = {}
        self._heirs: dict[Place, list[Result]] = defaultdict(list)
        self._spoilt: dict[Place, list[Chain]] = defaultdict(list)
        for chain in (chain for report in reports for chain in report.chains):
            faulty = [result for result in chain.steps if is_faulty(result)]
            for result in faulty:
                if result.inherited_from:
                    self._heirs[result.inherited_from].append(result)
                else:
                    self._wrong.setdefault(result.step.place, result)
            if _runs_on(chain) and chain.corrected_end:
                self._spoilt[faulty[0].inherited_from or faulty[0].step.place].append(chain)

    def root(self, result: Result) -> Result | None:
        return self._wrong.get(result.inherited_from) if result.inherited_from else None

    def leads(self, result: Result) -> bool:
        """Whether it is told for itself, and not with a mistake that it carries along."""
        root = self.root(result)
        return root is None or root.held

    def heirs(self, result: Result) -> Sequence[Result]:
        return () if result.inherited_from else self._heirs.get(result.step.place, ())

    def why(self, result: Result) -> str:
        why = self.origin(result) if result.inherited_from else result.reason
        return why + "; held back by the baseline" * result.held

    def origin(self, result: Result) -> str:
        assert result.inherited_from
        root = self.root(result)
        where = line_of(root, result) if root else _line(result.inherited_from, result.step.place)
        return f"inherited from {where}"

    def carried(self, result: Result) -> str:
        """Where a mistake is carried to, or nothing."""
        lines = list(dict.fromkeys(line_of(heir, result) for heir in self.heirs(result)))
        if len(lines) > 1 and all(line.startswith("line ") for line in lines):
            return "carried into lines " + listing([line.removeprefix("line ") for line in lines])
        return "carried into " + listing(lines) if lines else ""

    def consequences(self, result: Result) -> Iterator[Note]:
        if carried := self.carried(result):
            yield Note("note", carried)
        for chain in self._spoilt.get(result.step.place, ()):
            end = line_of(chain.steps[-1], result)
            yield Note("help", f"the chain that ends at {end} should end at", chain.corrected_end)


def is_faulty(result: Result) -> bool:
    return result.verdict in FINDINGS


def _runs_on(chain: Chain) -> bool:
    """Whether lines follow a faulty one. If not, its own repair says what the end should be."""
    return any(map(is_faulty, chain.steps[:-1]))


def listing(items: Sequence[str]) -> str:
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else "".join(items)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def line_number(result: Result) -> str:
    """In the text that the step cites, or else in its own file."""
    place, citation = result.step.place, result.step.citation
    if citation:
        return citation.replace(":", " ").split()[-1]
    return str(place.line) if place.cell is None else f"{place.cell}:{place.line}"


def line_of(result: Result, seen_from: Result) -> str:
    if result.step.citation:
        return f"line {line_number(result)}"
    return _line(result.step.place, seen_from.step.place)


def _line(place: Place, seen_from: Place) -> str:
    line = f"line {place.line}"
    if place.cell != seen_from.cell and place.cell is not None:
        line = f"cell {place.cell}, {line}"
    return line if place.path == seen_from.path else f"{place.path}, {line}"


def address(result: Result) -> str:
    place, citation = result.step.place, result.step.citation
    cell = "" if place.cell is None else f":cell {place.cell}"
    return citation if ":" in citation else f"{place.path}{cell}:{place.line}"


def numbering(report: Report) -> str:
    """What the numbers beside the steps count, where that is not the file's own lines."""
    steps = [result.step for result in report.steps]
    sources = dict.fromkeys(step.citation.rpartition(":")[0] for step in steps if step.citation)
    if sources:
        return f"lines as in {listing([source or 'the text it cites' for source in sources])}"
    return "numbered by cell and line" if any(step.place.cell for step in steps) else ""


def printable(side: Side) -> Expr | None:
    """The side's tree, unless it has notation that only the author's own text does justice to."""
    if side.expr and side.source and side.expr.has(Op.OPERATOR):
        operators = (node for node in side.expr.walk() if node.op is Op.OPERATOR)
        if not all(o.name.isalpha() and o.name not in BINDERS for o in operators):
            return None
    return side.expr


def side_text(side: Side) -> str:
    if expr := printable(side):
        return to_text(expr)
    return _quoted(side)


def _quoted(side: Side) -> str:
    written = " ".join(side.text.split())
    return written if 0 < len(written) <= MAX_QUOTED else written[:MAX_QUOTED] + "…"


def as_written(step: Step) -> str:
    return f"{_quoted(step.left)} {step.sign} {_quoted(step.right)}"


def is_one_liner(chain: Chain) -> bool:
    """Whether the chain is a single step with a short left side, best shown as one equation."""
    first = chain.steps[0]
    return len(chain.steps) == 1 and not is_faulty(first) and len(side_text(first.step.left)) <= 24


def premises(results: Sequence[Result]) -> str:
    """The definitions and facts that these proofs drew on, or nothing."""
    used = {premise: "" for result in results for premise in result.using}
    for result in (result for result in results if not is_faulty(result)):
        used |= {fact: f" ({_line(at, result.step.place)})" for fact, at in result.sources}
    return f"using {listing([_premise(fact) + at for fact, at in used.items()])}" if used else ""


def _premise(premise: Expr) -> str:
    """A definition goes by its name, unless its value is as short."""
    if premise.op is not Op.RELATION or premise.name != "=" or not premise.args[0].key:
        return to_text(premise)
    head, body = premise.args
    if body.op is Op.CALL and body.name == head.name and not head.args:
        return f"{to_text(head)} as a function of {', '.join(map(to_text, body.args))}"
    return to_text(head if body.args else premise)


def notes(result: Result) -> Iterator[Note]:
    diagnosis, step = result.diagnosis, result.step
    left, right = _CODE if step.right.is_code else _LINES if step.sign in ARROWS else _SIDES
    if diagnosis and diagnosis.summary not in result.reason and not result.inherited_from:
        yield Note("note", diagnosis.summary)
    if result.counterexample:
        yield Note("note", _counterexample(result.counterexample, left, right))
    yield from _sources(result) if is_faulty(result) else ()
    yield from (Note("note", note) for note in result.notes)
    if result.verdict is Verdict.PROVED and result.code and not result.points:
        yield Note("note", "the proof could not be cross-checked with numbers")
    if diagnosis and (diagnosis.corrected or diagnosis.fix):
        which = {step.left: left, step.right: right}.get(
            diagnosis.side or step.right, "the definition"
        )
        in_source = diagnosis.side and diagnosis.side.source
        code = diagnosis.fix if diagnosis.fix and (in_source or not diagnosis.corrected) else ""
        maths = None if code else diagnosis.corrected
        yield Note("help", f"{which} should be", maths, code, repaired=diagnosis.corrected)
    elif diagnosis and diagnosis.difference:
        yield Note("note", "left minus right is", diagnosis.difference)
    if result.advice:
        yield Note("help", result.advice)


def _sources(result: Result) -> Iterator[Note]:
    """One note for each line that the step rests on, in the order of the page."""
    lines = defaultdict(list)
    latest_first = sorted(result.sources, key=lambda each: _order(each[1]), reverse=True)
    for fact, at in reversed(latest_first):
        lines[_line(at, result.step.place)].append((fact, at))
    for line, stated in lines.items():
        facts, places = zip(*stated, strict=True)
        said = Expr(Op.AND, facts) if facts[1:] else facts[0]
        yield Note("note", f"from {line}:", said, place=places[0])


def _order(place: Place) -> tuple[int, int, int]:
    return place.cell or 0, place.line, place.column


def grounds(result: Result, lineage: Lineage) -> list[str]:
    """All that there is to say of a verdict, in words alone."""
    said = [lineage.why(result), premises([result]), *map(str, notes(result))]
    return list(filter(None, said))


def _counterexample(example: Counterexample, left: str, right: str) -> str:
    """A size that the author never named is plain from the values, and goes unsaid."""
    named = {name: value for name, value in example.point.items() if not is_open(symbol(name))}
    point = ", ".join(f"{name} = {value}" for name, value in named.items())
    values = f"{left} is {example.left} and {right} is {example.right}"
    return f"at {point}, {values}" if point else values


def ending(chain: Chain) -> Note | None:
    """Steps that hold can follow a slip, so a chain with one says whether its end is right."""
    if chain.end_holds is None or not _runs_on(chain):
        return None
    if chain.end_holds:
        return Note("note", "the last line is right all the same")
    if chain.corrected_end:
        return Note("help", "the last line is wrong too: it should be", chain.corrected_end)
    return Note("note", "the last line does not follow from the first")


def counts_of(reports: Sequence[Report]) -> Counter[Verdict]:
    return Counter(result.verdict for report in reports for result in report.steps)


def headline(reports: Sequence[Report]) -> str:
    """It opens with "no mistake" only if nothing is amiss."""
    counts, lineage = counts_of(reports), Lineage(reports)
    steps = [result for report in reports for result in report.steps]
    new = Counter(r.verdict for r in steps if not r.held and lineage.leads(r))
    held, unread = sum(r.held for r in steps), sum(bool(report.error) for report in reports)
    checked = counts.total() - counts[Verdict.GIVEN] - counts[Verdict.UNCHECKED]
    age = "new " * bool(held)
    nouns = {Verdict.WRONG: f"{age}mistake", Verdict.DOUBTFUL: f"{age}doubtful step"}
    found = listing(
        [counted(new[verdict], noun) for verdict, noun in nouns.items() if new[verdict]]
    )
    if checked:
        told = f"{found or f'no {age}mistake'} in {counted(checked, 'checked step')}"
    else:
        told = "nothing was checked" + ": no steps were found" * (not counts and not unread)
    files = f", in {counted(len(reports) - unread, 'file')}" * (len(reports) > 1 and checked > 0)
    return (
        f"{counted(unread, 'file')} could not be checked; " * bool(unread)
        + f"{told}{files}"
        + f"; the baseline holds back {counted(held, 'finding')}" * bool(held)
    )


def repairs_on_offer(reports: Sequence[Report]) -> str:
    """How many edits `--fix` would make and how many more `--diff` prints, or nothing."""
    found = (result.diagnosis for report in reports for result in report.steps)
    counts = Counter(diagnosis.safe for diagnosis in found if diagnosis and diagnosis.edits)
    kinds = ((True, "safe repair", "--fix"), (False, "suggestion", "--diff"))
    return listing([f"{counted(counts[k], noun)} ({flag})" for k, noun, flag in kinds if counts[k]])


def tally(reports: Sequence[Report]) -> dict[Verdict, str]:
    """The steps that were not checked are always counted, even when there are none."""
    counts = counts_of(reports)
    told = {verdict: f"{counts[verdict]:,} {verdict}" for verdict in Verdict if counts[verdict]}
    if inherited := counts[Verdict.WRONG] - sum(len(report.mistakes) for report in reports):
        told[Verdict.WRONG] += f" ({inherited:,} inherited)"
    return told | {Verdict.UNCHECKED: f"{counts[Verdict.UNCHECKED]:,} unchecked"}

"""The Python interfaces, and the peers, in this process."""

import json
import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import tee

import sympy
from sympy.core.cache import clear_cache
from sympy.parsing.latex import LaTeXParsingError, parse_latex

from benchmarks import inputs
from benchmarks.bench import ROOT, Bench, Timing, row, times
from benchmarks.logistic import Pair, pairs, without_assumptions
from derive import Report, check_many, check_text, compare
from derive.expr.context import Context
from derive.latex import ReadError, read_formula
from derive.model.step import Step
from derive.sympy_io.to_sympy import to_sympy

SIZES = (11, 220)  # steps


def verdicts(reports: Iterable[Report]) -> Iterator[str]:
    return (result.verdict for report in reports for result in report.steps)


def _against_simplify(bench: Bench, steps: list[Pair]) -> None:
    clear_cache()
    ours = bench.call(lambda: (compare(a, b, assume=facts).verdict for a, b, facts in steps))
    clear_cache()
    theirs = bench.call(
        lambda: ("zero" if sympy.simplify(a - b) == 0 else "not zero" for a, b, _ in steps)
    )
    row(f"compare, {len(steps)} steps", ours, times(theirs, ours, "as fast"))
    row("simplify", theirs)


def logistic(bench: Bench) -> None:
    """the logistic-regression steps, against SymPy's simplify"""
    _against_simplify(bench, pairs())
    print("  the same, with symbols that are not declared real")
    _against_simplify(bench, [without_assumptions(pair) for pair in pairs()])


def cases(bench: Bench) -> None:
    """tests/cases, whole and with diagnoses, against Math-Verify on the labelled steps alone"""
    from math_verify import parse, verify

    def by_math_verify(steps: list[Step]) -> Iterator[str]:
        for step in steps:
            sides = (parse(f"${side.text}$") for side in (step.left, step.right))
            yield "equal" if verify(*sides) else "not equal"

    logging.getLogger("math_verify").setLevel(logging.ERROR)  # it warns of each time-out
    areas = defaultdict(list)
    for file in sorted((ROOT / "tests/cases").glob("*.jsonl")):
        for case in map(json.loads, file.read_text("utf-8").splitlines()):
            areas[case["area"]].append(case)
    ours = theirs = Timing(0, Counter())
    for area, chosen in sorted(areas.items()):
        reports, again = tee(check_many(case["text"] for case in chosen))
        own = bench.call(partial(verdicts, reports))
        claims = [
            result.step
            for case, report in zip(chosen, again, strict=True)
            for result in report.steps
            if result.step.place.line in case["right"] + case["wrong"]
        ]
        peer = bench.call(partial(by_math_verify, claims))
        row(area, own, times(peer, own, "as fast"))
        ours, theirs = ours + own, theirs + peer
    row("all", ours, times(theirs, ours, "as fast"))
    row("Math-Verify", theirs)


def reading(bench: Bench) -> None:
    """LaTeX to a tree, against SymPy's parse_latex"""

    def read(parse: Callable[[str], object], formulas: list[str]) -> Iterator[str]:
        for formula in formulas:
            try:
                parse(formula)
                yield "read"
            except (ReadError, LaTeXParsingError):
                yield "refused"

    parse_latex("x")  # it imports its parser on first use
    sides = [side for step in inputs.steps(bench.random, 100) for side in step]
    long = [" + ".join(f"({side})" for side in sides[k : k + 20]) for k in range(0, 100, 20)]
    for name, formulas in (("200 short formulas", sides), ("5 long formulas", long)):
        ours, theirs = (bench.call(partial(read, f, formulas)) for f in (read_formula, parse_latex))
        row(name, ours, times(theirs, ours, "as fast"))
        row("parse_latex", theirs)


def _in_a_pool(texts: list[str]) -> Iterator[Report]:
    with ProcessPoolExecutor() as executor:
        yield from check_many(texts, executor=executor)


def interfaces(bench: Bench) -> None:
    """the Python interfaces, on generated steps of which one in eleven is wrong"""
    for size in SIZES:
        steps = inputs.steps(bench.random, size)
        trees = [[to_sympy(read_formula(side), Context()) for side in step] for step in steps]
        _against_simplify(bench, [Pair(left, right, []) for left, right in trees])
    for size in SIZES:
        text = inputs.document(bench.random, size)
        texts, others = (inputs.paragraphs(bench.random, size) for _ in range(2))
        ways = {
            "check_text": map(check_text, [text]),
            "check_many": check_many(texts),
            "check_many, a pool": _in_a_pool(others),
        }
        for name, reports in ways.items():
            timing = bench.call(partial(verdicts, reports))
            row(f"{name}, {size} steps", timing, f"{timing.seconds / size * 1000:.1f} ms a step")

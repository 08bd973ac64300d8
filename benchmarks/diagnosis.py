"""How well, and how fast, mistakes are located and mended.

python benchmarks/diagnosis.py [--seed N] [--cases N] [--only mutations|errata] [--list]
"""

import argparse
import json
import random
import re
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from unittest.mock import patch

from derive.engine import decide
from derive.formats import read_text
from derive.formats.editing import by_file, edited
from derive.model.settings import Settings
from derive.model.step import FINDINGS, HOLDING, Claim, Result, Side, Verdict
from derive.page import review_document
from derive.repair import explain, repairs

CASES = Path(__file__).parent.parent / "tests" / "cases"
TOKEN = re.compile(r"\\(?:text|mathrm|mathbb|operatorname|begin|end)\{[^}]*\}|\\[a-zA-Z]+|\d+|\S")
LETTER = re.compile(r"[a-cf-zA-Z]|\\(alpha|beta|gamma|theta|lambda|mu|sigma|eta)")
OPENS = re.compile(r"(?:[({\[=<>]|\\cdot)\s*$")  # a minus after this is lost, not flipped
OPPOSITES = {"+": "-", "-": "+", r"\sin": r"\cos", r"\cos": r"\sin", r"\sum": r"\prod"}


@dataclass
class Checked:
    claims: list[Claim]
    results: list[Result]
    seconds: float  # spent on all diagnoses, plots and carried repairs


def check(text: str) -> Checked:
    checked = Checked([], [], 0)

    def timed(chains, *arguments, **options):
        start = time.process_time()
        explained = explain(chains, *arguments, **options)
        checked.seconds = time.process_time() - start
        checked.claims = [claim for chain in chains for claim, _ in chain]
        checked.results = [result for chain in explained for result in chain.steps]
        return explained

    with patch("derive.page.results.explain", timed):
        review_document(read_text(text), Settings())
    return checked


def load(pattern: str) -> list[dict]:
    files = sorted(CASES.glob(pattern))
    return [json.loads(row) for file in files for row in file.read_text("utf-8").splitlines()]


def mutations(side: Side, rng: random.Random) -> Iterator[tuple[int, int, str]]:
    """Every token of the side that has a plausible wrong version, with one such version."""
    tokens = list(TOKEN.finditer(side.source.text, *side.span))
    letters = sorted({token.group() for token in tokens if LETTER.fullmatch(token.group())})
    for token in tokens:
        old = token.group()
        if old.isdigit():
            options = [old[:-1] + digit for digit in "123456789" if digit != old[-1]]
        elif old in letters:
            options = [letter + " " * (len(letter) > 1) for letter in letters if letter != old]
        elif old == "-" and OPENS.search(side.source.text, 0, token.start()):
            options = [""]
        else:
            options = [OPPOSITES[old]] if old in OPPOSITES else []
        if options:
            yield *token.span(), rng.choice(options)


@dataclass
class Trial:
    on_first_line: bool
    found: bool  # the underline touches the mutated token
    is_ambiguous: bool  # one token of the step's other side would mend it too
    width: float  # the underline's share of its side
    ratio: float  # diagnosis time to proof time
    is_restored: bool | None  # by the patch of `--diff`, but for spaces; None if there is none
    is_safe: bool


def trials(rng: random.Random, limit: int, listing: bool) -> Iterator[Trial]:
    """One mutation of each line of the labelled cases in which every step is proved."""
    cases = [case for case in load("*.jsonl") if case["right"] and not case["wrong"]]
    for case in rng.sample(cases, min(limit, len(cases))):
        text, original = case["text"], check(case["text"])
        if any(result.diagnosis for result in original.results):
            continue
        seen: set[Side] = set()
        for claim, result in zip(original.claims, original.results, strict=True):
            step = claim.step
            for side in (step.left, step.right):
                options = [] if side in seen or not side.span else list(mutations(side, rng))
                seen.add(side)
                if result.verdict is not Verdict.PROVED or not options:
                    continue
                start, end, new = rng.choice(options)
                mutant = check(mutated := text[:start] + new + text[end:])
                wrong = [r for r in mutant.results if r.verdict in FINDINGS]
                if not wrong:
                    continue
                diagnosis = wrong[0].diagnosis
                low, high = diagnosis.span if diagnosis and diagnosis.span else (0, 0)
                found = low < start + max(len(new), 1) and start < high
                width = (high - low) / len(diagnosis.side.text) if found else 1
                if listing and not found:
                    print(f"{case['id']}: {text[side.span.start : start]}«{new}»", end="")
                    print(f"{text[end : side.span.end]} was {text[start:end]}: {wrong[0].reason}")
                ambiguous = has_rival(mutant, wrong[0], start)
                ratio = mutant.seconds / proof_seconds(claim)
                patched = applied(mutated, mutant, safe_only=False)
                restored = None if patched == mutated else is_same(patched, text)
                safe = bool(diagnosis and diagnosis.safe)
                if listing and found and not restored:
                    print(f"{case['id']}{' (safe)' * safe}: {side.text} became {diagnosis.fix}")
                yield Trial(side is step.left, found, ambiguous, width, ratio, restored, safe)


def applied(text: str, checked: Checked, safe_only: bool) -> str:
    """As `derive check --fix`, or else the patch of `--diff`, leaves it."""
    found = (result.diagnosis for result in checked.results if result.diagnosis)
    files = by_file(d.edits for d in found if d.safe or not safe_only)
    return edited(text.encode(), *files.values()).decode() if files else text


def is_same(text: str, other: str) -> bool:
    return "".join(text.split()) == "".join(other.split())


def has_rival(mutant: Checked, result: Result, mutated_at: int) -> bool:
    claim = mutant.claims[mutant.results.index(result)]
    spans = (repair.side.span for repair in repairs(claim, tokens=1))
    return any(not start <= mutated_at <= end for start, end in spans)


def proof_seconds(claim: Claim) -> float:
    start = time.process_time()
    decide(claim.step.statement, claim.context)
    return time.process_time() - start


def report_mutations(options: argparse.Namespace) -> None:
    done = list(trials(random.Random(options.seed), options.cases, options.list))
    first = [trial for trial in done if trial.on_first_line]
    groups = {
        "all lines": done,
        "later lines": [trial for trial in done if not trial.on_first_line],
        "first lines": first,
        "  which one token of the second would mend too": [t for t in first if t.is_ambiguous],
        "  and the others": [trial for trial in first if not trial.is_ambiguous],
    }
    for name, group in groups.items():
        found = [trial for trial in group if trial.found]
        print(
            f"{name}: {len(found)} of {len(group)} underlined at the mutated place "
            f"({len(found) / len(group):.1%}), the median underline "
            f"{median(trial.width for trial in found):.0%} of its side; median diagnosis "
            f"{median(trial.ratio for trial in group):.1f} times the proof"
        )
        patched = [trial.is_restored for trial in group if trial.is_restored is not None]
        safe = [bool(trial.is_restored) for trial in group if trial.is_safe]
        print(
            f"    restored: {sum(patched)} of {len(patched)} by --diff, "
            f"{sum(safe)} of {len(safe)} by --fix"
        )


def report_errata(options: argparse.Namespace) -> None:
    cases = {case["id"]: case for case in load("errata.jsonl")}
    names = [name.removesuffix("-before") for name in cases if name.endswith("-before")]
    counts = Counter[str]()
    for name in names:
        before, after = cases[f"{name}-before"], cases[f"{name}-after"]["text"]
        checked = check(before["text"])
        for flag in ("--diff", "--fix"):
            text = applied(before["text"], checked, safe_only=flag == "--fix")
            results = check(text).results
            holding = {result.step.place.line for result in results if result.verdict in HOLDING}
            is_clean = not any(result.verdict in FINDINGS for result in results)
            is_mended = is_clean and holding >= {*before["right"], *before["wrong"]}
            counts[f"mended by {flag}"] += is_mended
            counts[f"changed by {flag} as their authors did"] += is_same(text, after)
            if options.list and not is_mended and flag == "--diff":
                print(f"{name}:", *(f"[{r.reason}]" for r in results if r.verdict not in HOLDING))
        counts["changed after their fix"] += applied(after, check(after), False) != after
    for what, count in counts.items():
        print(f"errata: {count} of {len(names)} {what}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cases", type=int, default=1000, help="use only so many")
    parser.add_argument("--only", choices=("mutations", "errata"))
    parser.add_argument("--list", action="store_true", help="name each one that falls short")
    options = parser.parse_args()
    if options.only != "errata":
        report_mutations(options)
    if options.only != "mutations":
        report_errata(options)


if __name__ == "__main__":
    main()

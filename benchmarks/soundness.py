"""Check the engine on random steps against a separate evaluator.

    python -m benchmarks.soundness --steps 100000
    python -m benchmarks.soundness --steps 2000 --sabotage
    python -m benchmarks.soundness --steps 100000 --pages

Exits with 1 after a false proof, a false refutation or a crash.
"""

import argparse
import sys
import traceback
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from random import Random

from derive.expr.printing import to_text
from derive.model.step import Verdict
from tests.soundness import pages
from tests.soundness.audit import Audit, audit
from tests.soundness.sabotage import always_yes, broken_rules, false_steps
from tests.soundness.steps import AREAS, CLAIMS, step

VERDICTS = ("proved", "tested", "refuted", "undecided")
COLUMNS = (*VERDICTS, "false pass", "not replayed", "faults")


def run(task: tuple[str, int]) -> tuple[str, Audit]:
    area, seed = task
    made = step(Random(f"{area} {seed}"), area)
    try:
        return to_text(made.statement), audit(made)
    except Exception:
        return to_text(made.statement), Audit("undecided", f"crash: {traceback.format_exc(-3)}")


def run_page(seed: int) -> tuple[Counter[tuple[bool | None, str]], list[tuple[int, str]]]:
    return pages.audit(pages.page(Random(seed)))


def through_the_page(first: int, steps: int, jobs: int | None) -> int:
    """Page `k` is `tests.soundness.pages.page(Random(k))`."""
    counts, faults = Counter[tuple[bool | None, str]](), 0
    with ProcessPoolExecutor(jobs) as pool:
        while counts.total() < steps:
            seeds = range(first, first := first + 50)
            for seed, (found, wrongs) in zip(seeds, pool.map(run_page, seeds), strict=True):
                counts, faults = counts + found, faults + len(wrongs)
                for line, fault in wrongs:
                    print(f"page {seed}, line {line}: {fault}", flush=True)
    print(f"{'':12}" + "".join(f"{verdict:>13}" for verdict in Verdict))
    for name, truth in (("true", True), ("false", False), ("not known", None)):
        print(f"{name:12}" + "".join(f"{counts[truth, verdict]:>13}" for verdict in Verdict))
    print(f"{counts.total()} steps, {faults} faults")
    return 1 if faults else 0


def sabotage(first: int, count: int) -> int:
    problems = list(false_steps(first, count))
    proved = always_yes(problems)
    false_proofs, missed = broken_rules(problems)
    for statement in (*proved, *(statement for _, statement in missed)):
        print("proved:", to_text(statement))
    print(f"a prover that always says yes: {len(proved)} of {count} false steps are proved")
    print(f"{len(false_proofs)} broken side conditions give {false_proofs.total()} false proofs;")
    print(f"{len(missed)} get through, from {len({line for line, _ in missed})} of them")
    return int(len(proved) > 0.005 * count or len(missed) > 0.05 * false_proofs.total())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--steps", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0, help="the first step's number")
    parser.add_argument("--area", action="append", choices=[*AREAS, *CLAIMS])
    parser.add_argument("--jobs", type=int, help="default: one a core")
    parser.add_argument("--remarks", action="store_true", help="list what is short of a fault too")
    parser.add_argument("--sabotage", action="store_true", help="break the provers on purpose")
    parser.add_argument("--pages", action="store_true", help="whole documents, not single steps")
    options = parser.parse_args()
    if options.pages:
        return through_the_page(options.seed, options.steps, options.jobs)
    if options.sabotage:
        return sabotage(options.seed, options.steps)
    areas = options.area or [*AREAS, *CLAIMS]
    tasks = [(areas[k % len(areas)], k) for k in range(options.seed, options.seed + options.steps)]
    counts = {area: Counter[str]() for area in (*areas, "all")}
    with ProcessPoolExecutor(options.jobs) as pool:
        for (area, seed), (text, found) in zip(
            tasks, pool.map(run, tasks, chunksize=8), strict=True
        ):
            for name in (area, "all"):
                counts[name].update((found.verdict, found.remark, "faults" if found.fault else ""))
            if found.fault or (found.remark and options.remarks):
                print(
                    f"--area {area} --seed {seed}: {text}\n    {found.fault or found.remark}",
                    flush=True,
                )
    print(f"{'':12}" + "".join(f"{column:>13}" for column in COLUMNS))
    for area, count in counts.items():
        print(f"{area:12}" + "".join(f"{count[column]:>13}" for column in COLUMNS))
    return 1 if counts["all"]["faults"] else 0


if __name__ == "__main__":
    sys.exit(main())

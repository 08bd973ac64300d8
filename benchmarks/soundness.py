"""Check the engine on random steps against a separate evaluator.

    python -m benchmarks.soundness --steps 100000
    python -m benchmarks.soundness --steps 2000 --sabotage

Exits with 1 after a false proof, a false refutation or a crash.
"""

import argparse
import sys
import traceback
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from random import Random

from derive.expr.printing import to_text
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
    options = parser.parse_args()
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

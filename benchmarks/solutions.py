"""Score the first wrong step on labelled solutions, as ProcessBench does.

    python -m benchmarks.solutions FILE… [--skip N] [--take N] [--list]

Each line of a file is {"id", "problem", "steps": [...], "first_wrong": index or null}.
"""

import argparse
import json
from collections import Counter
from itertools import islice
from pathlib import Path
from time import process_time

from derive import Solution, check_many


def outcome(label: int | None, alarm: int | None) -> str:
    if label is None:
        return "quiet" if alarm is None else "alarm"
    if alarm is None:
        return "missed"
    return "exact" if alarm == label else "early" if alarm < label else "late"


def score(file: Path, options: argparse.Namespace) -> None:
    with file.open(encoding="utf-8") as lines:
        records = [*islice(map(json.loads, islice(lines, options.skip, None)), options.take)]
    if not records:
        return
    start, counts = process_time(), Counter[str]()
    reports = check_many(Solution(record["steps"], record["problem"]) for record in records)
    for record, report in zip(records, reports, strict=True):
        found = outcome(record["first_wrong"], report.first_wrong)
        counts[found] += 1
        if options.list and found in ("alarm", "early"):
            step = next(r for r in report.steps if r.verdict == "wrong").step
            print(f"  {found} {record['id']}: {step.left.text} {step.sign} {step.right.text}")
    correct = counts["quiet"] + counts["alarm"]
    faulty = len(records) - correct
    quiet, exact = counts["quiet"] / max(correct, 1), counts["exact"] / max(faulty, 1)
    print(
        f"{file.stem}: exact {counts['exact']}/{faulty}, early {counts['early']}, "
        f"late {counts['late']}, alarms {counts['alarm']}/{correct}, "
        f"F1 {200 * quiet * exact / (quiet + exact or 1):.1f}, "
        f"{1000 * (process_time() - start) / len(records):.0f} ms a record",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--skip", type=int, default=0, help="leave out each file's first records")
    parser.add_argument("--take", type=int, help="use only this many of each file")
    parser.add_argument("--list", action="store_true", help="show alarms before the labelled step")
    options = parser.parse_args()
    for file in options.files:
        score(file, options)


if __name__ == "__main__":
    main()

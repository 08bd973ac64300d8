"""The editor's diagnostics after random edits: how soon they come, and if they are the check's."""

import json
import re
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from random import Random
from statistics import median

from benchmarks import inputs
from benchmarks.bench import ROOT, Bench, Timing, row, times
from benchmarks.client import Client, uri_of
from derive import check_text

CASES = ROOT / "tests/cases"
STEPS = 500
EDITS = 30
COMPARED_EVERY = 5  # edits; each comparison costs a cold check

_NEW_LINES = (
    "Let $x > 0$.",
    "Define $$y := x^2 + 1$$",
    "Then $$y - 1 = x^2 = x \\cdot x + 1$$",
    "# Another section",
    "<!-- derive: ignore -->",
    "",
)


def edit(random: Random, lines: list[str]) -> tuple[int, str]:
    """The number of a line, and what to put in its place: none, one or two lines."""
    number = random.choice([k for k, line in enumerate(lines) if "=" in line] or [0])
    line = lines[number]

    def swapped(pattern: str, new: str) -> str:
        start, end = random.choice(
            [found.span() for found in re.finditer(pattern, line)] or [(0, 0)]
        )
        return line[:start] + new + line[end:]

    return number, random.choice(
        (
            swapped(r"\d+", str(random.randint(2, 99))),
            swapped(r"[+-]", random.choice("+-")),
            swapped(r"\S", ""),
            f"{random.choice(_NEW_LINES)}\n{line}",
            line + line,
            "",
        )
    )


def apply(client: Client, uri: str, lines: list[str], number: int, new: str) -> list[dict]:
    start, end = ({"line": line, "character": 0} for line in (number, number + 1))
    lines[number : number + 1] = new.splitlines(keepends=True)
    return client.diagnostics(uri, client.change(uri, new, start=start, end=end))


def as_shown(diagnostics: list[dict]) -> list[tuple]:
    found = ((each["code"], each["range"].values(), each["message"]) for each in diagnostics)
    return [
        (code, *(at[unit] + 1 for at in ends for unit in ("line", "character")), _gist(message))
        for code, ends, message in found
    ]


def as_checked(sarif: str) -> list[tuple]:
    """The same from `derive check`, for a text with no character beyond the basic plane."""
    return [
        (
            result["ruleId"],
            *result["locations"][0]["physicalLocation"]["region"].values(),
            _gist(result["message"]["text"].replace("{{", "{").replace("}}", "}")),
        )
        for result in json.loads(sarif)["runs"][0]["results"]
    ]


def _gist(message: str) -> str:
    """The editor puts notes on lines of their own, and names a root by its line alone."""
    root = re.match(r"inherited from (?:line |.*?:)(\d+)", message)
    return root[1] if root else message.replace("\n", "; ")


def _processor_time(client: Client) -> float:
    import psutil

    server = psutil.Process(client.server.pid)
    return sum(sum(each.cpu_times()[:4]) for each in (server, *server.children(recursive=True)))


def editor(bench: Bench) -> None:
    """diagnostics after one-line edits, in generated steps and in the labelled cases"""
    _session(bench, inputs.written("long.md", inputs.document(bench.random, STEPS)), "generated")
    _session(bench, inputs.written("cases.md", _from_cases(bench.random)), "cases")


def _from_cases(random: Random) -> str:
    """A section for each of some cases, up to `STEPS` steps. As in a book, few have a mistake."""
    rows = (row for file in sorted(CASES.glob("*.jsonl")) for row in file.open(encoding="utf-8"))
    cases = [*map(json.loads, rows)]
    random.shuffle(cases)
    text, steps = "", 0
    for number, case in enumerate(sorted(cases, key=lambda case: bool(case["wrong"])), 1):
        text += f"# Part {number}\n\n{case['text']}\n"
        if (steps := steps + len(check_text(case["text"]).steps)) >= STEPS:
            break
    return text


def _session(bench: Bench, file: Path, name: str) -> None:
    cold = bench.derive("check", file, "--no-cache", "--format", "concise")
    row(f"{name}, cold check", cold)
    lines, uri, waits = file.read_text("utf-8").splitlines(keepends=True), uri_of(file), []
    with Client(general={"positionEncodings": ["utf-32"]}) as client:
        clock = bench.clock if bench.clock is time.perf_counter else lambda: _processor_time(client)
        client.diagnostics(uri, client.open(uri, "".join(lines)))
        for count in range(1, EDITS + 1):
            start = clock()
            shown = apply(client, uri, lines, *edit(bench.random, lines))
            waits.append(clock() - start)
            if count % COMPARED_EVERY == 0:
                file.write_text("".join(lines), "utf-8")
                command = [sys.executable, "-m", "derive", "check", file, "--format", "sarif"]
                sarif = subprocess.run([*command, "--no-cache"], capture_output=True).stdout
                if differences := set(as_shown(shown)) ^ set(as_checked(sarif)):
                    sys.exit(f"after {count} edits, editor and check differ in {differences}")
    for label, seconds in (("median", median(waits)), ("slowest", max(waits))):
        timing = Timing(seconds, Counter())
        row(f"{name}, {label} edit", timing, times(timing, cold, "the cold check"))
    print(f"  equal to `derive check` at all {EDITS // COMPARED_EVERY} comparisons")

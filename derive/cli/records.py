"""`derive check --jsonl FIELD`: one result for each line of JSON, in order and in flat memory."""

import json
import sys
from argparse import Namespace
from codecs import getincrementaldecoder
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass
from multiprocessing.connection import wait
from typing import Any

from derive.batch import RECORD_SECONDS, check_solution
from derive.cli import output
from derive.cli.running import progress
from derive.cli.status import CannotRun, Status, complain
from derive.cli.workers import Pool
from derive.files import STDIN, Unreadable
from derive.formats import DocumentError
from derive.formats.decoding import MAX_MEGABYTES
from derive.model.report import Report
from derive.model.settings import Settings
from derive.model.step import Verdict
from derive.report import concise
from derive.report.json import document
from derive.report.wording import counted
from derive.solutions import Outcome, Solution, SolutionReport

_WINDOW = 256  # records in hand at once, while a slow one holds up those after it
_KEEP = "surrogateescape"  # a stray byte costs only its own line
_MAX_BYTES = MAX_MEGABYTES * 2**20


@dataclass(frozen=True)
class _Task:
    path: str
    solution: Solution
    seconds: float

    def check(self, settings: Settings) -> tuple[Report, ...]:
        return (check_solution(self.solution, settings, path=self.path, timeout=self.seconds),)


@dataclass(frozen=True)
class _Record:
    line: int | None
    id: object
    task: _Task | Unreadable


def _lines(path: str) -> Iterator[bytes | None]:
    """None while a pipe has nothing to give, so that results need not wait for more input."""
    with open(sys.stdin.fileno() if path == STDIN else path, "rb", buffering=0) as file:
        partial, decoder = b"", None
        while True:
            while sys.platform != "win32" and not wait([file.fileno()], 0.01):
                yield None
            if not (chunk := file.read(2**16)):
                break
            decoder = decoder or getincrementaldecoder(json.detect_encoding(chunk))(_KEEP)
            chunk = decoder.decode(chunk).encode(errors=_KEEP)
            *lines, partial = (partial + chunk).split(b"\n")
            partial = partial[: _MAX_BYTES + 1]
            yield from lines
        yield partial


def _record(path: str, number: int, line: bytes, options: Namespace) -> _Record:
    name = f"{path}:{number}"
    if len(line) > _MAX_BYTES:
        return _Record(
            number, None, Unreadable(name, f"larger than the limit of {MAX_MEGABYTES} MB")
        )
    try:
        record = json.loads(line, parse_constant=str)
    except (ValueError, RecursionError) as error:
        return _Record(number, None, Unreadable(name, f"this line is not JSON: {error}"))
    if not isinstance(record, dict):
        return _Record(number, None, Unreadable(name, "this line is not a JSON object"))
    return _Record(number, record.get("id"), _task(name, record, options))


def _task(name: str, record: dict[str, Any], options: Namespace) -> _Task | Unreadable:
    for field in (options.jsonl, options.context):
        if field is not None and field not in record:
            return Unreadable(name, f"the field `{field}` is missing")
    steps, problem = record[options.jsonl], record.get(options.context)
    if Solution(steps).fault:
        wanted = "a list of texts" if isinstance(steps, list) else "text"
        return Unreadable(name, f"the field `{options.jsonl}` is not {wanted}")
    if not isinstance(problem, str | None):
        return Unreadable(name, f"the field `{options.context}` is not text")
    return _Task(name, Solution(steps, problem or ""), options.record_timeout or RECORD_SECONDS)


def _result(record: _Record, report: SolutionReport) -> dict[str, Any]:
    fields = document(report)
    for step, result in zip(fields["steps"], report.steps, strict=True):
        step["step"] = report.index_of(result)
    return {
        "record": record.line,
        "id": record.id,
        "outcome": report.outcome,
        "first_wrong": report.first_wrong,
        "first_doubtful": report.first_doubtful,
        "undecided": report.undecided,
        **fields,
    }


def _records(paths: list[str], options: Namespace) -> Iterator[_Record | None]:
    for path in paths:
        number = 0
        try:
            for line in _lines(path):
                number += line is not None
                if line is None:
                    yield None
                elif line.strip():
                    yield _record(path, number, line, options)
        except UnicodeError as error:
            yield _Record(None, None, Unreadable(path, str(error)))
        except OSError as error:
            yield _Record(None, None, Unreadable(path, str(DocumentError.from_os(error))))


def _checked(
    records: Iterator[_Record | None], pool: Pool
) -> Iterator[tuple[_Record, SolutionReport]]:
    pending: deque[tuple[int, _Record]] = deque()
    done: dict[int, tuple[Report, ...]] = {}

    def collect(patient: bool = True) -> Iterator[tuple[_Record, SolutionReport]]:
        done.update(pool.finished(patient))
        while pending and pending[0][0] in done:
            number, record = pending.popleft()
            yield record, SolutionReport(**vars(done.pop(number)[0]))

    for number, record in enumerate(records):
        if record is None:
            yield from collect(patient=False)
            continue
        while not pool.has_room or len(pending) >= _WINDOW:
            yield from collect()
        pending.append((number, record))
        pool.submit(number, record.task)
    while pending:
        yield from collect()


def run(options: Namespace, settings: Settings) -> Status:
    if options.format not in (None, "json", "concise"):
        raise CannotRun("--jsonl streams its results, as --format json or concise")
    paths = [STDIN if path == "-" else path for path in options.paths or ["-"]]
    statuses, counts, empty = Counter[Status](), Counter[Verdict](), 0
    with (
        output.destination(options) as stream,
        Pool(settings, options.jobs) as pool,
        progress(None, "records", wanted=not stream.isatty()) as show,  # or results scroll past it
    ):
        results = _checked(_records(paths, options), pool)
        for record, report in results:
            if options.format == "concise":
                stream.write(concise.render([report], settings.strict))
            else:
                stream.write(json.dumps(_result(record, report)) + "\n")
            stream.flush()
            statuses[output.status_of([report], settings.strict)] += 1
            counts += report.counts
            empty += report.outcome is Outcome.NOTHING_READ
            show(statuses.total())
    complain(
        f"{counted(statuses.total(), 'record')}: {statuses[Status.FINDINGS]} failed, "
        f"{statuses[Status.COULD_NOT_RUN]} not read, {empty} with no step; "
        f"steps: {', '.join(f'{counts[verdict]} {verdict}' for verdict in Verdict)}"
    )
    return max(statuses, default=Status.CLEAN)

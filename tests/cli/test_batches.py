"""--jsonl, check_text and check_many."""

import itertools
import json
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest

import derive

RIGHT, WRONG = "We have $$2 + 2 = 4$$", "We have $$2 + 2 = 5$$"


def verdicts(reports):
    return [report.error or report.steps[0].verdict for report in reports]


def test_each_record_gets_one_result_in_order_and_a_bad_one_costs_only_itself(run, write):
    records = [{"id": "a", "text": WRONG * 30}, {"text": 7}, {}, [], {"text": RIGHT}]
    write("a.jsonl", b"\n".join([b"{\xff", b"", *(json.dumps(r).encode() for r in records)]))
    result = run("check", "--jsonl", "text", "a.jsonl", "--jobs", "2")
    results = list(map(json.loads, result.out.splitlines()))
    assert result.status == 2
    assert [(r["record"], r["id"]) for r in results[:3]] == [(1, None), (3, "a"), (4, None)]
    assert results[0]["error"].startswith("this line is not JSON")
    assert [r["error"] or r["steps"][0]["verdict"] for r in results[1:]] == [
        "wrong",
        "the field `text` is not text",
        "the field `text` is missing",
        "this line is not a JSON object",
        "proved",
    ]


def test_a_result_does_not_wait_for_the_next_record():
    command = [sys.executable, "-m", "derive", "check", "--jsonl", "text", "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        for text, verdict in [(RIGHT, "proved"), (WRONG, "wrong")]:
            process.stdin.write(json.dumps({"text": text}).encode() + b"\n")
            process.stdin.flush()
            assert json.loads(process.stdout.readline())["steps"][0]["verdict"] == verdict
    assert process.returncode == 1


def test_check_text_takes_any_format_and_refuses_an_unknown_one():
    assert verdicts([derive.check_text("We have :math:`2+2=5`", format="rst")]) == ["wrong"]
    with pytest.raises(ValueError, match="unknown format 'docx'"):
        derive.check_text("", format="docx")


@pytest.mark.parametrize("pool", [ThreadPoolExecutor, ProcessPoolExecutor])
def test_check_many_on_an_executor(pool):
    with pool(2) as executor:
        reports = derive.check_many([WRONG, None, RIGHT] * 3, executor=executor)
        assert verdicts(reports) == ["wrong", "expected text, not NoneType", "proved"] * 3


def test_check_many_takes_in_no_more_than_its_window():
    taken = itertools.count()
    with ThreadPoolExecutor(2) as executor:
        reports = derive.check_many((RIGHT for _ in taken), executor=executor, window=4)
        assert verdicts(itertools.islice(reports, 3)) == ["proved"] * 3
    assert next(taken) <= 3 + 4


def test_check_many_on_a_dask_cluster():
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_port": 0}
    integral = r"We have $$\int_0^1 x e^x \, dx = 1$$"  # starts the engine's own worker
    with (
        distributed.LocalCluster(n_workers=1, threads_per_worker=2, **local) as cluster,
        distributed.Client(cluster) as client,
    ):
        reports = derive.check_many([WRONG, integral, RIGHT], executor=client.get_executor())
        assert verdicts(reports) == ["wrong", "proved", "proved"]


def test_steps_may_be_a_list_and_the_problem_is_context(run, write):
    records = [
        {
            "q": "Let $a = 3$. Is $$2 + 2 = 5$$?",
            "s": ["First\r\nof all,", "$$2a + 1 = 6 + 1 = 8$$"],
        },
        {"q": None, "s": [RIGHT, "    " + RIGHT]},
        {"q": "Why?", "s": ["Because."]},
        {"q": "Why?", "s": ["Because", 7]},
        {"s": []},
    ]
    write("a.jsonl", "\n".join(map(json.dumps, records)))
    out = run("check", "--jsonl", "s", "--context", "q", "a.jsonl", "--jobs", "1").out
    results = list(map(json.loads, out.splitlines()))
    assert [(r["outcome"], r["first_wrong"], r["undecided"]) for r in results[:3]] == [
        ("wrong", 1, [0]),
        ("proved", None, []),
        ("nothing_read", None, [0]),
    ]
    assert [(s["step"], s["verdict"]) for s in results[0]["steps"]] == [(1, "proved"), (1, "wrong")]
    assert [r["error"] for r in results[3:]] == [
        "the field `s` is not a list of texts",
        "the field `q` is missing",
    ]


def test_check_many_takes_steps_and_solutions():
    items = [[RIGHT, WRONG], derive.Solution(["Yes."], WRONG), [7]]
    reports = list(derive.check_many(items))
    assert [(r.outcome, r.first_wrong) for r in reports] == [
        ("wrong", 1),
        ("nothing_read", None),
        ("error", None),
    ]


def test_a_record_that_runs_out_of_time_proves_nothing_more():
    [report] = derive.check_many([["$$(u + 17)^2 = u^2 + 34u + 289$$"] * 3], timeout=1e-9)
    assert [result.verdict for result in report.steps] == ["unchecked"] * 3
    assert report.outcome == "nothing_decided"

"""Adopting a book: what is recorded once fails no later run."""

import json
from pathlib import Path

import pytest

OLD = "We have $$3 \\cdot 4 = 10 + 3$$\n\n"
NEW = "We have $$2 + 2 = 5$$\n\n"
UNREAD = "We have $$3 + 3 = \\frac{6}$$\n\n"
FILE = Path("derive-baseline.json")
# As the first release with a baseline wrote it. Every later one must read this.
VERSION_1 = r"""{
  "version": 1,
  "findings": [
    {"path": "book/a.md", "left": "3 \\cdot 4", "relation": "=", "right": "10 + 3", "verdict": "wrong"},
    {"path": "book/b.md", "left": "2 + 2", "relation": "=", "right": "5", "verdict": "wrong"}
  ]
}
"""  # noqa: E501


@pytest.fixture
def book(write):
    write(".git/HEAD", "")
    write("book/a.md", OLD)
    write("book/b.md", NEW)
    write(FILE, VERSION_1)


def test_it_is_written_at_the_root_sorted_with_a_finding_a_line(book, run, monkeypatch):
    FILE.unlink()
    monkeypatch.chdir("book")
    done = run("check", "b.md", "a.md", "--write-baseline")
    assert done.status == 0 and "recorded 2 findings" in done.err
    assert ("../" / FILE).read_text() == VERSION_1


@pytest.mark.parametrize("format", ["text", "concise", "github", "sarif", "html", "json"])
def test_every_format_fails_only_on_new_findings_and_counts_the_others(book, run, write, format):
    done = run("check", "book/a.md", "--format", format)
    assert done.status == 0
    said = '"held_back": 1' if format == "json" else "the baseline holds back 1 finding"
    assert said in done.out + done.err
    write("book/a.md", NEW + OLD)
    assert run("check", "book/a.md", "--format", format).status == 1


def test_a_finding_survives_moving_respacing_and_renaming_but_not_copying(book, run, write):
    write("book/a.md", "# Title\n\n" + OLD.replace(" + ", "+\n"))
    Path("book/b.md").rename("book/c.md")
    assert run("check", ".").status == 0
    write("book/c.md", NEW * 2 + OLD)
    found = run("check", ".", "--format", "concise").out.splitlines()
    assert [line.split(":")[:2] for line in found] == [["book/c.md", "3"], ["book/c.md", "5"]]


def test_writing_for_one_file_keeps_what_is_known_of_the_others(book, run, write):
    write("book/b.md", UNREAD)
    run("check", "book/b.md", "--write-baseline", "--strict")
    run("check", "book/b.md", "--write-baseline")
    entries = json.loads(FILE.read_text())["findings"]
    assert [entry["verdict"] for entry in entries] == ["wrong", "unchecked"]
    assert run("check", ".", "--strict").status == 0


def test_a_step_recorded_as_unchecked_does_not_hide_a_mistake(book, run, write):
    write(FILE, VERSION_1.replace("wrong", "unchecked"))
    assert run("check", "book/a.md").status == 1


def test_only_no_baseline_shows_or_fixes_what_is_held_back(book, run):
    assert run("check", ".", "--diff").out == ""
    assert "2 mistakes" in run("check", ".", "--no-baseline").out
    assert "+We have" in run("check", ".", "--diff", "--no-baseline").out


@pytest.mark.parametrize(
    "text", ["<<<<<<< HEAD\n" + VERSION_1, "[]", '{"version": 1}', '{"version": 2}']
)
def test_a_damaged_or_newer_file_is_named_and_left_alone(book, run, write, text):
    write(FILE, text)
    for options in ([], ["--write-baseline"]):
        done = run("check", "book/a.md", *options)
        assert done.status == 2 and FILE.name in done.err and "internal" not in done.err
    assert FILE.read_text() == text


def test_a_long_file_shows_only_its_findings(run, write):
    write("a.md", "We have $$1 + 1 = 2$$\n\n" * 40 + NEW)
    assert len(run("check", "a.md").out.splitlines()) < 20
    assert len(run("check", "a.md", "--show", "all").out.splitlines()) > 80

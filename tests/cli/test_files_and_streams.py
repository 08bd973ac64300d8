"""What goes in and out, as people really name, save and redirect it."""

import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

WRONG = "We have $$(x+1)^2 = (x+1)(x+1) = x² + 3x + 1$$\n"
SOURCES = {
    "main.tex": r"\documentclass{book}\begin{document}\input{one}\input{table.inc}\end{document}",
    "one.tex": r"We have \[ 1 + 1 = 2 \]",
    "table.inc": "no maths",
    "index.html": "<h1>My home page</h1>",
    "notes.txt": "no maths",
    "page.md": WRONG,
    "mathjax.js": "macros: {}",
    "macros.cfg": r"\newcommand{\sq}[1]{#1^2}",
    "derive.toml": "strict = false",
    "other/a.py": "pass",
}


@pytest.fixture
def piped(run, monkeypatch):
    def piped(data, *arguments):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        return run("check", *arguments)

    return piped


@pytest.mark.parametrize("target", [*SOURCES, "link.out"])
def test_output_never_replaces_a_source(run, write, target):
    for name, text in SOURCES.items():
        write(name, text)
    os.link("table.inc", "link.out")
    done = run("check", ".", "--macros", "macros.cfg", "--output", target)
    assert done.status == 2 and "would overwrite" in done.err
    assert {name: Path(name).read_text("utf-8") for name in SOURCES} == SOURCES


@pytest.mark.parametrize("command", [("equal", "x", "x"), ("check", "--jsonl", "s", "a.jsonl")])
def test_nor_does_it_in_any_other_command(run, write, command):
    write("a.md", WRONG)
    assert run(*command, "--output", "a.md").status == 2
    assert Path("a.md").read_text("utf-8") == WRONG


@pytest.mark.parametrize(
    "how",
    [
        "--diff",
        "--show=all",
        *(f"--format={f}" for f in ("text", "json", "concise", "github", "sarif", "html")),
    ],
)
def test_output_replaces_an_earlier_report_which_is_not_checked(run, write, how):
    write("a.md", WRONG)
    reports = []
    for _ in range(2):
        assert run("check", ".", how, "--output", "report.txt").status == 1
        reports.append(Path("report.txt").read_bytes())
    assert reports[0] == reports[1] != b""


def test_the_outputs_suffix_picks_the_format_unless_one_is_named(run, write):
    write("a.md", WRONG)
    for name in ("r.HTML", "r.json", "r.sarif"):
        run("check", "a.md", "-o", name)
    run("check", "a.md", "-o", "c.json", "--format", "concise")
    assert Path("r.HTML").read_bytes().lstrip().startswith(b"<!DOCTYPE")
    assert "documents" in json.loads(Path("r.json").read_bytes())
    assert "runs" in json.loads(Path("r.sarif").read_bytes())
    assert Path("c.json").read_bytes().startswith(b"a.md:1:")


def test_redirected_output_is_utf8_whatever_the_systems_encoding(write):
    write("a.md", WRONG)
    command = [sys.executable, "-m", "derive", "equal", "θ", "θ + 1"]
    done = subprocess.run(
        command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"}
    )
    assert "✗" in done.stdout.decode()


def test_a_terminal_keeps_its_own_encoding(run, write, monkeypatch):
    class Terminal(io.BytesIO):
        def isatty(self):
            return True

    write("a.md", WRONG)
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(screen := Terminal(), "latin-1"))
    run("check", "a.md")
    shown = screen.getvalue().decode("latin-1")
    assert "x²" in shown and "=====" in shown


@pytest.mark.parametrize(
    "data",
    [b"Caf\xe9\n\n" + WRONG.encode(), "$$6÷2 = 4$$".encode("gbk"), "表$2 = 5$".encode("shift_jis")],
)
def test_a_guess_at_the_encoding_is_told(run, write, piped, data):
    write("a.md", data)
    write("main.tex", r"\input{a.md}")
    for done in (run("check", "a.md"), run("check", "main.tex"), piped(data, "-")):
        assert "Windows-1252" in done.out


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-32"])
def test_records_as_windows_saves_them(run, write, encoding):
    write("a.jsonl", ('{"s": "$$2×2 = 5$$"}\r\n' * 2).encode(encoding))
    done = run("check", "--jsonl", "s", "a.jsonl")
    assert [json.loads(line)["counts"]["wrong"] for line in done.out.splitlines()] == [1, 1]


def test_settings_as_powershell_saves_them(check, write):
    write("derive.toml", 'exclude = ["b.md"]\r\n'.encode("utf-16"))
    write("a.md", ""), write("b.md", "")
    assert list(check(".")) == ["a.md"]


@pytest.mark.parametrize(
    ("files", "arguments"),
    [
        ({"-a.md": WRONG}, ["--", "-a.md"]),
        ({"a.tex": r'\input{"my file"}', "my file.tex": r"\[2+2=5\]"}, ["a.tex"]),
        ({"a.tex": r'\input "my file" ', "my file.tex": r"\[2+2=5\]"}, ["a.tex"]),
        ({"a.md": "1. > $$\n   > 2 + 2 = 1 + 3\n   > = 5\n   > $$"}, ["a.md"]),
        (
            {
                "A.IPYNB": '{"cells": [{"cell_type": "markdown", "source": "$$2+2=5$$"}]}'
                + " " * 2**24
            },
            ["A.IPYNB"],
        ),
    ],
    ids=["dash", "quoted", "quoted without braces", "quote in a list", "large notebook"],
)
def test_ordinary_names_and_files(run, write, files, arguments):
    for name, text in files.items():
        write(name, text)
    assert run("check", *arguments).status == 1


def test_standard_input_is_checked_as_the_file_that_it_stands_for(piped, write):
    write("book/.git/HEAD", "")
    write("book/derive.toml", 'macros = ["defs.sty"]\nexclude = ["old/"]')
    write("book/defs.sty", r"\newcommand{\two}{2}")
    write("book/a.tex", "what was saved")
    text = b"% $$1 + 1 = 3$$\nWe have \\[ \\two + 2 = 1 + 3 = 5 \\]\n"
    done = piped(text, "--stdin-filename", "book/a.tex", "--format", "json")
    [document] = json.loads(done.out)["documents"]
    assert Path(document["path"]) == Path("book/a.tex")
    assert [step["verdict"] for step in document["steps"]] == ["proved", "wrong"]
    assert "1 + 3 = 4" in piped(text, "-", "--stdin-filename", "book/a.tex", "--diff").out
    assert piped(text, "--stdin-filename", "book/new/b.tex").status == 1
    assert piped(text, "--stdin-filename", "book/old/b.tex", "--force-exclude").status == 0
    assert piped(text, "--stdin-filename", "book/a.tex", "--fix").status == 2


def test_a_projects_own_files_lead_to_nothing_outside_it(run, write):
    write("out.tex", r"\newcommand{\k}{41}")
    write("ignore", "a.md")
    write("p/a.md", r"We have $$\k + 1 = 43$$ and $$2 + 2 = 5$$")
    os.symlink("../ignore", "p/.gitignore")
    os.symlink("../out.tex", "p/link.tex")
    assert run("check", "p").status == 1
    for name in ("../out.tex", "link.tex"):
        write("p/derive.toml", f'macros = ["{name}"]')
        assert "outside the project" in run("check", "p").err
    os.remove("p/derive.toml")
    for name, target in (("derive-baseline.json", "../new"), ("derive.toml", "../ignore")):
        os.symlink(target, f"p/{name}")
        assert "leads out of the project" in run("check", "p", "--write-baseline").err
        os.remove(f"p/{name}")
    assert "42" in run("check", "p", "--macros", "out.tex").out

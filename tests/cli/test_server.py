"""`derive server`, spoken to as an editor would."""

import json
import os
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path
from random import Random
from unittest.mock import patch

import pytest

from benchmarks import editing, inputs
from benchmarks.client import DIAGNOSTICS, Client, uri_of
from derive.cli.server.answers import overview
from derive.cli.server.buffers import Buffer, Part
from derive.cli.server.checking import Check, Interrupted, answer
from derive.cli.workers import FORK, Attempt
from derive.judge import plain
from derive.process import Worker, wait

ROOT = Path(__file__).parents[2]
CHAIN = r"""Expanding,
$$\begin{aligned}
(x + 3)^2 &= (x + 3)(x + 3) \\
  &= x^2 - 6x + 9 \\
  &= 9 + 6x + x^2
\end{aligned}$$
"""
WRONG = "(a+b)^2 = (a+b)(a+b) = a^2 - 2ab + b^2"
EVERYWHERE = {"start": {"line": 0, "character": 0}, "end": {"line": 99, "character": 0}}


def notebook(text):
    cells = [{"cell_type": "code", "source": ["1"]}, {"cell_type": "markdown", "source": text}]
    return json.dumps({"cells": cells}, indent=1)


# The slip, where a comment is easy to put and where it is not.
DOCUMENTS = {
    "line.md": f"We have $${WRONG}$$ and so on.\r\n",
    "block.md": f"We have\n\n```{{math}}\n:label: one\n\n{WRONG}\n```\n",
    "a.tex": f"We have\n\\begin{{align}}\n{WRONG} % expand\n\\end{{align}}\n",
    "block.rst": f"We have\n\n.. math::\n\n   {WRONG}\n",
    "line.rst": f"Title\n=====\n\nWe have\n:math:`{WRONG}` and so on.\n",
    "a.html": f"<p>We have \\[{WRONG}\\]</p>",
    "a.txt": f"We have $${WRONG}$$\n",
    "a.ipynb": notebook(["We have\n", f"$${WRONG}$$".replace("2ab", r"2 \cdot ab")]),
}


@pytest.fixture(scope="module")
def client():
    with Client() as client:
        yield client


@pytest.fixture
def opened(client, write):
    """Opens unsaved text; gives its address and its diagnostics."""
    uris = []

    def opened(name, text):
        uris.append(uri := name if ":" in name else uri_of(name))
        return uri, client.diagnostics(uri, client.open(uri, text))

    yield opened
    for uri in uris:
        client.notify("textDocument/didClose", textDocument={"uri": uri})
        assert client.diagnostics(uri) == []


def offset(text, at, codec="utf-16-le", size=2):
    lines = text.split("\n")
    before = lines[at["line"]].encode(codec)[: at["character"] * size].decode(codec)
    return sum(len(line) + 1 for line in lines[: at["line"]]) + len(before)


def underlined(text, diagnostic, *units):
    return text[slice(*(offset(text, at, *units) for at in diagnostic["range"].values()))]


def fixed(client, uri, text, title, where=EVERYWHERE):
    document, context = {"uri": uri}, {"diagnostics": []}
    actions = client.request(
        "textDocument/codeAction", textDocument=document, range=where, context=context
    )
    action = next(action for action in actions if action["title"].startswith(title))
    spans = [
        (*(offset(text, at) for at in edit["range"].values()), edit["newText"])
        for edit in action["edit"]["changes"][uri]
    ]
    for start, end, new in sorted(spans, reverse=True):
        text = text[:start] + new + text[end:]
    return text


def test_it_underlines_the_faulty_part_and_links_an_heir_to_its_root(opened):
    _, (root, heir) = opened("a.md", CHAIN)
    assert (root["code"], root["severity"], underlined(CHAIN, root)) == ("wrong-step", 1, "- 6x")
    assert "the left side is 16 and the right side is 4" in root["message"]
    assert heir["code"] == "inherited-step"
    assert heir["relatedInformation"][0]["location"]["range"]["start"]["line"] == 3


@pytest.mark.parametrize("name", DOCUMENTS)
def test_in_every_format_a_slip_can_be_repaired_or_ignored(client, opened, name):
    text = DOCUMENTS[name]
    uri, [found] = opened(name, text)
    assert underlined(text, found).startswith("- 2")
    repaired = fixed(client, uri, text, "Repair", found["range"])
    assert repaired == text.replace("- 2", "+ 2")
    ignored = fixed(client, uri, text, "Ignore", found["range"])
    assert "derive: ignore" in ignored
    for new in (repaired, ignored):
        assert client.diagnostics(uri, client.change(uri, new)) == []


def test_a_conditional_step_is_offered_the_assumption_that_it_needs(client, opened):
    uri, found = opened("a.md", text := "# Roots\n\nWe have\n$$2 \\sqrt{t^2} = t + t$$\n")
    assert found == []

    def ticks():
        hints = client.request(
            "textDocument/inlayHint", textDocument={"uri": uri}, range=EVERYWHERE
        )
        return [hint["label"] for hint in hints]

    assert ticks() == ["◇"]
    assert client.diagnostics(uri, client.change(uri, fixed(client, uri, text, "Assume"))) == []
    assert ticks() == ["✓"]


def test_hovers_and_hints_tell_what_holds(client, opened):
    uri, _ = opened("untitled:1", CHAIN)
    document, sign = {"uri": uri}, {"line": 2, "character": 11}
    hover = client.request("textDocument/hover", textDocument=document, position=sign)
    assert "**proved**" in hover["contents"]["value"]
    elsewhere = sign | {"character": 2}
    assert client.request("textDocument/hover", textDocument=document, position=elsewhere) is None
    [hint] = client.request("textDocument/inlayHint", textDocument=document, range=EVERYWHERE)
    assert (hint["label"], hint["position"]) == ("✓", {"line": 2, "character": 12})


def test_positions_count_as_the_protocol_does(client, opened):
    text = f"\f\u2028\n😀𝑥é $${WRONG}$$"
    uri, [found] = opened("a.md", text)
    assert underlined(text, found) == "- 2ab"
    assert client.diagnostics(uri, client.change(uri, "+ 2ab", **found["range"])) == []
    with Client(general={"positionEncodings": ["utf-8"]}) as other:
        [found] = other.diagnostics(uri, other.open(uri, text))
    assert underlined(text, found, "utf-8", 1) == "- 2ab"


def test_a_half_typed_formula_raises_nothing(client, opened):
    uri, _ = opened("a.md", "")
    for half in ("", r"\fr", r"\frac{", r"\frac{1}{", "x^", "x^2 +", r"\left(x", r"\sqrt"):
        assert client.diagnostics(uri, client.change(uri, f"So $$x \\cdot x = {half}$$")) == []


def test_stale_work_is_dropped(client, opened):
    uri, _ = opened("a.md", "")
    stale = client.change(uri, inputs.document(Random(0), 100))
    assert len(client.diagnostics(uri, client.change(uri, CHAIN))) == 2
    versions = [m["params"].get("version") for m in client.heard if m.get("method") == DIAGNOSTICS]
    assert stale not in versions


def test_a_check_can_be_interrupted():
    parts = (Part("untitled:1", 1, inputs.document(Random(0), 500)),)
    attempt, worker = Attempt(0, Check(Buffer("untitled:1", None, "markdown", parts))), Worker()
    worker.begin(partial(answer, attempt, overview))
    worker.interrupt()
    while not worker.is_done():
        wait([worker])
    worker.kill()
    assert isinstance(worker.result, Interrupted)


def _steps_decided(texts):
    """In the server's worker, for each text in turn."""
    counts = []
    for version, text in enumerate(texts):
        buffer = Buffer("untitled:1", None, "markdown", (Part("untitled:1", version, text),))
        with patch.object(plain, "decide", wraps=plain.decide) as decide:
            answer(Attempt(0, Check(buffer)), overview)
        counts.append(len({call.args[0] for call in decide.call_args_list}))
    return counts


def test_an_edit_has_only_its_own_step_decided_again():
    lines = [f"$${k}(q + 71) = {k}q + {71 * k}$$\n\n" for k in range(1001, 1012)]
    worker = Worker(FORK)
    worker.begin(partial(_steps_decided, ["".join(lines[1:]), "".join(lines)]))
    while not worker.is_done():
        wait([worker])
    worker.kill()
    assert worker.result == [10, 1]


def test_it_follows_macro_files_settings_and_the_baseline(client, opened, write, run):
    write("derive.toml", 'macros = ["own.sty"]')
    write("own.sty", r"\newcommand{\two}{2}")
    write("a.md", text := r"We have $$1 + 1 = \two$$")
    uri, found = opened("a.md", text)
    assert found == []
    write("own.sty", r"\newcommand{\two}{3}")
    assert [found["code"] for found in client.diagnostics(uri)] == ["wrong-step"]
    run("check", "a.md", "--write-baseline")
    assert client.diagnostics(uri) == []
    told = client.until(lambda message: message.get("method") == "window/showMessage")
    assert "the baseline holds back 1 finding" in told["params"]["message"]
    write("derive.toml", "macro = 1")
    assert "unknown key `macro`" in client.diagnostics(uri)[0]["message"]


def test_excluded_files_are_left_alone_and_python_is_never_run(client, opened, write):
    write("derive.toml", 'exclude = ["drafts/"]')
    write("a.py", program := "open('ran', 'w')")
    client.open(uri_of("a.py"), program, "markdown")
    assert opened("drafts/a.md", CHAIN)[1] == []
    assert not Path("ran").exists()


def test_the_cells_of_a_notebook_share_their_definitions(client, write):
    texts = {"cell:1": "Define $$c := 4$$", "cell:2": "c = 5", "cell:3": "So $$c + 1 = 4 + 1 = 6$$"}
    cells = [{"kind": 2 if uri == "cell:2" else 1, "document": uri} for uri in texts]
    book = {"uri": uri_of("a.ipynb"), "version": 1}
    client.notify(
        "notebookDocument/didOpen",
        notebookDocument={**book, "notebookType": "jupyter-notebook", "cells": cells},
        cellTextDocuments=[
            {"uri": uri, "languageId": "markdown", "version": 1, "text": text}
            for uri, text in texts.items()
        ],
    )
    [found] = client.diagnostics("cell:3")
    assert underlined(texts["cell:3"], found) == "6"
    change = {"range": found["range"], "text": "5"}
    typed = [{"document": {"uri": "cell:3", "version": 2}, "changes": [change]}]
    client.notify(
        "notebookDocument/didChange",
        notebookDocument=book,
        change={"cells": {"textContent": typed}},
    )
    assert client.diagnostics("cell:3", 2) == []


def test_after_random_edits_it_says_what_the_command_says(client, opened, write, run):
    random = Random(1)
    lines = f"{CHAIN}\n{inputs.document(random, 6)}".splitlines(keepends=True)
    uri, _ = opened("a.md", "".join(lines))
    for _ in range(8):
        shown = editing.apply(client, uri, lines, *editing.edit(random, lines))
        write("a.md", "".join(lines))
        checked = run("check", "a.md", "--format", "sarif").out
        assert editing.as_shown(shown) == editing.as_checked(checked)


@pytest.mark.skipif(not shutil.which("nvim"), reason="nvim is not on PATH")
def test_in_neovim(write):
    write("a.md", "😀 We have $$1 + 1 = 2$$\n")
    command = ["nvim", "--clean", "--headless", "-n", "-u", ROOT / "editors/neovim.lua", "a.md"]
    command += ["-S", Path(__file__).with_name("neovim.lua")]
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        command, env=os.environ | {"PATH": path}, capture_output=True, timeout=200
    )
    seen = json.loads(done.stdout or pytest.fail(done.stderr.decode()))
    assert seen["underlined"] == "5"
    assert "proved" in seen["hover"] and seen["hints"] == ["✓"]
    assert seen["repaired"] == "𝑥 and $$2 + 2 = 4$$"

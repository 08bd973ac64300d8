"""derive.toml and [tool.derive]."""

import pytest

ROOT = "Let $x \\in \\mathbb{R}$. Then\n\n$$\\sqrt{\\sq{x}} = x$$\n"


@pytest.mark.parametrize(
    ("name", "header"), [("derive.toml", ""), ("pyproject.toml", "[tool.derive]\n")]
)
def test_settings_apply_below_their_folder(check, write, monkeypatch, name, header):
    write(name, header + 'exclude = ["/notes/old"]\nmacros = ["own.sty"]\nassume = ["x > 0"]')
    write("own.sty", r"\newcommand{\sq}[1]{#1^2}")
    write("notes/a.md", ROOT)
    write("notes/old/b.md", ROOT)
    monkeypatch.chdir("notes")
    [document] = check(".").values()
    assert document["steps"][-1]["verdict"] == "proved"
    assert list(check("old/b.md")) == ["old/b.md"]
    assert list(check("old/b.md", "--force-exclude")) == []


def test_strictness(run, write):
    write("a.md", ROOT)
    assert run("check", "a.md").status == 0
    write("derive.toml", "strict = true")
    assert run("check", "a.md").status == 1


def test_the_time_limit_and_the_option_that_overrides_it(check, write):
    write("a.md", "$$(a+b)^2 = a^2 + 2ab + b^2 = (b+a)^2$$")
    write("derive.toml", "timeout = 1e-9")
    assert "the time limit was reached" in str(check("a.md"))
    assert check("a.md", "--timeout", "5")["a.md"]["steps"][-1]["verdict"] == "proved"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("stric = true", "unknown key `stric`; did you mean `strict`?"),
        ('exclude = "old"', "`exclude` must be a list of patterns"),
        ("timeout = true", "`timeout` must be a positive number of seconds"),
        ("strict =", "Invalid value"),
    ],
)
def test_bad_settings_name_the_file_and_the_key(run, write, content, cause):
    write("derive.toml", content)
    result = run("check", ".")
    assert result.status == 2
    assert f"derive.toml: {cause}" in result.err

import pytest

from derive.derivations import review_python_file
from derive.model.settings import Settings

HEAD = "from derive.writing import Derivation, symbol\nx = symbol('x')\npage = Derivation()\n"


def review(tmp_path, text):
    path = tmp_path / "mine.py"
    path.write_text(text)
    return review_python_file(path, Settings())


def test_steps_stand_at_their_calls(tmp_path):
    report = review(tmp_path, HEAD + "page.start(x + x)\npage.equals(2 * x)\npage.equals(3 * x)\n")
    assert [(r.step.place.line, r.verdict) for r in report.steps] == [(5, "proved"), (6, "wrong")]


def test_a_sibling_is_imported_relatively(tmp_path):
    (tmp_path / "shared.py").write_text("two = 2\n")
    report = review(tmp_path, HEAD + "from .shared import two\npage.start(x + x).equals(two * x)")
    assert [result.verdict for result in report.steps] == ["proved"]


def test_what_the_file_prints_stays_out_of_the_report(tmp_path, capsys):
    review(tmp_path, HEAD + "print('hello')")
    assert capsys.readouterr() == ("", "hello\n")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x = (", "line 1: SyntaxError: '(' was never closed"),
        (HEAD + "page.start(y)", "line 4: NameError: name 'y' is not defined"),
        (HEAD + "page.start('x')", "line 4: NotSupported: expected a SymPy expression, not str"),
        ("raise SystemExit(3)", "line 1: SystemExit: 3"),
        ("x = 1", "no variable in it holds a derive.Derivation"),
    ],
)
def test_a_broken_file_names_its_cause(tmp_path, text, cause):
    assert review(tmp_path, text).error.startswith(cause)


def test_a_missing_file(tmp_path):
    assert review_python_file(tmp_path / "no.py", Settings()).error == "no such file or directory"


def test_standing_assumptions_are_not_dropped_in_silence(tmp_path):
    path = tmp_path / "mine.py"
    path.write_text(HEAD + "page.start(abs(x)).equals(x)")
    report = review_python_file(path, Settings(assume=("x > 0",)))
    assert [result.verdict for result in report.steps] == ["wrong"]
    assert "apply to documents only" in report.notices[0].message


def test_a_fact_is_cited_only_by_the_steps_that_need_one(tmp_path):
    steps = "page.assume(x > 0).start(abs(x)).equals(x).equals(2 * x - x)"
    assert [len(result.using) for result in review(tmp_path, HEAD + steps).steps] == [1, 0]

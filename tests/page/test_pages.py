"""Each `##` section of a file in pages/ is checked as a document of its own.

A comment at the end of a line, `% proved` in maths or `<!-- proved -->` outside it, lists that
line's verdicts in order. `inherited` is a wrong step that carries an earlier one along, and
`notice` a message that is not about a step. Words after a colon must occur in what is said of the
line. A line with no comment may have only `given` steps. Deeper headings stay in the document.
"""

import re
from collections import defaultdict
from pathlib import Path

import pytest

from derive.formats import read_text
from derive.model.settings import Settings
from derive.page import review_document

WORD = "(?:proved|tested|conditional|wrong|inherited|doubtful|given|unchecked|notice|nothing)"
COMMENT = re.compile(rf" *(?:%|<!--) ({WORD}(?: {WORD})*)(?:: (.*?))?(?: -->)?$")


def sections():
    for path in sorted(Path(__file__).with_name("pages").glob("*.md")):
        for section in re.split(r"^## ", path.read_text("utf-8"), flags=re.M)[1:]:
            title, _, text = section.partition("\n")
            yield pytest.param(text, id=f"{path.stem}: {title}")


def findings(report):
    """By line: each verdict, with all that is said of it."""
    found = defaultdict(list)
    for result in sorted(report.steps, key=lambda result: result.step.place.column):
        verdict = "inherited" if result.inherited_from else str(result.verdict)
        said = " ".join([result.reason, *result.notes, result.advice])
        found[result.step.place.line].append((verdict, said))
    for notice in report.notices:
        found[notice.place.line].append(("notice", notice.message))
    return found


@pytest.mark.parametrize("text", list(sections()))
def test_page(text):
    lines = text.split("\n")
    assert any(map(COMMENT.search, lines)), "the section expects nothing"
    page = "\n".join(COMMENT.sub("", line) for line in lines)
    [report] = review_document(read_text(page), Settings(timeout=60))
    found = findings(report)
    for number, line in enumerate(lines, 1):
        verdicts = [verdict for verdict, _ in found[number]]
        if comment := COMMENT.search(line):
            assert (verdicts or ["nothing"]) == comment[1].split(), (line, found[number])
            assert (comment[2] or "") in " ".join(said for _, said in found[number]), found[number]
        else:
            assert set(verdicts) <= {"given"}, (line, found[number])

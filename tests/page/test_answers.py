"""An answer that stands after its exercise's environment ends at the next exercise."""

import pytest

from derive import check_text

PAGE = r"""
\begin{@} Pick a number. \end{@}
Let $x = 2$. Then \[(x+1)^2 = x^2 + 5\]
\begin{@} Expand. \end{@}
Then \[(x+1)^2 = x^2 + 5\]
"""


@pytest.mark.parametrize("name", ["problem", "exercise", "question"])
def test_a_value_proves_nothing_in_the_next_answer(name):
    own, later = check_text(PAGE.replace("@", name), format="latex").steps[-2:]
    assert own.verdict == "proved"
    assert later.verdict not in ("proved", "tested")

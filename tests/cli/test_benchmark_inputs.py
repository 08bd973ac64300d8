"""The benchmark's generated steps are what it says they are, in every format."""

from random import Random

import pytest

from benchmarks import inputs
from derive import check_text
from derive.formats.formats import FORMAT_BY_SUFFIX


@pytest.mark.parametrize("suffix", inputs.FORMATS)
def test_one_step_in_eleven_is_false(suffix):
    text = inputs.document(Random(0), 11, suffix)
    report = check_text(text, format=FORMAT_BY_SUFFIX[f".{suffix}"])
    assert [result.verdict == "proved" for result in report.steps] == [True] * 10 + [False]


def test_a_chain_is_one_chain_of_true_steps():
    [chain] = check_text(inputs.chain(Random(0), 20)).chains
    assert [result.verdict for result in chain.steps] == ["proved"] * 20

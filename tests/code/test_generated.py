"""Our reading of generated functions, against NumPy itself."""

from collections import Counter

from tests.code.generated import survey


def test_the_reading_never_disagrees_with_numpy():
    outcomes = survey("numpy", range(400))
    assert [source for kind, source in outcomes if kind in ("DISAGREES", "raises")] == []
    assert Counter(kind for kind, _ in outcomes)["agrees"] > 200

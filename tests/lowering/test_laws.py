import pytest

from derive.engine import decide
from derive.engine.prove.lowering.laws import with_laws
from derive.expr.context import Context, Declaration, Trait
from derive.latex import read_formula
from derive.model.outcome import Proved, Refuted

RANDOM = dict.fromkeys("XY", Declaration(traits=frozenset({Trait.RANDOM})))
NORMAL = r"\mathcal{N}(\mu, \sigma^2)"


def written(law, claim):
    return with_laws(read_formula(claim), Context(RANDOM, facts=(read_formula(rf"X \sim {law}"),)))


@pytest.mark.parametrize(
    ("law", "moment", "right", "wrong"),
    [
        (NORMAL, r"\mathbb{E}[(X - \mu)^4]", r"3\sigma^4", r"2\sigma^4"),
        (NORMAL, r"\mathbb{E}[e^{tX}]", r"e^{\mu t + \sigma^2t^2/2}", r"e^{\mu t + \sigma^2t^2}"),
        (r"\mathcal{U}(0, 1)", r"\operatorname{Var}(X)", "1/12", "1/6"),
        (r"\mathrm{Beta}(a, b)", r"\mathbb{E}[X]", "a/(a + b)", "b/(a + b)"),
        (r"\mathrm{Poisson}(r)", r"\mathbb{E}[X^2]", "r + r^2", "r^2"),
        (r"\mathrm{Bin}(n, p)", r"\operatorname{Var}(X)", "np - np^2", "np"),
        (r"\mathrm{Bern}(p)", r"\mathbb{E}[X^3]", "p", "p^3"),
    ],
)
def test_a_moment_is_decided(law, moment, right, wrong):
    assert isinstance(decide(*written(law, f"{moment} = {right}")), Proved)
    assert isinstance(decide(*written(law, f"{moment} = {wrong}")), Refuted)


@pytest.mark.parametrize(
    ("law", "claim"),
    [
        (r"\mathcal{N}(0, \sigma)", r"\mathbb{E}[X^2] = \sigma^2"),
        (r"\mathcal{N}(Y, 1)", r"\mathbb{E}[X] = 0"),
        (r"\mathcal{U}(1, n)", r"\mathbb{E}[X] = n/2"),
        (NORMAL, r"\mathbb{E}[X + Y] = \mu"),
        (NORMAL, r"\mathbb{E}[X | X > 0] = \mu"),
        (NORMAL, r"\mathbb{E}[X] = X"),
    ],
)
def test_what_the_law_does_not_settle_is_left_alone(law, claim):
    assert written(law, claim)[0] == read_formula(claim)


@pytest.mark.parametrize(("sign", "outcome"), [(r"\ge", Proved), (">", Refuted)])
def test_a_chance_may_be_zero_or_one(sign, outcome):
    claim = rf"\operatorname{{Var}}(X) {sign} 0"
    assert isinstance(decide(*written(r"\mathrm{Bern}(p)", claim)), outcome)


@pytest.mark.parametrize(
    ("law", "claim"),
    [
        (r"\mathrm{Bern}(p)", r"\mathbb{E}[X^2] = \mathbb{E}[X]"),
        (r"\mathcal{N}(0, 1)", r"\operatorname{Var}(X) = \mathbb{E}[X^2]"),
        (r"\mathcal{N}(0, 1)", r"P(X > a) = P(X < -a)"),
        (r"\mathrm{Exp}(r)", r"\operatorname{Var}(X) = \mathbb{E}[X]^2"),
    ],
)
def test_what_holds_for_one_law_is_not_refuted_by_another(law, claim):
    context = Context(RANDOM, facts=(read_formula(rf"X \sim {law}"),))
    assert not isinstance(decide(read_formula(claim), context), Refuted)

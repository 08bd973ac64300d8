import pytest

from derive.latex import Macros, ReadError, lay_out, read_formula, readings


@pytest.mark.parametrize(
    ("preamble", "text", "meaning"),
    [
        (r"\newcommand{\half}{\frac12}", r"\half x", r"\frac12 x"),
        (r"\newcommand*\pow[2][2]{#2^{#1}}", r"\pow{x} + \pow[3]y", "x^2 + y^3"),
        (r"\def\ip<#1,#2>{#1^T #2}", r"\ip<x,y>", "x^T y"),
        (r"\def\a{\b}\def\b#1{2#1}", r"\a{x}", "2x"),
        (r"\def\a{x}\let\b=\a\def\a{y}", r"\a + \b", "y + x"),
        (r"\let\old\sqrt\renewcommand{\sqrt}[1]{2\old{#1}}", r"\sqrt{x}", r"2\sqrt{x}"),
        (r"\def\a{x}\providecommand{\a}{y}", r"\a", "x"),
        (r"\DeclareMathOperator*{\spur}{tr}", r"\spur A", r"\operatorname{tr} A"),
        (r"\DeclarePairedDelimiter\len{\lVert}{\rVert}", r"\len*{x} \len[\big]{y}", r"\|x\| \|y\|"),
        (r"\NewDocumentCommand{\p}{O{2} m}{#2^#1}", r"\p{x}", "x^2"),
        (r"\renewcommand{\abs}[1]{#1^2}", r"\abs{x}", "x^2"),
        (r"\def\dozen{12}", r"\frac\dozen4 + \frac{x}\dozen", r"\frac{12}4 + \frac{x}{12}"),
        (r"\def\ab{a b}", r"x^\ab", "x^a b"),
        (r"\def\a#1,,#2.{#1^{#2}}", r"\a f(x,y),,2.", "f(x,y)^2"),
        (r"\def\a{1}\edef\b{\a}\def\a{2}", r"\b", "1"),
        (r"\def\a#1{\def\b##1{#1^##1}}", r"\a{x}\b{2}", "x^2"),
        (r"\let\old\abs\def\abs{\@ifstar{2\old}{\old*}}", r"\abs{x} + \abs*{y}", "|x| + 2|y|"),
        (r"\def\a{\@ifnextchar[{f}{g}}", r"\a[x] + \a", "f[x] + g"),
        (r"\newcommand\a[1][]{\ifthenelse{\equal{#1}{}}{x}{y^#1}}", r"\a + \a[2]", "x + y^2"),
        (r"\newcommand\a[1][]{\ifx\\#1\\x\else y^#1\fi}", r"\a + \a[2]", "x + y^2"),
        (r"\def\a#1{\if\relax\detokenize{#1}\relax x\else y\fi}", r"\a{} + \a{12}", "x + y"),
        (r"\def\a#1{\ifnum#1>1 x^#1\else x\fi}", r"\a1 + \a3", "x + x^3"),
        (r"\def\a{\ifmmode\alpha\else$\alpha$\fi}", r"\a", r"\alpha"),
        (r"\NewDocumentCommand\p{+m !o}{#1\IfValueT{#2}{^#2}}", r"\p{x} + \p{y}[2]", "x + y^2"),
        (r"\NewDocumentCommand\p{s d()}{\IfBooleanTF{#1}{-}{2}#2}", r"\p(x) \p*(y)", "2x - y"),
        (r"\NewDocumentCommand\p{E{_^}{{0}{1}}}{#1 + #2}", r"\p^a + \p^b_c", "0 + a + c + b"),
        (r"\def\a{1}\begingroup\def\a{2}\gdef\b{3}\endgroup", r"\a + \b", "1 + 3"),
        (
            r"\newenvironment{m}[1]{#1\left(\begin{array}{cc}}{\end{array}\right)}",
            r"\begin{m}{2} a & b \\ c & d \end{m}",
            r"2\begin{pmatrix} a & b \\ c & d \end{pmatrix}",
        ),
        ("% \\def\\R{x}\n", r"\R", r"\mathbb{R}"),
    ],
)
def test_a_macro_means_its_body(read, preamble, text, meaning):
    assert read(text, preamble) == read(meaning)


def test_a_display_teaches_the_macros_that_it_defines():
    before = Macros()
    after = lay_out(r"\newcommand{\two}{2}", 0, before).macros
    assert next(readings(lay_out(r"\two", 0, after).formulas[0].operands[0])).expr.name == "2"
    assert next(readings(lay_out(r"\two", 0, before).formulas[0].operands[0])).unread


def test_output_spans_the_call_and_an_argument_keeps_its_place():
    text = r"1 + \sq{a - b}"
    macros = Macros().defining(r"\def\sq#1{(#1)^2}")
    expr = next(readings(lay_out(text, 0, macros).formulas[0].operands[0])).expr
    spans = [text[node.span.start : node.span.end] for node in expr.walk()]
    assert spans == [text, "1", r"\sq{a - b}", "a - b", "a", "- b", "b", r"\sq{a - b}"]


def test_a_span_never_cuts_a_call_in_two():
    text = r"a + \textcolor{red}{b}"
    assert lay_out(text + " = c").formulas[0].operands[0].text == text


@pytest.mark.parametrize("definition", [r"\def\a{\a}", r"\def\a#1{\a{#1#1}}", r"\def\a{x\a\a}"])
def test_a_runaway_macro_costs_only_its_own_operand(definition):
    (formula,) = lay_out(r"1 = \a{x} = 2", 0, Macros().defining(definition)).formulas
    first, runaway, last = formula.operands
    assert [next(readings(side)).expr.name for side in (first, last)] == ["1", "2"]
    with pytest.raises(ReadError, match=r"\\a expands to more than 10000 tokens"):
        next(readings(runaway))


def test_the_last_of_many_definitions_wins_and_earlier_tables_are_untouched():
    first = macros = Macros().defining(r"\def\a{0}")
    for count in range(1, 100):
        macros = macros.defining(rf"\def\a{{{count}}} \def\b{'b' * count}{{x}}")
    assert [read_formula(r"\a", macros=each).name for each in (first, macros)] == ["0", "99"]


@pytest.mark.parametrize(
    "definition",
    [
        r"\def\a#1{\ifdim#1pt=1pt x\else y\fi}",
        r"\NewDocumentCommand\a{m}{(\seq_use:Nn \l_items {=})}",
        r"\NewDocumentCommand\a{>{\SplitList{,}}m}{\ProcessList{#1}{\b}}",
        r"\def\a#1{\setbox0=\hbox{#1}\box0}",
    ],
)
def test_a_macro_that_needs_more_of_tex_is_opaque_as_a_whole(definition):
    text = r"2\a{1} = 2\a{1} = 2\a{3}"
    (formula,) = lay_out(text, 0, Macros().defining(definition)).formulas
    one, same, other = (next(readings(side)) for side in formula.operands)
    assert one.unread
    assert one.expr == same.expr != other.expr
    assert one.expr.args[0].name == "2"


def test_an_unknown_environment_is_not_cut_into_rows():
    (formula,) = lay_out(r"A = \begin{mat} 1 & 2 \\ -3 & 4 \end{mat}").formulas
    assert next(readings(formula.operands[1])).unread[0].command == r"\begin{mat}"


def test_what_is_written_under_a_brace_is_a_formula_beside_the_others(show):
    layout = lay_out(r"\underbrace{a + b}_{= 1} + \underbrace{c}_{u} + \underbrace{d}_\text{rest}")
    sides = [[show(next(readings(side)).expr) for side in f.operands] for f in layout.braces]
    assert sides == [["(a+b)", "1"], ["c", "u"]]

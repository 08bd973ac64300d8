import pytest

from derive.batch import check_text
from derive.latex import UNREAD, ReadError, UnknownCommandError, lay_out, readings


def usual(text):
    return next(readings(lay_out(text).formulas[0].operands[0]))


def opaque_parts(text):
    return [node for node in usual(text).expr.walk() if node.style == UNREAD]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"2\foo + 1", [r"((2·«\foo»)+1)"]),
        (r"\foo{x}^2 - y", [r"((«\foo{x}»(x)^2)-y)"]),
        (r"\foo[n]{a = b}", [r"«\foo{n}{a = b}»(n,a,b)"]),
        (r"\foo_i^\top", [r"TRANSPOSE(«\foo_{i}»(i))"]),
        (r"\foo(x + 1)", [r"«\foo()»((x+1))", r"(«\foo»·(x+1))"]),
        (r"\foo_{i=1}^n", [r"«\foo_{i = 1}^{n}»(i,n)"]),
        ("1 - a @ b + c", ["(1-«a @ b»(a,b)+c)"]),
        (r"\frac{a @ b}{2}", ["(«a @ b»(a,b)/2)"]),
        (r"3\sqrt{x^} - 1", ["((3·ROOT(«x ^»(x),2))-1)"]),
    ],
)
def test_the_rest_of_a_side_is_read(read, text, expected):
    assert read(text) == expected


def test_equal_text_gives_equal_nodes_with_their_own_spans():
    text = r"\foo{ \alpha+1 } - \foo{α + 1}"
    first, second = opaque_parts(text)
    assert first == second
    assert [text[slice(*node.span)] for node in (first, second)] == text.split(" - ")


@pytest.mark.parametrize(
    ("one", "other"),
    [(r"\foo{x^{ab}}", r"\foo{x^a b}"), (r"\foo{a}{b}", r"\foo{a,b}"), (r"\foo_1", r"\foo_2")],
)
def test_other_text_gives_another_node(one, other):
    assert opaque_parts(one) != opaque_parts(other)


def test_a_reading_says_why_each_part_is_opaque():
    unknown, broken = usual(r"\foo + a @ b").unread
    assert isinstance(unknown, UnknownCommandError)
    assert (unknown.command, broken.cause, broken.offset) == (r"\foo", "@ is not expected here", 9)


@pytest.mark.parametrize("text", ["a @ b", "x + y +"])
def test_a_side_with_nothing_whole_in_it_is_refused(text):
    with pytest.raises(ReadError):
        usual(text)


def test_a_command_that_costs_several_steps_is_reported_once_with_its_count():
    text = r"$\def\v{\odd}$ $$a = \mb x = 2\mb = \once = 1 = \v + 1 = 1 + \v$$"
    assert [notice.message.partition(":")[0] for notice in check_text(text).notices] == [
        r"`\mb` is not defined, in 3 steps",
        r"`\v` uses `\odd`, which is not known, in 2 steps",
    ]

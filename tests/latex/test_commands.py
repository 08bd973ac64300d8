"""Each command of KaTeX, amsmath, mathtools, physics and siunitx is read as defined, or opaque."""

from pathlib import Path

import pytest

from derive.latex import ReadError, UnknownCommandError, lay_out, read_formula, readings


def section(name):
    text = Path(__file__).with_name("commands.txt").read_text(encoding="utf-8")
    lines = text.partition(f"[{name}]\n")[2].partition("\n[")[0].splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def usual(operand):
    try:
        return next(readings(operand)).expr
    except ReadError as error:
        return error.cause


def understood(text):
    return [
        (
            formula.link and formula.link.name,
            [sign.name for sign in formula.signs],
            [usual(operand) for operand in formula.operands],
        )
        for formula in lay_out(text).formulas
    ]


def is_opaque(command):
    try:
        read_formula(f"x + {command}{{a}}{{b}} + y")
    except UnknownCommandError:
        return True
    except ReadError:
        pass
    return False


@pytest.mark.parametrize("row", section("meanings"))
def test_a_command_means_what_its_package_says(row):
    names, _, example = row.partition(" | ")
    for name in names.split():
        written, plain = example.replace("○", name + " ").split(" ⟹ ")
        assert understood(written) == understood(plain), name
        for formula in lay_out(plain).formulas:
            assert not any(next(readings(operand)).unread for operand in formula.operands)


def test_a_symbol_is_its_character_or_opaque():
    words = " ".join(section("symbols")).split()
    differing = [
        name
        for name, character in zip(words[::2], words[1::2], strict=True)
        if not is_opaque(name) and understood(f"a {name} b") != understood(f"a {character} b")
    ]
    assert differing == []


def test_a_named_operator_is_its_name_or_opaque():
    for name in " ".join(section("operators")).split():
        upright = rf"\operatorname{{{name[1:]}}}"
        assert is_opaque(name) or understood(f"{name}(x)") == understood(f"{upright}(x)"), name


def test_every_other_command_is_opaque():
    assert [name for name in " ".join(section("others")).split() if not is_opaque(name)] == []

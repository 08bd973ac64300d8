"""Generated steps, and documents of them in each format."""

import json
import math
import re
from collections.abc import Callable
from pathlib import Path
from random import Random

WRONG_EVERY = 11  # steps; it shares no factor with the number of kinds

# A number is worked out from a, b and c where it stands between angle brackets.
_STEPS = (
    (r"(<a>x + <b>)(x - <c>)", r"<a>x^2 + (<b> - <ac>)x - <bc>"),
    (r"\frac{<a>}{x + <b>} + \frac{<c>}{x}", r"\frac{(<a> + <c>)x + <bc>}{x(x + <b>)}"),
    (r"\ln(<a> e^{<b>x}) + <c>", r"\ln(<a>) + <b>x + <c>"),
    (r"<a>\sin^2(<b>x) + <a>\cos^2(<b>x) + <c>", r"<c> + <a>"),
    (r"\frac{d}{dx}(<a>e^{<b>x^2} + <c>)", r"2 \cdot <ab> x e^{<b>x^2}"),
    (r"\int_0^{<a>} (2 \cdot <b> t + <c>) dt", r"<aab> + <ac>"),
    (r"\sum_{k=1}^{n} (2 \cdot <a>k + <b>)", r"<a>n(n + 1) + <b>n"),
    (r"\lim_{t \to 0} \frac{\sin(<ab>t)}{<a>t}", r"<b>"),
)


def step(random: Random, number: int) -> tuple[str, str]:
    """The kinds take turns, and so do the wrong steps, so that any two sizes have the same mix."""
    values = {letter: random.randint(2, 30) for letter in "abc"}

    def filled(template: str, slip: int = 0) -> str:
        def product(found: re.Match[str]) -> str:
            last = found.end() > template.rindex("<")
            return str(math.prod(values[letter] for letter in found[1]) + slip * last)

        return re.sub(r"<([abc]+)>", product, template)

    left, right = _STEPS[number % len(_STEPS)]
    return filled(left), filled(right, slip=number % WRONG_EVERY == WRONG_EVERY - 1)


def steps(random: Random, count: int) -> list[tuple[str, str]]:
    return [step(random, number) for number in range(count)]


def chain(random: Random, count: int) -> str:
    """One display, each of whose rows is another way to write x²."""
    shifts = random.sample(range(2, 100_000), count)
    rows = (rf"&= (x + {k})^2 - {2 * k}x - {k * k} \\" for k in shifts)
    return "\n".join((r"$$\begin{aligned} x \cdot x", *rows, r"\end{aligned}$$"))


def definitions(random: Random, count: int) -> str:
    """Each builds on the one before, and a step follows each."""
    text, total = "Let $a_{0} = x$.\n", 0
    for k in range(1, count + 1):
        total += (more := random.randint(1, 9))
        text += f"\nLet $a_{{{k}}} = a_{{{k - 1}}} + {more}$. Then\n"
        text += f"\n$$2a_{{{k}}} = 2x + {2 * total}$$\n"
    return text


def _notebook(cells: list[str]) -> str:
    cells = [{"cell_type": "markdown", "metadata": {}, "source": cell} for cell in cells]
    return json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells})


# By suffix: a paragraph with one step, and what makes a file of such paragraphs.
FORMATS: dict[str, tuple[str, Callable[[list[str]], str]]] = {
    "md": ("We have\n\n$$%s = %s$$\n", "\n".join),
    "tex": ("We have\n\\[ %s = %s \\]\n", "\n".join),
    "rst": ("We have\n\n.. math::\n\n   %s = %s\n", "\n".join),
    "html": ("<p>We have \\[%s = %s\\]</p>", "\n".join),
    "txt": ("We have\n\n$$%s = %s$$\n", "\n".join),
    "ipynb": ("We have\n\n$$%s = %s$$\n", _notebook),
}


def paragraphs(random: Random, count: int, suffix: str = "md") -> list[str]:
    return [FORMATS[suffix][0] % sides for sides in steps(random, count)]


def document(random: Random, count: int, suffix: str = "md") -> str:
    return FORMATS[suffix][1](paragraphs(random, count, suffix))


def written(name: str, text: str) -> Path:
    path = Path(name)
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def folder(random: Random, files: int, count: int) -> Path:
    for number in range(files):
        written(f"{files}/{number}.md", document(random, count))
    return Path(str(files))


def mixed_folder(random: Random, files: int) -> Path:
    """One step a file. A fragment has to look for its book among all the full documents."""
    for number in range(files):
        text = FORMATS["tex"][0] % step(random, number)
        whole = r"\documentclass{article}\usepackage{amsmath}"
        whole += rf"\begin{{document}}{text}\end{{document}}"
        written(f"mixed{files}/{number}.tex", whole if number % 2 else text)
    return Path(f"mixed{files}")

"""Random documents in which the truth of each step is known, and what `derive` makes of them.

A document is a run of exercises. Each lays down premises, may change them or split into cases, and
draws true steps from those in force. Its last step may be false: it has a slip, or it needs a
premise that has lapsed. Nothing follows that in the exercise, so nothing can rest on it.
"""

from collections import Counter
from operator import eq
from typing import NamedTuple

from derive import check_text
from derive.expr.printing import to_latex
from derive.expr.tree import Op
from tests.soundness.audit import context_of, fails_somewhere
from tests.soundness.steps import step


class Premise(NamedTuple):
    kind: str
    letter: str
    value: tuple  # what tells it from another of its kind about that letter
    text: str  # it completes "Let …"


class Page(NamedTuple):
    text: str
    format: str
    truths: dict  # by line: True, False, or a statement whose truth the reference must tell


def _premise(rng, kind, letter):
    a, b = rng.sample(range(2, 10), 2)
    if kind == "sign":
        sign = rng.choice("<>")
        word = {"<": "negative", ">": "positive"}[sign]
        return Premise(
            kind, letter, (sign,), rng.choice((f"${letter} {sign} 0$", f"${letter}$ be {word}"))
        )
    if kind == "matrix":
        trait = rng.choice(("symmetric", "orthogonal"))
        article = "an" if trait == "orthogonal" else "a"
        return Premise(kind, letter, (trait,), f"${letter}$ be {article} {trait} matrix")
    texts = {
        "value": f"${letter} = {a}$",
        "formula": f"${letter} = {a}t + {b}$",
        "function": f"${letter}(s) = {a}s^2 + {b}$",
        "integer": rng.choice((f"${letter}$ be an integer", rf"${letter} \in \mathbb{{Z}}$")),
    }
    value = {"value": (a,), "integer": ()}.get(kind, (a, b))
    return Premise(kind, letter, value, texts[kind])


def _consequence(rng, premise, slip=0):
    """Two sides that are equal given the premise, and only then; with a slip, not even so."""
    x, c = premise.letter, rng.randint(2, 9)
    match premise.kind, premise.value:
        case "sign", (sign,):
            minus = "-" * ((sign == "<") != bool(slip))
            options = [
                (rf"\sqrt{{{c * c}{x}^2}}", f"{minus}{c}{x}"),
                (f"|{c}{x}|", f"{minus}{c}{x}"),
            ]
        case "value", (a,):
            options = [
                (f"({x} + {c})^2", f"{x}^2 + {2 * a * c + c * c + slip}"),
                (f"{c}{x} + 1", f"{c * a + 1 + slip}"),
            ]
        case "formula", (a, b):
            options = [
                (f"{x}^2 - {b * b}", f"{a * a}t^2 + {2 * a * b + slip}t"),
                (rf"\frac{{d}}{{dt}} {x}^2", f"{2 * a * a}t + {2 * a * b + slip}"),
            ]
        case "function", (a, b):
            options = [
                (f"{x}({c}) - {x}(1)", f"{a * c * c - a + slip}"),
                (f"{x}'(r) + {x}(0)", f"{2 * a}r + {b + slip}"),
                (rf"\int_0^3 {x}(r) \, dr", f"{9 * a + 3 * b + slip}"),
            ]
        case "integer", _:
            options = [
                (rf"\cos({2 * c}\pi {x})", f"{1 + slip}"),
                (rf"\sin({c}\pi {x}) + {c}", f"{c + slip}"),
            ]
        case "matrix", ("symmetric",):
            options = [(f"{x}^T {x}^{c}", f"{x}^{{{c + 1 + slip}}}")]
        case _:
            options = [(f"{x}^T {x}^{{{c + 1}}}", f"{x}^{{{c + slip}}}")]
    return " = ".join(rng.choice(options))


def _identity(rng, slip=0):
    """One that needs no premise, in the letters that premises are about."""
    x, (a, b) = rng.choice("xy"), rng.sample(range(2, 10), 2)
    return rng.choice(
        (
            f"({x} + {a})({x} - {b}) = {x}^2 + {a}{x} - {b}{x} - {a * b + slip}",
            rf"\frac{{{a * b}{x} + {a}}}{{{a}}} = {b}{x} + {1 + slip}",
            rf"{a}{x} + {b} = {a}q \iff {x} + \frac{{{b}}}{{{a + slip}}} = q",
            rf"\sum_{{i=1}}^{{{a}}} ({x} + 2i) = {a}{x} + {a * a + a + slip}",
        )
    )


LETTERS = {
    "sign": "xy",
    "value": "xy",
    "formula": "uw",
    "function": "fg",
    "integer": "k",
    "matrix": "M",
}
OPENINGS = ("Let {}.", "Let {}.", "Here we let {}.")
CHANGES = ("Now let {}.", "Next, let {} instead.")
LEADS = ("Then", "We have", "It follows that", "So", "Therefore", "")
CASES = (
    "**Case {n}:** ${x} {sign} 0$. Then",
    "If ${x} {sign} 0$, then",
    "For ${x} {sign} 0$ we have",
)
# By format: what opens an exercise, and what closes it.
FRAMES = {
    "markdown": (("## Exercise {n}", ""), ("### Example {n}", ""), ("**Problem {n}.**", "")),
    "latex": (
        (r"\subsection{{Exercise {n}}}", ""),
        (r"\begin{{exercise}}", r"\end{exercise}"),
        (r"\begin{{example}}", r"\end{example}"),
    ),
}
DISPLAYS = {"markdown": "$${}$$", "latex": r"\[ {} \]"}
AREAS = ("algebra", "explog", "trig", "piecewise")
# What `steps.CONTEXT` says of the letters in those areas.
DECLARED = (
    r"Let $x, y, z \in \mathbb{R}$. Let $a > 0$. Let $b \in \{0, 1\}$. Let $N \in \mathbb{Z}$."
)


class _Writer:
    def __init__(self, rng):
        self.rng, self.format = rng, rng.choice(list(FRAMES))
        self.lines, self.truths, self.lapsed = [], {}, []

    def say(self, text):
        if self.format == "latex":
            text = text.replace("**Case", r"\textbf{Case").replace(":**", ":}")
        self.lines += [text, ""]

    def claim(self, formula, truth, lead=None):
        self.say(self.rng.choice(LEADS) if lead is None else lead)
        self.say(DISPLAYS[self.format].format(formula))
        self.truths[len(self.lines) - 1] = truth

    def exercise(self):
        rng, held = self.rng, {}
        for _ in range(rng.randint(0, 3)):
            kind = rng.choice(list(LETTERS))
            new = _premise(rng, kind, rng.choice(LETTERS[kind]))
            old = held.get(new.letter)
            if old and (kind != old.kind or kind in ("sign", "integer", "matrix")):
                continue
            self.say(rng.choice(CHANGES if old else OPENINGS).format(new.text))
            self.lapsed += [old] if old else []
            held[new.letter] = new
            for premise in rng.choices(list(held.values()), k=rng.randint(1, 2)):
                self.claim(_consequence(rng, premise), True)
        if (x := rng.choice("xy")) not in held and rng.random() < 0.3:
            self.cases(x, held)
        elif rng.random() < 0.5:
            self.claim(_identity(rng), True)
        self.ending(held)
        self.lapsed += held.values()

    def cases(self, x, held):
        lead = self.rng.choice(CASES)
        for n, sign in enumerate(self.rng.sample("<>", 2), 1):
            self.lapsed += [held[x]] if x in held else []
            held[x] = Premise("sign", x, (sign,), "")
            self.claim(_consequence(self.rng, held[x]), True, lead.format(n=n, x=x, sign=sign))
        # Whether the last case goes on is for the reader to guess, so only the first has lapsed.
        self.lapsed = [p for p in self.lapsed if p.letter != x or p.value != (sign,)]

    def ending(self, held):
        rng = self.rng
        stale = [p for p in self.lapsed if not _may_follow(p, held.get(p.letter))]
        if stale and rng.random() < 0.6:
            self.claim(_consequence(rng, rng.choice(stale[-4:])), False)
        elif held and rng.random() < 0.5:
            self.claim(_consequence(rng, rng.choice(list(held.values())), slip=1), False)
        elif not held.keys() & set("xy") and rng.random() < 0.5:
            self.claim(_identity(rng, slip=1), False)

    def rewriting(self):
        """A step from the engine's own audit."""
        made = step(self.rng, self.rng.choice(AREAS))
        # A lone letter would be defined, and not claimed to be equal.
        if made.statement.unknowns <= set("xyzabN") and all(
            s.op is not Op.SYMBOL for s in made.statement.args
        ):
            self.say(DECLARED)
            self.claim(to_latex(made.statement), made.true or made.statement)


def _may_follow(lapsed, current):
    """Whether a consequence of the one might hold under the other too."""
    if current is None:
        return False
    if lapsed.kind != current.kind:  # every value is positive
        return lapsed.value == (">",)
    old, new = lapsed.value, current.value
    has_same_integral = lapsed.kind == "function" and 3 * old[0] + old[1] == 3 * new[0] + new[1]
    return not old or has_same_integral or any(map(eq, old, new))


def page(rng):
    writer = _Writer(rng)
    opening, closing = rng.choice(FRAMES[writer.format])
    for n in range(1, rng.randint(3, 7)):
        writer.say(opening.format(n=n))
        writer.rewriting() if rng.random() < 0.25 else writer.exercise()
        writer.say(closing)
    return Page("\n".join(writer.lines), writer.format, writer.truths)


def audit(made):
    """The count of each verdict, and the line of each false one with what is wrong there."""
    counts, faults = Counter(), []
    lines = made.text.split("\n")
    report = check_text(made.text, format=made.format)
    for result in report.steps:
        if (truth := made.truths.get(line := result.step.place.line)) is None:
            continue
        if r"\iff" in lines[line - 1] and result.step.sign != "⇔":
            continue
        verdict = result.verdict
        if not isinstance(truth, bool):
            passed = verdict in ("proved", "tested")
            truth = False if passed and fails_somewhere(truth, context_of(truth)) else None
        counts[truth, verdict] += 1
        if result.obstacle == "internal_error":
            faults.append((line, result.reason))
        elif (truth, verdict) in ((True, "wrong"), (False, "proved")):
            faults.append((line, f"a false `{verdict}`: {result.reason}"))
    return counts, faults + [(0, report.error)] * bool(report.error)

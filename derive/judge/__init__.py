"""From one step, with all that bears on it, to a verdict. Knows no page, and keeps no state."""

from derive.judge.case import Case, Cue, Goal, Letters, Premise, Rereading, Variant
from derive.judge.plain import agrees_roughly, is_promising, seems_to_hold
from derive.judge.search import Judgement, judge

__all__ = [
    "Case",
    "Cue",
    "Goal",
    "Judgement",
    "Letters",
    "Premise",
    "Rereading",
    "Variant",
    "agrees_roughly",
    "is_promising",
    "judge",
    "seems_to_hold",
]

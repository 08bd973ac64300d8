"""Rigorous evaluation: witnesses, counterexamples, and a cross-check of every proof."""

from derive.engine.numeric.evaluator import obstacle_in
from derive.engine.numeric.samples import Samples, approximate, enclose, plot
from derive.engine.numeric.search import Effort, Evidence, estimate_agrees, examine

__all__ = [
    "Effort",
    "Evidence",
    "Samples",
    "approximate",
    "enclose",
    "estimate_agrees",
    "examine",
    "obstacle_in",
    "plot",
]

"""Rigorous evaluation: witnesses, counterexamples, and a cross-check of every proof."""

from derive.engine.evaluate.evaluator import obstacle_in
from derive.engine.evaluate.samples import Samples, approximate, enclose, plot
from derive.engine.evaluate.search import Evidence, Examination, estimate_agrees, examine

__all__ = [
    "Evidence",
    "Examination",
    "Samples",
    "approximate",
    "enclose",
    "estimate_agrees",
    "examine",
    "obstacle_in",
    "plot",
]

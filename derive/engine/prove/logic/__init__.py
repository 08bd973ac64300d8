"""Decide arrows between equations and inequalities, and inequalities on their own.

Handles: ⇒, ⇔, and, or, ± and ∈ over comparisons of numbers (`tableau`); one matrix equation
rearranged into another (`lowering.follows`); single inequalities (`inequalities`).
Method: list the ways in which the statement could fail, and rule out each or find a point of it.
Owes: a statement is judged only where every part of it is defined.
Misses: differentiating, integrating or summing both sides, which an equation at one point does not
allow; general solutions with a free integer, such as x = kπ, which are left undecided.
"""

from derive.engine.prove.logic.arrows import compare_solutions, is_general_solution, prove, refute

__all__ = ["compare_solutions", "is_general_solution", "prove", "refute"]

"""Break a prover on purpose, and count the false proofs that get past the kernel."""

import sys
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress
from itertools import count, islice
from random import Random
from unittest.mock import patch

from derive.engine import decide, kernel
from derive.engine.prepare import prepare
from derive.engine.prove import algebra
from derive.engine.prove.algebra import signs
from derive.engine.prove.algebra.field import Field
from derive.engine.prove.algebra.form import Form
from derive.engine.prove.algebra.sign_sets import POSITIVE
from derive.engine.prove.provers import by_algebra
from derive.model.budget import BudgetSpent, work_limit
from derive.model.outcome import Contradicted, Proved
from tests.soundness.audit import context_of, fails_somewhere
from tests.soundness.steps import AREAS, CLAIMS, step

# Every side condition of the normal form asks one of these, and this answer lets a rule by.
FUNCTIONS = {signs.signs: POSITIVE, signs.is_nonnegative: True}
PROPERTIES = {"is_integer": True, "is_real": True}


def false_steps(first, total, areas=(*AREAS, *CLAIMS)):
    """Generated steps at which the reference evaluator finds a failure."""
    made = (step(Random(f"false {k}"), areas[k % len(areas)]) for k in count(first))
    problems = ((each.statement, context_of(each.statement)) for each in made if not each.true)
    return islice((problem for problem in problems if fails_somewhere(*problem)), total)


def gets_through(statement, context):
    with suppress(Contradicted):
        found = decide(statement, context)
        return isinstance(found, Proved) and not found.conditions
    return False


def always_yes(problems):
    """Those that are proved when the first prover accepts anything."""
    with patch.object(kernel, "by_algebra", lambda *_: "say so"):
        return [statement for statement, context in problems if gets_through(statement, context)]


@contextmanager
def lying(asked, at):
    """Note each line of the normal form that asks, and give the wrong answer to those `at`."""

    def liar(honest, lie):
        def answer(*args):
            frame = sys._getframe(1)
            line = frame.f_globals["__name__"], frame.f_lineno
            asked.add(line)
            return lie if line in at else honest(*args)

        return answer

    modules = [m for name, m in sys.modules.items() if name.startswith(f"{algebra.__name__}.")]
    with ExitStack() as stack:
        stack.callback(by_algebra.cache_clear)
        for honest, lie in FUNCTIONS.items():
            for module in (m for m in modules if vars(m).get(honest.__name__) is honest):
                stack.enter_context(patch.object(module, honest.__name__, liar(honest, lie)))
        for name, lie in PROPERTIES.items():
            stack.enter_context(
                patch.object(Form, name, property(liar(vars(Form)[name].fget, lie)))
            )
        stack.enter_context(
            patch.object(Field, "has_removable_pole", liar(Field.has_removable_pole, False))
        )
        yield


def _is_proved(statement, context):
    problem = prepare(statement, context)
    by_algebra.cache_clear()
    # A broken rule may as well crash, which proves nothing.
    with (
        suppress(BudgetSpent, ArithmeticError, LookupError, RecursionError, ValueError),
        work_limit(1_000),
    ):
        return by_algebra(problem.statement, problem.context) is not None
    return False


def broken_rules(problems):
    """For each line that gives false proofs when broken: how many; and those that get through."""
    false_proofs, missed, asked, broken = Counter(), [], set(), []
    with lying(asked, broken):
        for statement, context in problems:
            asked.clear()
            _is_proved(statement, context)
            for line in sorted(asked):
                broken.append(line)
                if _is_proved(statement, context):
                    false_proofs[line] += 1
                    missed += [(line, statement)] * gets_through(statement, context)
                broken.clear()
    return false_proofs, missed

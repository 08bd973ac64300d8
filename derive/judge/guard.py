"""Keep what goes wrong in one step from costing any other."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from derive.model.budget import BudgetSpent, step_limit
from derive.model.source import Place
from derive.model.step import Obstacle, Result, Step, Verdict

T = TypeVar("T")


@dataclass(frozen=True)
class Failure:
    obstacle: Obstacle
    cause: str

    def result(self, step: Step) -> Result:
        return Result(
            step,
            Verdict.UNCHECKED,
            self.cause,
            (),
            (),
            self.advice,
            self.obstacle,
            code=self.obstacle.replace("_", "-"),
        )

    @property
    def advice(self) -> str:
        if "unknown command" in self.cause:
            return "define the macro (`--macros FILE`), or skip the step with `derive: ignore`"
        return _ADVICE.get(self.obstacle, "")


_ADVICE = {
    Obstacle.NOTATION: "write it another way, or skip the step with `derive: ignore`",
    Obstacle.UNFINISHED: "finish the line, or skip it with `derive: ignore`",
    Obstacle.BUDGET: "raise `--timeout`, split the step, or accept it with `derive: given`",
    Obstacle.UNDECIDED: "add what it rests on with `derive: assume`, or accept it with "
    "`derive: given`",
}


def guarded(place: Place, seconds: float, work: Callable[[], T]) -> T | Failure:
    def limited() -> T:
        with step_limit(place, seconds):
            return work()

    return contained(limited)


def contained(work: Callable[[], T]) -> T | Failure:
    try:
        return work()
    except BudgetSpent as error:
        return Failure(Obstacle.BUDGET, str(error))
    except MemoryError:
        return Failure(Obstacle.BUDGET, "the limit on memory was reached")
    except RecursionError:
        return Failure(Obstacle.BUDGET, "the expression is nested too deeply")
    except Exception as error:
        return Failure(Obstacle.INTERNAL_ERROR, f"internal error: {type(error).__name__}: {error}")

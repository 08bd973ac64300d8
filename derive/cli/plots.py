"""Sample a web page's plots in the worker, where native code that hangs costs only that plot."""

from dataclasses import dataclass, replace
from functools import partial

from derive.cli.workers import Task
from derive.judge.guard import guarded
from derive.model.report import Report
from derive.model.settings import Settings
from derive.model.step import Plot, Result


@dataclass(frozen=True)
class Plotted:
    task: Task

    @property
    def path(self) -> str:
        return self.task.path

    def check(self, settings: Settings) -> tuple[Report, ...]:
        return tuple(_plotted(report, settings.timeout) for report in self.task.check(settings))


def _plotted(report: Report, seconds: float) -> Report:
    chains = (
        replace(chain, steps=tuple(_sampled(result, seconds) for result in chain.steps))
        for chain in report.chains
    )
    return replace(report, chains=tuple(chains))


def _sampled(result: Result, seconds: float) -> Result:
    diagnosis = result.diagnosis
    if not (diagnosis and diagnosis.plot) or result.inherited_from:
        return result
    plot = guarded(result.step.place, seconds, diagnosis.plot)
    ready = partial(Plot, plot.variable, plot.points) if isinstance(plot, Plot) else None
    return replace(result, diagnosis=replace(diagnosis, plot=ready))

"""Scale a plot's points to the coordinates of a small SVG drawing."""

import math
from itertools import groupby
from typing import NamedTuple

from derive.model.step import Plot

LEFT, RIGHT, TOP, BOTTOM = 44, 272, 10, 130


class Tick(NamedTuple):
    at: float
    label: str


class Chart(NamedTuple):
    variable: str
    left: str  # SVG path data, broken where the side is undefined
    right: str
    x_ticks: list[Tick]
    y_ticks: list[Tick]


class _Axis(NamedTuple):
    low: float
    high: float
    start: float
    end: float

    def at(self, value: float) -> float:
        share = (value - self.low) / (self.high - self.low)
        return round(self.start + share * (self.end - self.start), 1)

    def ticks(self) -> list[Tick]:
        """Both ends, and zero if it stands clear of them."""
        margin = (self.high - self.low) / 8
        zero = [0.0] if self.low + margin < 0 < self.high - margin else []
        values = (self.low, *zero, self.high)
        return [Tick(self.at(value), f"{value:.3g}".replace("-", "−")) for value in values]


def chart(plot: Plot) -> Chart | None:
    xs = [x for x, _, _ in plot.points]
    ys = [y for _, *sides in plot.points for y in sides if y is not None and math.isfinite(y)]
    if not ys or min(xs) == max(xs) or not 0 < max(ys) - min(ys) < math.inf:
        return None
    across, up = _Axis(min(xs), max(xs), LEFT, RIGHT), _Axis(min(ys), max(ys), BOTTOM, TOP)

    def path(points: list[tuple[float, float | None]]) -> str:
        spots = [
            "" if y is None or not math.isfinite(y) else f"{across.at(x)},{up.at(y)}"
            for x, y in points
        ]
        # The h0 gives a lone point a length, so that its round cap is drawn.
        return "".join(f"M{' '.join(run)}h0" for drawn, run in groupby(spots, bool) if drawn)

    left, right = path([p[:2] for p in plot.points]), path([p[::2] for p in plot.points])
    return Chart(plot.variable, left, right, across.ticks(), up.ticks())

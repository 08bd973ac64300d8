"""Scale a plot's points to the coordinates of a small SVG drawing."""

import math
from itertools import groupby
from typing import NamedTuple

from derive.model.step import Plot

RIGHT, TOP, BOTTOM = 292, 12, 130
_CHARACTER = 7.5  # the most that one of a label takes, across


class Tick(NamedTuple):
    at: float
    label: str


class Chart(NamedTuple):
    variable: str
    left: str  # SVG path data, broken where the side is undefined
    right: str
    x_ticks: list[Tick]  # the start, the counterexample and the end
    y_ticks: list[Tick]
    marks: dict[str, float]  # each side's height at the counterexample


class _Axis(NamedTuple):
    low: float
    high: float
    start: float
    end: float

    def at(self, value: float) -> float:
        share = (value - self.low) / (self.high - self.low)
        return round(self.start + share * (self.end - self.start), 1)

    def ticks(self, *between: float) -> list[Tick]:
        """Both ends, and what stands clear of them, with enough digits to tell them apart."""
        length = self.high - self.low
        clear = [
            value for value in between if self.low + length / 8 < value < self.high - length / 8
        ]
        digits = min(3 + int(math.log10(max(abs(self.low), abs(self.high), length) / length)), 8)
        return [
            Tick(self.at(value), f"{value:.{digits}g}".replace("-", "−"))
            for value in (self.low, *clear, self.high)
        ]


def _is_drawn(y: float | None) -> bool:
    return y is not None and math.isfinite(y)


def chart(plot: Plot) -> Chart | None:
    xs = [x for x, _, _ in plot.points]
    ys = [y for _, *sides in plot.points for y in sides if y is not None and _is_drawn(y)]
    if not ys or min(xs) == max(xs) or not 0 < max(ys) - min(ys) < math.inf:
        return None
    up = _Axis(min(ys), max(ys), BOTTOM, TOP)
    y_ticks = up.ticks(0)
    margin = 8 + _CHARACTER * max(len(tick.label) for tick in y_ticks)
    across = _Axis(min(xs), max(xs), margin, RIGHT)

    def path(points: list[tuple[float, float | None]]) -> str:
        spots = [f"{across.at(x)},{up.at(y or 0)}" if _is_drawn(y) else "" for x, y in points]
        # The h0 gives a lone point a length, so that its round cap is drawn.
        return "".join(f"M{' '.join(run)}h0" for drawn, run in groupby(spots, bool) if drawn)

    left, right = path([p[:2] for p in plot.points]), path([p[::2] for p in plot.points])
    x, *heights = plot.points[len(plot.points) // 2]
    sides = zip(("left", "right"), heights, strict=True)
    marks = {side: up.at(y or 0) for side, y in sides if _is_drawn(y)}
    return Chart(plot.variable, left, right, across.ticks(x), y_ticks, marks)

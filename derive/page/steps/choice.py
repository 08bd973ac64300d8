"""Choose one reading for each expression of a chain, shared by the steps into and out of it."""

import heapq
from collections.abc import Callable

_FAILURE = 1000  # no number of unusual readings is as bad as one more step that fails


def choose(
    length: int, count: Callable[[int], int], fails: Callable[[int, int, int], bool]
) -> list[int]:
    """The readings that leave fewest steps failing, and of those the most usual.

    `count(k)` is how many readings expression k has. `fails(k, a, b)` is about the step from its
    reading a to the next one's reading b, and is asked only of paths that could be the best.
    """
    if not any(fails(k, 0, 0) for k in range(length - 1)):
        return [0] * length
    # An entry is a move whose step has been tried, or else its cost is the least it could be.
    queue = [(first, 0, first, -1, True) for first in range(count(0))]
    came_from: dict[tuple[int, int], int] = {}
    while True:
        cost, behind, choice, before, tried = heapq.heappop(queue)
        position = -behind
        if (position, choice) in came_from:
            continue
        if not tried:
            cost += _FAILURE * fails(position - 1, before, choice)
            heapq.heappush(queue, (cost, behind, choice, before, True))
            continue
        came_from[position, choice] = before
        if position == length - 1:
            break
        for following in range(count(position + 1)):
            heapq.heappush(queue, (cost + following, behind - 1, following, choice, False))
    path = [choice]
    for position in range(length - 1, 0, -1):
        path.append(came_from[position, path[-1]])
    return path[::-1]

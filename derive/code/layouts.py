"""The ways in which a program may hold what a formula calls vectors and matrices."""

from collections.abc import Iterator
from dataclasses import replace
from enum import Enum, auto

from derive.code.setting import Hints, Setting


class Layout(Enum):
    USUAL = auto()  # one axis to a vector and one example to a row, or as the author states
    COLUMNS = auto()  # every vector has two axes
    BATCH = auto()  # the function takes many examples at once
    UNUSUAL = auto()


def _vectors(setting: Setting) -> frozenset[str]:
    return frozenset(name for name, shape in setting.shapes.items() if len(shape) == 1)


def _as_stated(setting: Setting, hints: Hints) -> Setting:
    told = {name: hints[name] for name in _vectors(setting) if len(hints.get(name, ())) == 2}
    columns = frozenset(name for name, hint in told.items() if hint[1] == "1")
    return setting.standing(
        columns, frozenset(k for k, hint in told.items() if hint[0] == "1") - columns
    )


def is_turned(setting: Setting, hints: Hints) -> bool:
    """Whether the stated shapes put the examples, which the labels count, on the last axis."""
    for name in setting.turnable & hints.keys():
        for other in _vectors(setting) & hints.keys():
            count = [size for size in hints[other] if size != "1"]
            if setting.shapes[other][0] == setting.shapes[name][0] and len(hints[name]) == 2:
                return count == [hints[name][1]] != [hints[name][0]]
    return False


def usual(setting: Setting, hints: Hints, by_columns: bool) -> Setting:
    if setting.turnable and (by_columns or is_turned(setting, hints)):
        setting = setting.turned()
    return _as_stated(setting, hints)


def _batches(setting: Setting) -> list[frozenset[str]]:
    names = [
        name
        for name, shape in setting.shapes.items()
        if len(shape) < 2 and name not in setting.sizes
    ]
    groups = [
        [name for name in names if name[0] in "XYZA"],
        [name for name in names if name[0] in "xX"],
        [name for name in names if name[0] in "xXyY"],
        names[:1],
        [name for name in names if setting.shapes[name]],
        names,
    ]
    return list(dict.fromkeys(frozenset(group) for group in groups if group))


def _standing(setting: Setting, hints: Hints, are_rows: bool) -> Iterator[tuple[Setting, bool]]:
    """With each, whether all vectors follow one convention."""
    stated = _as_stated(setting, hints)
    free = _vectors(stated) - hints.keys()
    yield stated, True
    if free:
        yield stated.standing(free), True
    counts = {setting.shapes[name][-1] for name in setting.turnable}
    if are_rows and (rows := frozenset(k for k in free if setting.shapes[k][0] in counts)):
        yield stated.standing(free - rows, rows), True
    if len(free) > 1:
        yield from ((stated.standing(frozenset([name])), False) for name in sorted(free))


def others(setting: Setting, hints: Hints, by_columns: bool) -> Iterator[tuple[Setting, Layout]]:
    """Every layout but the usual one, likeliest first."""
    for names in (frozenset[str](), *_batches(setting)):
        by_rows = setting.batched(names) if names else setting
        turns = [(by_rows, False)]
        if by_rows.turnable:
            turns.append(((setting.batched(names, last=True) if names else setting).turned(), True))
            if by_columns or is_turned(by_rows, hints):
                turns.reverse()
        for k, (each, turned) in enumerate(turns):
            for j, (found, is_even) in enumerate(_standing(each, hints, turned)):
                if names or k or j:
                    kind = Layout.BATCH if names and not j else Layout.COLUMNS
                    yield (
                        replace(found, turnable=frozenset()),
                        Layout.UNUSUAL if k or not is_even else kind,
                    )

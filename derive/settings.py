"""A project's settings, from derive.toml or from `[tool.derive]` in pyproject.toml."""

import math
import os
import tomllib
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from derive.formats import DocumentError
from derive.formats.decoding import decode, read_bytes
from derive.formats.folders import project_root
from derive.model.settings import Settings


class SettingsError(Exception):
    """The message names the file and the key."""


def _is_strings(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _is_duration(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and 0 < value < math.inf


_KEYS: dict[str, tuple[Callable[[object], bool], str]] = {
    "exclude": (_is_strings, "a list of patterns"),
    "macros": (_is_strings, "a list of file names"),
    "assume": (_is_strings, "a list of formulas"),
    "strict": (lambda value: isinstance(value, bool), "true or false"),
    "timeout": (_is_duration, "a positive number of seconds"),
}


def find_settings(paths: Sequence[Path] = ()) -> tuple[Settings, Path]:
    """The nearest settings above all of `paths`, and the folder that their patterns start from."""
    start = Path(os.path.commonpath([os.path.abspath(path) for path in paths or [Path()]]))
    for folder in (start, *start.parents):
        for file in (folder / "derive.toml", folder / "pyproject.toml"):
            if os.path.isfile(file) and (table := _table(file)) is not None:
                return _settings(table, file), folder
    return Settings(), start


def refuse_a_link_out(file: Path) -> None:
    if not file.resolve().is_relative_to(project_root(file.parent)):
        raise SettingsError(f"{file}: it is a link that leads out of the project")


def _table(file: Path) -> object:
    refuse_a_link_out(file)
    try:
        content = tomllib.loads(decode(read_bytes(file)).text)
    except (DocumentError, ValueError) as error:
        raise SettingsError(f"{file}: {error}") from error
    if file.name == "derive.toml":
        return content
    tools = content.get("tool")
    return tools.get("derive") if isinstance(tools, dict) else None


def _settings(table: object, file: Path) -> Settings:
    if not isinstance(table, dict):
        raise SettingsError(f"{file}: `tool.derive` must be a table")
    values: dict[str, Any] = {}
    for key, value in table.items():
        if key not in _KEYS:
            close = get_close_matches(key, _KEYS, n=1)
            hint = f"did you mean `{close[0]}`?" if close else f"the keys are {', '.join(_KEYS)}"
            raise SettingsError(f"{file}: unknown key `{key}`; {hint}")
        is_valid, expected = _KEYS[key]
        if not is_valid(value):
            raise SettingsError(f"{file}: `{key}` must be {expected}")
        values[key] = tuple(value) if isinstance(value, list) else value
    values["macros"] = tuple(file.parent / name for name in values.get("macros", ()))
    # A project that someone else wrote must not get at the other files of whoever checks it.
    for macros in values["macros"]:
        if not macros.resolve().is_relative_to(project_root(file.parent)):
            raise SettingsError(f"{file}: {macros} is outside the project; name it with --macros")
    return Settings(**values)

"""The settings for a run: the project's, with the command line's on top."""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from derive.cli.overwriting import refuse_an_input
from derive.cli.status import CannotRun
from derive.model.settings import Settings
from derive.settings import SettingsError, find_settings


def settings_for(options: Namespace, paths: Sequence[Path] = ()) -> tuple[Settings, Path]:
    """Also the folder that the project's patterns start from."""
    try:
        project, base = find_settings(paths)
    except SettingsError as error:
        raise CannotRun(str(error)) from error
    settings = replace(
        project,
        macros=(*project.macros, *map(Path, options.macros)),
        assume=(*project.assume, *options.assume),
        strict=project.strict or options.strict,
        fixing=options.fix or options.diff or options.format == "sarif",
        timeout=options.timeout or project.timeout,
    )
    refuse_an_input(options.output, settings.macros)
    for file in settings.macros:
        if not file.is_file():
            raise CannotRun(f"{file}: there is no such macro file")
    return settings, base

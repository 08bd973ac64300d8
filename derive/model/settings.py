"""What a user may set for a check."""

from dataclasses import dataclass
from pathlib import Path

from derive.model.budget import DEFAULT_SECONDS


@dataclass(frozen=True)
class Settings:
    exclude: tuple[str, ...] = ()  # patterns as in .gitignore
    macros: tuple[Path, ...] = ()
    assume: tuple[str, ...] = ()  # standing assumptions, in LaTeX
    strict: bool = False
    timeout: float = DEFAULT_SECONDS  # for each step
    fixing: bool = True  # carry repairs to the ends of long chains, which only an edit needs

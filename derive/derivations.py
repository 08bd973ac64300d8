"""Review derivations that are written in Python."""

from __future__ import annotations

import pkgutil
import sys
import traceback
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout, suppress
from copy import copy
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING
from uuid import uuid4

from derive.engine import holds
from derive.expr.printing import to_text
from derive.expr.tree import Expr
from derive.judge import Case, Goal, judge
from derive.judge.guard import Failure, guarded
from derive.model.report import Notice, Report
from derive.model.settings import Settings
from derive.model.source import Place
from derive.model.step import Claim, Judged, Obstacle, Result, Side, Step, Verdict
from derive.repair import explain

if TYPE_CHECKING:  # it imports SymPy, which checking a document does without
    from derive.sympy_io.derivation import Derivation, Working

_NO_STANDING_ASSUMPTIONS = (
    "standing assumptions apply to documents only: state them here with `Derivation.assume`"
)


def bundled() -> dict[str, bool]:
    """The names of the bundled derivations in order, and whether bare `derive` shows each."""
    package = import_module("derive.steps")
    modules = sorted(m.name for m in pkgutil.iter_modules(package.__path__) if m.name[0] != "_")
    return {name.replace("_", "-"): name in package.TOUR for name in (*package.TOUR, *modules)}


def review_bundled(name: str, settings: Settings) -> Report:
    derivation = import_module(f"derive.steps.{name.replace('-', '_')}").page
    return review_derivation(derivation, settings)


def review_derivation(derivation: Derivation, settings: Settings) -> Report:
    return _review(_usable(derivation.path), [derivation], settings)


def review_python_file(path: Path | str, settings: Settings) -> Report:
    """Run the file, and review each derivation that it leaves in a variable."""
    from derive.sympy_io.derivation import Derivation

    try:
        module = _run(Path(path))
    except (Exception, SystemExit) as error:
        return Report(str(path), error=_cause(error, str(path)))
    found = [value for value in vars(module).values() if isinstance(value, Derivation)]
    if not found:
        return Report(str(path), error="no variable in it holds a derive.Derivation")
    return _review(str(path), list(dict.fromkeys(found)), settings)


def judged(claim: Claim, seconds: float) -> Result:
    statement = claim.step.statement
    if statement is None:
        reason = "the line is unfinished"
        return replace(Failure(Obstacle.UNFINISHED, reason).result(claim.step), advice="")
    case = Case(Goal(statement, claim.context), exact=True)
    found = guarded(claim.step.place, seconds, lambda: judge(case).result)
    if isinstance(found, Failure):  # its advice is about directives, which only documents have
        return replace(found.result(claim.step), advice="")
    return replace(found, step=claim.step)


def _review(path: str, derivations: Sequence[Derivation], settings: Settings) -> Report:
    chains, calls = [], Counter[Place]()
    for derivation in derivations:
        workings = [working for working in derivation.workings if working.lines]
        prefix = derivation.title if len(derivations) > 1 else ""
        titles = [_title(prefix, working) for working in workings]
        steps = [list(_judged_lines(working, settings, calls)) for working in workings]
        chains += explain(steps, titles, replace(settings, fixing=False))
    notices = tuple(
        Notice(_usable_place(working.place), "no line follows this start, so it is not checked")
        for derivation in derivations
        for working in derivation.workings
        if not working.lines
    )
    if settings.assume:
        notices += (Notice(Place(path, 1, 1), _NO_STANDING_ASSUMPTIONS),)
    title = derivations[0].title if len(derivations) == 1 else ""
    return Report(path, tuple(chains), notices, title=title)


def _title(prefix: str, working: Working) -> str:
    case = "case " + ", ".join(map(to_text, working.case)) if working.case else ""
    return ": ".join(part for part in (prefix, working.section, case) if part)


def _judged_lines(working: Working, settings: Settings, calls: Counter[Place]) -> Iterator[Judged]:
    """A step is known by its place, so the column counts the calls that one line has made."""
    left = side_of(working.start)
    for line in working.lines:
        calls[line.place] += 1
        place = replace(_usable_place(line.place), column=calls[line.place])
        right = side_of(line.expr)
        claim = Claim(Step(place, left, line.sign, right, line.reason, line.citation), line.context)
        if working.defines:
            result = Result(claim.step, Verdict.GIVEN, "a definition", code="definition")
        else:
            result = judged(claim, settings.timeout)
            using = guarded(place, settings.timeout, partial(_needed, claim, result.using))
            result = result if isinstance(using, Failure) else replace(result, using=using)
        yield Judged(claim, result)
        left = right


def _needed(claim: Claim, using: tuple[Expr, ...]) -> tuple[Expr, ...]:
    """A derivation states its facts once for all its steps, and most steps need none of them."""
    statement, context = claim.step.statement, claim.context
    idle = [fact for fact in context.facts if fact in using]
    if statement and idle and holds(statement, replace(context, facts=())):
        return tuple(premise for premise in using if premise not in idle)
    return using


def side_of(expr: Expr | None) -> Side:
    """A diagnosis points at a part by identity, so no two parts may be one object."""
    if expr is None:
        return Side(None, "")
    return Side(expr.transform(copy), to_text(expr))


def _usable_place(place: Place) -> Place:
    return replace(place, path=_usable(place.path))


def _usable(path: str) -> str:
    """Relative to the current folder, if it lies within."""
    with suppress(ValueError):
        return str(Path(path).relative_to(Path.cwd()))
    return path


def _run(path: Path) -> ModuleType:
    """Run a file as a module of its folder, so that it can import its siblings relatively."""
    code = compile(path.read_bytes(), str(path), "exec", dont_inherit=True)
    package = ModuleType(f"_derivation_{uuid4().hex}")
    package.__path__ = [str(path.resolve().parent)]
    module = ModuleType(f"{package.__name__}.{path.stem}")
    module.__file__, module.__package__ = str(path), package.__name__
    sys.modules |= {package.__name__: package, module.__name__: module}
    try:
        with redirect_stdout(sys.stderr):  # standard output is the report's
            exec(code, vars(module))
    finally:
        for name in [name for name in sys.modules.copy() if name.startswith(package.__name__)]:
            del sys.modules[name]
    return module


def _cause(error: BaseException, path: str) -> str:
    if isinstance(error, SyntaxError) and error.filename == path:
        return f"line {error.lineno}: SyntaxError: {error.msg}"
    lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == path]
    if not lines and isinstance(error, OSError):
        return str(error.strerror).lower()
    where = f"line {lines[-1]}: " if lines else ""
    return where + ": ".join(filter(None, (type(error).__name__, str(error).strip())))

"""A spell-checker for mathematics: proves each step of a derivation, or shows a counterexample.

Exports load on first use, so that `derive --help` and the pytest plug-in do not import SymPy.
"""

from importlib import import_module

TYPE_CHECKING = False  # type checkers take this as true, and `typing` stays unimported
if TYPE_CHECKING:
    from derive.api import Derivation, assert_equal, assert_valid, compare
    from derive.batch import check_many, check_text
    from derive.code_api import assert_gradient, assert_implements, compare_code, compare_gradient
    from derive.model.report import Report
    from derive.model.settings import Settings
    from derive.model.step import Result, Verdict
    from derive.solutions import Solution

__all__ = [
    "Derivation",
    "Report",
    "Result",
    "Settings",
    "Solution",
    "Verdict",
    "assert_equal",
    "assert_gradient",
    "assert_implements",
    "assert_valid",
    "check_many",
    "check_text",
    "compare",
    "compare_code",
    "compare_gradient",
]

_HOMES = {
    **dict.fromkeys(("Derivation", "assert_equal", "assert_valid", "compare"), "api"),
    **dict.fromkeys(("check_many", "check_text"), "batch"),
    **dict.fromkeys(("assert_gradient", "assert_implements"), "code_api"),
    **dict.fromkeys(("compare_code", "compare_gradient"), "code_api"),
    **dict.fromkeys(("Result", "Verdict"), "model.step"),
    "Report": "model.report",
    "Settings": "model.settings",
    "Solution": "solutions",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'derive' has no attribute {name!r}")
    globals()[name] = export = getattr(import_module(f"derive.{_HOMES[name]}"), name)
    return export


def __dir__() -> list[str]:
    return __all__

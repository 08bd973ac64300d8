"""Compare Python functions with formulas and with each other, and assert about them in tests."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NoReturn

from derive.code.formula.target import Target
from derive.code.handed import with_cost, with_formula
from derive.code.setting import Hints
from derive.display import DisplayedResult
from derive.expr.context import Context
from derive.expr.tree import Expr, Op
from derive.latex import NO_MACROS, ReadError
from derive.model.budget import DEFAULT_SECONDS
from derive.model.step import HOLDING, Result
from derive.page.document import Reviewer
from derive.page.listings import context_in, formula_in
from derive.page.text.directives import Directives

Shapes = Mapping[str, Sequence[int | str]]
AnyFunction = Callable[..., object]


def compare_code(
    function: AnyFunction,
    formula: object,
    *,
    assume: Iterable[object] = (),
    shapes: Shapes | None = None,
    names: Mapping[str, str] | None = None,
    timeout: float = DEFAULT_SECONDS,
) -> Result:
    r"""Prove or refute that `function` computes `formula`, given in LaTeX or SymPy.

    `assume` holds facts, declarations and definitions, in LaTeX or SymPy. `shapes` gives
    arguments' shapes, as `{"y": ("m", 1)}`, and `names` their letters, as `{"rate": r"\lambda"}`.
    The function is also run, on a few small arrays.
    """
    assumed = [assume] if isinstance(assume, str) or not isinstance(assume, Iterable) else [*assume]
    reviewer = Reviewer(Directives(), timeout)
    for text in (each for each in assumed if isinstance(each, str)):
        if not reviewer.assume(text):
            raise ValueError(f"the assumption `{text}` was not understood")

    def read(text: str) -> Expr:
        try:
            return formula_in(reviewer.scope, NO_MACROS, text.strip().strip("$"))
        except ReadError as error:
            raise ValueError(f"the formula `{text}` was not read: {error}") from None

    context = context_in(reviewer.scope)
    symbolic = [each for each in assumed if not isinstance(each, str)]
    expr = read(formula) if isinstance(formula, str) else None
    if expr is None or symbolic:
        expr, context = _with_sympy(expr or formula, symbolic, context)
    head, body = expr.args if expr.op is Op.RELATION and expr.name == "=" else (None, expr)
    letters = {name: read(letter).name for name, letter in (names or {}).items()}
    result = with_formula(function, Target(body, context, head), _hints(shapes), letters, timeout)
    return DisplayedResult.of(result)


def compare_gradient(
    cost: AnyFunction,
    gradient: AnyFunction,
    *,
    wrt: str | Sequence[str | None] = (),
    shapes: Shapes | None = None,
    timeout: float = DEFAULT_SECONDS,
) -> Result:
    """Prove or refute that `gradient` returns the derivative of `cost` by its argument `wrt`.

    That is `theta`, `w` or the like by default, or else the first argument. If `gradient` returns
    several values, `wrt` has a name, or None, for each. Both functions are also run.
    """
    variables = [wrt] if isinstance(wrt, str) else list(wrt)
    return DisplayedResult.of(with_cost(cost, gradient, variables, _hints(shapes), timeout))


def assert_implements(
    function: AnyFunction,
    formula: object,
    *,
    assume: Iterable[object] = (),
    shapes: Shapes | None = None,
    names: Mapping[str, str] | None = None,
    timeout: float = DEFAULT_SECONDS,
) -> None:
    """Fail, with a diagnostic, unless `compare_code` says proved or tested."""
    __tracebackhide__ = True
    result = compare_code(
        function, formula, assume=assume, shapes=shapes, names=names, timeout=timeout
    )
    if result.verdict not in HOLDING:
        _fail(result)


def assert_gradient(
    cost: AnyFunction,
    gradient: AnyFunction,
    *,
    wrt: str | Sequence[str | None] = (),
    shapes: Shapes | None = None,
    timeout: float = DEFAULT_SECONDS,
) -> None:
    """Fail, with a diagnostic, unless `compare_gradient` says proved or tested."""
    __tracebackhide__ = True
    result = compare_gradient(cost, gradient, wrt=wrt, shapes=shapes, timeout=timeout)
    if result.verdict not in HOLDING:
        _fail(result)


def _hints(shapes: Shapes | None) -> Hints:
    for name, shape in (shapes or {}).items():
        if not isinstance(shape, tuple | list):
            raise TypeError(f'the shape of {name} must be a tuple such as ("m", 1), not {shape!r}')
    return {name: tuple(map(str, shape)) for name, shape in (shapes or {}).items()}


def _with_sympy(formula: object, facts: list[object], known: Context) -> tuple[Expr, Context]:
    from derive.sympy_io.from_sympy import Unknowns, from_sympy  # LaTeX alone needs no SymPy
    from derive.sympy_io.from_sympy.assumptions import context_of, read_assumptions

    unknowns = Unknowns()
    expr = formula if isinstance(formula, Expr) else from_sympy(formula, unknowns)
    own = context_of([expr], read_assumptions(facts, unknowns), unknowns, known.definitions)
    return expr, own.declaring(known.declarations).assuming(*known.facts)


def _fail(result: Result) -> NoReturn:
    __tracebackhide__ = True
    from derive.report.terminal import plain_diagnostic  # rich is slow to import

    raise AssertionError(plain_diagnostic(result))

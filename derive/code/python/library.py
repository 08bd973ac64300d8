"""The meaning of Python's operators, and of `math`, NumPy, SciPy, PyTorch and JAX, in one table.

An entry is filed under its last name, which the libraries share, and serves as a method too. One
that a library defines differently is filed under that library as well, as `torch.var` is. Each
takes the arguments that we know the meaning of, so a call with any other is not read.
"""

import ast
from collections.abc import Callable, Sequence
from functools import partial
from inspect import signature
from typing import Any

from derive.code.arrays import algebra
from derive.code.arrays.array import (
    MAX_UNROLLED,
    Array,
    Fold,
    axis_of,
    concatenated,
    elementwise,
    folded,
    long_axes,
    permuted,
    reduced,
    require_entries,
    reshaped,
    scalar,
    squeezed,
    stacked,
    total,
    transposed,
    with_axis,
)
from derive.code.arrays.indices import (
    all_of,
    choice,
    compared,
    condition_of,
    constant,
    indicator,
    negated,
    normal,
    whole,
)
from derive.code.errors import Misfit, Strained, Unread
from derive.code.python.values import (
    Items,
    Library,
    Series,
    Value,
    array_of,
    dims_of,
    integer_of,
    listed,
    number_of,
    series_of,
    shape_of,
)
from derive.expr.tree import (
    INFINITY,
    ONE,
    PI,
    TWO,
    ZERO,
    E,
    Expr,
    Op,
    function,
    multiply,
    number,
    sqrt,
)

Rule = Callable[..., Value]

# Each module that we read, and the library whose definitions it follows.
MODULES = {
    "builtins": "builtins",
    "math": "math",
    **dict.fromkeys(("numpy", "numpy.linalg", "jax.numpy", "jax.numpy.linalg"), "numpy"),
    **dict.fromkeys(("scipy.special", "scipy.linalg", "jax.scipy.special"), "numpy"),
    "jax.nn": "jax",
    **dict.fromkeys(("torch", "torch.linalg", "torch.special", "torch.nn.functional"), "torch"),
}
CONSTANTS: dict[str, Value] = {
    "pi": scalar(PI),
    "e": scalar(E),
    "tau": scalar(TWO * PI),
    "inf": scalar(INFINITY),
    "newaxis": None,
}
_REALS = ("float", "float32", "float64", "double")

_exp, _log, _abs = (partial(function, name) for name in ("exp", "log", "abs"))


def either(*conditions: Expr) -> Expr:
    return negated(all_of(map(negated, conditions)))


def _power(base: Expr, exponent: Expr) -> Expr:
    value, count = constant(base), whole(exponent)
    if value and count is not None and abs(count) <= 64 and len(str(value)) < 20:
        return number(value**count)  # so that 10**-8 is a constant, as 1e-8 is
    return base**exponent


_OF_ONE: dict[str, Callable[[Expr], Expr]] = {
    **{
        name: partial(function, name)
        for name in [
            "exp",
            "abs",
            "sign",
            "floor",
            "ceil",
            "sin",
            "cos",
            "tan",
            "sinh",
            "cosh",
            "tanh",
            "erf",
            "erfc",
            "erfinv",
            "gamma",
            "digamma",
            "factorial",
            "asin",
            "acos",
            "atan",
            "asinh",
            "acosh",
            "atanh",
        ]
    },
    **{
        f"arc{name}": partial(function, f"a{name}")
        for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")
    },
    **dict.fromkeys(("fabs", "absolute"), _abs),
    **dict.fromkeys(("expit", "sigmoid"), algebra.logistic),
    **dict.fromkeys(("log_expit", "logsigmoid", "log_sigmoid"), lambda x: -_log(ONE + _exp(-x))),
    **dict.fromkeys(("gammaln", "lgamma"), lambda x: _log(_abs(function("gamma", x)))),
    **dict.fromkeys(("neg", "negative"), Expr.__neg__),
    **dict.fromkeys(("radians", "deg2rad"), lambda x: x * PI / 180),
    **dict.fromkeys(("degrees", "rad2deg"), lambda x: x * 180 / PI),
    "log": _log,
    "log2": lambda x: _log(x) / _log(TWO),
    "log10": lambda x: _log(x) / _log(number(10)),
    "log1p": lambda x: _log(ONE + x),
    "expm1": lambda x: _exp(x) - 1,
    "exp2": TWO.__pow__,
    "sqrt": sqrt,
    "rsqrt": lambda x: ONE / sqrt(x),
    "cbrt": lambda x: Expr(Op.ROOT, (x, number(3))),
    "square": lambda x: x**2,
    "reciprocal": ONE.__truediv__,
    "logit": lambda x: _log(x / (ONE - x)),
    "softplus": lambda x: _log(ONE + _exp(x)),
    "relu": lambda x: function("max", x, ZERO),
    "ndtr": lambda x: (ONE + function("erf", x / sqrt(TWO))) / 2,
}
_OF_TWO: dict[str, Callable[[Expr, Expr], Expr]] = {
    "add": Expr.__add__,
    **dict.fromkeys(("subtract", "sub"), Expr.__sub__),
    **dict.fromkeys(("multiply", "mul"), Expr.__mul__),
    **dict.fromkeys(("divide", "div", "true_divide"), Expr.__truediv__),
    **dict.fromkeys(("power", "pow", "float_power"), _power),
    "floor_divide": lambda a, b: function("floor", a / b),
    "mod": lambda a, b: a - b * function("floor", a / b),
    "maximum": partial(function, "max"),
    "minimum": partial(function, "min"),
    "hypot": lambda a, b: sqrt(a**2 + b**2),
    "logaddexp": lambda a, b: _log(_exp(a) + _exp(b)),
    "xlogy": lambda a, b: choice(compared(a, "=", ZERO), ZERO, a * _log(b)),
    "beta": partial(function, "beta"),
    **dict.fromkeys(("comb", "binom"), partial(function, "binomial")),
}
OPERATORS: dict[type[ast.AST], str] = {
    ast.Add: "add",
    ast.Sub: "subtract",
    ast.Mult: "multiply",
    ast.Div: "divide",
    ast.Pow: "power",
    ast.FloorDiv: "floor_divide",
    ast.Mod: "mod",
    ast.MatMult: "matmul",
    ast.BitAnd: "logical_and",
    ast.BitOr: "logical_or",
}


def _numbers(*values: Value) -> list[Array]:
    arrays = [array_of(value) for value in values]
    if all(array.is_truth for array in arrays) and any(array.rank for array in arrays):
        raise Unread("arithmetic on truth values alone")  # NumPy's True + True is True
    return arrays


def _of_one(rule: Callable[[Expr], Expr]) -> Rule:
    return lambda x, /: elementwise(rule, *_numbers(x))


def _of_two(rule: Callable[[Expr, Expr], Expr]) -> Rule:
    return lambda a, b, /: elementwise(rule, *_numbers(a, b))


def logical(rule: Callable[..., Expr], *values: Value) -> Array:
    def entry(*entries: Expr) -> Expr:
        return indicator(rule(*map(condition_of, entries)))

    return elementwise(entry, *map(array_of, values), is_truth=True)


def _where(condition: Value, a: Value, b: Value, /) -> Array:
    test, *arrays = map(array_of, (condition, a, b))
    is_truth = all(array.is_truth for array in arrays)
    return elementwise(
        lambda c, x, y: choice(condition_of(c), x, y), test, *arrays, is_truth=is_truth
    )


def _clip(
    x: Value, /, min: Value = None, max: Value = None, a_min: Value = None, a_max: Value = None
) -> Value:
    for name, limit in (("maximum", min or a_min), ("minimum", max or a_max)):
        x = x if limit is None else TABLE[name](x, limit)
    return x


def _is_real(dtype: Value) -> bool:
    name = dtype.name.rpartition(".")[2] if isinstance(dtype, Library) else dtype
    return name is None or name in _REALS


def _converted(value: Value, dtype: Value = None, *, copied: bool = True) -> Array:
    array = array_of(value)
    is_whole = dtype in (Library("builtins.int"), Library("numpy.int64"), Library("numpy.int32"))
    if not (_is_real(dtype) or (is_whole and array.is_truth)):
        raise Unread("a conversion to a type that is not real")
    storage = None if copied else array.storage
    return Array(array.shape, array.at, array.is_truth and dtype is None, storage)


def _filled(value: Value, *sizes: Value, shape: Value = None, dtype: Value = None) -> Array:
    entry = number_of(value)
    return _converted(Array(dims_of(*sizes or (shape,)), lambda *_: entry), dtype)


def _filled_like(value: Value, like: Value, /, dtype: Value = None) -> Array:
    return _filled(value, shape_of(array_of(like)), dtype=dtype)


_UNSET = scalar(Expr(Op.OPERATOR, (), "an entry that was never set"))


def _axes(array: Array, axis: Value) -> Sequence[int]:
    if axis is None:
        return range(require_entries(array).rank)
    return [integer_of(each) for each in (axis.values if isinstance(axis, Items) else (axis,))]


def _reduction(rule: Callable[..., Array]) -> Rule:
    """`rule` takes an array, its axes and whether to keep them, under each library's names."""

    def reduce_by(
        x: Value,
        /,
        axis: Value = None,
        *,
        dim: Value = None,
        keepdims: Value = None,
        keepdim: Value = None,
    ) -> Array:
        array, keep = array_of(x), keepdims or keepdim
        return rule(array, _axes(array, axis or dim), bool(keep and integer_of(keep)))

    return reduce_by


def _folding(fold: Fold) -> Callable[[Array, Sequence[int], bool], Array]:
    return lambda array, axes, keep: reduced(array, fold, axes, keep)


_sum = _folding(total)
_max, _min = _folding(algebra.largest), _folding(algebra.smallest)


def _mean(array: Array, axes: Sequence[int], keep: bool, lost: Expr = ZERO) -> Array:
    count = multiply(array.shape[axis_of(axis, array.rank)] for axis in axes)
    return elementwise(lambda x: x / normal(count - lost), _sum(array, axes, keep))


def _spread(usual: int, finish: Callable[[Expr], Expr]) -> Rule:
    def spread(
        x: Value,
        /,
        axis: Value = None,
        *,
        ddof: Value = None,
        correction: Value = None,
        unbiased: Value = None,
        **options: Value,
    ) -> Value:
        lost = number_of(ddof or correction or unbiased or scalar(usual))

        def rule(array: Array, axes: Sequence[int], keep: bool) -> Array:
            squares = elementwise(lambda a, b: (a - b) ** 2, array, _mean(array, axes, True))
            return elementwise(finish, _mean(squares, axes, keep, lost))

        if isinstance(axis, Array) and axis.is_truth:
            raise Unread("`unbiased` without its name")
        return _checked(_reduction(rule), "var", (x, axis), options)

    return spread


def _logsumexp(array: Array, axes: Sequence[int], keep: bool) -> Array:
    return elementwise(_log, _sum(elementwise(_exp, array), axes, keep))


def _softmax(usual: Value, finish: Callable[[Expr], Expr] = lambda x: x) -> Rule:
    def softmax(x: Value, /, axis: Value = None, dim: Value = None) -> Array:
        array = array_of(x)
        if usual is ... and not (axis or dim) and array.rank != 1:
            raise Unread("a softmax with no `dim`")
        axes = _axes(array, axis or dim or (None if usual is ... else usual))
        return elementwise(finish, algebra.softmax(array, axes))

    return softmax


def _norm(
    x: Value, /, ord: Value = None, axis: Value = None, *, p: Value = None, **options: Value
) -> Value:
    order = ord or p

    def rule(array: Array, axes: Sequence[int], keep: bool) -> Array:
        if order not in (None, "fro") and len(axes) > 1:
            raise Unread("a matrix norm other than Frobenius's")
        degree = TWO if order in (None, "fro") else number_of(order)
        if degree == INFINITY:
            return _max(elementwise(_abs, array), axes, keep)
        if (constant(degree) or 0) < 1:
            raise Unread("a norm of this order")
        if degree == TWO:
            return elementwise(sqrt, _sum(elementwise(lambda x: x**2, array), axes, keep))
        powers = elementwise(lambda x: _abs(x) ** degree, array)
        return elementwise(lambda x: x ** (ONE / degree), _sum(powers, axes, keep))

    return _checked(_reduction(rule), "norm", (x, axis), options)


def _extreme(name: str) -> Rule:
    """PyTorch's takes a second tensor, or gives the values along an axis with their places."""

    def extreme(x: Value, /, dim: Value = None, **options: Value) -> Value:
        if isinstance(dim, Array) and dim.rank:
            return TABLE[f"{name}imum"](x, dim)
        values = _checked(TABLE[name], name, (x, dim), options)
        return Items((values, None)) if dim or "axis" in options else values

    return extreme


def _builtin_extreme(name: str) -> Rule:
    def extreme(*values: Value) -> Value:
        array = array_of(values[0] if len(values) == 1 else Items(values))
        if array.rank != 1:
            raise Misfit(f"Python's own `{name}` compares single numbers")
        return TABLE[name](array)

    return extreme


def _average(x: Value, /, axis: Value = None, weights: Value = None) -> Value:
    if weights is None:
        return TABLE["mean"](x, axis)
    if array_of(weights).shape != array_of(x).shape:
        raise Unread("weights of another shape")
    weighted = TABLE["sum"](TABLE["multiply"](x, weights), axis)
    return TABLE["divide"](weighted, TABLE["sum"](weights, axis))


def _cumsum(x: Value, /, axis: Value = None, dim: Value = None) -> Array:
    array = array_of(x) if axis or dim else _flat(x)
    k = axis_of(integer_of(axis or dim or scalar(0)), array.rank)
    return Array(
        array.shape, lambda *at: total(lambda j: array.at(*at[:k], j, *at[k + 1 :]), at[k])
    )


def _diff(x: Value, /) -> Array:
    (array,) = _numbers(x)
    shape = (*array.shape[:-1], normal(array.shape[axis_of(-1, array.rank)] - 1))
    return Array(shape, lambda *at: array.at(*at[:-1], normal(at[-1] + 1)) - array.at(*at))


def _dot(a: Value, b: Value, /) -> Value:
    left, right = _numbers(a, b)
    if not (left.rank and right.rank):
        raise Strained("this is meant for two arrays, and gets a number")
    if max(left.rank, right.rank) > 2:
        raise Unread("`dot` of more than two dimensions")
    return algebra.matmul(left, right)


def _product(*ranks: int) -> Rule:
    def product(a: Value, b: Value, /) -> Array:
        left, right = _numbers(a, b)
        if (left.rank, right.rank) != ranks:
            raise Misfit("this needs arrays of {} and {} dimensions".format(*ranks))
        return algebra.matmul(left, right)

    return product


def _inner(a: Value, b: Value, /) -> Value:
    return _dot(a, transposed(array_of(b)))


def _einsum(pattern: Value, /, *operands: Value) -> Array:
    if not isinstance(pattern, str) or "." in pattern:
        raise Unread("`einsum` without a plain pattern")
    inputs, arrow, kept = pattern.replace(" ", "").partition("->")
    if not arrow:
        kept = "".join(sorted(c for c in inputs if c != "," and inputs.count(c) == 1))
    if inputs.count(",") + 1 != len(operands) or not set(kept) <= set(inputs):
        raise Misfit("the pattern does not fit the operands")
    if any(ONE in array_of(operand).shape for operand in operands):
        raise Unread("`einsum` over an axis of length 1, which it may broadcast")
    return algebra.contracted(_numbers(*operands), inputs.split(","), kept)


def _reshape(x: Value, /, *sizes: Value) -> Array:
    array, shape = array_of(x), list(dims_of(*sizes))
    if -ONE in shape:
        rest = list(long_axes(array.shape))
        for size in (size for size in shape if size in rest):
            rest.remove(size)
        if len(rest) > 1:
            raise Unread("a reshape that merges axes")
        shape[shape.index(-ONE)] = rest[0] if rest else ONE
    return reshaped(array, tuple(shape))


def _flat(x: Value, /) -> Array:
    return _reshape(x, scalar(-1))


def _squeeze(x: Value, /, axis: Value = None, dim: Value = None) -> Array:
    array = array_of(x)
    if not (axis or dim):
        return squeezed(array)
    k = axis_of(integer_of(axis or dim), array.rank)
    return reshaped(array, array.shape[:k] + array.shape[k + 1 :])


def _expand(x: Value, /, axis: Value = None, dim: Value = None) -> Array:
    return with_axis(array_of(x), integer_of(axis or dim))


def _transpose(x: Value, /, *axes: Value) -> Array:
    array = require_entries(array_of(x))
    order = [integer_of(scalar(axis)) for axis in dims_of(*axes)]
    return permuted(array, order) if axes else transposed(array)


def _swap(x: Value, first: Value, second: Value, /) -> Array:
    array = array_of(x)
    a, b = (axis_of(integer_of(axis), array.rank) for axis in (first, second))
    return permuted(array, [{a: b, b: a}.get(k, k) for k in range(array.rank)])


def _parts(value: Value) -> list[Array]:
    if not (parts := listed(value)):
        raise Unread("joining a varying number of arrays")
    return [array_of(part) for part in parts]


def _joining(join: Callable[[Sequence[Array], int], Array]) -> Rule:
    return lambda parts, /, axis=None, dim=None: join(
        _parts(parts), integer_of(axis or dim or scalar(0))
    )


def _at_least(rank: int, array: Array, axis: int = 0) -> Array:
    return array if array.rank >= rank else _at_least(rank, with_axis(array, axis), axis)


def _hstack(value: Value, /) -> Array:
    parts = [_at_least(1, part) for part in _parts(value)]
    return concatenated(parts, int(parts[0].rank > 1))


def _range(*ends: Value) -> Series:
    if not 0 < len(ends) < 4:
        raise Unread("this call of `range`")
    step = integer_of(ends[2]) if len(ends) == 3 else 1
    start, stop = dims_of(*ends[:2]) if len(ends) > 1 else (ZERO, *dims_of(*ends))
    gap = constant(stop - start)
    if not step or (gap is None and abs(step) != 1):
        raise Unread("a range with a step")
    length = normal((stop - start) * step) if gap is None else number(max(-(-gap // step), 0))
    return Series(length, lambda k: scalar(normal(start + (k - 1) * step)))


def _zip(*values: Value, strict: Value = None) -> Series:
    first, *others = every = [series_of(value) for value in values]
    gaps = [constant(other.length - first.length) for other in others]
    if None in gaps:
        sizes = first.length, others[gaps.index(None)].length
        raise Misfit("these differ in length, so `zip` would cut one short", sizes)
    length = normal(first.length + number(min(gap or 0 for gap in (0, *gaps))))
    return Series(length, lambda k: Items(tuple(each.item(k) for each in every)))


def _enumerate(value: Value, /, start: Value = None) -> Series:
    series, first = series_of(value), number_of(start) if start else ZERO
    return Series(series.length, lambda k: Items((scalar(normal(first + k - 1)), series.item(k))))


def _reversed(value: Value, /) -> Series:
    series = series_of(value)
    return Series(series.length, lambda k: series.item(normal(series.length + 1 - k)))


def _list(value: Value, /) -> Value:
    series = series_of(value)
    return Series(series.length, series.item) if (few := listed(value)) is None else Items(few)


def _float(x: Value, /) -> Array:
    return scalar(number_of(squeezed(array_of(x))))


def _size(x: Value, /, axis: Value = None) -> Array:
    array = require_entries(array_of(x))
    return scalar(
        array.shape[axis_of(integer_of(axis), array.rank)] if axis else multiply(array.shape)
    )


def _matrix_power(x: Value, count: Value, /) -> Array:
    if abs(integer_of(count)) > MAX_UNROLLED:
        raise Unread("so high a power of a matrix")
    return algebra.matrix_power(array_of(x), integer_of(count))


def _of_matrix(rule: Callable[[Array], Array]) -> Rule:
    return lambda x, /: rule(*_numbers(x))


def _eye(size: Value, /, dtype: Value = None) -> Array:
    return _converted(algebra.identity(normal(number_of(size))), dtype)


def _first_axis(name: str) -> Rule:
    return lambda x, /: TABLE[name](x, scalar(0))


TABLE: dict[str, Rule] = {
    **{name: _of_one(rule) for name, rule in _OF_ONE.items()},
    **{name: _of_two(rule) for name, rule in _OF_TWO.items()},
    "math.log": lambda x, base=None, /: elementwise(
        lambda a, b: _log(a) if b == E else _log(a) / _log(b), *_numbers(x, base or scalar(E))
    ),
    "logical_and": lambda a, b, /: logical(lambda *both: all_of(both), a, b),
    "logical_or": lambda a, b, /: logical(either, a, b),
    "logical_not": lambda x, /: logical(negated, x),
    "where": _where,
    **dict.fromkeys(("clip", "clamp"), _clip),
    # Making and converting
    **dict.fromkeys(
        ("array", "tensor", "copy", "clone"), lambda x, /, dtype=None: _converted(x, dtype)
    ),
    **dict.fromkeys(
        ("asarray", "as_tensor", "astype"),
        lambda x, /, dtype=None: _converted(x, dtype, copied=False),
    ),
    **dict.fromkeys(_REALS, lambda x, /: _converted(x, "float", copied=False)),
    **dict.fromkeys(("builtins.float", "item"), _float),
    **{
        name: partial(_filled, value)
        for name, value in (("zeros", scalar(0)), ("ones", scalar(1)), ("empty", _UNSET))
    },
    **{
        f"{name}_like": partial(_filled_like, value)
        for name, value in (("zeros", scalar(0)), ("ones", scalar(1)), ("empty", _UNSET))
    },
    "full": lambda shape, value, /, dtype=None: _filled(value, shape, dtype=dtype),
    **dict.fromkeys(("eye", "identity"), _eye),
    "arange": lambda *ends: array_of(_range(*ends)),
    # Reductions
    "sum": _reduction(_sum),
    "prod": _reduction(_folding(partial(folded, Op.PRODUCT))),
    "mean": _reduction(_mean),
    "average": _average,
    "var": _spread(0, lambda x: x),
    "std": _spread(0, sqrt),
    "torch.var": _spread(1, lambda x: x),
    "torch.std": _spread(1, sqrt),
    **dict.fromkeys(("max", "amax"), _reduction(_max)),
    **dict.fromkeys(("min", "amin"), _reduction(_min)),
    **{f"torch.{name}": _extreme(name) for name in ("max", "min")},
    **{f"builtins.{name}": _builtin_extreme(name) for name in ("max", "min")},
    **dict.fromkeys(("builtins.sum", "math.fsum"), _first_axis("sum")),
    "math.prod": _first_axis("prod"),
    "logsumexp": _reduction(_logsumexp),
    **{
        f"{library}softmax": _softmax(axis)
        for library, axis in (("", None), ("jax.", scalar(-1)), ("torch.", ...))
    },
    **{
        f"{library}log_softmax": _softmax(axis, _log)
        for library, axis in (("", None), ("jax.", scalar(-1)), ("torch.", ...))
    },
    "norm": _norm,
    "cumsum": _cumsum,
    "diff": _diff,
    # Linear algebra
    "matmul": lambda a, b, /: algebra.matmul(*_numbers(a, b)),
    "mm": _product(2, 2),
    "mv": _product(2, 1),
    "bmm": _product(3, 3),
    "torch.dot": _product(1, 1),
    "dot": _dot,
    "inner": _inner,
    "outer": lambda a, b, /: algebra.outer(*map(_flat, _numbers(a, b))),
    "einsum": _einsum,
    **dict.fromkeys(("inv", "inverse"), _of_matrix(algebra.inverse)),
    "solve": lambda a, b, /: _dot(algebra.inverse(array_of(a)), b),
    "det": _of_matrix(algebra.determinant),
    "trace": _of_matrix(algebra.trace),
    "diag": _of_matrix(algebra.diagonal),
    "matrix_power": _matrix_power,
    # Shapes
    "shape": lambda x, /: shape_of(array_of(x)),
    "ndim": lambda x, /: scalar(array_of(x).rank),
    **dict.fromkeys(("size", "numel"), _size),
    "torch.size": lambda x, axis=None, /: _size(x, axis) if axis else shape_of(array_of(x)),
    **dict.fromkeys(("reshape", "torch.view"), _reshape),
    **dict.fromkeys(("ravel", "flatten"), _flat),
    "squeeze": _squeeze,
    **dict.fromkeys(("expand_dims", "unsqueeze"), _expand),
    "atleast_1d": lambda x, /: _at_least(1, array_of(x)),
    "atleast_2d": lambda x, /: _at_least(2, array_of(x)),
    **dict.fromkeys(("transpose", "t", "permute"), _transpose),
    **dict.fromkeys(("swapaxes", "torch.transpose"), _swap),
    **dict.fromkeys(("concatenate", "cat"), _joining(concatenated)),
    "stack": _joining(stacked),
    "hstack": _hstack,
    "vstack": lambda x, /: concatenated([_at_least(2, part) for part in _parts(x)], 0),
    "column_stack": lambda x, /: concatenated([_at_least(2, part, -1) for part in _parts(x)], 1),
    # Python's own
    "builtins.abs": _of_one(_abs),
    "builtins.pow": _of_two(_power),
    "builtins.len": lambda x, /: scalar(series_of(x).length),
    "builtins.range": _range,
    "builtins.zip": _zip,
    "builtins.enumerate": _enumerate,
    "builtins.reversed": _reversed,
    **dict.fromkeys(("builtins.list", "builtins.tuple"), _list),
}


def _checked(rule: Rule, name: str, args: Sequence[Value], options: dict[str, Any]) -> Value:
    try:
        return rule(*args, **options)
    except TypeError:
        try:
            signature(rule).bind(*args, **options)
        except TypeError:
            raise Unread(f"`{name}` with these arguments") from None
        raise


def rule_for(library: str, name: str) -> Rule | None:
    shared = None if library == "builtins" else TABLE.get(name)
    return TABLE.get(f"{library}.{name}", shared)


def called(full_name: str, args: Sequence[Value], options: dict[str, Value]) -> Value:
    module, _, name = full_name.rpartition(".")
    if module not in MODULES or (rule := rule_for(MODULES[module], name)) is None:
        raise Unread(f"`{full_name.removeprefix('builtins.')}`")
    if module == "math" and f"math.{name}" not in ("math.fsum", "math.prod"):
        args = [scalar(number_of(arg)) for arg in args]
    return _checked(rule, name, args, options)

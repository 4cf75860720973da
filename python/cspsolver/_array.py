"""Arrays of expressions."""

import operator
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from _cspsolver import native
from _cspsolver.native import Expr, ModelError

from . import _functions


def _cells(items: object) -> NDArray[Any]:
    if isinstance(items, Iterable) and not isinstance(items, (Array, np.ndarray, list, tuple, str, dict)):
        items = list(items)
    return np.asarray(items, dtype=object)


def _wrap(cells: object) -> Any:
    if not isinstance(cells, np.ndarray):
        return cells
    return Array(cells) if cells.ndim else cells.item()


def _each(function: Callable[..., object], *operands: object) -> Any:
    return _wrap(np.frompyfunc(function, len(operands), 1)(*map(_cells, operands)))


def _binary(function: Callable[[Any, Any], object], is_reflected: bool = False) -> Callable[["Array", Any], "Array"]:
    def method(self: "Array", other: Any) -> "Array":
        result: Array = _each(function, other, self) if is_reflected else _each(function, self, other)
        return result

    return method


def _negate(cell: Any) -> object:
    return not cell if isinstance(cell, bool) else ~cell


class Array:
    """Expressions or numbers in the shape of a NumPy array, with its indexing, operators and broadcasting.

    An index may also be an expression, so `Array(data)[x]` looks a variable up in a list or in a NumPy array.
    """

    # NumPy's operators then leave the work to ours.
    __array_ufunc__ = None

    def __init__(self, items: object) -> None:
        self._cells = _cells(items)

    @property
    def shape(self) -> tuple[int, ...]:
        """The length of each dimension."""
        return self._cells.shape

    @property
    def ndim(self) -> int:
        """The number of dimensions."""
        return self._cells.ndim

    @property
    def size(self) -> int:
        """The number of items."""
        return self._cells.size

    @property
    def T(self) -> "Array":
        """The array with its dimensions in reverse order."""
        return self.transpose()

    def transpose(self, *axes: Any) -> "Array":
        """The array with its dimensions in another order."""
        return Array(self._cells.transpose(*axes))

    def reshape(self, *shape: Any, order: Any = "C") -> "Array":
        """The same items in another shape."""
        return Array(self._cells.reshape(*shape, order=order))

    def flatten(self) -> "Array":
        """All the items in one dimension."""
        return Array(self._cells.flatten())

    ravel = flatten

    def diagonal(self, offset: int = 0) -> "Array":
        """The items [i, i + offset]."""
        return Array(self._cells.diagonal(offset))

    def tolist(self) -> Any:
        """The items as nested lists."""
        return self._cells.tolist()

    def _reduce(self, function: Callable[[Any], Expr], axis: int | tuple[int, ...] | None, out: None) -> Any:
        if out is not None:
            raise TypeError("an Array of expressions can't be written to `out`")
        axes = range(self.ndim) if axis is None else np.atleast_1d(axis).tolist()
        cells = np.moveaxis(self._cells, list(axes), list(range(-len(axes), 0)))
        results = np.empty(cells.shape[: self.ndim - len(axes)], dtype=object)
        for at in np.ndindex(results.shape):
            results[at] = function(cells[at])
        return _wrap(results)

    def sum(self, axis: int | tuple[int, ...] | None = None, out: None = None) -> Any:
        """The sum of all the items, or an array of the sums along an axis."""
        return self._reduce(_functions.sum, axis, out)

    def min(self, axis: int | tuple[int, ...] | None = None, out: None = None) -> Any:
        """The least item, or an array of those along an axis."""
        return self._reduce(_functions.min, axis, out)

    def max(self, axis: int | tuple[int, ...] | None = None, out: None = None) -> Any:
        """The greatest item, or an array of those along an axis."""
        return self._reduce(_functions.max, axis, out)

    def all(self, axis: int | tuple[int, ...] | None = None, out: None = None) -> Any:
        """The condition that all items hold, or an array of those along an axis."""
        return self._reduce(_functions.all, axis, out)

    def any(self, axis: int | tuple[int, ...] | None = None, out: None = None) -> Any:
        """The condition that some item holds, or an array of those along an axis."""
        return self._reduce(_functions.any, axis, out)

    def implies(self, other: object) -> "Array":
        """For each item, the condition that if it holds, so does that of `other`."""
        return Array(_each(_functions.implies, self, other))

    def __getitem__(self, key: Any) -> Any:
        if type(key) is int:
            return _wrap(self._cells[key])
        parts = key if isinstance(key, tuple) else (key,)
        if any(_has_expressions(part) for part in parts):
            return _wrap(self._pick(parts))
        return _wrap(self._cells[tuple(np.array(p.tolist()) if isinstance(p, Array) else p for p in parts)])

    def _pick(self, parts: tuple[Any, ...]) -> NDArray[Any]:
        """Indexing where some indices are expressions, with the shape that NumPy gives to arrays of indices."""
        if len(parts) > self.ndim or any(part is None or part is Ellipsis for part in parts):
            raise IndexError(f"beside a variable, write an index or a slice for at most {self.ndim} dimensions")
        axes = [axis for axis, part in enumerate(parts) if not isinstance(part, slice)]
        cells = self._cells[tuple(part if isinstance(part, slice) else slice(None) for part in parts)]
        cells = np.moveaxis(cells, axes, list(range(len(axes))))
        indices = np.broadcast_arrays(*(_cells(parts[axis]) for axis in axes))
        depth = indices[0].ndim
        picked = np.empty(indices[0].shape + cells.shape[len(axes) :], dtype=object)
        for at in np.ndindex(picked.shape):
            own = [index[at[:depth]] for index in indices]
            variables: list[Any] = [index for index in own if isinstance(index, Expr)]
            if depth and any(map(native.is_condition, variables)):
                raise ModelError("conditions can't select items before the model is solved; multiply by them instead")
            options = cells[(*(slice(None) if isinstance(index, Expr) else index for index in own), *at[depth:])]
            picked[at] = _functions.element(options, *variables) if variables else options
        start = axes[0] if axes[-1] - axes[0] < len(axes) else 0
        return np.moveaxis(picked, list(range(depth)), list(range(start, start + depth)))

    def __len__(self) -> int:
        return len(self._cells)

    def __iter__(self) -> Iterator[Any]:
        return map(_wrap, self._cells)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self._cells, dtype=dtype)

    def __bool__(self) -> NoReturn:
        raise TypeError("an Array has no truth value; write array.all() or array.any(), and add that to the model")

    def __hash__(self) -> int:
        return id(self)

    def __repr__(self) -> str:
        return f"Array({np.array2string(self._cells, separator=', ', prefix='Array(')})"

    def __neg__(self) -> "Array":
        return Array(_each(operator.neg, self))

    def __abs__(self) -> "Array":
        return Array(_each(operator.abs, self))

    def __invert__(self) -> "Array":
        return Array(_each(_negate, self))

    def __matmul__(self, other: Any) -> Any:
        return _wrap(self._cells @ _cells(other))

    def __rmatmul__(self, other: Any) -> Any:
        return _wrap(_cells(other) @ self._cells)

    __add__, __radd__ = _binary(operator.add), _binary(operator.add, True)
    __sub__, __rsub__ = _binary(operator.sub), _binary(operator.sub, True)
    __mul__, __rmul__ = _binary(operator.mul), _binary(operator.mul, True)
    __truediv__, __rtruediv__ = _binary(operator.truediv), _binary(operator.truediv, True)
    __floordiv__, __rfloordiv__ = _binary(operator.floordiv), _binary(operator.floordiv, True)
    __mod__, __rmod__ = _binary(operator.mod), _binary(operator.mod, True)
    __pow__, __rpow__ = _binary(operator.pow), _binary(operator.pow, True)
    __and__, __rand__ = _binary(operator.and_), _binary(operator.and_, True)
    __or__, __ror__ = _binary(operator.or_), _binary(operator.or_, True)
    __xor__, __rxor__ = _binary(operator.xor), _binary(operator.xor, True)
    __lt__, __le__ = _binary(operator.lt), _binary(operator.le)
    __gt__, __ge__ = _binary(operator.gt), _binary(operator.ge)
    __eq__, __ne__ = _binary(operator.eq), _binary(operator.ne)  # type: ignore[assignment]


def _has_expressions(index: object) -> bool:
    if isinstance(index, (Array, list)) or isinstance(index, np.ndarray) and index.dtype == object:
        return any(isinstance(cell, Expr) for cell in _cells(index).flat)
    return isinstance(index, Expr)

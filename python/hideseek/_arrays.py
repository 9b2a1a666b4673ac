"""Converts lists, scalars and NumPy arrays to arrays that the native module reads in place."""

import itertools
import sys
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hideseek import _native
from hideseek._answer import Answer
from hideseek._values import FLOAT_DIGITS, position

# NumPy converts a list of these without changing a value, unless a float is very large.
_EXACT_TYPES = (int, float, np.integer)
# These count among the integers.
_NO_NUMBERS = (bool, np.timedelta64)


def solve(solver: _native.Solver, n: Any, k: Any) -> Answer[Any]:
    """`Solver.solve` for anything but two plain integers."""
    _warn_of_different_indexes(n, k)
    n, k = _from_list(n, "n"), _from_list(k, "k")
    sources, targets = readable(n, "n"), readable(k, "k")
    try:
        shape = np.broadcast_shapes(sources.shape, targets.shape)
    except ValueError:
        shapes = f"n has the shape {sources.shape} and k the shape {targets.shape}"
        raise ValueError(f"{shapes}, which do not broadcast") from None
    missing = None
    if isinstance(n, np.ma.MaskedArray) or isinstance(k, np.ma.MaskedArray):
        missing = np.ravel(np.broadcast_to(_mask(n) | _mask(k), shape))
    arrays = [np.broadcast_to(array, shape) for array in (sources, targets)]
    steps, ways = solver.solve_arrays(arrays, ["n", "k"], missing)
    if missing is not None:
        steps, ways = (np.ma.MaskedArray(flat, missing.copy()) for flat in (steps, ways))
    elif shape == ():
        return Answer(int(steps[0]), int(ways[0]))
    return Answer(steps.reshape(shape), ways.reshape(shape))


def _warn_of_different_indexes(n: Any, k: Any) -> None:
    series = getattr(sys.modules.get("pandas"), "Series", ())
    if not all(isinstance(end, series) for end in (n, k)) or n.index.equals(k.index):
        return
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    message = "n and k have different indexes, and are paired by position; align them first"
    warnings.warn(message, stacklevel=level)


def _mask(values: Any) -> Any:
    return np.ma.getmask(values) if isinstance(values, np.ma.MaskedArray) else np.False_


def _from_list(values: Any, name: str, index: tuple[int, ...] = ()) -> Any:
    """Converts a list at this `index` item by item, if NumPy would lose a type or a mask in it."""
    if not _is_list(values) or _has_exact_types(values):
        return values
    items: list[Any] = []
    for number, item in enumerate(values):
        place = (*index, number)
        if _is_list(item) or hasattr(item, "__array__") and not isinstance(item, np.generic):
            item = _from_list(item, name, place)
            array = np.asarray(item, dtype=object if _is_list(item) else None)
            mask = np.broadcast_to(_mask(item), array.shape)
            array = one_by_one(array, name, mask, place)
            items.append(np.ma.array(array, mask=mask) if np.ma.isMaskedArray(item) else array)
        else:
            items.append(position(item, _place(name, place)))
    return np.ma.stack(items) if any(map(np.ma.isMaskedArray, items)) else np.array(items)


def _is_list(values: Any) -> bool:
    return isinstance(values, Sequence) and not isinstance(values, str | bytes | memoryview | range)


def _has_exact_types(values: Sequence[Any]) -> bool:
    types = set(map(type, values))
    if types == {np.ndarray}:
        types = {array.dtype.type for array in values}
    elif types and types <= {list, tuple}:
        return _has_exact_types(list(itertools.chain.from_iterable(values)))
    return all(issubclass(kind, _EXACT_TYPES) for kind in types) and types.isdisjoint(_NO_NUMBERS)


def _place(name: str, index: tuple[int, ...]) -> str:
    return f"index {index[0] if len(index) == 1 else index}: {name}" if index else name


def readable(values: ArrayLike, name: str) -> NDArray[Any]:
    """`values` as an array of integers or floats. If it already is one, it is not copied."""
    array = np.asarray(values)
    kind = array.dtype.kind
    if not hasattr(values, "__array__") and not _is_exact(array):
        # NumPy turns a list of mixed numbers into floats, and a list with any string into strings.
        return one_by_one(np.asarray(values, dtype=object), name)
    if kind in "iuf" and array.dtype.itemsize <= 8:
        return array.astype(array.dtype.newbyteorder("="), copy=False)
    if kind in "Of":
        skipped = np.ma.getmaskarray(values) if isinstance(values, np.ma.MaskedArray) else None
        return one_by_one(array, name, skipped)
    raise TypeError(f"{name} has the type {array.dtype}; pass integers")


def _is_exact(array: NDArray[Any]) -> bool:
    """Whether making this array from a list cannot have changed a value."""
    if array.dtype == np.float64:
        return bool(np.all(np.abs(array) < 2**FLOAT_DIGITS))
    return array.dtype.kind in "iu"


def one_by_one(
    array: NDArray[Any],
    name: str,
    skipped: NDArray[np.bool_] | None = None,
    outer_index: tuple[int, ...] = (),
) -> NDArray[np.int64]:
    """Converts numbers of any type exactly, in a slow loop. Those that are `skipped` become 0."""
    positions = np.zeros(array.shape, np.int64)
    for index, value in np.ndenumerate(array):
        if skipped is None or not skipped[index]:
            positions[index] = position(value, _place(name, outer_index + index))
    return positions

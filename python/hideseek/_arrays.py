"""Converts lists, scalars and NumPy arrays to arrays that the native module reads in place."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hideseek import _native
from hideseek._answer import Answer
from hideseek._values import FLOAT_DIGITS, position


def solve(solver: _native.Solver, n: Any, k: Any) -> Answer[Any]:
    """`Solver.solve` for anything but two plain integers."""
    sources, targets = readable(n, "n"), readable(k, "k")
    try:
        shape = np.broadcast_shapes(sources.shape, targets.shape)
    except ValueError:
        shapes = f"n has the shape {sources.shape} and k the shape {targets.shape}"
        raise ValueError(f"{shapes}, which do not broadcast") from None
    missing = None
    if isinstance(n, np.ma.MaskedArray) or isinstance(k, np.ma.MaskedArray):
        missing = np.ravel(np.ma.getmaskarray(n) | np.ma.getmaskarray(k))
    arrays = [np.broadcast_to(array, shape) for array in (sources, targets)]
    steps, ways = solver.solve_arrays(arrays, ["n", "k"], missing)
    if missing is not None:
        steps, ways = (np.ma.MaskedArray(flat, missing.copy()) for flat in (steps, ways))
    elif shape == ():
        return Answer(int(steps[0]), int(ways[0]))
    return Answer(steps.reshape(shape), ways.reshape(shape))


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
    array: NDArray[Any], name: str, skipped: NDArray[np.bool_] | None = None
) -> NDArray[np.int64]:
    """Converts numbers of any type exactly, in a slow loop. Those that are `skipped` become 0."""
    positions = np.zeros(array.shape, np.int64)
    for index, value in np.ndenumerate(array):
        if skipped is None or not skipped[index]:
            place = f"index {index[0] if len(index) == 1 else index}: {name}" if index else name
            positions[index] = position(value, place)
    return positions

"""`append` for each kind of data frame. A library is imported only when a frame needs it."""

import importlib.util
import sys
import warnings
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hideseek import _arrays, _native

# Points a warning at the user's line: above `_new_names`, `_append_*`, `append` and the public call.
_CALLER_LEVEL = 5


def append(solver: _native.Solver, frame: Any, n: Hashable, k: Hashable) -> Any:
    if _is_instance(frame, "pandas", "DataFrame"):
        return _append_pandas(solver, frame, n, k)
    if _is_instance(frame, "polars", "DataFrame"):
        return _append_polars(solver, frame, n, k)
    if _is_instance(frame, "polars", "LazyFrame"):
        raise TypeError("append() takes no LazyFrame; call its collect() first")
    if _is_instance(frame, "pyarrow", "Table") or _is_instance(frame, "pyarrow", "RecordBatch"):
        return _append_pyarrow(solver, frame, n, k)
    if hasattr(frame, "__arrow_c_stream__"):
        return _append_stream(solver, frame, n, k)
    raise TypeError(
        f"append() takes a pandas or Polars DataFrame or an Arrow stream, not {type(frame).__name__}"
        "; for arrays, use solve()"
    )


def _is_instance(frame: object, module: str, name: str) -> bool:
    return isinstance(frame, getattr(sys.modules.get(module), name, ()))


def _append_pandas(solver: _native.Solver, frame: Any, n: Hashable, k: Hashable) -> Any:
    import pandas as pd

    labels = list(frame.columns)
    columns = [frame.iloc[:, number] for number in _column_numbers(labels, n, k)]
    names = _new_names(labels)
    missing = None
    if not all(_has_plain_integers(column) for column in columns):
        missing = columns[0].isna().to_numpy() | columns[1].isna().to_numpy()
    arrays = [_pandas_values(column, missing) for column in columns]
    results = solver.solve_arrays(arrays, [str(n), str(k)], missing)

    is_nullable = any(not isinstance(column.dtype, np.dtype) for column in columns)
    appended = frame.copy(deep=False)
    for name, values in zip(names, results, strict=True):
        added: Any = values
        if missing is not None and (is_nullable or missing.any()):
            added = pd.arrays.IntegerArray(values, missing.copy())
        # With the frame's own index there is nothing to align, and a Series is not copied.
        appended[name] = pd.Series(added, index=appended.index, copy=False)
    return appended


def _has_plain_integers(column: Any) -> bool:
    return isinstance(column.dtype, np.dtype) and column.dtype.kind in "iu"


def _pandas_values(column: Any, missing: NDArray[np.bool_] | None) -> NDArray[Any]:
    """The values of a column. Those in the rows that are `missing` are arbitrary."""
    name, dtype = str(column.name), column.dtype
    if isinstance(dtype, np.dtype) and dtype.kind != "O":
        return _arrays.readable(column.to_numpy(), name)
    if dtype.kind in "iuf" and hasattr(dtype, "numpy_dtype"):
        # Left to itself, pandas would round integers with a null among them to floats.
        return _arrays.readable(column.to_numpy(dtype.numpy_dtype, na_value=0), name)
    return _arrays.one_by_one(column.astype(object).to_numpy(), name, missing)


def _append_polars(solver: _native.Solver, frame: Any, n: Hashable, k: Hashable) -> Any:
    import polars as pl

    numbers = _column_numbers(frame.columns, n, k)
    names = _new_names(frame.columns)
    # Column by column, since a whole frame is copied into one chunk before it is exported.
    columns = []
    for number in numbers:
        column = frame.to_series(number)
        # Polars exports these in forms that are not standard Arrow.
        if str(column.dtype) in ("Int128", "UInt128", "Null"):
            column = column.cast(pl.Decimal(38, 0))
        columns.append(_native.ArrowColumn(column))
    return frame.hstack(pl.DataFrame(solver.solve_columns(columns, names)))


def _append_pyarrow(solver: _native.Solver, frame: Any, n: Hashable, k: Hashable) -> Any:
    import pyarrow as pa

    queries = _native.ArrowTable(frame.select(_column_numbers(frame.schema.names, n, k)))
    names = _new_names(frame.schema.names)
    answers = pa.table(solver.solve_columns([queries._column(0), queries._column(1)], names))
    for name, column in zip(names, answers.columns, strict=True):
        is_chunked = isinstance(frame, pa.Table)
        frame = frame.append_column(name, column if is_chunked else column.combine_chunks())
    return frame


def _append_stream(solver: _native.Solver, frame: Any, n: Hashable, k: Hashable) -> Any:
    table = _native.ArrowTable(frame)
    labels = table.column_names
    columns = [table._column(number) for number in _column_numbers(labels, n, k)]
    answered = table._beside(solver.solve_columns(columns, _new_names(labels)))
    if importlib.util.find_spec("pyarrow") is None:
        return answered
    import pyarrow as pa

    if isinstance(frame, pa.RecordBatchReader):
        return pa.RecordBatchReader.from_stream(answered)
    return pa.table(answered)


def _column_numbers(labels: Sequence[Hashable], n: Hashable, k: Hashable) -> list[int]:
    numbers = []
    for keyword, label in (("n", n), ("k", k)):
        if label not in labels:
            raise ValueError(f"there is no column {label!r}; pass one of {labels} as {keyword}=")
        if labels.count(label) > 1:
            raise ValueError(f"several columns are called {label!r}; rename all but one")
        numbers.append(labels.index(label))
    return numbers


def _new_names(labels: Sequence[Hashable]) -> list[str]:
    """Names for steps and ways that no column has."""
    # Under a pandas MultiIndex, a new column's name becomes the first level of its label.
    taken = {label[0] if isinstance(label, tuple) and label else label for label in labels}
    names = []
    for field in ("steps", "ways"):
        name, suffix = field, 0
        while name in taken:
            suffix += 1
            name = f"{field}_{suffix}"
        if name != field:
            message = f"the frame has a column {field!r}, so the new one is {name!r}"
            warnings.warn(message, stacklevel=_CALLER_LEVEL)
        names.append(name)
    return names

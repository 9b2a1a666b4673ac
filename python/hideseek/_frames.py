"""`append` for each kind of data frame. A library is imported only when a frame needs it."""

import importlib.util
import sys
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from hideseek import _arrays, _native, _pandas_metadata, _polars, _spark
from hideseek._columns import find_ends, new_names

if TYPE_CHECKING:
    from hideseek._solver import Solver

_PYARROW_KINDS = ("Table", "RecordBatch", "RecordBatchReader")

# Before Spark 4, the two classes have no common base.
_SPARK_MODULES = ("pyspark.sql.dataframe", "pyspark.sql.connect.dataframe")


def append(solver: "Solver", frame: Any, n: Hashable, k: Hashable) -> Any:
    if _is_instance(frame, "pandas", "DataFrame"):
        return _append_pandas(solver._native, frame, n, k)
    if _is_instance(frame, "polars", "DataFrame"):
        return _polars.append(solver._native, frame, n, k)
    if _is_instance(frame, "polars", "LazyFrame"):
        return _polars.append_lazily(solver, frame, n, k)
    if any(_is_instance(frame, module, "DataFrame") for module in _SPARK_MODULES):
        return _spark.append(solver, frame, n, k)
    if any(_is_instance(frame, "pyarrow", kind) for kind in _PYARROW_KINDS):
        return _append_pyarrow(solver._native, frame, n, k)
    if hasattr(frame, "__arrow_c_stream__"):
        return _append_stream(solver._native, frame, n, k)
    raise TypeError(
        "append() takes a pandas, Polars or Spark frame or an Arrow stream, not "
        f"{type(frame).__name__}; for arrays, use solve()"
    )


def _is_instance(frame: object, module: str, name: str) -> bool:
    return isinstance(frame, getattr(sys.modules.get(module), name, ()))


def _append_pandas(solver: _native.Solver, frame: Any, n: Hashable, k: Hashable) -> Any:
    import pandas as pd

    own = len(frame.columns)
    levels = [level for level, name in enumerate(frame.index.names) if name is not None]
    labels = [*frame.columns, *(frame.index.names[level] for level in levels)]
    columns = []
    for place in find_ends(labels, own, n, k):
        if place < own:
            columns.append(frame.iloc[:, place])
        else:
            columns.append(frame.index.get_level_values(levels[place - own]).to_series())
    names = new_names(labels)
    missing = None
    if not all(_has_plain_integers(column) for column in columns):
        missing = columns[0].isna().to_numpy() | columns[1].isna().to_numpy()
    arrays = [_pandas_values(column, missing) for column in columns]
    results = solver.solve_arrays(arrays, [str(column.name) for column in columns], missing)

    is_nullable = any(not isinstance(column.dtype, np.dtype) for column in columns)
    # Before pandas 3, a write to a shallow copy could change the original.
    appended = frame.copy(deep=int(pd.__version__.split(".")[0]) < 3)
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


def _append_pyarrow(solver: _native.Solver, frame: Any, n: Hashable, k: Hashable) -> Any:
    import pyarrow as pa

    table = frame
    if isinstance(frame, pa.RecordBatch):
        table = pa.Table.from_batches([frame])
    elif isinstance(frame, pa.RecordBatchReader):
        table = pa.table(_native.ArrowTable(frame))

    indexed = _pandas_metadata.with_range_index(table)
    levels = _pandas_metadata.index_names(table)
    labels = indexed.schema.names
    own = [place for place, label in enumerate(labels) if label not in levels]
    places = own + [place for place, label in enumerate(labels) if label in levels]
    # A level that has lost its values still keeps other columns from being taken by their places.
    lost = [level for level in levels if level not in labels]
    ends = find_ends([labels[place] for place in places] + lost, len(own), n, k)
    if max(ends) >= len(places):
        raise ValueError(f"the pandas index {lost[0]!r} is a range that does not fit these rows")
    queries = _native.ArrowTable(indexed.select([places[end] for end in ends]))
    names = new_names(labels)
    answers = pa.table(solver.solve_columns([queries._column(0), queries._column(1)], names))
    for name, column in zip(names, answers.columns, strict=True):
        table = table.append_column(name, column)
    table = _pandas_metadata.describe_answers(table, names)

    if isinstance(frame, pa.RecordBatch):
        added = [column.combine_chunks() for column in answers.columns]
        return pa.RecordBatch.from_arrays(frame.columns + added, schema=table.schema)
    return table.to_reader() if isinstance(frame, pa.RecordBatchReader) else table


def _append_stream(solver: _native.Solver, frame: Any, n: Hashable, k: Hashable) -> Any:
    table = _native.ArrowTable(frame)
    labels = table.column_names
    columns = [table._column(place) for place in find_ends(labels, len(labels), n, k)]
    answered = table._beside(solver.solve_columns(columns, new_names(labels)))
    if importlib.util.find_spec("pyarrow") is None:
        return answered
    import pyarrow as pa

    return pa.table(answered)

"""`append` for Polars' eager and lazy frames."""

import functools
import threading
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

from hideseek import _native
from hideseek._columns import find_ends, new_names

if TYPE_CHECKING:
    from hideseek._solver import Solver

# Polars hands over pieces on many threads at once. Each call may use all of a solver's threads and
# memory, and calls that overlap would build the same tables, so the pieces take turns.
_TURN = threading.Lock()


def append(solver: _native.Solver, frame: Any, n: Hashable, k: Hashable) -> Any:
    import polars as pl

    _check_version()
    places = find_ends(frame.columns, frame.width, n, k)
    names = new_names(frame.columns)
    # Column by column, since a whole frame is copied into one chunk before it is exported.
    columns = [_to_arrow(frame.to_series(place)) for place in places]
    return frame.hstack(pl.DataFrame(solver.solve_columns(columns, names)))


def append_lazily(solver: "Solver", frame: Any, n: Hashable, k: Hashable) -> Any:
    import polars as pl

    _check_version()
    schema = frame.collect_schema()
    labels = schema.names()
    places = find_ends(labels, len(labels), n, k)
    names = new_names(labels)
    ends = [labels[place] for place in places]
    # Answering no rows refuses a column of the wrong type now, and not in the middle of the query.
    solver._native.solve_columns(
        [_to_arrow(pl.Series(end, [], schema[end])) for end in ends], names
    )

    # Polars takes some names for patterns, so the query is built on plain ones.
    plain_names = [f"column_{place}" for place in range(len(labels))]
    queries = pl.struct(n=plain_names[places[0]], k=plain_names[places[1]])
    answers = queries.map_batches(
        functools.partial(_answer_piece, solver, ends, names),
        return_dtype=pl.Struct(dict.fromkeys(names, pl.Int64)),
        is_elementwise=True,
    )
    renamed = frame.rename(dict(zip(labels, plain_names, strict=True)))
    appended = renamed.with_columns(answers=answers).unnest("answers")
    return appended.rename(dict(zip(plain_names, labels, strict=True)))


def _answer_piece(solver: "Solver", ends: list[str], names: list[str], queries: Any) -> Any:
    """Turns a struct Series of N and K, whose columns were called `ends`, into one of answers."""
    import polars as pl

    fields = zip(queries.struct.unnest(), ends, strict=True)
    columns = [_to_arrow(field.alias(end)) for field, end in fields]
    with _TURN:
        answers = solver._native.solve_columns(columns, names, is_piece=True)
    return pl.DataFrame(answers).to_struct(queries.name)


def _check_version() -> None:
    import polars as pl

    if not hasattr(pl.Series, "__arrow_c_stream__"):
        raise ImportError(f"append() needs Polars 1.3 or later, not {pl.__version__}")


def _to_arrow(column: Any) -> _native.ArrowColumn:
    import polars as pl

    # Polars exports these in forms that are not standard Arrow.
    if str(column.dtype) in ("Int128", "UInt128", "Null"):
        column = column.cast(pl.Decimal(38, 0))
    return _native.ArrowColumn(column)

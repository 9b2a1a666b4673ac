"""`Solver`. NumPy is imported on first use, as single numbers do not need it."""

from __future__ import annotations

import os
from collections.abc import Hashable, Iterator
from numbers import Number
from typing import TYPE_CHECKING, Any, overload

from hideseek import _native, _options
from hideseek._answer import Answer
from hideseek._route import Route
from hideseek._values import POSITION_LIMIT, position

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray


class Solver:
    """Answers queries under one rule, and keeps the tables that it builds for later calls.

    It may be shared between threads, used after `fork`, and pickled. A copy starts with no tables
    but the stored ones.

    Args:
        moves: As `"+1,-1,*2"`, which is the default, or a list of single moves. Each is a formula
            in x, with an optional `if CONDITION` and `:cost`.
        min: The first position of the board; 0 by default.
        max: The last position of the board, below 2^63; 100000 by default.
        avoid: Cells that no route touches: `"13,40-49"`, or integers and ranges.
        modulo: Gives the exact count of ways modulo this, from 2 to 2^63 - 1.
        engine: `"bfs"`, `"sweep"`, `"direct"`, `"meet"` or `"index"`. All give the same answers,
            and `"auto"` takes the cheapest.
        threads: How many threads to work on; all cores by default.
        memory: The limit, not counting your arrays and the results, in bytes or as `"2GiB"`. The
            default is 512 MiB, or three quarters of a container's limit if that is less.
        tables: One or more `.hst` files from `precompute`. The rule is then theirs.

    Raises:
        ValueError: If a keyword is malformed or out of range, or a table file is damaged.
        OSError: If a table file cannot be opened.
        MemoryError: If `engine` needs a table that does not fit `memory`.
    """

    def __init__(
        self,
        *,
        moves: _options.Moves | None = None,
        min: int | None = None,
        max: int | None = None,
        avoid: _options.Cells | None = None,
        modulo: int | None = None,
        engine: str = "auto",
        threads: int | None = None,
        memory: int | str | None = None,
        tables: _options.Paths | None = None,
    ) -> None:
        rule = {
            "moves": _options.move_list(moves),
            "min": _options.number(min, "min"),
            "max": _options.number(max, "max"),
            "avoid": _options.cell_list(avoid, "avoid"),
        }
        self._settings: dict[str, Any] = {
            "modulo": _options.number(modulo, "modulo", low=2),
            "engine": _options.engine_name(engine),
            "threads": _options.number(threads, "threads", low=1, high=_options.MAX_THREADS),
            "memory": _options.size(memory),
            "tables": _options.absolute_paths(tables),
        }
        self._native = _native.Solver(rule, self._settings)

    @property
    def rule(self) -> str:
        """The moves and the board, as in `+1,-1,*2 on 0..=100000`."""
        return self._native.rule

    @property
    def tables_built(self) -> int:
        """How many tables it has built to answer queries. If this keeps rising, raise `memory`."""
        return self._native.tables_built

    @overload
    def solve(self, n: float | np.number[Any], k: float | np.number[Any]) -> Answer[int]: ...
    @overload
    def solve(self, n: ArrayLike, k: ArrayLike) -> Answer[NDArray[np.int64]]: ...
    def solve(self, n: Any, k: Any) -> Answer[Any]:
        """The fewest steps from `n` to `k`, and the number of routes that take so few.

        Two numbers give two integers. Arrays and lists are broadcast as in NumPy, and give two
        int64 arrays of that shape. An array may have any integer type, or hold whole floats.

        Raises:
            ValueError: For a value that is negative, fractional or off the board, with its index.
            TypeError: For values that are not numbers.
            MemoryError: If a query's search outgrows `memory`.
        """
        is_plain = type(n) is int and type(k) is int
        if is_plain and 0 <= n < POSITION_LIMIT and 0 <= k < POSITION_LIMIT:
            # This skips the named tuple's constructor, which takes as long as the answer.
            return tuple.__new__(Answer, self._native.solve_one(n, k))
        if isinstance(n, Number) and isinstance(k, Number):
            return Answer(*self._native.solve_one(position(n, "n"), position(k, "k")))
        from hideseek import _arrays

        return _arrays.solve(self._native, n, k)

    def append(self, frame: Any, n: Hashable = None, k: Hashable = None) -> Any:
        """`frame` with the int64 columns `steps` and `ways` added at the right.

        The frame itself is not changed. A row whose N or K is null gets null answers. If a name is
        taken, the new column gets a suffix, with a warning.

        Args:
            frame: A pandas, Polars or Spark DataFrame, a Polars LazyFrame, or a pyarrow Table,
                RecordBatch or RecordBatchReader, which gives the same kind. Anything else with
                `__arrow_c_stream__`, such as a DuckDB result, gives a pyarrow Table, or without
                pyarrow an object with that method. Spark and a LazyFrame answer the rows only when
                the result is used, and Spark may reorder them.
            n: The name of the column of sources, or of a level of a pandas index. By default it is
                found as the command finds it: by a known name, or as the first of two columns.
            k: The same for the targets.

        Raises:
            ValueError: If a column is missing, and as `solve` does. The index counts rows from 0.
        """
        from hideseek import _frames

        return _frames.append(self, frame, n, k)

    def table(self, source: int) -> Answer[NDArray[np.int64]]:
        """The answers from `source` to the whole board. Element i is for the position `min` + i.

        Raises:
            ValueError: If `source` is off the board, or `engine` builds no tables.
            MemoryError: If the table does not fit `memory`.
        """
        return Answer(*self._native.table(position(source, "source")))

    def routes(self, n: int, k: int) -> Iterator[Route]:
        """The shortest routes from `n` to `k`, lazily, in the order in which the command lists them.

        Raises:
            ValueError, MemoryError: As `solve` does.
        """
        routes = self._native.routes(position(n, "n"), position(k, "k"))
        return (Route(route) for fetched in iter(routes.fetch, []) for route in fetched)

    def precompute(self, path: _options.Path, sources: _options.Cells | None = None) -> None:
        """Writes an `.hst` file for `tables=`, with the same bytes as `hideseek precompute`.

        The file appears whole or not at all. It holds exact counts, whatever `modulo` is.

        Args:
            path: A name that ends in `.hst`.
            sources: The sources to write tables for, in the forms of `avoid`, or `"all"`. Without
                them, the file holds the index, which answers all pairs.

        Raises:
            ValueError: If a source is off the board, the rule has no small index, or the disk has
                no room.
            MemoryError: If a table or the index does not fit `memory`.
            OSError: If the file cannot be written.
        """
        name, engine = os.fspath(path), self._settings["engine"]
        if not name.lower().endswith(".hst"):
            raise ValueError(f"path = {name!r} must end in .hst; the command writes other formats")
        listed = _options.cell_list(sources, "sources")
        if listed == "":
            raise ValueError("sources is empty; leave it out to write the index")
        if listed is None and engine not in ("auto", "index"):
            raise ValueError(f"the {engine} engine builds no index; pass sources=, or no engine=")
        self._native.precompute(name, listed)

    def __repr__(self) -> str:
        return f"<Solver of {self.rule}>"

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_native": self.rule}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._native = _native.Solver(state["_native"], self._settings)

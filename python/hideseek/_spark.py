"""`append` for a Spark DataFrame: the driver plans the query, and workers answer Arrow batches.

The driver's half uses only what classic Spark and Spark Connect have in common.
"""

import functools
import os
from collections.abc import Hashable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

from hideseek import _native
from hideseek._columns import find_ends, new_names

if TYPE_CHECKING:
    from hideseek._solver import Solver

# This worker process's solver, under a description of what it was made from.
_kept_solver: dict[str, _native.Solver] = {}


def append(solver: "Solver", frame: Any, n: Hashable, k: Hashable) -> Any:
    from pyspark.sql.types import LongType, NullType, NumericType, StructField, StructType

    fields = frame.schema.fields
    labels = [field.name for field in fields]
    places = find_ends(labels, len(labels), n, k)
    for field in (fields[place] for place in places):
        if not isinstance(field.dataType, NumericType | NullType):
            kind = field.dataType.simpleString()
            raise TypeError(f"column '{field.name}' has the type {kind}; cast it to integers")
    # Spark ignores the case of names.
    names = new_names([label.lower() for label in labels])

    # `mapInArrow` looks each column up by its name, which fails if that is repeated or has a dot.
    plain_names = [f"column_{place}" for place in range(len(labels))]
    queries = frame.toDF(*plain_names)
    answer_fields = [StructField(name, LongType()) for name in names]
    schema = StructType(queries.schema.fields + answer_fields)
    if solver._native.needs_tables():
        queries = _group_by_source(queries, plain_names[places[0]])
    ends = [(place, labels[place]) for place in places]
    answer = functools.partial(_answer_batches, solver.rule, solver._settings, ends, names)
    return queries.mapInArrow(answer, schema).toDF(*labels, *names)


def _group_by_source(queries: Any, source: str) -> Any:
    """Brings the rows of each source together, so that its table is built once."""
    # Without a count, Spark merges partitions that have few bytes, however many tables they need.
    count = queries.sparkSession.conf.get("spark.sql.shuffle.partitions")
    shuffled = queries.repartition(int(count) if count.isdigit() else source, source)
    # A task's tables need not all fit its memory, so no source may come back in a later batch.
    # Spark cannot sort a stream.
    return shuffled if queries.isStreaming else shuffled.sortWithinPartitions(source)


def _answer_batches(
    rule: str,
    settings: dict[str, Any],
    ends: list[tuple[int, str]],
    names: list[str],
    batches: Iterable[Any],
) -> Iterator[Any]:
    """One task. `ends` has the place of N and of K, each with the name that the user knows."""
    import pyarrow as pa

    solver = _worker_solver(rule, settings)
    for batch in batches:
        queries = _native.ArrowTable(
            pa.table([batch.column(place) for place, _ in ends], [label for _, label in ends])
        )
        columns = [queries._column(0), queries._column(1)]
        answers = pa.table(solver.solve_columns(columns, names, is_piece=True))
        for name, column in zip(names, answers.columns, strict=True):
            batch = batch.append_column(name, column.chunk(0))
        yield batch


def _worker_solver(rule: str, settings: dict[str, Any]) -> _native.Solver:
    """The solver that an earlier task left in this process, or else a new one in its place."""
    from pyspark import TaskContext

    task = TaskContext.get()
    # Spark runs other tasks on the other cores.
    threads = settings["threads"] or (task.cpus() if task else 1)
    tables = [_find_on_worker(path) for path in settings["tables"]]
    settings = {**settings, "threads": threads, "tables": tables}
    # A file may have been written again since the last task.
    versions = [(file.st_ino, file.st_mtime_ns) for file in map(os.stat, tables)]
    description = repr((rule, settings, versions))
    if description not in _kept_solver:
        _kept_solver.clear()
        _kept_solver[description] = _native.Solver(rule, settings)
    return _kept_solver[description]


def _find_on_worker(path: str) -> str:
    """The driver's `path` if this machine has it too, or else the copy that Spark has sent."""
    from pyspark import SparkFiles

    if os.path.exists(path):
        return path
    copy = str(SparkFiles.get(os.path.basename(path)))
    if not os.path.exists(copy):
        raise FileNotFoundError(
            f"this Spark worker has no {path}; put it on a disk that all workers share, or send it "
            "with spark-submit --files or SparkContext.addFile"
        )
    return copy

"""`append` for a Spark DataFrame: the driver plans the query, and workers answer Arrow batches.

Only N and K go to Python, since Arrow cannot carry every type of Spark. The driver's half uses only
what classic Spark and Spark Connect have in common.
"""

import os
from collections.abc import Hashable, Iterator
from typing import TYPE_CHECKING, Any

from hideseek import _native
from hideseek._columns import find_ends, new_names

if TYPE_CHECKING:
    from hideseek._solver import Solver

_ANSWER_FIELDS = ("steps", "ways")

# This worker process's solver, under a description of what it was made from.
_kept_solver: dict[str, _native.Solver] = {}


def append(solver: "Solver", frame: Any, n: Hashable, k: Hashable) -> Any:
    from pyspark.sql import functions
    from pyspark.sql.types import NullType, NumericType

    fields = frame.schema.fields
    labels = [field.name for field in fields]
    places = find_ends(labels, len(labels), n, k)
    for field in (fields[place] for place in places):
        if not isinstance(field.dataType, NumericType | NullType):
            kind = field.dataType.simpleString()
            raise TypeError(f"column '{field.name}' has the type {kind}; cast it to integers")
    # Spark ignores the case of names.
    names = new_names([label.lower() for label in labels])

    # Spark looks a column up by its name, which fails if that is repeated or has a dot.
    plain_names = [f"column_{place}" for place in range(len(labels))]
    queries = frame.toDF(*plain_names)
    if solver._native.needs_tables():
        queries = _group_by_source(queries, plain_names[places[0]])

    # A null would turn a batch of integers into rounded floats, so the nulls travel apart.
    source, target = (functions.col(plain_names[place]) for place in places)
    is_missing = source.isNull() | target.isNull()
    ends = [_without_nulls(plain_names[place], fields[place].dataType) for place in places]
    answer = _answer_function(solver, [labels[place] for place in places])
    answered = queries.withColumn("answers", answer(*ends, is_missing))
    answers = [functions.when(~is_missing, answered["answers"][name]) for name in _ANSWER_FIELDS]
    return answered.select(*plain_names, *answers).toDF(*labels, *names)


def _without_nulls(name: str, kind: Any) -> Any:
    from pyspark.sql import functions
    from pyspark.sql.types import NullType

    zero = functions.lit(0)
    return zero if isinstance(kind, NullType) else functions.coalesce(name, zero.cast(kind))


def _group_by_source(queries: Any, source: str) -> Any:
    """Brings the rows of each source together, so that its table is built once."""
    # Without a count, Spark merges partitions that have few bytes, however many tables they need.
    count = queries.sparkSession.conf.get("spark.sql.shuffle.partitions")
    shuffled = queries.repartition(int(count) if count.isdigit() else source, source)
    # A task's tables need not all fit its memory, so no source may come back in a later batch.
    # Spark cannot sort a stream.
    return shuffled if queries.isStreaming else shuffled.sortWithinPartitions(source)


def _answer_function(solver: "Solver", labels: list[str]) -> Any:
    """A Spark function of N, K and whether either is null. Errors call N and K by these `labels`."""
    import pandas as pd
    from pyspark.sql.functions import pandas_udf

    # Pickled whole, the solver would be made again for each task.
    rule, settings = solver.rule, solver._settings

    def answer(batches: Iterator[tuple[pd.Series, ...]]) -> Iterator[pd.DataFrame]:
        import pyarrow as pa

        native = _worker_solver(rule, settings)
        for *ends, is_missing in batches:
            arrays = [pa.array(end.to_numpy(), mask=is_missing.to_numpy()) for end in ends]
            queries = _native.ArrowTable(pa.table(arrays, labels))
            columns = [queries._column(0), queries._column(1)]
            answers = pa.table(native.solve_columns(columns, _ANSWER_FIELDS, is_piece=True))
            yield pd.DataFrame(
                {name: answers[name].fill_null(0).to_numpy() for name in _ANSWER_FIELDS}
            )

    # Otherwise Spark may move the function past a filter, on to rows that were meant to be left out.
    return pandas_udf(answer, "steps long, ways long").asNondeterministic()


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

"""Times Parquet to Parquet by the command, Polars and Spark, all on this machine's cores.

Needs Java 17, `pip install pyspark pandas pyarrow polars`, and a release build: `pip install .`
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import hideseek
import numpy as np
import polars as pl
from pyspark.sql import SparkSession
from timing import duration, medians, print_header, print_row, timer

COMMAND = Path(sys.executable).with_name("hideseek")
CELLS = 100_001

# `direct` serves the first rule. The second has no small index, so it takes a table for each source.
RULES = ["+1,-1,*2", "+1,-1,*2,/3"]


def compare(spark: SparkSession, queries: Path, moves: str, rounds: int) -> list[float]:
    outputs = [queries.with_name(f"{name}.parquet") for name in ("command", "polars", "spark")]
    command = [str(COMMAND), "solve", str(queries), "--append", "--moves", moves, "--quiet"]

    def by_spark() -> None:
        # A worker would keep its tables from the last round, unless a setting differs.
        solver = hideseek.Solver(moves=moves, memory=(512 << 20) + time.time_ns() % 4096)
        answers = solver.append(spark.read.parquet(str(queries)))
        answers.write.parquet(str(outputs[2]), mode="overwrite")

    works = {
        "command": lambda: subprocess.run([*command, "-o", str(outputs[0])], check=True),
        "polars": lambda: hideseek.append(pl.read_parquet(queries), moves=moves).write_parquet(
            outputs[1]
        ),
        "spark": by_spark,
    }
    times = medians({name: timer(work) for name, work in works.items()}, rounds)

    parts = [outputs[0], outputs[1], outputs[2] / "*.parquet"]
    first, *others = (pl.read_parquet(part).cast(pl.Int64).sort("id") for part in parts)
    if not all(first.equals(other) for other in others):
        raise SystemExit(f"the answers under {moves} disagree")
    return list(times.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=10_000_000, help="how many rows")
    parser.add_argument("--sources", type=int, default=10_000, help="how many distinct sources")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()

    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    start = time.perf_counter()
    builder = SparkSession.builder.master("local[*]").config("spark.ui.enabled", False)
    spark = builder.config("spark.ui.showConsoleProgress", False).getOrCreate()
    print(f"Spark starts in {duration(time.perf_counter() - start)}, which is not counted below.")
    # The default of 200 is meant for a cluster.
    spark.conf.set("spark.sql.shuffle.partitions", spark.sparkContext.defaultParallelism)

    random, count = np.random.default_rng(1), arguments.count
    n = random.choice(random.choice(CELLS, arguments.sources, replace=False), count)
    frame = pl.DataFrame({"id": np.arange(count), "n": n, "k": random.integers(0, CELLS, count)})
    with spark, tempfile.TemporaryDirectory() as folder:
        queries = Path(folder, "queries.parquet")
        frame.write_parquet(queries)
        print_header("Moves", "`hideseek solve --append`", "`append`, Polars", "`append`, Spark")
        for moves in RULES:
            print_row(
                f"`{moves}`", *map(duration, compare(spark, queries, moves, arguments.rounds))
            )


if __name__ == "__main__":
    main()

"""Solves a CSV file of queries on Spark: spark_job.py INPUT OUTPUT_DIRECTORY [flags of solve].

Queries are partitioned by source, so each table is built once in the whole cluster.
"""

import argparse
import shlex

from pyspark.sql import SparkSession, functions


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("input", help="CSV with a header that has the columns n and k")
    parser.add_argument("output", help="a new directory, for parts with lines of n,k,steps,ways")
    parser.add_argument("--partitions", type=int, help="default: one for each core of the cluster")
    parser.add_argument("--hideseek", default="hideseek", help="the program, on every worker")
    arguments, solve_flags = parser.parse_known_args()

    spark = SparkSession.builder.appName("hideseek").getOrCreate()
    partitions = arguments.partitions or spark.sparkContext.defaultParallelism
    queries = spark.read.csv(arguments.input, header=True, mode="FAILFAST")
    # Cells stay text, so that it is hideseek that judges them. A missing one must not vanish.
    n, k = (functions.coalesce(queries[name], functions.lit("missing")) for name in ("n", "k"))
    lines = queries.repartition(partitions, n).select(
        functions.to_csv(functions.struct(n.alias("n"), k.alias("k")))
    )

    # Spark runs one task on each core. With --header no, a damaged first row is still an error.
    fixed = ["--from=csv", "--delimiter=,", "--header=no", "--omit-header", "--threads=1"]
    command = shlex.join([arguments.hideseek, "solve", *fixed, *solve_flags])
    answers = lines.rdd.map(lambda row: str(row[0])).pipe(command, checkCode=True)
    answers.saveAsTextFile(arguments.output)
    spark.stop()


if __name__ == "__main__":
    main()

"""Solves CSV files of queries on Spark: spark_job.py INPUT OUTPUT_DIRECTORY [flags of solve].

Queries are partitioned by source, so each table is built once in the whole cluster.
"""

import argparse
import functools
import os
import re
import shlex
from collections import defaultdict
from urllib.parse import unquote

from pyspark.sql import DataFrame, SparkSession, functions
from pyspark.sql.types import StringType, StructField, StructType

# By default Spark takes a backslash for an escape, and fills or cuts a row of the wrong width.
CSV_OPTIONS = {
    "header": "true",
    "escape": '"',
    "unescapedQuoteHandling": "RAISE_ERROR",
    "mode": "FAILFAST",
}


def refuse_unclosed_quotes(lines: DataFrame) -> None:
    """Spark would take all the rows after such a quote for the rest of one cell."""
    quotes = functions.length(functions.regexp_replace("value", '[^"]', ""))
    by_part = lines.groupBy(functions.input_file_name().alias("part"))
    odd = by_part.agg(functions.sum(quotes).alias("quotes")).where("quotes % 2 = 1").first()
    if odd:
        raise SystemExit(
            f"error: {odd.part} has a quote without a partner; `hideseek convert` finds its line"
        )


def read_queries(spark: SparkSession, path: str) -> DataFrame:
    """The columns n and k of every part, each found by that part's own header."""
    listing = spark.read.text(path)
    refuse_unclosed_quotes(listing)
    # Directories named like n=5 add columns, which a single part has only with this option.
    options = CSV_OPTIONS | ({"basePath": path} if len(listing.columns) > 1 else {})

    # Read together, all parts would be taken to have the columns of the first.
    parts_by_header = defaultdict(list)
    for uri in listing.inputFiles():
        # Spark lists files as URIs, but takes them as glob patterns.
        part = re.sub(r"[\\*?\[\]{}]", r"\\\g<0>", unquote(uri))
        if header := tuple(spark.read.options(**options).csv(part).columns):
            parts_by_header[header].append(part)
    if not parts_by_header:
        raise SystemExit(f"error: {path} has no file with a header")

    # Cells stay text, so that it is hideseek that judges them. A missing one must not vanish.
    cells = [functions.coalesce(name, functions.lit("missing")).alias(name) for name in ("n", "k")]
    tables = []
    for header, parts in parts_by_header.items():
        schema = StructType([StructField(name, StringType()) for name in header])
        # Without multiLine, a line break in quotes would start a new row.
        table = spark.read.options(**options).csv(parts, schema, multiLine=True)
        tables.append(table.select(*cells))
    return functools.reduce(DataFrame.unionByName, tables)


def search_path(spark: SparkSession) -> str:
    """The PATH of a worker, then that of the driver."""
    one_task = spark.sparkContext.parallelize([0], 1)
    on_worker = one_task.map(lambda _: os.environ.get("PATH", os.defpath)).first()
    return os.pathsep.join([on_worker, os.environ.get("PATH", os.defpath)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("input", help="a CSV file, or a directory of them, with columns n and k")
    parser.add_argument("output", help="a new directory, for parts with lines of n,k,steps,ways")
    parser.add_argument("--partitions", type=int, help="default: one for each core of the cluster")
    parser.add_argument("--hideseek", default="hideseek", help="the program, on every worker")
    arguments, solve_flags = parser.parse_known_args()

    spark = SparkSession.builder.appName("hideseek").getOrCreate()
    # Spark checks the width of a row only if it parses every column.
    spark.conf.set("spark.sql.csv.parser.columnPruning.enabled", "false")
    partitions = arguments.partitions or spark.sparkContext.defaultParallelism
    queries = read_queries(spark, arguments.input).repartition(partitions, "n")
    # In quotes, no cell can make its row look like a comment.
    line = functions.to_csv(functions.struct("n", "k"), {"escape": '"', "quoteAll": "true"})
    lines = queries.select(line).rdd.map(lambda row: str(row[0]))

    # Spark runs one task on each core. With --header no, a damaged first row is still an error.
    fixed = ["--from=csv", "--delimiter=,", "--header=no", "--omit-header", "--threads=1"]
    command = shlex.join([arguments.hideseek, "solve", *fixed, *solve_flags])
    # `pipe` starts the program with no environment but this.
    answers = lines.pipe(command, env={"PATH": search_path(spark)}, checkCode=True)
    answers.saveAsTextFile(arguments.output)
    spark.stop()


if __name__ == "__main__":
    main()

"""Solves CSV files of queries on Spark: spark_job.py INPUT OUTPUT_DIRECTORY [flags of solve].

Queries are partitioned by source, so each table is built once in the whole cluster.
"""

import argparse
import csv
import functools
import os
import re
import subprocess
import sys
import tempfile
import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from pyspark import RDD, StorageLevel
from pyspark.sql import DataFrame, Row, SparkSession, functions
from pyspark.sql.types import StringType, StructField, StructType

# By default Spark takes a backslash for an escape, and fills or cuts a row of the wrong width.
CSV_OPTIONS = {
    "header": "true",
    "escape": '"',
    "unescapedQuoteHandling": "RAISE_ERROR",
    "mode": "FAILFAST",
}

# The names that `hideseek solve` does not take for data in a folder.
MARKER = re.compile(
    r"_SUCCESS|_(common_)?metadata|_(started|committed)_.*|~\$.*|\.~lock\..*|\..*\.crc"
)
UNFINISHED = re.compile(r"_temporary|_tmp\..*|.*\._COPYING_")
TRANSACTION_LOGS = {"_delta_log", "_spark_metadata", ".hoodie"}

# With --header no, a damaged first row is still an error. Spark runs one task on each core.
FIXED_FLAGS = ["--from=csv", "--delimiter=,", "--header=no", "--omit-header", "--threads=1"]


class Files:
    """Files by their URIs, on any file system that Spark can read."""

    def __init__(self, spark: SparkSession) -> None:
        # PySpark has no interface of its own to Hadoop's file systems.
        context: Any = spark.sparkContext
        self.hadoop = context._jvm.org.apache.hadoop.fs
        self.configuration = context._jsc.hadoopConfiguration()

    def open(self, name: str) -> tuple[Any, Any]:
        path = self.hadoop.Path(name)
        return path.getFileSystem(self.configuration), path

    def copy(self, source: str, destination: str) -> None:
        ends = [*self.open(source), *self.open(destination)]
        self.hadoop.FileUtil.copy(*ends, False, self.configuration)

    def delete(self, name: str) -> None:
        system, path = self.open(name)
        system.delete(path, True)

    def list_parts(self, pattern: str) -> dict[str, str]:
        """Each file that `pattern` names or has in its folders, with the folder where it starts."""
        system, path = self.open(pattern)
        matches = list(system.globStatus(path) or [])
        parts: dict[str, str] = {}
        seen: set[str] = set()

        def add(entry: Any, root: str) -> None:
            name = entry.getPath().toString()
            if real_name(name) in seen or real_name(root).startswith(real_name(name) + "/"):
                print(f"warning: {name} is skipped: it repeats another path", file=sys.stderr)
                return
            seen.add(real_name(name))
            if entry.isDirectory():
                for inner in keep_data(list(system.listStatus(entry.getPath()))):
                    add(inner, root)
            else:
                parts[name] = root

        # One path that is named outright is read, whatever it is called.
        is_literal = len(matches) == 1 and matches[0].getPath().getName() == path.getName()
        for match in matches if is_literal else keep_data(matches):
            add(match, match.getPath().toString())
        return parts


def real_name(name: str) -> str:
    """The name with its links resolved, which only local files have."""
    return os.path.realpath(name.removeprefix("file:")) if name.startswith("file:") else name


def keep_data(entries: list[Any]) -> Iterator[Any]:
    """Leaves out markers and hidden files, and fails if the others are not the whole table."""
    by_path = {entry.getPath().toString(): entry for entry in entries}
    # Of two names for one file, the link is the one to skip.
    for path in sorted(
        by_path, key=lambda path: (os.path.islink(path.removeprefix("file:")), path)
    ):
        folder, _, name = path.rpartition("/")
        committed = f"{folder}/{name.replace('_started_', '_committed_', 1)}"
        if name in TRANSACTION_LOGS:
            raise SystemExit(
                f"error: {path} is a transaction log; use hideseek.append on the table"
            )
        if UNFINISHED.fullmatch(name) or (
            name.startswith("_started_") and committed not in by_path
        ):
            raise SystemExit(f"error: {path}: the job that writes these parts has not finished")
        if MARKER.fullmatch(name):
            continue
        if name.startswith("."):
            print(f"warning: {path} is skipped: it is hidden", file=sys.stderr)
        else:
            yield by_path[path]


def folder_columns(part: str, root: str) -> set[str]:
    """The names of the `name=value` folders below `root`, and of those that `root` ends in."""
    start = re.sub(r"(/[^/=]+=[^/]*)+$", "", root)
    return set(re.findall(r"/([^/=]+)=[^/]*(?=/)", part[len(start) :].lower()))


def refuse_unclosed_quotes(lines: DataFrame) -> None:
    """Spark would take all the rows after such a quote for the rest of one cell."""
    quotes = functions.length(functions.regexp_replace("value", '[^"]', ""))
    by_part = lines.groupBy(functions.input_file_name().alias("part"))
    odd = by_part.agg(functions.sum(quotes).alias("quotes")).where("quotes % 2 = 1").first()
    if odd:
        raise SystemExit(
            f"error: {odd.part} has a quote without a partner; `hideseek convert` finds its line"
        )


def read_queries(spark: SparkSession, parts: dict[str, str], copies: dict[str, str]) -> DataFrame:
    """The columns n and k of every part, each found by that part's own header, and its `file`."""
    # Spark takes every path for a glob pattern.
    patterns = {part: re.sub(r"[\\*?\[\]{}]", r"\\\g<0>", copies.get(part, part)) for part in parts}
    refuse_unclosed_quotes(spark.read.text(list(patterns.values())))

    # Read together, all parts would be taken to have the columns of the first.
    groups = defaultdict(list)
    for part, pattern in patterns.items():
        if header := tuple(spark.read.options(**CSV_OPTIONS).csv(pattern).columns):
            columns = {name.lower() for name in header} | folder_columns(part, parts[part])
            if absent := sorted({"n", "k"} - columns):
                raise SystemExit(f"error: {part} has no column {absent[0]}")
            groups[header, part if part in copies else None].append(pattern)
    if not groups:
        raise SystemExit("error: no file of the input has a header")

    tables = []
    for (header, original), members in groups.items():
        schema = StructType([StructField(name, StringType()) for name in header])
        # Without multiLine, a line break in quotes would start a new row.
        table = spark.read.options(**CSV_OPTIONS).csv(members, schema, multiLine=True)
        file = functions.lit(quote(original, "/:=")) if original else functions.input_file_name()
        cells = []
        for end in ("n", "k"):
            in_folder = functions.regexp_extract(file, f"(?i).*/{end}=([^/]*)/", 1)
            cell = functions.col(end) if end in map(str.lower, header) else in_folder
            # Cells stay text, so that it is hideseek that judges them. A missing one must not vanish.
            cells.append(functions.coalesce(cell, functions.lit("missing")).alias(end))
        tables.append(table.select(*cells, file.alias("file")))
    return functools.reduce(DataFrame.unionByName, tables)


def solve_partition(
    command: list[str], driver_path: str, logs_rejects: bool, rows: Iterable[Row]
) -> Iterator[str | list[str]]:
    """Runs `command` on one partition. Yields each answer as a line, and each reject as its cells."""
    with tempfile.TemporaryDirectory() as scratch:
        queries, files, answers, log = (Path(scratch, name) for name in ("q", "f", "a", "log"))
        with queries.open("w", encoding="utf-8") as lines, files.open("w") as names:
            for row in rows:
                # With one line to a row, a line number in the log leads to the row's file.
                print(row[0].replace("\n", r"\n").replace("\r", r"\r"), file=lines)
                if logs_rejects:
                    print(row[1], file=names)

        flags = [f"--rejects={log}"] if logs_rejects else []
        search_path = os.pathsep.join([os.environ.get("PATH", os.defpath), driver_path])
        with queries.open() as stdin, answers.open("w") as stdout:
            ran = subprocess.run(
                command + flags,
                stdin=stdin,
                stdout=stdout,
                stderr=subprocess.PIPE,
                text=True,
                env=os.environ | {"PATH": search_path},
                check=False,
            )
        if ran.returncode != 0:
            raise RuntimeError(f"hideseek exited with {ran.returncode}: {ran.stderr}")
        sys.stderr.write(ran.stderr)

        with answers.open(encoding="utf-8") as lines:
            yield from (line.rstrip("\n") for line in lines)
        if logs_rejects:
            yield from read_rejects(log, files)


def read_rejects(log: Path, files: Path) -> Iterator[list[str]]:
    """The rows of a task's `log`, each with the file from that line of `files` as its first cell."""
    csv.field_size_limit(2**31 - 1)
    with log.open(encoding="utf-8", newline="") as rejects, files.open() as names:
        numbered = enumerate(names, start=1)
        for reject in csv.DictReader(rejects):
            file = next(name for line, name in numbered if line == int(reject["line"]))
            yield [unquote(file.rstrip("\n")), reject["reason"], reject["text"]]


def save_rejects(rejects: "RDD[Any]", path: str, limit: int | None) -> None:
    """Gathers the rejects of all tasks into one log on the driver."""
    count = rejects.count()
    if limit is not None and count > limit:
        raise SystemExit(f"error: there are {count} bad rows, and --max-rejects is {limit}")
    with open(path, "w", encoding="utf-8", newline="") as log:
        writer = csv.writer(log, lineterminator="\n")
        writer.writerow(["file", "reason", "text"])
        writer.writerows(rejects.toLocalIterator())
    print(f"{count} rejected (see {path})", file=sys.stderr)


def solve(spark: SparkSession, queries: DataFrame, arguments: argparse.Namespace) -> None:
    partitions = arguments.partitions or spark.sparkContext.defaultParallelism
    logs_rejects = arguments.rejects is not None
    # In quotes, no cell can make its row look like a comment.
    line = functions.to_csv(functions.struct("n", "k"), {"escape": '"', "quoteAll": "true"})
    rows = queries.repartition(partitions, "n").select(line, *(["file"] if logs_rejects else []))
    command = [arguments.hideseek, "solve", *FIXED_FLAGS, *arguments.solve_flags]
    if logs_rejects and not any(flag.startswith("--fields") for flag in arguments.solve_flags):
        # `solve` would add the number of each row within its partition, which is of no use here.
        command.append("--fields=n,k,steps,ways")
    task = functools.partial(solve_partition, command, os.environ.get("PATH", ""), logs_rejects)
    results = rows.rdd.mapPartitions(task)
    if logs_rejects:
        # The log comes first, so that _SUCCESS vouches for it too.
        results.persist(StorageLevel.DISK_ONLY)
        rejects = results.filter(lambda result: isinstance(result, list))
        save_rejects(rejects, arguments.rejects, arguments.max_rejects)
    results.filter(lambda result: isinstance(result, str)).saveAsTextFile(arguments.output)


def run(spark: SparkSession, arguments: argparse.Namespace) -> None:
    # Spark checks the width of a row only if it parses every column.
    spark.conf.set("spark.sql.csv.parser.columnPruning.enabled", "false")
    files = Files(spark)
    parts = files.list_parts(arguments.input)
    if not parts:
        raise SystemExit(f"error: {arguments.input} has no parts to read; check the path")
    if arguments.rejects and os.path.realpath(arguments.rejects) in map(real_name, parts):
        raise SystemExit(f"error: {arguments.rejects} is a part of the input; log to another path")
    system, output = files.open(arguments.output)
    if system.exists(output):
        raise SystemExit(f"error: {arguments.output} exists; write to a new directory")

    # Spark's readers pass over a file whose name starts with _ or a dot, so they get a copy.
    staging = f"{output.toString()}-copies-{uuid.uuid4().hex}"
    copies = {
        part: f"{staging}/{number}{os.path.basename(part)}"
        for number, part in enumerate(parts)
        if os.path.basename(part).startswith(("_", "."))
    }
    try:
        for part, copy in copies.items():
            files.copy(part, copy)
        solve(spark, read_queries(spark, parts, copies), arguments)
    finally:
        files.delete(staging)


def parse_arguments(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("input", help="a CSV file, or a directory of them, with columns n and k")
    parser.add_argument("output", help="a new directory, for parts with lines of n,k,steps,ways")
    parser.add_argument("--partitions", type=int, help="default: one for each core of the cluster")
    parser.add_argument("--hideseek", default="hideseek", help="the program, on every worker")
    parser.add_argument("--rejects", help="a CSV file on the driver, for the bad rows of all tasks")
    parser.add_argument("--max-rejects", type=int, help="fail if there are more bad rows than this")
    arguments, solve_flags = parser.parse_known_args(words)
    if arguments.rejects is None and arguments.max_rejects is not None:
        parser.error("--max-rejects needs --rejects")
    if arguments.rejects == "-" or (arguments.rejects or "").endswith((".gz", ".zst")):
        parser.error("--rejects needs the name of an uncompressed file")
    arguments.solve_flags = solve_flags
    return arguments


def main() -> None:
    arguments = parse_arguments(sys.argv[1:])
    spark = SparkSession.builder.appName("hideseek").getOrCreate()
    run(spark, arguments)
    spark.stop()


if __name__ == "__main__":
    main()

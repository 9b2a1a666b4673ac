"""Runs hideseek and DuckDB on Parquet and JSON Lines, in turn, and prints times, sizes and memory.

Needs Linux, the packages of benches/requirements.txt, and 3 GB free in the working directory.
"""

import argparse
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import duckdb
import polars as pl
from timing import Timer, build, duration, medians, print_header, print_row, process

# The cheapest query that writes as many columns as we do.
COPY = "SELECT n, k, (n % 64)::INT AS steps, (k % 4)::INT AS ways FROM read_parquet('{}')"


def processor_time(run: Callable[[], object]) -> Timer:
    """A timer for what `run` takes of all cores, in this process and in its children."""

    def timer() -> float:
        before = sum(os.times()[:4])
        run()
        return sum(os.times()[:4]) - before

    return timer


class Comparison:
    """The program, and the files that it works on."""

    def __init__(self, hideseek: Path, directory: Path, rounds: int) -> None:
        self.hideseek, self.directory, self.rounds = hideseek, directory, rounds

    def queries(self, count: str) -> Path:
        """Uniform queries in 64-bit columns, as Polars writes them; made once."""
        path, ours = self.directory / f"{count}.parquet", self.directory / "generated.parquet"
        if not path.exists():
            generate = ["generate", f"--count={count}", "--quiet", f"--output={ours}"]
            subprocess.run([self.hideseek, *generate], check=True)
            pl.scan_parquet(ours).cast(pl.Int64).sink_parquet(path)
            ours.unlink()
        return path

    def solve(self, queries: Path, output: Path, *flags: str) -> list[str | Path]:
        return [self.hideseek, "solve", queries, *flags, "--quiet", "-o", output]

    def speed(self, count: str) -> None:
        queries, output = self.queries(count), self.directory / "output.parquet"
        sizes = {}

        def copy() -> float:
            start = time.perf_counter()
            duckdb.sql(f"COPY ({COPY.format(queries)}) TO '{output}'")
            seconds = time.perf_counter() - start
            sizes["DuckDB"] = output.stat().st_size
            output.unlink()
            return seconds

        timers = {"DuckDB": copy}
        for name, flags in [("`solve`", []), ("`solve --append`", ["--append"])]:
            subprocess.run(self.solve(queries, output, *flags), check=True)
            self.verify(queries, output)
            sizes[name] = output.stat().st_size
            output.unlink()
            timers[name] = process(self.solve(queries, output, *flags), output)
        times = medians(timers, self.rounds)
        print_header(f"Parquet to Parquet, {count} rows", "Time", "Ratio", "File", "Ratio")
        for name, seconds in times.items():
            speed = f"{times['DuckDB'] / seconds:.2f}x as fast"
            size = f"{sizes[name] / sizes['DuckDB']:.2f}x as large"
            print_row(name, duration(seconds), speed, f"{sizes[name] / 1e6:.3g} MB", size)

    def json_lines(self, count: str) -> None:
        """DuckDB only copies the file, while `solve` also answers it and writes more."""
        queries, output = self.directory / "queries.jsonl", self.directory / "output.jsonl"
        frame = pl.scan_parquet(self.queries(count))
        wide = frame.with_row_index("id").with_columns(note=pl.format("order {}", "id"))
        for title, table in [("two keys", frame), ("four keys", wide)]:
            table.sink_ndjson(queries)
            subprocess.run(self.solve(queries, output, "--append"), check=True)
            check: list[str | Path] = [self.hideseek, "check", queries, output, "--quiet"]
            subprocess.run(check, check=True, stdout=subprocess.DEVNULL)
            output.unlink()

            def copy() -> float:
                start = time.perf_counter()
                duckdb.sql(f"COPY (FROM read_ndjson('{queries}')) TO '{output}' (FORMAT json)")
                seconds = time.perf_counter() - start
                output.unlink()
                return seconds

            timers = {
                "DuckDB": copy,
                "`solve`": process(self.solve(queries, output), output),
                "`solve --append`": process(self.solve(queries, output, "--append"), output),
            }
            times = medians(timers, self.rounds)
            work = medians({name: processor_time(run) for name, run in timers.items()}, self.rounds)
            print_header(f"JSON Lines, {count} rows of {title}", "Time", "Ratio", "Processor time")
            for name, seconds in times.items():
                speed = f"{times['DuckDB'] / seconds:.2f}x as fast"
                print_row(name, duration(seconds), speed, duration(work[name]))
        queries.unlink()

    def verify(self, queries: Path, answers: Path) -> None:
        """Has Polars read the answers, and `check` grade what it read."""
        copy = self.directory / "answers.arrow"
        pl.scan_parquet(answers).sink_ipc(copy)
        check: list[str | Path] = [self.hideseek, "check", queries, copy, "--quiet"]
        subprocess.run(check, check=True, stdout=subprocess.DEVNULL)
        copy.unlink()

    def memory(self, counts: list[str]) -> None:
        print_header("Peak resident memory", *(f"{count} rows" for count in counts))
        for flags in ([], ["--append"]):
            peaks = (self.peak(self.queries(count), flags) for count in counts)
            print_row(f"`{' '.join(['solve', *flags])}`, Parquet to Parquet", *peaks)

    def peak(self, queries: Path, flags: list[str]) -> str:
        command = self.solve(queries, Path("/dev/null"), *flags, "--to=parquet", "--stats")
        ran = subprocess.run(command, check=True, capture_output=True, text=True)
        return str(re.findall("peak memory: (.*)", ran.stderr)[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--directory", default="/dev/shm", help="where the files go")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--counts", nargs="+", default=["20M", "200M"], help="the first is timed")
    parser.add_argument("--hideseek", type=Path, help="a binary to run in place of a release build")
    parser.add_argument("--only", choices=["parquet", "jsonl"])
    arguments = parser.parse_args()
    hideseek = arguments.hideseek or build("build", "--release", target="hideseek")
    with tempfile.TemporaryDirectory(dir=arguments.directory) as directory:
        comparison = Comparison(hideseek, Path(directory), arguments.rounds)
        if arguments.only != "parquet":
            comparison.json_lines(arguments.counts[0])
        if arguments.only != "jsonl":
            comparison.speed(arguments.counts[0])
            comparison.memory(arguments.counts)


if __name__ == "__main__":
    main()

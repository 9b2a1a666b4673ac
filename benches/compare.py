"""Runs hideseek side by side with its baselines, interleaved, and prints the ratios.

Needs Linux, the packages of benches/requirements.txt, and 6 GB free in the working directory.
"""

import argparse
import filecmp
import json
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl
from scipy.sparse import csgraph, csr_matrix
from timing import Timer, build, duration, medians, print_header, print_row, process

JUMPS = "--moves=+1,-1,+7,-7,*3"


class Comparison:
    """The programs, and the files that they work on."""

    def __init__(self, directory: Path, rounds: int) -> None:
        self.hideseek = build("build", "--release", target="hideseek")
        self.baselines = build("bench", "--no-run", "--bench", "baselines", target="baselines")
        self.directory, self.rounds = directory, rounds

    def make(self, name: str, *arguments: str | Path) -> Path:
        """The file that a hideseek command writes; made once."""
        path = self.directory / name
        if not path.exists():
            subprocess.run([self.hideseek, *arguments, "--quiet", "-o", path], check=True)
        return path

    def uniform(self, name: str, count: str = "20M") -> Path:
        return self.make(name, "generate", "--count", count)

    def ours(self, command: str, *arguments: str | Path, to: str) -> Timer:
        output = self.directory / f"output.{to}"
        return process([self.hideseek, command, *arguments, "--quiet", "-o", output], output)

    def copy(self, path: Path) -> Timer:
        return process(["cp", path, self.directory / "copy"], self.directory / "copy")

    def baseline(self, program: str, queries: Path, answers: Path) -> Timer:
        """A timer for a Rust baseline, once it has been seen to write our very bytes."""
        output = self.directory / "baseline.csv"
        command: list[str | Path] = [self.baselines, program, queries, output]
        subprocess.run(command, check=True)
        if not filecmp.cmp(output, answers, shallow=False):
            raise SystemExit(f"the {program} baseline and hideseek disagree")
        output.unlink()
        return process(command, output)

    def binary(self) -> None:
        queries = self.uniform("uniform.bin")
        timers = {
            "cp": self.copy(queries),
            "auto": self.ours("solve", queries, to="bin"),
            "sweep": self.ours("solve", queries, "--engine=sweep", to="bin"),
        }
        times = medians(timers, 2 * self.rounds + 1)
        at_most("bin32 to bin32", "`cp` of the input", times["auto"], times["cp"], 1.15)
        work = "`--engine sweep`, bin32, all 100,001 sources"
        at_most(work, "`cp` of the input", times["sweep"], times["cp"], 15)

    def text(self) -> None:
        queries = self.uniform("uniform.csv")
        answers, output = self.make("answers.csv", "solve", queries), self.directory / "polars.csv"
        results = pl.read_csv(answers, columns=["steps", "ways"])

        def polars() -> float:
            start = time.perf_counter()
            pl.read_csv(queries).hstack(results).write_csv(output)
            seconds = time.perf_counter() - start
            output.unlink()
            return seconds

        timers = {
            "ours": self.ours("solve", queries, to="csv"),
            "cp": self.copy(answers),
            "polars": polars,
            "loop": self.baseline("loop", queries, answers),
        }
        times = medians(timers, self.rounds)
        at_most("CSV to CSV", "`cp` of the answers", times["ours"], times["cp"], 1.8)
        faster("CSV to CSV", "Polars only reading and writing", times["ours"], times["polars"], 4.5)
        faster("CSV to CSV", "one thread, `csv` crate, the loop", times["ours"], times["loop"], 6)

    def kernels(self) -> None:
        cells = np.arange(100_001)
        sources = np.tile(cells, 5)
        targets = np.concatenate([cells + 1, cells - 1, cells + 7, cells - 7, 3 * cells])
        legal = (targets >= 0) & (targets < len(cells)) & (targets != sources)
        graph = csr_matrix((np.ones(legal.sum()), (sources[legal], targets[legal])))

        def one_round() -> dict[str, float]:
            output = subprocess.run([self.baselines], check=True, stdout=subprocess.PIPE).stdout
            starts, start = range(1250, 100_000, 2500), time.perf_counter()
            for source in starts:
                csgraph.dijkstra(graph, indices=source, unweighted=True)
            return {**json.loads(output), "scipy": (time.perf_counter() - start) / len(starts)}

        rounds = [one_round() for _ in range(2 * self.rounds + 1)]
        times = {name: statistics.median(each[name] for each in rounds) for name in rounds[0]}
        for work, ours, baseline, theirs, goal in [
            ("`direct` kernel, in cache, one thread", "direct", "the loop", "loop", 10),
            ("the same, portable path", "portable", "the loop", "loop", 2.5),
            ("`direct`, N < 1000, K up to 10^18", "far direct", "the loop", "far loop", 4),
            ("one `bfs` table", "bfs", "textbook BFS", "textbook bfs", 1.4),
            ("one `bfs` table, `+1,-1,+7,-7,*3`", "jumps bfs", "SciPy `dijkstra`", "scipy", 7),
            ("one `sweep` table", "sweep", "textbook BFS", "textbook bfs", 20),
        ]:
            faster(work, baseline, times[ours], times[theirs], goal)

    def grouped(self) -> None:
        queries = self.make("grouped.csv", "generate", "--count=10M", "--workload=grouped")
        answers = self.make("grouped-answers.csv", "solve", queries)
        timers = {
            "ours": self.ours("solve", queries, "--engine=bfs", "--threads=2", to="csv"),
            "one": self.ours("solve", queries, "--engine=bfs", "--threads=1", to="csv"),
            "textbook": self.baseline("bfs", queries, answers),
        }
        times = medians(timers, self.rounds)
        work = "`--engine bfs`, CSV, 10M queries over 1,000 sources"
        faster(work, "`csv` crate, hash map, textbook BFS", times["ours"], times["textbook"], 4)
        faster("the same on 2 threads", "itself on 1 thread", times["ours"], times["one"], 1.7)

    def scale(self) -> None:
        small, large = self.uniform("uniform.bin"), self.uniform("large.bin", "200M")
        timers = {path.name: self.ours("solve", path, to="bin") for path in (small, large)}
        timers |= {f"cp {path.name}": self.copy(path) for path in (small, large)}
        times = medians(timers, self.rounds)
        at_most("200M queries, bin32", "20M", times[large.name], times[small.name], 11)
        copies = times[f"cp {large.name}"], times[f"cp {small.name}"]
        ratio = f"{copies[0] / copies[1]:.2f}x its time"
        print_row("`cp` of 200M", duration(copies[0]), "20M", duration(copies[1]), ratio, "")

    def start(self) -> None:
        line = self.directory / "line.txt"
        line.write_text("5 17\n")
        timers = {
            "ours": process([self.hideseek, "solve"], stdin=line),
            "cat": process(["/bin/cat"], stdin=line),
        }
        times = medians(timers, 100 * self.rounds)
        at_most("one query from stdin", "`cat`", times["ours"], times["cat"], 2)

    def tables(self) -> None:
        sources = "--sources=" + ",".join(map(str, range(25, 100_000, 50)))
        stored = self.make("default.hst", "precompute", sources)
        timers = {"ours": self.ours("precompute", sources, to="hst"), "cp": self.copy(stored)}
        times = medians(timers, self.rounds)
        at_most("precompute 2,000 tables", "`cp` of the result", times["ours"], times["cp"], 1.5)
        stored.unlink()

        shape = ["--count=1M", "--workload=grouped", "--distinct=2000"]
        queries = self.make("few.csv", "generate", *shape)
        stored = self.make("jumps.hst", "precompute", JUMPS, "--sources-from", queries)
        timers = {
            "stored": self.ours("solve", queries, "--tables", stored, to="csv"),
            "search": self.ours("solve", queries, JUMPS, to="csv"),
        }
        times = medians(timers, self.rounds)
        work = "`--tables`, 1M queries over 2,000 sources, `+1,-1,+7,-7,*3`"
        faster(work, "searching", times["stored"], times["search"], 4)
        stored.unlink()

    def dialects(self) -> None:
        clean = self.uniform("clean.csv", "5M")
        text, frame = clean.read_bytes(), pl.read_csv(clean)
        middle = text.index(b"\n", len(text) // 2)
        variants = {
            "clean": text,
            "CRLF": text.replace(b"\n", b"\r\n"),
            "a BOM": b"\xef\xbb\xbf" + text,
            "semicolons": text.replace(b",", b";"),
            "swapped columns": frame.select("k", "n").write_csv().encode(),
            "an id column": frame.with_row_index("id").write_csv().encode(),
            "`5.0` cells": frame.cast(pl.Float64).write_csv().encode(),
            "one odd row": text[:middle] + b'\n "5" ,1e1' + text[middle:],
        }
        timers = {}
        for index, (name, content) in enumerate(variants.items()):
            (path := self.directory / f"variant-{index}.csv").write_bytes(content)
            timers[name] = self.ours("solve", path, to="csv")
        times = medians(timers, 2 * self.rounds + 1)
        per_byte = {name: times[name] / len(variants[name]) for name in variants}
        for name in list(variants)[1:]:
            at_most(f"CSV with {name}, per byte", "clean", per_byte[name], per_byte["clean"], 1.5)

    def memory(self) -> None:
        print_header("Peak resident memory", "20M queries", "200M queries")
        grouped = [
            self.make(f"grouped-{count}.bin", "generate", f"--count={count}", "--workload=grouped")
            for count in ("20M", "200M")
        ]
        uniform = [self.uniform("uniform.bin"), self.uniform("large.bin", "200M")]
        for workload, files, flags in [
            ("uniform", uniform, "--engine direct"),
            ("uniform", uniform, "--engine sweep"),
            ("grouped", grouped, "--engine bfs"),
            ("grouped", grouped, "--engine sweep --memory 64M"),
        ]:
            print_row(f"{workload}, `{flags}`", *(self.peak(path, flags) for path in files))

    def peak(self, queries: Path, flags: str) -> str:
        command: list[str | Path] = [self.hideseek, "solve", queries, "--stats", "-o", "/dev/null"]
        ran = subprocess.run([*command, *flags.split()], check=True, capture_output=True, text=True)
        return str(re.findall("peak memory: (.*)", ran.stderr)[0])


def at_most(work: str, baseline: str, ours: float, theirs: float, goal: float) -> None:
    verdict = f"{goal}x" if ours / theirs <= goal else f"{goal}x, **missed**"
    ratio = f"{ours / theirs:.2f}x its time"
    print_row(work, duration(ours), baseline, duration(theirs), ratio, verdict)


def faster(work: str, baseline: str, ours: float, theirs: float, goal: float) -> None:
    verdict = f"{goal}x" if theirs / ours >= goal else f"{goal}x, **missed**"
    ratio = f"{theirs / ours:.2f}x as fast"
    print_row(work, duration(ours), baseline, duration(theirs), ratio, verdict)


SECTIONS: dict[str, Callable[[Comparison], None]] = {
    "binary": Comparison.binary,
    "text": Comparison.text,
    "kernels": Comparison.kernels,
    "grouped": Comparison.grouped,
    "start": Comparison.start,
    "tables": Comparison.tables,
    "dialects": Comparison.dialects,
    "scale": Comparison.scale,
    "memory": Comparison.memory,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS))
    parser.add_argument("--directory", default="/dev/shm", help="where the files go")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=arguments.directory) as directory:
        comparison = Comparison(Path(directory), arguments.rounds)
        print_header("Work", "Time", "Baseline", "Time", "Ratio", "Goal")
        for name in arguments.only:
            SECTIONS[name](comparison)


if __name__ == "__main__":
    main()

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

# `direct` does not serve this rule, so it takes tables.
SCALING = "--moves=+1,-1,*2,/2"


class Comparison:
    """The programs, and the files that they work on."""

    def __init__(self, directory: Path, rounds: int, earlier: Path | None) -> None:
        self.earlier = earlier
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
        at_most("bin32 to bin32", "`cp` of the input", times["auto"], times["cp"])
        work = "`--engine sweep`, bin32, all 100,001 sources"
        at_most(work, "`cp` of the input", times["sweep"], times["cp"])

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
        at_most("CSV to CSV", "`cp` of the answers", times["ours"], times["cp"])
        faster("CSV to CSV", "Polars only reading and writing", times["ours"], times["polars"])
        faster("CSV to CSV", "one thread, `csv` crate, the loop", times["ours"], times["loop"])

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
        for work, ours, baseline, theirs in [
            ("`Solver`, in cache, one thread", "direct", "the loop", "loop"),
            ("the same, portable path", "portable", "the loop", "loop"),
            ("`direct`, N < 1000, K up to 10^18", "far direct", "the loop", "far loop"),
            ("one `bfs` table", "bfs", "textbook BFS", "textbook bfs"),
            ("one `bfs` table, `+1,-1,+7,-7,*3`", "jumps bfs", "SciPy `dijkstra`", "scipy"),
            ("one `sweep` table", "sweep", "textbook BFS", "textbook bfs"),
        ]:
            faster(work, baseline, times[ours], times[theirs])
        work = "a `bfs` cell under BOJ 9019's four formulas"
        at_most(work, "under `+1,-1,*2,/2`", times["formula cell"], times["plain cell"])

    def rules(self) -> None:
        queries = self.uniform("uniform.bin")
        rules = ["x-1,x+1,2x", "+1,-1,*2:0", "-1,*2", "+1,-1,/2", "-1,/2,/3", "+1,-1,*2,*3"]
        rules.append("2x,10x+1")
        timers = {
            moves: self.ours("solve", queries, f"--moves={moves}", to="bin") for moves in rules
        }
        times = medians({**timers, "cp": self.copy(queries)}, self.rounds)
        for moves in rules:
            at_most(f"`{moves}`, bin32", "`cp` of the input", times[moves], times["cp"])

    def by_tables(self, queries: Path, *flags: str, to: str) -> Timer:
        """A timer for `--engine bfs` in the earlier build, or else in this one."""
        output = self.directory / f"by-tables.{to}"
        program = self.earlier or self.hideseek
        return process(
            [program, "solve", queries, *flags, "--engine=bfs", "-q", "-o", output], output
        )

    def against_tables(self) -> None:
        """The baselines take up to half a minute, so each runs once."""
        baseline = "the earlier `--engine bfs`" if self.earlier else "`--engine bfs`"
        for moves, count in [
            ("+1,-1,+7,-7,*3", "1M"),
            ("+1,-1,-10,*2", "1M"),
            ("+3,-5,+7", "1M"),
            ("+1,-1,*2,/2", "10k"),
        ]:
            queries, flag = self.uniform(f"uniform-{count}.bin", count), f"--moves={moves}"
            ours = medians({"": self.ours("solve", queries, flag, to="bin64")}, self.rounds)[""]
            theirs = self.by_tables(queries, flag, to="bin64")()
            faster(f"`{moves}`, {count} queries", baseline, ours, theirs)

    def spill(self) -> None:
        shape = ["--count=100M", "--workload=grouped", "--distinct=20000"]
        queries = self.make("spilled.bin", "generate", *shape)
        ours = self.ours("solve", queries, "--engine=bfs", to="bin")
        theirs = self.by_tables(queries, *([] if self.earlier else ["--memory=4G"]), to="bin")
        times = medians({"ours": ours, "theirs": theirs}, min(self.rounds, 3))
        work = "`--engine bfs`, 100M queries over 20,000 sources"
        if self.earlier:
            faster(work, "the earlier `--engine bfs`", times["ours"], times["theirs"])
        else:
            at_most(work, "the same with all rows in memory", times["ours"], times["theirs"])
        queries.unlink()

    def unchanged(self) -> None:
        """The default rule beside an earlier build, to see that nothing has become slower."""
        if not self.earlier:
            return
        grouped = self.make("grouped.csv", "generate", "--count=10M", "--workload=grouped")
        for work, queries, engine in [
            ("bin32 to bin32", self.uniform("uniform.bin"), "auto"),
            ("CSV to CSV", self.uniform("uniform.csv"), "auto"),
            ("`--engine bfs`, CSV, 10M queries over 1,000 sources", grouped, "bfs"),
        ]:
            output = self.directory / f"output{queries.suffix}"
            arguments: list[str | Path] = ["solve", queries, f"--engine={engine}", "-o", output]
            timers = {
                "ours": process([self.hideseek, *arguments], output),
                "earlier": process([self.earlier, *arguments], output),
            }
            times = medians(timers, 4 * self.rounds + 1)
            at_most(work, "the earlier build", times["ours"], times["earlier"])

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
        faster(work, "`csv` crate, hash map, textbook BFS", times["ours"], times["textbook"])
        faster("the same on 2 threads", "itself on 1 thread", times["ours"], times["one"])

    def scale(self) -> None:
        small, large = self.uniform("uniform.bin"), self.uniform("large.bin", "200M")
        timers = {path.name: self.ours("solve", path, to="bin") for path in (small, large)}
        timers |= {f"cp {path.name}": self.copy(path) for path in (small, large)}
        times = medians(timers, self.rounds)
        at_most("200M queries, bin32", "20M", times[large.name], times[small.name])
        copies = times[f"cp {large.name}"], times[f"cp {small.name}"]
        ratio = f"{copies[0] / copies[1]:.2f}x its time"
        print_row("`cp` of 200M", duration(copies[0]), "20M", duration(copies[1]), ratio)

    def start(self) -> None:
        line = self.directory / "line.txt"
        line.write_text("5 17\n")
        timers = {
            "ours": process([self.hideseek, "solve"], stdin=line),
            "cat": process(["/bin/cat"], stdin=line),
        }
        times = medians(timers, 100 * self.rounds)
        at_most("one query from stdin", "`cat`", times["ours"], times["cat"])

    def tables(self) -> None:
        sources = "--sources=" + ",".join(map(str, range(25, 100_000, 50)))
        stored = self.make("default.hst", "precompute", sources)
        timers = {"ours": self.ours("precompute", sources, to="hst"), "cp": self.copy(stored)}
        times = medians(timers, self.rounds)
        at_most("precompute 2,000 tables", "`cp` of the result", times["ours"], times["cp"])
        stored.unlink()

        shape = ["--count=1M", "--workload=grouped", "--distinct=2000"]
        queries = self.make("few.csv", "generate", *shape)
        stored = self.make("scaling.hst", "precompute", SCALING, "--sources-from", queries)
        timers = {
            "stored": self.ours("solve", queries, "--tables", stored, to="csv"),
            "search": self.ours("solve", queries, SCALING, to="csv"),
        }
        times = medians(timers, self.rounds)
        work = "`--tables`, 1M queries over 2,000 sources, `+1,-1,*2,/2`"
        faster(work, "searching", times["stored"], times["search"])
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
            at_most(f"CSV with {name}, per byte", "clean", per_byte[name], per_byte["clean"])

    def kept(self) -> None:
        queries = self.directory / "ids.csv"
        pl.read_csv(self.uniform("clean.csv", "5M")).with_row_index("id").write_csv(queries)
        for flag in ("--keep=id", "--append"):
            answers = self.make("kept.csv", "solve", queries, flag)
            timers = {"ours": self.ours("solve", queries, flag, to="csv"), "cp": self.copy(answers)}
            times = medians(timers, 2 * self.rounds + 1)
            at_most(f"`{flag}`, CSV, 5M rows", "`cp` of the answers", times["ours"], times["cp"])
            answers.unlink()

    def compressed(self) -> None:
        queries = self.uniform("clean.csv", "5M")
        answers, packed = self.make("clean-answers.csv", "solve", queries), self.directory / "a.zst"
        timers = {
            "ours": self.ours("solve", queries, "--threads=2", to="csv.zst"),
            "zstd": process(["zstd", "-q", "-T2", "-3", answers, "-o", packed], packed),
            "two": self.ours("solve", queries, "--threads=2", to="csv.gz"),
            "one": self.ours("solve", queries, "--threads=1", to="csv.gz"),
        }
        times = medians(timers, self.rounds)
        baseline = "`zstd -T2 -3` on the answers"
        at_most("CSV to `.csv.zst`, 5M rows", baseline, times["ours"], times["zstd"])
        faster("CSV to `.csv.gz` on 2 threads", "itself on 1 thread", times["two"], times["one"])

    def memory(self) -> None:
        print_header("Peak resident memory", "20M queries", "200M queries")
        grouped = [
            self.make(f"grouped-{count}.bin", "generate", f"--count={count}", "--workload=grouped")
            for count in ("20M", "200M")
        ]
        uniform = [self.uniform("uniform.bin"), self.uniform("large.bin", "200M")]
        for workload, files, flags in [
            ("uniform", uniform, "--engine direct"),
            ("uniform", uniform, "--moves +1,-1,+7,-7,*3 --to bin64"),
            ("uniform", uniform, "--engine sweep"),
            ("grouped", grouped, "--engine bfs"),
            ("grouped", grouped, "--engine sweep --memory 64M"),
        ]:
            print_row(f"{workload}, `{flags}`", *(self.peak(path, flags) for path in files))

    def peak(self, queries: Path, flags: str) -> str:
        command: list[str | Path] = [self.hideseek, "solve", queries, "--stats", "-o", "/dev/null"]
        ran = subprocess.run([*command, *flags.split()], check=True, capture_output=True, text=True)
        return str(re.findall("peak memory: (.*)", ran.stderr)[0])


def at_most(work: str, baseline: str, ours: float, theirs: float) -> None:
    print_row(work, duration(ours), baseline, duration(theirs), f"{ours / theirs:.2f}x its time")


def faster(work: str, baseline: str, ours: float, theirs: float) -> None:
    print_row(work, duration(ours), baseline, duration(theirs), f"{theirs / ours:.2f}x as fast")


SECTIONS: dict[str, Callable[[Comparison], None]] = {
    "binary": Comparison.binary,
    "text": Comparison.text,
    "kernels": Comparison.kernels,
    "rules": Comparison.rules,
    "against-tables": Comparison.against_tables,
    "grouped": Comparison.grouped,
    "spill": Comparison.spill,
    "start": Comparison.start,
    "tables": Comparison.tables,
    "dialects": Comparison.dialects,
    "kept": Comparison.kept,
    "compressed": Comparison.compressed,
    "scale": Comparison.scale,
    "unchanged": Comparison.unchanged,
    "memory": Comparison.memory,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS))
    parser.add_argument("--directory", default="/dev/shm", help="where the files go")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--earlier", type=Path, help="an earlier build of hideseek to compare with")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=arguments.directory) as directory:
        comparison = Comparison(Path(directory), arguments.rounds, arguments.earlier)
        print_header("Work", "Time", "Baseline", "Time", "Ratio")
        for name in arguments.only:
            SECTIONS[name](comparison)


if __name__ == "__main__":
    main()

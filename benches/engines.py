"""Times grouped BFS, far queries and the index beside their peers, and any earlier build.

Every baseline's answers are compared with ours before it is timed.
"""

import argparse
import filecmp
import functools
import os
import random
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from timing import Command, build, duration, medians, print_header, print_row, process

SHALLOW = [
    "+1,-1,*2,/3",
    "+1,-1,*2,x//3",
    "+1,-1,*2,*3,/2,/3",
    "+1,-1,2x,3x+1 if x%2==1,x//3",
]
BOJ_9019 = ["--max=9999", "--moves=2x%10000,(x+9999)%10000,x%1000*10+x//1000,x%10*1000+x//10"]
FAR = {
    "-1,/2,/3": 9,
    "+1,-1,*2,*3": 9,
    "+1,-1,*2,*3,*5": 18,
    "+1,-1,+7,-7,*3": 18,
    "+1,-1,/5,/11": 18,
}
INDEXED = ["--moves=+1,-1,*2,/2", "--avoid=13", "--moves=+1,-1,x*x"]
LAST_CELL = 100_000
ROWS_PER_SOURCE = 100
# A command that takes longer is run only once.
LONG_RUN_SECONDS = 3

Query = tuple[int, int]


class Comparison:
    """The programs, and the files that they work on."""

    def __init__(self, hideseek: Path, earlier: Path | None, directory: Path, rounds: int) -> None:
        self.hideseek, self.earlier = hideseek, earlier
        self.directory, self.rounds = directory, rounds
        self.random = random.Random(0)

    def write(self, queries: Iterable[Query]) -> Path:
        path = self.directory / "queries.csv"
        path.write_text("".join(f"{n},{k}\n" for n, k in queries))
        return path

    def grouped(self, sources: Iterable[int], last_cell: int = LAST_CELL) -> Path:
        rows = [n for n in sources for _ in range(ROWS_PER_SOURCE)]
        self.random.shuffle(rows)
        return self.write((n, self.random.randint(0, last_cell)) for n in rows)

    def beside_earlier(self, work: str, arguments: Command, to: str = "csv") -> None:
        """Times one command in both builds, which must write the same bytes."""
        timers, first_seconds, outputs = {}, {}, []
        for name, program in [("ours", self.hideseek), ("earlier", self.earlier)]:
            if program:
                outputs.append(self.directory / f"{name}.{to}")
                command: Command = [program, *arguments, "--quiet", "-o", outputs[-1]]
                first_seconds[name] = process(command)()
                timers[name] = process(command, outputs[-1])
        if not filecmp.cmp(outputs[0], outputs[-1], shallow=False):
            raise SystemExit(f"the two builds disagree on {work}")
        quick = {name: timers[name] for name in timers if first_seconds[name] < LONG_RUN_SECONDS}
        times = first_seconds | medians(quick, self.rounds)
        report(work, times["ours"], "the earlier build", times.get("earlier"))

    def bfs(self, work: str, queries: Path, *flags: str) -> None:
        self.beside_earlier(work, ["solve", queries, "--engine=bfs", *flags])

    def neighbours(self) -> None:
        for first in (50_000, 0):
            queries = self.grouped(range(first, first + 1024))
            for moves in SHALLOW:
                self.bfs(f"`{moves}`, 1,024 sources from {first:,}", queries, f"--moves={moves}")
        self.bfs("BOJ 9019, all sources", self.grouped(range(10_000), 9999), *BOJ_9019)

    def others(self) -> None:
        for count in (1024, 40, 4):
            queries = self.grouped(self.random.sample(range(LAST_CELL + 1), count))
            for moves in (*SHALLOW[:3], "+1,-1,*2", "+1,-1,100000-x", "*2,/3,*5,/7"):
                self.bfs(f"`{moves}`, {count:,} scattered sources", queries, f"--moves={moves}")

    def whole_tables(self) -> None:
        flag = f"--moves={SHALLOW[1]}"
        arguments = ["precompute", flag, "--sources=50000-51023"]
        self.beside_earlier(f"`{SHALLOW[1]}`, precompute 1,024 tables", arguments, "hst")
        targets = range(50_000, 51_024)
        queries = self.write((self.random.randint(0, LAST_CELL), k) for k in [*targets] * 100)
        self.bfs(f"`{SHALLOW[0]}`, 1,024 targets", queries, f"--moves={SHALLOW[0]}")
        routes = "--fields=n,k,route"
        self.bfs(
            "routes of 1,000 rows from 10 sources", self.grouped(range(500, 510)), flag, routes
        )

    def far_queries(self, moves: str, count: int) -> list[Query]:
        top = 10 ** FAR[moves]
        randint = self.random.randint
        pairs = [(randint(1, 1000), randint(top - top // 10, top)) for _ in range(count)]
        return [(high, low) for low, high in pairs] if "/" in moves else pairs

    def far(self) -> None:
        for moves, digits in FAR.items():
            count = 2_000 if moves.count("*") == 3 else 20_000
            queries = self.write(self.far_queries(moves, count))
            arguments: Command = ["solve", queries, f"--moves={moves}", f"--max={10**digits}"]
            self.beside_earlier(f"`{moves}`, {count:,} queries to 10^{digits}", arguments)

    def uniform(self, count: str) -> Path:
        path = self.directory / f"uniform-{count}.bin"
        command: Command = [self.hideseek, "generate", f"--count={count}", "-q", "-o", path]
        subprocess.run(command, check=True)
        return path

    def indexed(self) -> None:
        for flag in INDEXED:
            arguments: Command = ["solve", self.uniform("1M"), flag]
            self.beside_earlier(f"`{flag}`, 1M queries, building included", arguments, "bin64")

    def stored_index(self) -> None:
        stored, output = self.directory / "index.hst", self.directory / "answers.bin"
        for last_cell in (10 * LAST_CELL, LAST_CELL):
            flags = [INDEXED[0], f"--max={last_cell}", "--memory=2G", "--quiet"]
            build_it: Command = [self.hideseek, "precompute", "--index", *flags, "-o", stored]
            seconds = medians({"": process(build_it, stored)}, self.rounds)[""]
            subprocess.run(build_it, check=True)
            size = f"{stored.stat().st_size / 2**20:.0f} MiB"
            report(f"the index of 0..={last_cell:,}: {size}", seconds, "", None)
        queries = self.uniform("20M")
        solve: Command = [self.hideseek, "solve", queries, "--tables", stored, "-q", "-o", output]
        timers = {"ours": process(solve, output), "cp": process(["cp", queries, output], output)}
        times = medians(timers, self.rounds)
        report_ratio("20M queries from it, bin32", times["ours"], "`cp` of the input", times["cp"])

    def line_buffered(self) -> None:
        stored = self.directory / "stored.hst"
        lines = [f"{row % 100} {self.random.randint(0, LAST_CELL)}\n" for row in range(20_000)]
        for what, content in [("tables", "--sources=0-99"), ("index", "--index")]:
            write: Command = [self.hideseek, "precompute", INDEXED[0], content, "-q", "-o", stored]
            subprocess.run(write, check=True)
            flags = ["--line-buffered", "--to=judge", f"--tables={stored}"]
            timers = {
                "ours": functools.partial(round_trip, [self.hideseek, "solve", *flags], lines),
                "cat": functools.partial(round_trip, ["cat"], lines),
            }
            times = medians(timers, self.rounds)
            report_ratio(f"a line in and out, stored {what}", times["ours"], "`cat`", times["cat"])

    def on_one_thread(self, queries: Path, *flags: str) -> tuple[float, list[Query]]:
        """Our time for a whole process, and its answers."""
        command: Command = [self.hideseek, "solve", queries, "--threads=1", "--to=judge", *flags]
        text = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
        numbers = list(map(int, text.split()))
        answers = list(zip(numbers[::2], numbers[1::2], strict=True))
        return medians({"": process(command)}, self.rounds)[""], answers

    def peers(self) -> None:
        """A peer is timed on some of the queries, without its start-up."""
        import networkit

        networkit.setNumberOfThreads(1)
        # Its graphs have no parallel edges, so the one cell that would need them is left out.
        graph, flags = networkit.Graph(LAST_CELL + 1, directed=True), [f"--moves={SHALLOW[0]}"]
        for x in range(2, LAST_CELL + 1):
            for y in (x + 1, x - 1, 2 * x, x // 3 if x % 3 == 0 else 0):
                if 2 <= y <= LAST_CELL:
                    graph.addEdge(x, y)
        flags.append("--min=2")

        def one_table(n: int, k: int) -> Query:
            search = networkit.distance.BFS(graph, n, storePaths=True).run()
            return int(search.distance(k)), int(search.numberOfPaths(k))

        def from_both_ends(n: int, k: int) -> Query:
            return int(
                networkit.distance.BidirectionalBFS(graph, n, k, False).run().getDistance()
            ), 0

        randint = self.random.randint
        queries = [(n, randint(2, LAST_CELL)) for n in range(50_000, 51_024)]
        ours, answers = self.on_one_thread(self.write(queries), "--engine=bfs", *flags)
        theirs = time_peer(one_table, queries[:20], answers)
        report(f"a table, `{SHALLOW[0]}`", ours / len(queries), "NetworKit `BFS`", theirs)

        queries = [(randint(2, LAST_CELL), randint(2, LAST_CELL)) for _ in range(20_000)]
        ours, answers = self.on_one_thread(self.write(queries), "--engine=meet", *flags)
        theirs = time_peer(from_both_ends, queries[:2000], [(steps, 0) for steps, _ in answers])
        peer = "NetworKit `BidirectionalBFS`, steps only"
        report(f"a query by `meet`, `{SHALLOW[0]}`", ours / len(queries), peer, theirs)

        queries = [(n, 1) for n, _ in self.far_queries("-1,/2,/3", 200_000)]
        ours, answers = self.on_one_thread(self.write(queries), "--moves=-1,/2,/3", "--max=1e9")
        theirs = time_peer(by_recursion, queries[:2000], [(steps, 0) for steps, _ in answers])
        peer = "memoised recursion in Python, steps only"
        report("from near 10^9 to 1, `-1,/2,/3`", ours / len(queries), peer, theirs)


def by_recursion(n: int, _: int) -> Query:
    """The usual solution of "reduce N to 1"."""

    @functools.cache
    def steps(x: int) -> int:
        return 0 if x <= 1 else 1 + min(x % 2 + steps(x // 2), x % 3 + steps(x // 3))

    return steps(n), 0


def round_trip(command: Command, lines: list[str]) -> float:
    """The mean seconds from writing one of `lines` to reading the reply."""
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        assert child.stdin and child.stdout
        start = time.perf_counter()
        for line in lines:
            os.write(child.stdin.fileno(), line.encode())
            os.read(child.stdout.fileno(), 100)
        return (time.perf_counter() - start) / len(lines)


def time_peer(solve: Callable[[int, int], Query], queries: list[Query], ours: list[Query]) -> float:
    """The seconds that `solve` takes for one of `queries`, whose answers start `ours`."""
    start = time.perf_counter()
    answers = [solve(n, k) for n, k in queries]
    seconds = time.perf_counter() - start
    if answers != ours[: len(answers)]:
        raise SystemExit(f"{solve.__name__} and hideseek disagree")
    return seconds / len(queries)


def report(work: str, ours: float, baseline: str, theirs: float | None) -> None:
    if theirs is None:
        print_row(work, duration(ours), "", "", "")
    else:
        print_row(work, duration(ours), baseline, duration(theirs), f"{theirs / ours:.2f}x as fast")


def report_ratio(work: str, ours: float, baseline: str, theirs: float) -> None:
    print_row(work, duration(ours), baseline, duration(theirs), f"{ours / theirs:.2f}x its time")


SECTIONS: dict[str, Callable[[Comparison], None]] = {
    "neighbours": Comparison.neighbours,
    "others": Comparison.others,
    "whole-tables": Comparison.whole_tables,
    "far": Comparison.far,
    "indexed": Comparison.indexed,
    "stored-index": Comparison.stored_index,
    "line-buffered": Comparison.line_buffered,
    "peers": Comparison.peers,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS))
    parser.add_argument("--directory", default="/dev/shm", help="where the files go")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--program", type=Path, help="the build to time [default: build one]")
    parser.add_argument("--earlier", type=Path, help="an earlier build of hideseek to compare with")
    arguments = parser.parse_args()
    hideseek = arguments.program or build("build", "--release", target="hideseek")
    with tempfile.TemporaryDirectory(dir=arguments.directory) as directory:
        comparison = Comparison(hideseek, arguments.earlier, Path(directory), arguments.rounds)
        print_header("Work", "Time", "Baseline", "Time", "Ratio")
        for name in arguments.only:
            SECTIONS[name](comparison)


if __name__ == "__main__":
    main()

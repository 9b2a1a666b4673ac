"""Times `--engine auto` against the best forced engine, over rules, sources and batch sizes.

Each cell is auto's time over the best forced engine's, and the engine that was best.
"""

import argparse
import math
import statistics
import subprocess
import tempfile
import threading
import time
from pathlib import Path

from timing import Command, build, print_header, print_row

ENGINES = {
    "+1,-1,*2": ["direct", "sweep", "bfs"],
    "+1:2,-1:3,*2:5": ["direct", "bfs"],
    "+1,-1,*2,*3": ["direct", "bfs"],
    "+1,-1,+7,-7,*3": ["direct", "bfs"],
    "+1,-1,*2,/2": ["meet", "bfs", "index"],
    "+1,-1,*2,/3": ["meet", "bfs"],
    "+1,-1,*2,x//3": ["meet", "bfs"],
    "+1,-1,x*x": ["meet", "bfs", "index"],
}
SOURCES = [1, 10, 100, 1_000, 10_000, 100_001]
ROWS = [1, 1_000, 100_000, 10_000_000]

# Rounds stop once a cell has taken this long, but there are at least five of short runs.
SECONDS_PER_CELL = 4
LONG_RUN_SECONDS = 3
# One stopped run may be a stall of the machine, and to drop the best engine would flatter auto.
STOPS_TO_DROP_ENGINE = 3


def seconds(command: Command, limit: float) -> float:
    """The time of a run, or infinity if it was stopped at `limit`."""
    start = time.perf_counter()
    with subprocess.Popen(command) as child:
        # Waiting with a timeout would poll, too coarsely for runs of a millisecond.
        stopper = threading.Timer(limit, child.kill)
        stopper.start()
        code = child.wait()
        elapsed = time.perf_counter() - start
        stopper.cancel()
    if code > 0:
        raise SystemExit(f"failed: {command}")
    return elapsed if code == 0 else math.inf


def cell(solve: Command, engines: list[str], duration: float) -> tuple[float, str]:
    samples: dict[str, list[float]] = {engine: [] for engine in ["auto", *engines]}
    deadline = time.perf_counter() + duration
    while True:
        auto = seconds([*solve, "--engine=auto"], 3600)
        samples["auto"].append(auto)
        for engine in engines:
            # An engine that takes twice auto's time is not the best, and might take an hour.
            if samples[engine].count(math.inf) < STOPS_TO_DROP_ENGINE:
                samples[engine].append(seconds([*solve, f"--engine={engine}"], 2 * auto + 0.1))
        enough = len(samples["auto"]) >= 5 or auto > LONG_RUN_SECONDS
        if enough and time.perf_counter() > deadline:
            times = {engine: statistics.median(each) for engine, each in samples.items()}
            best = min(engines, key=times.__getitem__)
            return times["auto"] / times[best], best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--directory", default="/dev/shm", help="where the files go")
    parser.add_argument("--moves", nargs="+", choices=ENGINES, default=list(ENGINES))
    parser.add_argument("--rows", nargs="+", type=int, default=ROWS)
    parser.add_argument("--sources", nargs="+", type=int, default=SOURCES)
    parser.add_argument("--seconds", type=float, default=SECONDS_PER_CELL, help="for each cell")
    parser.add_argument("--far", action="store_true", help="take the workload of small N, large K")
    parser.add_argument("--program", type=Path, help="the build to time [default: build one]")
    arguments = parser.parse_args()
    hideseek, worst = arguments.program or build("build", "--release", target="hideseek"), 0.0
    counts = [1_000] if arguments.far else arguments.sources
    print_header("Moves", "Rows", *(f"Sources: {sources:,}" for sources in counts))
    with tempfile.TemporaryDirectory(dir=arguments.directory) as directory:
        queries = Path(directory) / "queries.bin"
        for moves, rows in ((moves, rows) for moves in arguments.moves for rows in arguments.rows):
            cells = []
            for sources in (sources for sources in counts if sources <= rows or arguments.far):
                grouped = ["--workload=grouped", f"--distinct={sources}"]
                shape = [f"--count={rows}", *(["--workload=far"] if arguments.far else grouped)]
                subprocess.run([hideseek, "generate", *shape, "-q", "-o", queries], check=True)
                flags = [f"--moves={moves}", "--to=bin64", "--quiet", "-o", "/dev/null"]
                ratio, best = cell(
                    [hideseek, "solve", queries, *flags], ENGINES[moves], arguments.seconds
                )
                cells.append(f"{ratio:.2f} {best}")
                worst = max(worst, ratio)
            print_row(f"`{moves}`", f"{rows:,}", *cells, *[""] * (len(counts) - len(cells)))
    print(f"\nAt worst, auto takes {worst:.2f} times as long as the best forced engine.")


if __name__ == "__main__":
    main()

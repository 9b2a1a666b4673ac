"""Times the Python package side by side with NumPy, interleaved, and prints the ratios.

Needs Linux, the packages of benches/requirements.txt, and a release build: `pip install .`
"""

import argparse
import re
import timeit
from collections.abc import Callable
from pathlib import Path

import hideseek
import numpy as np
import polars as pl
from numpy.typing import NDArray
from timing import Timer, duration, medians, print_header, print_row, timer

JUMPS = "+1,-1,+7,-7,*3"
SCALAR_CALLS = 100_000
CHECKED_ROWS = 1000
MIB = 1 << 20

Work = Callable[[], object]
Column = NDArray[np.int64]


def status_bytes(field: str) -> int:
    return int(re.findall(rf"{field}:\s*(\d+) kB", Path("/proc/self/status").read_text())[0]) << 10


def peak_bytes(work: Work) -> int:
    """How far one call raises the resident memory."""
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before = status_bytes("VmRSS")
    work()
    return status_bytes("VmHWM") - before


def check(name: str, result: object, n: Column, k: Column) -> None:
    """Holds evenly spaced answers against plain BFS."""
    rows = np.linspace(0, len(n) - 1, CHECKED_ROWS, dtype=np.int64)
    columns = (result["steps"], result["ways"]) if isinstance(result, pl.DataFrame) else result
    expected = hideseek.solve(n[rows], k[rows], engine="bfs")
    if not np.array_equal(np.asarray(columns)[:, rows], expected):
        raise SystemExit(f"{name} and BFS disagree")


def batches(count: int, rounds: int) -> None:
    n, k = np.random.default_rng(1).integers(0, 100_001, (2, count))
    pairs, floats = np.stack([n, k], axis=1), (n.astype(float), k.astype(float))
    frame = pl.DataFrame({"n": n, "k": k})
    chunked = pl.concat([part.clone() for part in frame.iter_slices(100_000)], rechunk=False)
    numpy, solve = "NumPy's `n + k, n - k`", "`solve`, two int64 arrays"
    cases: dict[str, tuple[Work, str]] = {
        solve: (lambda: hideseek.solve(n, k), numpy),
        "`solve`, the columns of one array": (lambda: hideseek.solve(*pairs.T), numpy),
        "`solve`, two float64 arrays": (lambda: hideseek.solve(*floats), numpy),
        "`append`, Polars": (lambda: hideseek.append(frame), solve),
        "`append`, Polars in chunks of 100,000": (lambda: hideseek.append(chunked), solve),
    }
    timers = {numpy: timer(lambda: (n + k, n - k))}
    for name, (work, _) in cases.items():
        check(name, work(), n, k)
        timers[name] = timer(work)
    times = medians(timers, rounds)

    print_header("Work", "Time", "Baseline", "Time", "Ratio", "Memory beyond the results")
    for name, (work, baseline) in cases.items():
        ours, theirs = times[name], times[baseline]
        ratio = f"{ours / theirs:.2f}x its time"
        beyond = max(0, peak_bytes(work) - n.nbytes - k.nbytes) / MIB
        print_row(name, duration(ours), baseline, duration(theirs), ratio, f"{beyond:.1f} MiB")


def scalar_timer(moves: str) -> Timer:
    solver = hideseek.Solver(moves=moves)
    queries = np.random.default_rng(2).integers(0, 100_001, (SCALAR_CALLS, 2)).tolist()
    if any(
        solver.solve(n, k) != hideseek.solve(n, k, moves=moves, engine="bfs")
        for n, k in queries[:20]
    ):
        raise SystemExit(f"a scalar call under {moves} and BFS disagree")

    def run() -> None:
        for n, k in queries:
            solver.solve(n, k)

    return lambda: timeit.timeit(run, number=1) / SCALAR_CALLS


def scalars(rounds: int) -> None:
    times = medians({moves: scalar_timer(moves) for moves in ("+1,-1,*2", JUMPS)}, rounds)
    print_header("Work", "Time")
    for moves, seconds in times.items():
        print_row(f"one scalar `Solver.solve`, `{moves}`", duration(seconds))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=20_000_000, help="how many pairs")
    parser.add_argument("--rounds", type=int, default=11)
    arguments = parser.parse_args()
    batches(arguments.count, arguments.rounds)
    scalars(arguments.rounds)


if __name__ == "__main__":
    main()

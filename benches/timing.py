"""What the benchmark scripts share: building, timing whole processes, and printing tables."""

import json
import os
import statistics
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

Timer = Callable[[], float]
Command = Sequence[str | Path]


def build(*arguments: str, target: str) -> Path:
    """Runs cargo, and returns the executable that it made for `target`."""
    command = ["cargo", *arguments, "--message-format=json-render-diagnostics"]
    output = subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout
    messages = (json.loads(line) for line in output.splitlines())
    return next(
        Path(message["executable"])
        for message in messages
        if message.get("executable") and message["target"]["name"] == target
    )


def process(command: Command, output: Path | None = None, stdin: Path | None = None) -> Timer:
    """A timer for one whole process. What it wrote to `output` is deleted off the clock."""

    def run() -> float:
        with open(stdin or os.devnull, "rb") as source:
            start = time.perf_counter()
            subprocess.run(command, check=True, stdin=source, stdout=subprocess.DEVNULL)
            seconds = time.perf_counter() - start
        if output:
            output.unlink()
        return seconds

    return run


def timer(work: Callable[[], object]) -> Timer:
    """A timer for one call. Its result is freed off the clock."""

    def run() -> float:
        start = time.perf_counter()
        result = work()
        seconds = time.perf_counter() - start
        del result
        return seconds

    return run


def warm(timer: Timer) -> float:
    """The second of two runs.

    A virtual machine may hand free memory back to its host within seconds. The first run pays to
    get it again, by an amount that depends on what ran before.
    """
    timer()
    return timer()


def medians(timers: Mapping[str, Timer], rounds: int) -> dict[str, float]:
    """Runs the timers in turn, round after round, so that noise falls on all alike."""
    samples = [{name: warm(timer) for name, timer in timers.items()} for _ in range(rounds)]
    return {name: statistics.median(sample[name] for sample in samples) for name in timers}


def duration(seconds: float) -> str:
    """Three significant digits, in the unit that suits."""
    units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")]
    scale, unit = next((pair for pair in units if seconds >= pair[0] * 0.9995), (1e-9, "ns"))
    return f"{seconds / scale:.3g} {unit}"


def print_row(*cells: object) -> None:
    """Prints one row of a Markdown table."""
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*titles: str) -> None:
    """Starts a Markdown table."""
    print()
    print_row(*titles)
    print_row(*["---"] * len(titles))

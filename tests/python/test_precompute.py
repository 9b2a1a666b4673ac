"""`Solver.precompute` writes what the command writes, whole or not at all."""

import os
from pathlib import Path

import hideseek
import numpy as np
import pytest

RULE = {"moves": "+1,-1,x2,/2", "min": 1, "max": 2000, "avoid": [13]}
FLAGS = "--moves +1,-1,x2,/2 --min 1 --max 2000 --avoid 13"


@pytest.mark.parametrize(
    ("sources", "flags"),
    [
        (None, "--index"),
        (range(1, 10), "--sources 1-9"),
        (np.array([7, 5, 7]), "--sources 5,7"),
        ("3,40-49", "--sources 3,40-49"),
        (5, "--sources 5"),
        ("all", "--sources all"),
    ],
)
def test_the_bytes_are_the_commands(command, sources, flags):
    command(f"precompute {FLAGS} {flags} -o theirs.hst")
    assert hideseek.Solver(**RULE).precompute(Path("ours.hst"), sources) is None
    assert Path("ours.hst").read_bytes() == Path("theirs.hst").read_bytes()


@pytest.mark.parametrize("sources", [None, [0]])
def test_counts_are_exact_whatever_the_modulus(tmp_path, sources):
    hideseek.Solver(moves="+1,+2:2", max=30, modulo=7).precompute(tmp_path / "a.hst", sources)
    assert hideseek.solve(0, 30, tables=tmp_path / "a.hst") == (30, 1_346_269)


@pytest.mark.parametrize(
    ("options", "name", "sources", "error", "message"),
    [
        ({}, "old.hst", [5, 100_001], ValueError, "sources: 100001 is off the board"),
        ({}, "old.hst", [-1], ValueError, "sources = -1 is negative"),
        ({}, "old.hst", range(0), ValueError, "sources is empty"),
        ({}, "new.npy", [5], ValueError, "must end in .hst"),
        ({}, "absent/new.hst", [5], FileNotFoundError, "absent"),
        ({"engine": "bfs"}, "old.hst", None, ValueError, "builds no index"),
        ({"engine": "meet"}, "old.hst", [5], ValueError, "builds no tables"),
        ({"moves": "+1,-1,*2,/3"}, "old.hst", None, ValueError, "no small index; pass sources="),
        ({"max": 10**9}, "old.hst", [5], MemoryError, "pass a larger memory="),
        ({"max": 10**9}, "old.hst", None, MemoryError, "pass a larger memory="),
    ],
)
def test_a_refusal_leaves_the_folder_as_it_was(tmp_path, options, name, sources, error, message):
    (tmp_path / "old.hst").write_text("old")
    with pytest.raises(error, match=message):
        hideseek.Solver(**options).precompute(tmp_path / name, sources)
    assert (os.listdir(tmp_path), (tmp_path / "old.hst").read_text()) == (["old.hst"], "old")


def test_a_solver_does_not_overwrite_its_own_tables(tmp_path):
    hideseek.Solver(max=20).precompute(tmp_path / "a.hst", [5])
    with pytest.raises(ValueError, match="the same file"):
        hideseek.Solver(tables=tmp_path / "a.hst").precompute(tmp_path / "a.hst", [6])


@pytest.mark.parametrize(
    ("options", "sources"),
    [
        ("moves='+1,x*x%99991'", "range(3000)"),
        ("moves='+1,-1,*2,/2', max=2 * 10**6, memory='4GiB'", "None"),
    ],
)
def test_ctrl_c_stops_the_work_and_keeps_the_old_file(run_python, tmp_path, options, sources):
    path = tmp_path / "out" / "old.hst"
    path.parent.mkdir()
    path.write_text("old")
    printed = run_python(f"""
        import os, signal, threading, time
        import hideseek

        solver = hideseek.Solver({options}, threads=1)
        timer = threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT))
        timer.start()
        try:
            solver.precompute({str(path)!r}, {sources})
        except KeyboardInterrupt:
            print("interrupted")
        # Once the work's threads have ended, nothing can still put a file in place.
        while len(os.listdir("/proc/self/task")) > 1:
            time.sleep(0.01)
    """)
    assert (printed, os.listdir(path.parent), path.read_text()) == (
        "interrupted",
        ["old.hst"],
        "old",
    )

"""The module against the command, and the package's command against the one that cargo builds."""

import subprocess
import sysconfig
from pathlib import Path

import hideseek
import numpy as np
import pytest

INSTALLED = Path(sysconfig.get_path("scripts")) / "hideseek"


@pytest.mark.parametrize(
    "options",
    [
        {"max": 100_000},
        {"max": 10**18},
        {"moves": "+1,-1,+7,-7,*3", "max": 10**9},
        {"moves": "-1,/2,/3", "max": 10**18},
        {"moves": "+1,-1,*2:0", "max": 5000, "engine": "bfs"},
        {"moves": "+1,+2:2", "max": 500},
        {"moves": "+1,+2:2", "max": 500, "modulo": 1_000_000_007},
        {"moves": "2x,10x+1,x//3 if x>9", "min": 1, "max": 999, "avoid": "13,40-49"},
    ],
    ids=str,
)
def test_the_answers_are_the_commands(options, binary, random, tmp_path):
    pairs = random.integers(options.get("min", 0), options["max"], (3000, 2), endpoint=True)
    np.save(tmp_path / "queries.npy", pairs)
    flags = [f"--{keyword}={value}" for keyword, value in options.items()]
    command = [binary, "solve", "queries.npy", "-o", "answers.npy", "--quiet", *flags]
    subprocess.run(command, cwd=tmp_path, check=True)
    expected = np.load(tmp_path / "answers.npy")

    solver = hideseek.Solver(**options)
    np.testing.assert_array_equal(np.stack(solver.solve(*pairs.T), axis=1), expected)
    np.testing.assert_array_equal([solver.solve(n, k) for n, k in pairs[:200]], expected[:200])


def test_the_installed_command_is_the_native_program(binary):
    assert INSTALLED.read_bytes() == binary.read_bytes()
    printed = subprocess.check_output([INSTALLED, "--version"], text=True)
    assert printed == f"hideseek {hideseek.__version__}\n"

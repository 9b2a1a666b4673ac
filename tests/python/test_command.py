"""The module against the command, and the package's command against the one that cargo builds."""

import os
import signal
import subprocess
import sys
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


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("hideseek --version", 0),
        ("hideseek solve --help", 0),
        ("hideseek completions bash", 0),
        ("hideseek query 5 17", 0),
        ("hideseek generate --count 50k --to bin32 | hideseek solve --from bin32", 0),
        ("hideseek generate --count 1M | head -n 3", 0),
        ("echo 5 17 > $'\\xff.txt'; hideseek solve $'\\xff.txt'", 0),
        ("echo 0 99 | hideseek solve --moves +1,+2:2 -o out.csv 2>&- >&-; cat out.csv", 0),
        ("echo 5 200000 | hideseek solve", 1),
        ("hideseek query 5 17 > /dev/full", 1),
        ("ulimit -f 1; hideseek generate --count 9k -o out.csv", 1),
        ("hideseek", 2),
        ("hideseek solve --max", 2),
    ],
)
def test_both_commands_behave_alike(line, code, binary, tmp_path):
    outcomes = []
    for program in (binary, INSTALLED):
        assert program.exists()
        environment = {**os.environ, "PATH": f"{program.parent}{os.pathsep}{os.defpath}"}
        shell = ["bash", "-o", "pipefail", "-c", line]
        ran = subprocess.run(shell, cwd=tmp_path, env=environment, capture_output=True, check=False)
        outcomes.append((ran.returncode, ran.stdout, ran.stderr))
    assert outcomes[0] == outcomes[1]
    assert outcomes[0][0] == code


def test_the_module_runs_as_the_command(binary):
    arguments = ["solve", "--help"]
    printed = subprocess.check_output([sys.executable, "-m", "hideseek", *arguments])
    assert printed == subprocess.check_output([binary, *arguments])


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_command_and_leaves_no_file(number, tmp_path):
    command = [INSTALLED, "solve", "-o", "answers.csv"]
    with subprocess.Popen(
        command,
        cwd=tmp_path,
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        # A test run in the background of a shell would hand on an ignored SIGINT.
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),  # noqa: PLW1509
    ) as process:
        # This is far more than a pipe holds, so the command is at work once it is written.
        process.stdin.write(b"5,17\n" * 2_000_000)
        process.stdin.flush()
        process.send_signal(number)
        assert process.wait(60) == -number
        assert process.stderr.read() == b""
    assert list(tmp_path.iterdir()) == []

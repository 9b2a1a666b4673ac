"""What the tests share. They run against the installed package; tests/run installs it."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture
def random():
    return np.random.default_rng(1697)


@pytest.fixture(scope="session")
def repository():
    return ROOT


@pytest.fixture(scope="session")
def binary():
    """The command as cargo builds it."""
    path = ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "debug" / "hideseek"
    assert path.exists(), "run `cargo build` first"
    return path


@pytest.fixture
def run_python(tmp_path):
    """Runs a program in an interpreter of its own, and returns what it printed."""

    def run(program):
        script = tmp_path / "program.py"
        script.write_text(textwrap.dedent(program))
        return subprocess.check_output([sys.executable, script], text=True, timeout=120).strip()

    return run


@pytest.fixture
def command(binary, tmp_path, monkeypatch):
    """Runs the command in an empty directory. Returns its output, and its error if it is to fail."""
    monkeypatch.chdir(tmp_path)

    def run(arguments, stdin=b"", code=0):
        words = [binary, *arguments.split()]
        ran = subprocess.run(words, input=stdin, capture_output=True, check=False)
        assert ran.returncode == code, ran.stderr.decode()
        return (ran.stdout + ran.stderr if code else ran.stdout).decode()

    return run

"""The released Python package, and the files that its command exchanges with other programs.

These files are frozen, and are never edited to fit: see ../main.rs. They run against the installed
package, which tests/run installs.
"""

import subprocess
import sysconfig
from pathlib import Path

import pytest


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Runs the installed command in an empty working directory, and checks its exit code."""
    monkeypatch.chdir(tmp_path)
    program = Path(sysconfig.get_path("scripts")) / "hideseek"

    def run(arguments, code=0):
        words = [program, *arguments.split()]
        ran = subprocess.run(words, capture_output=True, text=True, check=False)
        assert ran.returncode == code, ran.stderr
        return ran

    return run


@pytest.fixture
def table_file():
    """Tables from 0, 1, 5 and 100 under the default moves on 0..=100."""
    return Path(__file__).resolve().parents[1] / "fixtures" / "version-1.hst"

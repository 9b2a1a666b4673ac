"""Runs the Spark job in local mode on awkward input: spark_cases.py PATH_TO_HIDESEEK [JOB]."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

ANSWERS = ["1,2,1,2", "5,17,4,2"]


def run_job(parts: dict[str, str], *flags: str) -> list[str] | None:
    """The sorted answers, or None if the job failed. Only the first may write _SUCCESS."""
    with tempfile.TemporaryDirectory() as directory:
        queries, answers = Path(directory, "queries"), Path(directory, "answers")
        for name, text in parts.items():
            (queries / name).parent.mkdir(parents=True, exist_ok=True)
            (queries / name).write_text(text)
        environment = os.environ | {
            "PATH": os.pathsep.join([str(HIDESEEK.parent), os.environ["PATH"]]),
            "PYSPARK_PYTHON": sys.executable,
            "PYSPARK_SUBMIT_ARGS": "--master local[1] --conf spark.ui.enabled=false pyspark-shell",
            "SPARK_LOCAL_IP": "127.0.0.1",
        }
        command = [sys.executable, JOB, queries, answers, *flags]
        ran = subprocess.run(
            command, cwd=directory, env=environment, capture_output=True, check=False
        )
        assert (answers / "_SUCCESS").exists() == (ran.returncode == 0), ran.stderr
        if ran.returncode != 0:
            return None
        lines = [part.read_text().splitlines() for part in answers.glob("part-*")]
        return sorted(line for part in lines for line in part)


def main() -> None:
    by_path = ["--hideseek", str(HIDESEEK)]
    two_orders = {"a.csv": "n,k\n5,17\n", "b [50%].csv": ",k,n\n0,2,1\n", "empty.csv": ""}
    quoted = {"a.csv": 'n,k,note\n5,17,"see\n3,7,below"\n1,2,"C:\\"\n'}
    by_source = {"n=5/a.csv": "k\n17\n", "n=1/a.csv": "k\n2\n"}
    cases = [
        ("the program is found on PATH", {"a.csv": "n,k\n5,17\n1,2\n"}, [], ANSWERS),
        ("each part is read by its own header", two_orders, by_path, ANSWERS),
        ("a quoted line break starts no row", quoted, by_path, ANSWERS),
        ("directories may give a column", by_source, by_path, ANSWERS),
        ("a row of the wrong width fails", {"a.csv": "n,k,id\n5,1,000,a\n"}, by_path, None),
        ("an unclosed quote fails", {"a.csv": 'n,k,note\n5,17,"see\n1,2,b\n'}, by_path, None),
    ]
    failed = False
    for name, parts, flags, expected in cases:
        got = run_job(parts, *flags)
        print(f"{name}: {'ok' if got == expected else f'expected {expected}, got {got}'}")
        failed |= got != expected
    sys.exit(failed)


if __name__ == "__main__":
    HIDESEEK = Path(sys.argv[1]).resolve()
    DEFAULT_JOB = Path(__file__).parents[1] / "docs" / "spark_job.py"
    JOB = Path(sys.argv[2] if len(sys.argv) > 2 else DEFAULT_JOB).resolve()
    main()

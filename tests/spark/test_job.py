"""docs/spark_job.py on awkward input."""

import csv
import gzip
import os
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

JOB = Path(__file__).resolve().parents[2] / "docs" / "spark_job.py"
ANSWERS = ["1,2,1,2", "5,17,4,2"]
FIRST, SECOND = "n,k\n5,17\n", "n,k\n1,2\n"


@pytest.fixture
def job(spark, tmp_path):
    """Writes parts into `queries`, and returns the job's sorted answers."""
    # Loaded like this, its functions reach the workers by value, as a script's do.
    script = runpy.run_path(str(JOB))

    def run(parts, *flags, path="queries"):
        write(tmp_path / "queries", parts)
        words = [tmp_path / path, tmp_path / "answers", *flags]
        script["run"](spark, script["parse_arguments"](list(map(str, words))))
        return answers(tmp_path / "answers")

    return run


def write(folder, parts):
    for name, text in parts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        data = text.encode()
        (folder / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)


def answers(folder):
    assert (folder / "_SUCCESS").exists()
    return sorted(line for part in folder.glob("part-*") for line in part.read_text().splitlines())


def test_it_runs_as_a_script_with_the_flags_of_solve(tmp_path):
    write(tmp_path, {"queries.csv": "n,k\n5,17\n16,4\n"})
    (tmp_path / "elsewhere").symlink_to(Path(sys.executable).with_name("hideseek"))
    environment = os.environ | {
        "PYSPARK_PYTHON": sys.executable,
        "PYSPARK_SUBMIT_ARGS": "--master local[1] --conf spark.ui.enabled=false pyspark-shell",
        "SPARK_LOCAL_IP": "127.0.0.1",
    }
    flags = ["--partitions", "3", "--hideseek", tmp_path / "elsewhere", "--moves", "+1,-1,x2,/2"]
    command = [sys.executable, JOB, "queries.csv", "answers", *flags]
    subprocess.run(command, cwd=tmp_path, env=environment, check=True)
    assert answers(tmp_path / "answers") == ["16,4,2,1", "5,17,4,2"]


GOOD = {
    "two orders": {"a.csv": FIRST, "b [50%].csv": ",k,n\n0,2,1\n", "empty.csv": ""},
    "quoted line break": {"a.csv": 'n,k,note\n5,17,"see\n3,7,below"\n1,2,"C:\\"\n'},
    "folders give n": {"n=5/a.csv": "k\n17\n", "more/N=1/_a.csv": "k\n2\n"},
}


@pytest.mark.parametrize("case", GOOD)
def test_each_part_is_read_by_its_own_header(job, case):
    assert job(GOOD[case]) == ANSWERS


def test_a_folder_has_the_parts_that_solve_finds(job, tmp_path):
    data = ["a.csv", "2024/01/a.csv", "_b.csv", "_old/a.csv", "_old/_c [1].csv.gz"]
    others = ["_SUCCESS", "_started_1", "_committed_1", "~$a.csv", ".a.csv", ".git/a.csv"]
    parts = {name: f"n,k\n{n},17\n" for n, name in enumerate(data + others)}
    write(tmp_path, {"queries/a.csv": "", "outside.csv": FIRST})
    for link, target in {"0.csv": "a.csv", "loop": ".", "up": "..", "z": "../outside.csv"}.items():
        (tmp_path / "queries" / link).symlink_to(target)
    answered = job(parts)
    solved = subprocess.check_output(["hideseek", "solve", tmp_path / "queries", "--omit-header"])
    assert answered == sorted(solved.decode().splitlines())
    assert len(answered) == len(data) + 1
    assert sorted(os.listdir(tmp_path)) == ["answers", "outside.csv", "queries"]


def test_a_pattern_chooses_parts(job):
    parts = {"a.csv": FIRST, "b.csv": SECOND, "notes.txt": "n,k\n3,4\n"}
    assert job(parts, path="queries/*.csv") == ANSWERS


BAD = {
    "MALFORMED_RECORD|FAILED_READ_FILE": {"a.csv": "n,k,id\n5,1,000,a\n"},
    "a.csv has a quote without a partner": {"a.csv": 'n,k,note\n5,17,"see\n1,2,b\n'},
    "`200000` is off the board": {"a.csv": "n,k\n5,200000\n"},
    "b.csv has no column n": {"n=5/a.csv": "k\n17\n", "b.csv": "k\n2\n"},
    "_temporary: .* has not finished": {"a.csv": FIRST, "sub/_temporary/b.csv": SECOND},
    "_started_7: .* has not finished": {"a.csv": FIRST, "_started_7": ""},
    "_delta_log is a transaction log": {"a.csv": FIRST, "_delta_log/0.json": "{}"},
    "no parts to read": {"_SUCCESS": ""},
}


@pytest.mark.parametrize("message", BAD)
def test_bad_input_fails_the_job(job, tmp_path, message):
    with pytest.raises((Exception, SystemExit), match=message):
        job(BAD[message])
    assert not (tmp_path / "answers" / "_SUCCESS").exists()


def test_one_log_has_the_rejects_of_every_task(job, tmp_path):
    good = "".join(f"{n},{n}\n" for n in range(12))
    parts = {
        "a b.csv": "n,k\n" + good + "".join(f"{n},a{n}\n" for n in range(12)),
        "_c.csv": 'n,k\n3,"1\n000"\n3,\n' + good,
    }
    log = tmp_path / "rejects.csv"
    flags = ["--partitions", 3, "--rejects", log, "--max-rejects", 14]
    assert job(parts, *flags) == sorted([f"{n},{n},0,1" for n in range(12)] * 2)
    rejects = list(csv.DictReader(log.read_text().splitlines()))
    expected = [("a b.csv", f'"{n}","a{n}"') for n in range(12)]
    expected += [("_c.csv", r'"3","1\n000"'), ("_c.csv", '"3","missing"')]
    assert sorted((Path(row["file"]).name, row["text"]) for row in rejects) == sorted(expected)
    assert all("(K)" in row["reason"] for row in rejects)


def test_the_limit_on_rejects_is_for_the_whole_job(job, tmp_path):
    parts = {"a.csv": "n,k\n" + "".join(f"{n},x\n" for n in range(12))}
    with pytest.raises(SystemExit, match="12 bad rows, and --max-rejects is 11"):
        job(parts, "--partitions", 3, "--rejects", tmp_path / "log.csv", "--max-rejects", 11)
    assert os.listdir(tmp_path) == ["queries"]
    with pytest.raises(SystemExit, match="is a part of the input"):
        job(parts, "--rejects", tmp_path / "queries" / "a.csv")

"""Exchanges files with pandas, Polars and DuckDB, each writing with its defaults."""

import datetime as dt
import os
import subprocess
from decimal import Decimal
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from polars.testing import assert_frame_equal

ROOT = Path(__file__).resolve().parents[2]
HIDESEEK = ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "debug" / "hideseek"
N, K = [5, 0, 1, 1000], [17, 100, 2, 0]
STEPS, WAYS = [4, 9, 1, 1000], [2, 2, 2, 1]
ANSWERS = "n,k,steps,ways\n" + "".join(
    f"{n},{k},{steps},{ways}\n" for n, k, steps, ways in zip(N, K, STEPS, WAYS, strict=True)
)
OUTPUTS = ["a.parquet", "a.arrow", "a.feather", "a.arrows"]


@pytest.fixture(autouse=True)
def in_empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(arguments, stdin=b"", code=0):
    """What hideseek prints: its output, or if it is to fail, its output and its error."""
    ran = subprocess.run(
        [HIDESEEK, *arguments.split()], input=stdin, capture_output=True, check=False
    )
    assert ran.returncode == code, ran.stderr.decode()
    return (ran.stdout + ran.stderr if code else ran.stdout).decode()


def read_arrow(name):
    if name.endswith(".parquet"):
        return pq.read_table(name)
    return (pa.ipc.open_stream if name.endswith(".arrows") else pa.ipc.open_file)(name).read_all()


def read_polars(name):
    readers = {".parquet": pl.read_parquet, ".arrows": pl.read_ipc_stream}
    return readers.get(Path(name).suffix, pl.read_ipc)(name)


WRITERS = {
    "pandas.parquet": lambda table, name: table.to_pandas().to_parquet(name),
    "pandas.feather": lambda table, name: table.to_pandas().to_feather(name),
    "pandas.xlsx": lambda table, name: table.to_pandas().to_excel(name),
    "polars.parquet": lambda table, name: pl.DataFrame(table).write_parquet(name),
    "polars.arrow": lambda table, name: pl.DataFrame(table).write_ipc(name),
    "polars.arrows": lambda table, name: pl.DataFrame(table).write_ipc_stream(name),
    "sink.arrow": lambda table, name: pl.LazyFrame(table).sink_ipc(name),
    "zstd.arrow": lambda table, name: pl.DataFrame(table).write_ipc(name, compression="zstd"),
    "duckdb.parquet": lambda table, name: duckdb.from_arrow(table).write_parquet(name),
    "gzip.parquet": lambda table, name: pq.write_table(table, name, compression="gzip"),
    "brotli.parquet": lambda table, name: pq.write_table(table, name, compression="brotli"),
    "lz4.parquet": lambda table, name: pq.write_table(table, name, compression="lz4"),
}


@pytest.mark.parametrize("name", WRITERS)
def test_files_of_each_peer_are_read_by_name_and_from_a_pipe(name):
    WRITERS[name](pa.table({"Target": K, "note": list("abcd"), "source": N}), name)
    assert run(f"solve {name}") == ANSWERS
    assert run("solve", stdin=Path(name).read_bytes()) == ANSWERS
    assert run(f"solve {name} --keep note --fields steps") == "note,steps\na,4\nb,9\nc,1\nd,1000\n"


@pytest.mark.parametrize("name", WRITERS)
def test_answers_of_each_peer_are_graded(name):
    Path("q.csv").write_text(ANSWERS)
    WRITERS[name](pa.table({"ways": WAYS, "steps": [4, 9.5, 1, 1000]}), name)
    report = run(f"check q.csv {name}", code=1)
    assert "got steps=`9.5`" in report
    assert "3 right, 1 wrong" in report


@pytest.mark.parametrize("name", ["q.parquet", "q.arrow"])
@pytest.mark.parametrize(
    "dtype",
    [pl.Int16, pl.UInt64, pl.Float32, pl.Float64, pl.Decimal(20, 3), pl.String, pl.Categorical],
    ids=str,
)
def test_positions_of_any_type(name, dtype):
    frame = pl.DataFrame({"n": N, "k": K}).cast(pl.String).cast(dtype)
    (frame.write_parquet if name == "q.parquet" else frame.write_ipc)(name)
    assert run(f"solve {name}") == ANSWERS


@pytest.mark.parametrize("name", OUTPUTS)
def test_output_is_read_by_each_peer(name):
    run("generate --count 300k -o q.csv")
    run("solve q.csv -o a.csv")
    run(f"solve q.csv -o {name}")
    expected = pl.read_csv("a.csv").cast(pl.Int32)
    assert_frame_equal(read_polars(name), expected)
    if name.endswith(".parquet"):
        frame, relation = pd.read_parquet(name), duckdb.read_parquet(name)
    else:
        table = read_arrow(name)
        frame = table.to_pandas() if name.endswith(".arrows") else pd.read_feather(name)
        relation = duckdb.from_arrow(table)
    pd.testing.assert_frame_equal(frame, expected.to_pandas())
    assert_frame_equal(relation.pl(), expected)


@pytest.mark.parametrize("name", OUTPUTS)
def test_no_rows_keep_their_columns(name):
    run(f"solve -o {name}", stdin=b"n,k\n")
    assert read_polars(name).shape == (0, 4)
    assert run(f"solve {name}") == "n,k,steps,ways\n"


def varied_frame():
    return pl.DataFrame(
        {
            "text": ["a", None, "longer than a view holds", "é"],
            "n": [5, 0, None, 1000],
            "list": [[1, 2], None, [], [None]],
            "struct": [{"a": 1, "b": ["longer than a view holds"]}, None, {"a": None}, {"a": 2}],
            "k": K,
            "when": [dt.datetime(2024, 3, day, 12) for day in range(1, 5)],
            "price": [Decimal("1.50"), None, Decimal("-2.25"), Decimal(0)],
            "bytes": [b"\xff", b"", None, b"x" * 20],
            "flag": [True, None, False, True],
            "tag": pl.Series(["x", "y", None, "x"], dtype=pl.Categorical),
            "size": pl.Series(["L", "S", "S", None], dtype=pl.Enum(["S", "M", "L"])),
            "tags": pl.Series([["u"], [], None, ["v", "u"]], dtype=pl.List(pl.Categorical)),
            "pair": pl.Series([[1.5, 2.0]] * 4, dtype=pl.Array(pl.Float32, 2)),
        }
    ).with_columns(pl.col("when").dt.replace_time_zone("Europe/Paris"))


@pytest.mark.parametrize("source", ["q.parquet", "q.arrow"])
@pytest.mark.parametrize("name", OUTPUTS)
def test_append_returns_a_polars_frame_whole(source, name):
    frame = varied_frame()
    (frame.write_parquet if source == "q.parquet" else frame.write_ipc)(source)
    run(f"solve {source} --append -o {name}")
    steps = pl.Series([4, 9, None, 1000], dtype=pl.Int32)
    ways = pl.Series([2, 2, None, 1], dtype=pl.Int32)
    assert_frame_equal(read_polars(name), frame.with_columns(steps=steps, ways=ways))
    read_arrow(name).validate(full=True)


@pytest.mark.parametrize("name", ["a.parquet", "a.feather"])
def test_append_returns_a_pandas_frame_with_its_index(name):
    sizes = pd.Categorical(["L", "S", "S", "M"], categories=["S", "M", "L"], ordered=True)
    columns = {"n": N, "k": pd.array(K, dtype="Int64"), "size": sizes, "steps": list("abcd")}
    frame = pd.DataFrame(columns, index=pd.Index([7, 3, 9, 1], name="id"))
    frame.to_parquet("q.parquet")
    run(f"solve q.parquet --append -o {name}")
    expected = frame.assign(steps_1=np.int32(STEPS), ways=np.int32(WAYS))
    if name == "a.parquet":
        expected["size"] = pd.Categorical(sizes, categories=["L", "S", "M"], ordered=False)
    pd.testing.assert_frame_equal(read_arrow(name).to_pandas(), expected)


def test_append_returns_a_duckdb_table_whole():
    duckdb.sql(
        """SELECT 5 n, 17 k, uuid() id, MAP {'a': [1]} m, '{"a":1}'::JSON j, TIME '12:00' t,
        DATE '2024-01-01' d, TIMESTAMPTZ '2024-01-01 12:00+00' z, 1.5::DECIMAL(4,1) p,
        INTERVAL '3 days 4 hours' i, TIMETZ '12:00:00+00' tz"""
    ).write_parquet("q.parquet")
    run("solve q.parquet --append -o a.parquet")
    ours, theirs = duckdb.sql("FROM 'a.parquet'"), duckdb.sql("SELECT *, 4, 2 FROM 'q.parquet'")
    assert ours.types == theirs.types
    assert ours.except_(theirs).count("*").fetchall() == [(0,)]
    assert len(ours) == 1


@pytest.mark.parametrize("name", ["a.parquet", "a.feather"])
def test_bytes_do_not_depend_on_threads_engine_or_spilling(name):
    rows = 140_000
    random = np.random.default_rng(1)
    frame = varied_frame()[random.integers(4, size=rows)].select("text", "struct", "tags", "flag")
    n, k = (pl.Series(random.integers(2001, size=rows)) for _ in "nk")
    frame = frame.with_columns(n=n.scatter(range(3, rows, 999), None), k=k)
    frame.write_parquet("q.parquet", row_group_size=50_000)
    outputs = set()
    for flags in ["--threads 1", "--threads 3", "--engine bfs --memory 48M"]:
        command = f"solve q.parquet --append --max 1990 --rejects r.csv --stats {flags} -o {name}"
        stats = subprocess.run([HIDESEEK, *command.split()], capture_output=True, check=True).stderr
        assert (b"spilled" in stats) == ("--memory" in flags)
        outputs.add(Path(name).read_bytes())
    assert len(outputs) == 1
    good = frame.filter(pl.max_horizontal("n", "k") <= 1990)
    assert_frame_equal(read_polars(name).drop("steps", "ways"), good)


def test_columns_become_text_and_text_becomes_columns():
    varied_frame().head(1).select("n", "k", "when", "price", "list", "tag").write_ipc("q.arrow")
    row = '5,17,2024-03-01T11:00:00Z,1.50,"[1, 2]",x,4,2'
    assert run("solve q.arrow --append").splitlines()[1] == row
    run("solve --append -o a.parquet", stdin=b"id,n,k\n007,5,17\n,,2\n")
    assert pl.read_parquet("a.parquet").rows() == [
        ("007", 5, 17, 4, 2),
        (None, None, 2, None, None),
    ]


def test_parts_take_the_types_of_the_first_unless_a_value_would_change():
    pl.DataFrame({"n": [5], "k": [17], "id": [1]}).write_parquet("1.parquet")
    pl.DataFrame({"id": [2.0], "k": [2], "n": [1]}).write_ipc("2.arrow")
    Path("3.csv").write_text("k,n,id\n0,1000,3\n")
    run("solve 1.parquet 2.arrow 3.csv --append --fields file,steps -o a.parquet")
    rows = [(5, 17, 1, "1.parquet", 4), (1, 2, 2, "2.arrow", 1), (1000, 0, 3, "3.csv", 1000)]
    assert pl.read_parquet("a.parquet").rows() == rows
    pl.DataFrame({"id": [2.5], "k": [2], "n": [1]}).write_ipc("2.arrow")
    assert "2.arrow: column `id`" in run("solve 1.parquet 2.arrow --append -o a.parquet", code=1)


def save_column(name, values, **options):
    pq.write_table(
        pa.table({"n": [5] * len(values), "k": [17] * len(values), "c": values}), name, **options
    )


def test_spark_times_do_not_wrap():
    times = [dt.datetime(9999, 12, 31), dt.datetime(1, 1, 1, 0, 0, 0, 7)]
    save_column("q.parquet", [times], use_deprecated_int96_timestamps=True, store_schema=False)
    run("solve q.parquet --append -o a.parquet")
    assert pq.read_table("a.parquet")["c"].to_pylist() == [times]


@pytest.mark.parametrize(
    ("value", "dtype"),
    [
        (dt.datetime(2024, 1, 2, 3), pa.timestamp("s")),
        (dt.date(2024, 1, 2), pa.date64()),
        (dt.time(1, 2, 3), pa.time32("s")),
    ],
)
def test_times_that_parquet_lacks_stay_times(value, dtype):
    table = pa.table({"n": [5], "k": [17], "c": pa.array([value], dtype)})
    with pa.ipc.new_file("q.arrow", table.schema) as file:
        file.write(table)
    run("solve q.arrow --append -o a.parquet")
    assert pq.read_table("a.parquet")["c"].to_pylist() == [value]
    assert duckdb.sql("SELECT c FROM 'a.parquet'").fetchall() == [(value,)]


@pytest.mark.parametrize(
    ("value", "output", "reason"),
    [
        ("[INTERVAL 14 MONTH]", "a.parquet", "an interval of months"),
        ("INTERVAL 600 HOUR", "a.csv", "more than 596 hours"),
        ("'infinity'::DATE", "a.csv", "column `c` has a value that cannot be written as text"),
    ],
)
def test_a_value_that_cannot_be_copied_is_refused(value, output, reason):
    duckdb.sql(f"SELECT 5 n, 17 k, {value} c").write_parquet("q.parquet")
    assert reason in run(f"solve q.parquet --append -o {output}", code=1)
    assert run("solve q.parquet --fields steps") == "steps\n4\n"


def test_what_is_not_supported_is_named():
    pl.DataFrame({"n": N, "k": K}, schema_overrides={"k": pl.Int128}).write_ipc("q.arrow")
    assert "a type that cannot be read" in run("solve q.arrow", code=1)


@pytest.mark.parametrize(
    ("first", "later"),
    [
        (pl.Series([5]), pl.Series([dt.datetime(2024, 1, 1)])),
        (pl.Series([dt.datetime(2024, 1, 1)]), pl.Series([5])),
        (pl.Series([{"a": 1, "b": 2}]), pl.Series([{"x": 1, "y": 2}])),
        (pl.Series(["a"], dtype=pl.Enum(["a"])), pl.Series(["c"], dtype=pl.Enum(["c"]))),
        (pl.Series([0.5]), pl.Series([2**53 + 1])),
    ],
)
def test_a_later_part_keeps_its_meaning_or_is_refused(first, later):
    pl.DataFrame({"n": [5], "k": [17], "c": first}).write_parquet("1.parquet")
    frame = pl.DataFrame({"n": [5], "k": [17], "c": later})
    frame.write_parquet("2.parquet")
    assert "2.parquet: column `c`" in run("solve 1.parquet 2.parquet --append -o a.parquet", code=1)
    if later.dtype != pl.Struct:
        frame.write_csv("2.csv")
        assert "2.csv: column `c`" in run("solve 1.parquet 2.csv --append -o a.parquet", code=1)


def test_parts_may_have_more_categories_together_than_either():
    tags = [f"tag {number}" for number in range(200)]
    for part in range(2):
        pd.DataFrame({"n": 5, "k": 17, "c": pd.Categorical(tags[part::2])}).to_parquet(
            f"{part}.parquet"
        )
    run("solve 0.parquet 1.parquet --append -o a.parquet")
    assert list(pd.read_parquet("a.parquet")["c"]) == tags[::2] + tags[1::2]
    assert "write Parquet" in run("solve 0.parquet 1.parquet --append -o a.arrow", code=1)


@pytest.mark.parametrize(
    "values", [[True, False], pd.date_range("2024", periods=2, tz="Europe/Paris")]
)
@pytest.mark.parametrize("source", ["q.parquet", "q.feather"])
def test_categories_need_not_be_text(values, source):
    frame = pd.DataFrame({"n": 5, "k": 17, "c": pd.Categorical(values)})
    (frame.to_parquet if source == "q.parquet" else frame.to_feather)(source)
    run(f"solve {source} --append -o a.feather")
    assert read_arrow("a.feather")["c"].to_pylist() == list(values)


def test_a_pandas_index_is_no_position_unless_it_is_named_so():
    frame = pd.DataFrame(np.array([N, K]).T, index=[7, 3, 9, 1])
    frame.to_parquet("q.parquet")
    run("solve q.parquet --append -o a.parquet")
    assert pd.read_parquet("a.parquet")["steps"].to_dict() == dict(
        zip(frame.index, STEPS, strict=True)
    )
    frame[[0]].to_parquet("q.parquet")
    assert "no two columns" in run("solve q.parquet", code=1)
    assert run("convert q.parquet --target 1 --to judge --count-line").startswith("4\n5 1\n")
    pd.DataFrame({"n": N, "k": K}).set_index("n").to_parquet("q.parquet")
    assert run("solve q.parquet") == ANSWERS

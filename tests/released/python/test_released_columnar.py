"""The command on Parquet and Arrow files that pyarrow, pandas, Polars and DuckDB write and read."""

from datetime import date
from decimal import Decimal
from pathlib import Path

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

ANSWERS = {"n": [5, 100], "k": [17, 0], "steps": [4, 100], "ways": [2, 1]}
QUERIES = {"n": [5, 100], "k": [17, 0]}

both_formats = pytest.mark.parametrize("suffix", ["parquet", "arrow"])


def write(columns, name):
    table = pa.table(columns)
    if name.endswith(".parquet"):
        pq.write_table(table, name)
    else:
        with pa.ipc.new_file(name, table.schema) as writer:
            writer.write_table(table)


def read(name):
    if name.endswith(".parquet"):
        return pq.read_table(name)
    return (pa.ipc.open_stream if name.endswith(".arrows") else pa.ipc.open_file)(name).read_all()


@pytest.mark.parametrize("suffix", ["parquet", "arrow", "feather", "arrows"])
def test_answers_have_the_types_of_npy(command, suffix):
    Path("q.csv").write_text("5,17\n100,0\n")
    for flags, kind in [("", "int32"), ("--max 1e18", "int64"), ("--moves +1,-1,x2,x9", "int64")]:
        command(f"solve q.csv {flags} -o a.{suffix}")
        table = read(f"a.{suffix}")
        assert list(table.to_pydict().items()) == list(ANSWERS.items())
        assert set(map(str, table.schema.types)) == {kind}
    Path("q.csv").write_text("n,k\n")
    command(f"solve q.csv -o empty.{suffix}")
    assert read(f"empty.{suffix}").to_pydict() == {name: [] for name in ANSWERS}


def test_feather_is_compressed_and_parquet_is_in_groups(command):
    Path("q.csv").write_text("5,17\n" * 140_000)
    for suffix in ["parquet", "arrow", "feather"]:
        command(f"solve q.csv -o a.{suffix}")
    assert Path("a.feather").stat().st_size < Path("a.arrow").stat().st_size / 10
    assert read("a.feather").equals(read("a.arrow"))
    group = pq.read_metadata("a.parquet").row_group(0)
    assert (group.num_rows, group.column(0).compression) == (131_072, "SNAPPY")


@both_formats
def test_n_and_k_may_have_any_type_of_number_or_string(command, suffix):
    kinds = "int8 uint8 int16 uint16 int32 uint32 int64 uint64 float16 float32 float64"
    kinds += " string large_string string_view"
    n = pa.array([5, 100], pa.int8())
    columns = [n.cast(kind) for kind in [*kinds.split(), pa.decimal128(9, 2), pa.decimal256(40, 0)]]
    for column in [*columns, n.dictionary_encode(), n.cast("string").dictionary_encode()]:
        write({"k": [17, 0], "n": column}, f"q.{suffix}")
        assert command(f"convert q.{suffix}").stdout == "n,k\n5,17\n100,0\n", column.type


@both_formats
def test_a_value_that_is_no_position_is_a_bad_record(command, suffix):
    for n in [[5, -1], [5, 0.5], [5, 2.0**53], ["5", "x"], [Decimal(5), Decimal("0.5")]]:
        write({"n": n, "k": [17, 0]}, f"q.{suffix}")
        assert "record 2" in command(f"solve q.{suffix} --max 1e18 --append", code=1).stderr


@both_formats
@pytest.mark.parametrize("null", [None, float("nan")])
def test_a_null_is_a_bad_record_unless_answers_are_appended(command, suffix, null):
    write({"n": [5, null], "k": [17, 0]}, f"q.{suffix}")
    assert "record 2" in command(f"solve q.{suffix}", code=1).stderr
    command(f"solve q.{suffix} --append -o a.{suffix}")
    assert read(f"a.{suffix}").select([2, 3]).to_pydict() == {"steps": [4, None], "ways": [2, None]}


@both_formats
@pytest.mark.parametrize("output", ["a.parquet", "a.arrow"])
def test_kept_columns_keep_their_types(command, suffix, output):
    columns = {
        "n": pa.array([5, 100], pa.uint8()),
        "k": [17.0, 0.0],
        "text": ["007", None],
        "flag": [True, False],
        "bytes": [b"\0\xff", b""],
        "day": [date(2024, 1, 31), None],
        "time": pa.array([0, 1], pa.timestamp("us", "Asia/Seoul")),
        "price": [Decimal("1.50"), None],
        "list": [[1, None], []],
        "struct": [{"a": 1, "b": ["x"]}, None],
        "map": pa.array([[("a", 1)], []], pa.map_(pa.string(), pa.int8())),
        "category": pa.array(["b", "a"]).dictionary_encode(),
    }
    write(columns, f"q.{suffix}")
    command(f"solve q.{suffix} --append -o {output}")
    given, table = read(f"q.{suffix}"), read(output)
    assert table.schema.types[:-2] == given.schema.types
    assert table.to_pydict() == {**given.to_pydict(), "steps": [4, 100], "ways": [2, 1]}


@both_formats
def test_kept_columns_become_text(command, suffix):
    columns = {
        "null": pa.array([None], pa.string()),
        "list": [[1, 2]],
        "bytes": [b"\0\xff"],
        "day": [date(2024, 1, 31)],
        "time": pa.array([0], pa.timestamp("us", "Asia/Seoul")),
    }
    write({"n": [5], "k": [17], **columns}, f"q.{suffix}")
    printed = command(f"solve q.{suffix} --append --omit-header").stdout
    assert printed == '5,17,,"[1, 2]",00ff,2024-01-31,1970-01-01T00:00:00Z,4,2\n'


@both_formats
def test_kept_text_becomes_strings(command, suffix):
    Path("q.csv").write_text("id,n,k\n007,5,17\n,1,2\n")
    command(f"solve q.csv --append --fields file,route -o a.{suffix}")
    table = read(f"a.{suffix}")
    assert table.schema.types[1:3] == [pa.int64()] * 2
    assert table.to_pylist() == [
        {"id": "007", "n": 5, "k": 17, "file": "q.csv", "route": "5 4 8 16 17"},
        {"id": None, "n": 1, "k": 2, "file": "q.csv", "route": "1 2"},
    ]
    Path("q.csv").write_bytes(b"id,n,k\n\xff,5,17\n")
    command(f"solve q.csv --append -o a.{suffix}", code=1)


def test_the_first_part_sets_the_types(command):
    write({"id": pa.array([1], pa.int8()), "n": [5], "k": [17]}, "1.parquet")
    write({"k": [0], "n": [100], "id": [2]}, "2.arrow")
    write({"id": [300], "n": [1], "k": [2]}, "3.parquet")
    command("solve 1.parquet 2.arrow --append -o a.parquet")
    assert read("a.parquet").to_pydict() == {"id": [1, 2], **ANSWERS}
    assert read("a.parquet")["id"].type == pa.int8()
    command("solve 1.parquet 3.parquet --append -o a.parquet", code=1)


def test_the_recipe_for_pandas_keeps_the_index(command):
    frame = pd.DataFrame(QUERIES, index=pd.Index(["b", "a"], name="id"))
    frame.to_parquet("q.parquet")
    command("solve q.parquet --append -o a.parquet")
    loaded = pd.read_parquet("a.parquet")
    pd.testing.assert_frame_equal(loaded[["n", "k"]], frame)
    assert loaded.to_dict("list") == ANSWERS


def test_a_pandas_index_is_n_only_by_its_name(command):
    for frame in [
        pd.DataFrame({"k": [17, 0, 2]}, index=pd.Index([5, 100, 1], name="n")),
        pd.DataFrame({"a": [5, 100, 1], "b": [17, 0, 2]}, index=[9, 2, 4]),
    ]:
        frame.to_parquet("q.parquet")
        assert command("convert q.parquet").stdout == "n,k\n5,17\n100,0\n1,2\n"


def test_arrow_keeps_the_order_of_categories(command):
    sizes = pd.Categorical(["large", "small"], ["small", "medium", "large"], ordered=True)
    write(pd.DataFrame({**QUERIES, "size": sizes}), "q.arrow")
    command("solve q.arrow --append -o a.arrow")
    pd.testing.assert_extension_array_equal(read("a.arrow").to_pandas()["size"].array, sizes)


def test_the_recipe_for_polars(command):
    frame = pl.DataFrame({"id": ["a", None], **QUERIES})
    frame.write_parquet("q.parquet")
    frame.write_ipc("q.arrow")
    for suffix, load in [("parquet", pl.read_parquet), ("arrow", pl.read_ipc)]:
        command(f"solve q.{suffix} --append -o a.{suffix}")
        assert load(f"a.{suffix}").to_dict(as_series=False) == {"id": ["a", None], **ANSWERS}


def test_the_recipe_for_duckdb(command):
    connection = duckdb.connect()
    connection.sql("COPY (SELECT 'a' AS id, 5 AS n, 17 AS k) TO 'q.parquet'")
    command("solve q.parquet --append -o a.parquet")
    assert connection.sql("SELECT * FROM 'a.parquet'").fetchall() == [("a", 5, 17, 4, 2)]

"""Partitioned tables, pandas indexes and kept values, as their writers meant them."""

import datetime as dt
import json
import shutil
from pathlib import Path

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

N, K, STEPS = [1, 3, 5, 7], [2, 40, 17, 0], [1, 5, 4, 7]
SPARK_SCHEMA = "org.apache.spark.sql.parquet.row.metadata"


def by_duckdb(options):
    return lambda frame, keys: duckdb.from_df(frame).query(
        "frame", f"COPY frame TO 'd' ({options}, PARTITION_BY ({','.join(keys)}))"
    )


PARTITIONERS = {
    "pandas": lambda frame, keys: frame.to_parquet("d", partition_cols=keys),
    "polars": lambda frame, keys: pl.DataFrame(frame).write_parquet("d", partition_by=keys),
    "duckdb": by_duckdb("FORMAT parquet"),
    "duckdb csv": by_duckdb("FORMAT csv"),
}


@pytest.mark.parametrize("writer", PARTITIONERS)
@pytest.mark.parametrize("keys", [["n"], ["region", "k"], ["region"]], ids="/".join)
def test_a_partitioned_table_comes_back_whole(command, writer, keys):
    frame = pd.DataFrame({"n": N, "k": K, "region": ["a b", "c/é", "007", "x=1%"]})
    PARTITIONERS[writer](frame, keys)
    command("solve d --append --fields steps -o a.parquet")
    loaded = pd.read_parquet("a.parquet").sort_values("n")
    assert loaded.to_dict("list") == frame.assign(steps=STEPS).to_dict("list")


def test_folders_may_hold_both_ends_and_every_column(command):
    pd.DataFrame({"n": [5, 5], "k": [17, 17], "id": [1, 2]}).to_parquet(
        "d", partition_cols=["n", "k"]
    )
    assert command("solve d") == "n,k,steps,ways\n5,17,4,2\n5,17,4,2\n"
    assert command("convert d --columns 1,3") == "n,k\n1,17\n2,17\n"


def test_two_other_columns_are_not_answered(command):
    frame = pd.DataFrame({"order": [9, 8, 6, 4], "n": N, "dest": K})
    frame.to_parquet("d", partition_cols=["n"])
    frame.set_index("n").to_parquet("range.parquet")
    for name in ["d", "range.parquet"]:
        assert "--columns" in command(f"solve {name}", code=1)
        assert command(f"solve {name} --columns n,dest --fields steps") == "steps\n1\n5\n4\n7\n"


def save(table, name):
    if name.endswith(".parquet"):
        return pq.write_table(table, name, row_group_size=3)
    new = pa.ipc.new_stream if name.endswith(".arrows") else pa.ipc.new_file
    with new(name, table.schema) as file:
        file.write_table(table, max_chunksize=3)


@pytest.mark.parametrize("name", ["q.parquet", "q.arrow", "q.arrows"])
def test_a_named_range_is_a_column(command, name):
    table = pa.table(pd.DataFrame({"k": K}, index=pd.RangeIndex(1, 8, 2, name="n")))
    save(table, name)
    assert command(f"solve {name} --fields steps") == "steps\n1\n5\n4\n7\n"
    save(table[1:], name)
    assert "a range of 4 rows" in command(f"solve {name}", code=1)

    frame = pd.DataFrame({"a": N, "b": K}, index=pd.RangeIndex(40, 0, -10, name="id"))
    save(pa.table(frame), name)
    assert command(f"solve {name} --append").splitlines()[:2] == ["a,b,id,steps,ways", "1,2,40,1,2"]
    command(f"solve {name} --append --max 20 --rejects r.csv -o a.parquet")
    steps = pd.read_parquet("a.parquet")["steps"]
    assert (steps.index.name, steps.to_dict()) == ("id", {40: 1, 20: 4, 10: 7})


@pytest.mark.parametrize("dtype", ["Int64", "float64"])
@pytest.mark.parametrize("load", [pd.read_parquet, pd.read_feather])
def test_pandas_reads_answers_with_a_null_as_integers(command, dtype, load):
    pd.DataFrame({"n": pd.Series([0, None], dtype=dtype), "k": 2**60 + 1}).to_parquet("q.parquet")
    command(f"solve q.parquet --append --moves +1 --max 2e18 -o a --to {load.__name__[5:]}")
    steps = load("a")["steps"]
    assert (steps.dtype, steps.tolist()) == ("Int64", [2**60 + 1, pd.NA])


def test_spark_gets_its_instants_and_intervals_back(command):
    types = {"n": "long", "k": "long", "at": "timestamp", "wait": "interval day to second"}
    fields = [{"name": name, "type": kind, "metadata": {}} for name, kind in types.items()]
    row = {"n": [5], "k": [17], "at": [dt.datetime(2024, 1, 2, 4)], "wait": [3_600_000_000]}
    table = pa.table(row)
    options = {"use_deprecated_int96_timestamps": True, "store_schema": False}
    with pq.ParquetWriter("q.parquet", table.schema, **options) as file:
        file.write_table(table)
        file.add_key_value_metadata(
            {SPARK_SCHEMA: json.dumps({"type": "struct", "fields": fields})}
        )

    assert ",2024-01-02T04:00:00Z," in command("solve q.parquet --append")
    for flags, kept in [("--append", list(types)), ("--keep wait,at", ["wait", "at"])]:
        command(f"solve q.parquet {flags} --fields steps -o a.parquet")
        assert pq.read_table("a.parquet")["at"].type == pa.timestamp("us", "UTC")
        listed = json.loads(pq.read_metadata("a.parquet").metadata[SPARK_SCHEMA.encode()])["fields"]
        expected = [(name, types[name]) for name in kept] + [("steps", "integer")]
        assert [(field["name"], field["type"]) for field in listed] == expected


def test_text_after_a_part_with_doubles_keeps_its_value_or_is_refused(command):
    pq.write_table(pa.table({"n": [5.0], "k": [17], "c": [0.5]}), "1.parquet")
    for text in ["007", "1e999", "1e-999", "+49", str(2**53 + 1), "9" * 45]:
        Path("2.csv").write_text(f"n,k,c\n5,17,{text}\n")
        assert "column `c`" in command("solve 1.parquet 2.csv --append -o a.parquet", code=1)
    good = ["1.50", "-0.0", "1e+22", "-7", "inf"]
    Path("2.csv").write_text("n,k,c\n" + "".join(f"005,17,{text}\n" for text in good))
    command("solve 1.parquet 2.csv --append -o a.parquet")
    assert pq.read_table("a.parquet")["c"].to_pylist()[1:] == [float(text) for text in good]


@pytest.mark.parametrize(
    "values",
    [
        pa.array([1, 1, 2**62], pa.duration("s")),
        pa.array([[], [1], [2**62]], pa.list_(pa.duration("s"))),
        pa.array([1, 1, 2**62], pa.timestamp("s")),
    ],
    ids=lambda values: str(values.type),
)
def test_a_value_with_no_text_is_blamed_on_its_record(command, values):
    save(pa.table({"n": [-1, 5, 5], "k": [17] * 3, "c": values}), "q.arrow")
    printed = command("solve q.arrow --append --rejects r.csv", code=1)
    assert "\n5,17," in printed
    assert "record 3: column `c` has a value that cannot be written as text" in printed


@pytest.mark.parametrize(
    "values",
    [
        pa.array([(1, 2, 3)], pa.month_day_nano_interval()),
        pa.array([{}], pa.struct([])),
        pa.UnionArray.from_sparse(pa.array([0], pa.int8()), [pa.array([1])]),
    ],
    ids=lambda values: str(values.type),
)
def test_a_type_that_parquet_lacks_is_refused_by_name(command, values):
    save(pa.table({"n": [5], "k": [17], "odd": values}), "q.arrow")
    assert "column `odd`" in command("solve q.arrow --append -o a.parquet", code=1)
    command("solve q.arrow --append -o a.arrow")
    assert pa.ipc.open_file("a.arrow").read_all()["odd"].chunk(0) == values


@pytest.mark.parametrize("new", [pa.ipc.new_file, pa.ipc.new_stream])
def test_the_older_framing_of_arrow_is_read(command, new):
    table = pa.table({"n": [5], "k": pa.array(["17"]).dictionary_encode()})
    old = pa.ipc.IpcWriteOptions(use_legacy_format=True, metadata_version=pa.ipc.MetadataVersion.V4)
    with new("q.arrow", table.schema, options=old) as file:
        file.write(table)
    assert command("solve q.arrow") == "n,k,steps,ways\n5,17,4,2\n"


def test_feather_1_is_named(command):
    Path("q.feather").write_bytes(b"FEA1\0\0\0\0" + bytes(8) + b"FEA1")
    shutil.copy("q.feather", "q")
    for name in ["q.feather", "q"]:
        assert "Feather version 1 is not supported" in command(f"solve {name}", code=1)

"""Our Parquet opens with the right values in other readers. tests/run repeats this with the oldest."""

import datetime as dt
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

READERS = {
    "pyarrow": lambda name: pq.ParquetFile(name).read().to_pydict(),
    "polars": lambda name: pl.read_parquet(name).to_dict(as_series=False),
    "duckdb": lambda name: pa.table(duckdb.read_parquet(name)).to_pydict(),
    "fastparquet": lambda name: pa.table(read_with_fastparquet(name)).to_pydict(),
}


def read_with_fastparquet(name):
    import fastparquet

    # `pd.read_parquet` would turn any file's integers into floats if there is a null among them.
    return fastparquet.ParquetFile(name).to_pandas()


def append(command, table):
    with pa.ipc.new_file("q.arrow", table.schema) as file:
        file.write(table)
    command("solve q.arrow --append --fields steps -o a.parquet")


@pytest.mark.parametrize("reader", READERS)
def test_integers_of_every_width(command, reader, random):
    rows = 600
    columns = {"n": [5] * rows, "k": [17] * rows}
    for dtype in [np.int32, np.int64]:
        info = np.iinfo(dtype)
        for bits in range(info.bits):
            # Jumps from end to end make the widest deltas.
            offsets = random.integers(0, 2, rows, dtype) * dtype(2**bits - 1)
            columns[f"low {info.bits} {bits}"] = info.min + offsets
            nulls = random.random(rows) < 0.1
            columns[f"high {info.bits} {bits}"] = pa.array(info.max - offsets, mask=nulls)
        columns[f"any {info.bits}"] = random.integers(info.min, info.max, rows, dtype)
    table = pa.table(columns)
    append(command, table)
    read = READERS[reader]("a.parquet")
    assert [name for name in columns if read[name] != table[name].to_pylist()] == []


@pytest.mark.parametrize("reader", READERS)
def test_ordinary_types(command, reader):
    columns = {
        "n": [5, 1, None],
        "k": [17, 2, 3],
        "double": [1.5, -0.0, None],
        "float": pa.array([2.5, float("inf"), None], pa.float32()),
        "text": ["007", None, "é"],
        "flag": [True, False, True],
        "unsigned": pa.array([0, 2**32 - 1, 7], pa.uint32()),
        "time": [dt.datetime(2024, 1, 2, 3), dt.datetime(1960, 1, 1), None],
        "price": [Decimal("1.50"), Decimal("-2.25"), None],
    }
    append(command, pa.table(columns))
    assert READERS[reader]("a.parquet") == {**pa.table(columns).to_pydict(), "steps": [4, 1, None]}


@pytest.mark.parametrize("reader", READERS)
def test_many_row_groups(command, reader):
    command("generate --count 2M --max 3 -o q.bin")
    command("solve q.bin --max 3 --fields row -o a.parquet")
    assert pq.read_metadata("a.parquet").num_row_groups == 16
    assert READERS[reader]("a.parquet")["row"] == list(range(2_000_000))


def test_pyarrow_and_fastparquet_read_nullable_answers(command):
    pd.DataFrame({"n": [5, None], "k": [17, 3]}).to_parquet("q.parquet")
    command("solve q.parquet --append -o a.parquet")
    for frame in [pd.read_parquet("a.parquet"), read_with_fastparquet("a.parquet")]:
        assert frame["steps"].tolist() == [4, pd.NA]

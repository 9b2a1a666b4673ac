"""`append` on each kind of data frame."""

import subprocess
import sys
from decimal import Decimal

import duckdb
import hideseek
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

COLUMNS = {"k": [17, 3, 2], "id": ["a", "b", "c"], "n": [5, None, 1]}
APPENDED = {**COLUMNS, "steps": [4, None, 1], "ways": [2, None, 2]}


def test_pandas_keeps_its_index_and_is_not_changed():
    frame = pd.DataFrame({"a": [5, 1], 7: [17.0, 2.0]}, index=["y", "y"])
    expected = frame.assign(steps=[4, 1], ways=[2, 2])
    pd.testing.assert_frame_equal(hideseek.append(frame, n="a", k=7), expected)
    pd.testing.assert_frame_equal(hideseek.Solver().append(frame, "a", 7), expected)
    assert list(frame.columns) == ["a", 7]


@pytest.mark.parametrize(
    "n, steps",
    [
        ([5, float("nan")], [4, None]),
        ([Decimal(5), None], [4, None]),
        (pd.array([5, None], "Int8"), [4, None]),
        (pd.array([5, 17], "Int64"), [4, 0]),
        (pd.array([5, None], "int64[pyarrow]"), [4, None]),
    ],
)
def test_pandas_gets_nullable_columns_for_nulls_and_extension_types(n, steps):
    appended = hideseek.append(pd.DataFrame({"n": n, "k": 17}))
    pd.testing.assert_series_equal(appended["steps"], pd.Series(steps, dtype="Int64", name="steps"))
    assert appended["ways"].dtype == "Int64"


def test_polars_gives_polars():
    appended = hideseek.append(pl.DataFrame(COLUMNS))
    assert appended.equals(pl.DataFrame(APPENDED))
    assert appended.dtypes[-2:] == [pl.Int64, pl.Int64]


def test_pyarrow_gives_the_same_kind():
    table, expected = pa.table(COLUMNS), pa.table(APPENDED)
    chunked = pa.concat_tables([table.slice(0, 1), table.slice(1)])
    assert hideseek.append(chunked).equals(expected)
    assert hideseek.append(pa.record_batch(COLUMNS)).equals(pa.record_batch(APPENDED))
    reader = hideseek.append(chunked.to_reader())
    assert isinstance(reader, pa.RecordBatchReader) and reader.read_all().equals(expected)


@pytest.mark.parametrize("kind", [pa.int8(), pa.uint64(), pa.float32(), pa.decimal128(9, 2)])
def test_columns_hold_integers_whole_floats_or_whole_decimals(kind):
    table = pa.table({"n": pa.array([5, None], pa.int8()).cast(kind), "k": [17, 17]})
    assert hideseek.append(table)["steps"].to_pylist() == [4, None]


def test_any_other_arrow_stream_gives_a_table():
    appended = hideseek.append(duckdb.connect().sql("SELECT 5 AS n, 17 AS k"))
    assert isinstance(appended, pa.Table)
    assert appended.to_pylist() == [{"n": 5, "k": 17, "steps": 4, "ways": 2}]


def test_without_pyarrow_a_stream_gives_a_stream():
    program = """
import sys
sys.modules["pyarrow"] = None
import hideseek, polars as pl
class Stream:
    __arrow_c_stream__ = pl.DataFrame({"n": [5], "k": [17]}).__arrow_c_stream__
print(pl.DataFrame(hideseek.append(Stream())).rows())
"""
    assert (
        subprocess.check_output([sys.executable, "-c", program], text=True) == "[(5, 17, 4, 2)]\n"
    )


def test_a_solver_serves_as_a_duckdb_function():
    solver, connection = hideseek.Solver(), duckdb.connect()
    connection.create_function(
        "steps", lambda n, k: solver.solve(n, k).steps, ["BIGINT"] * 2, "BIGINT", type="arrow"
    )
    rows = connection.sql("SELECT steps(5, k) FROM (VALUES (17), (NULL)) AS t(k)").fetchall()
    assert rows == [(4,), (None,)]


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_name_that_is_taken_gets_a_suffix(make):
    with pytest.warns(UserWarning):
        appended = hideseek.append(make({"n": [5], "k": [17], "steps": [9], "ways": [9]}))
    values = [appended[name].to_numpy()[0] for name in ["steps", "steps_1", "ways", "ways_1"]]
    assert values == [9, 4, 9, 2]


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table])
def test_bad_frames_have_their_exceptions(make):
    for n in [[5, -1], [5.0, 2.5], [5, 100_001]]:
        with pytest.raises(ValueError, match="index 1"):
            hideseek.append(make({"n": n, "k": [17, 17]}))
    with pytest.raises(ValueError):
        hideseek.append(make(COLUMNS), n="absent")
    with pytest.raises(TypeError):
        hideseek.append(make(COLUMNS), n="id")


def test_what_is_no_frame_is_a_type_error():
    with pytest.raises(TypeError):
        hideseek.append(5)

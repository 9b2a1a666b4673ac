"""`append` keeps each kind of frame as it is, nulls included."""

import itertools
import re
from decimal import Decimal

import duckdb
import hideseek
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

ROWS = {"id": list("abcd"), "n": [5, None, 1, 100], "k": [17, 3, None, 0]}
ANSWERED = {**ROWS, "steps": [4, None, None, 100], "ways": [2, None, None, 1]}

KINDS = {
    "pandas": lambda table: table.to_pandas(),
    "pandas nullable": lambda table: table.to_pandas(
        types_mapper={pa.int64(): pd.Int64Dtype()}.get
    ),
    "pandas arrow": lambda table: table.to_pandas(types_mapper=pd.ArrowDtype),
    "polars": lambda table: pl.from_arrow(table, rechunk=False),
    "table": lambda table: table,
    "batch": lambda table: pa.record_batch(table.to_pydict(), schema=table.schema),
    "reader": lambda table: table.to_reader(),
    "duckdb": duckdb.from_arrow,
}
every_kind = pytest.mark.parametrize("kind", KINDS)


def if_present(library, name):
    if not hasattr(library, name):
        pytest.skip(f"{library.__name__} {library.__version__} has no {name}")
    return getattr(library, name)


@every_kind
def test_the_same_kind_comes_back_with_its_nulls(kind):
    frame = KINDS[kind](pa.table(ROWS))
    appended = hideseek.append(frame)
    assert type(appended) is (pa.Table if kind == "duckdb" else type(frame))
    table = pa.table(appended)
    assert list(table.to_pydict().items()) == list(ANSWERED.items())
    assert table.schema.types[-2:] == [pa.int64()] * 2
    if kind != "reader":
        assert pa.table(frame).column_names == list(ROWS)


@every_kind
@pytest.mark.parametrize("rows", [0, 2])
def test_frames_with_no_query(kind, rows):
    table = pa.table({"n": pa.nulls(rows, pa.int64()), "k": pa.array([1] * rows, pa.int64())})
    assert pa.table(hideseek.append(KINDS[kind](table)))["steps"].to_pylist() == [None] * rows


@every_kind
@pytest.mark.parametrize("engine", ["auto", "sweep"])
def test_sliced_chunks_with_nulls(kind, engine, random):
    n, k = random.integers(1, 50, 40_000), random.integers(0, 1000, 40_000)
    no_n, no_k = random.random((2, 40_000)) < 0.1
    sources, targets = pa.array(np.where(no_n, -7, n), mask=no_n), pa.array(k, mask=no_k)
    table = pa.table(
        {
            "from": pa.chunked_array(
                [sources[:9], sources[9:9], sources[9:30_001], sources[30_001:]]
            ),
            "to": pa.chunked_array([targets[:131], targets[131:]]),
        }
    )
    appended = pa.table(hideseek.append(KINDS[kind](table[3:]), n="from", k="to", engine=engine))
    for name, expected in hideseek.solve(n, k)._asdict().items():
        assert appended[name].to_pylist() == np.ma.array(expected, mask=no_n | no_k)[3:].tolist()


@pytest.mark.parametrize("kind", ["pandas nullable", "pandas arrow", "polars", "table", "duckdb"])
def test_large_integers_beside_a_null_are_not_rounded(kind):
    frame = KINDS[kind](pa.table({"n": [2**60 + 1, None], "k": [0, 0]}))
    assert pa.table(hideseek.append(frame, max=2**61))["steps"].to_pylist() == [2**60 + 1, None]


@every_kind
def test_bad_values_are_named(kind):
    frame = KINDS[kind](pa.table({"a": [None, 1, 2], "k": [-1, 1, 200_000]}))
    with pytest.raises(ValueError, match="^index 2: k = 200000 is off the board"):
        hideseek.append(frame, n="a")
    frame = KINDS[kind](pa.table({"n": [None, -4], "k": [1, 1]}))
    with pytest.raises(ValueError, match=r"^index 1: n = -4(\.0)? is negative"):
        hideseek.append(frame)


@every_kind
def test_bad_columns_are_named(kind):
    with pytest.raises(
        ValueError, match=re.escape("no column 'K'; pass one of ['id', 'n', 'k'] as k=")
    ):
        hideseek.append(KINDS[kind](pa.table(ROWS)), k="K")
    with pytest.raises(TypeError, match=r"\bid\b"):
        hideseek.append(KINDS[kind](pa.table(ROWS)), n="id")


@every_kind
@pytest.mark.parametrize("append", [hideseek.append, hideseek.Solver().append])
def test_a_taken_name_gets_a_suffix(kind, append):
    frame = KINDS[kind](pa.table({"n": [5], "steps": [17], "steps_1": [0]}))
    with pytest.warns(UserWarning, match="steps_2") as caught:
        appended = append(frame, k="steps")
    assert caught[0].filename == __file__
    expected = {"n": 5, "steps": 17, "steps_1": 0, "steps_2": 4, "ways": 2}
    assert pa.table(appended).to_pylist() == [expected]


@every_kind
def test_one_column_for_both_ends(kind):
    appended = hideseek.append(KINDS[kind](pa.table(ROWS)), k="n")
    assert pa.table(appended)["ways"].to_pylist() == [1, None, 1, 1]


@pytest.mark.parametrize(
    "dtype",
    [
        *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)),
        *("float16", "float32", "float64"),
        *(("decimal32", 5, 1), ("decimal64", 9, 0), ("decimal128", 38, 2)),
    ],
    ids=str,
)
def test_arrow_types(dtype):
    if isinstance(dtype, tuple):
        dtype = if_present(pa, dtype[0])(*dtype[1:])
    n = pa.array([5.0, None, 100.0]).cast(dtype)
    assert hideseek.append(pa.table({"n": n, "k": [17, 1, 0]}))["steps"].to_pylist() == [
        4,
        None,
        100,
    ]


def test_odd_arrow_columns():
    assert hideseek.append(pa.table({"n": pa.nulls(1), "k": [1]}))["ways"].to_pylist() == [None]
    with pytest.raises(ValueError, match="index 1: n = 2.50 is not a whole number"):
        hideseek.append(pa.table({"n": [Decimal("1.00"), Decimal("2.50")], "k": [1, 1]}))
    with pytest.raises(ValueError, match="several columns"):
        hideseek.append(pa.table([[1], [2], [3]], names=["n", "n", "k"]))


@pytest.mark.parametrize("dtype", ["UInt8", "Int128", "UInt128", "Float32", "Decimal"])
def test_polars_types(dtype):
    dtype = pl.Decimal(9, 2) if dtype == "Decimal" else if_present(pl, dtype)
    other = pl.lit(1, getattr(pl, "Int128", pl.Int64))
    frame = pl.DataFrame(ROWS).with_columns(pl.col("n").cast(dtype), other=other)
    assert hideseek.append(frame)["steps"].to_list() == ANSWERED["steps"]


def test_a_polars_column_of_no_type():
    assert hideseek.append(pl.DataFrame({"n": [None], "k": [1]})).rows() == [(None, 1, None, None)]


def test_pandas_keeps_its_index_and_types():
    frame = pd.DataFrame(
        {0: [5, 1, 9], 1: [17.0, 2.0, 9.0]}, index=pd.Index(list("zzy"), name="id")
    )
    expected = frame.assign(steps=[4, 1, 0], ways=[2, 2, 1])
    appended = hideseek.append(frame, n=0, k=1)
    pd.testing.assert_frame_equal(appended, expected)
    appended.iloc[0, 2] = 7
    assert appended["steps"].tolist() == [7, 1, 0]


@pytest.mark.parametrize("dtype", [object, "category", "Float64", pd.SparseDtype(float)])
def test_other_pandas_types(dtype):
    frame = pd.DataFrame(ROWS).astype({"n": dtype})
    assert hideseek.append(frame)["steps"].tolist() == [4, pd.NA, pd.NA, 100]


def test_what_is_no_frame_is_refused():
    with pytest.raises(TypeError, match="not dict"):
        hideseek.append(ROWS)
    with pytest.raises(ValueError, match="as a table"):
        hideseek.append(pa.chunked_array([[1]]))


def test_a_stream_that_fails_loses_no_row_in_silence():
    def batches():
        yield pa.record_batch(ROWS)
        raise OSError("the disk is gone")

    reader = pa.RecordBatchReader.from_batches(pa.table(ROWS).schema, batches())
    with pytest.raises(ValueError, match="the disk is gone"):
        hideseek.append(reader)


def test_no_kind_needs_pyarrow(run_python):
    printed = run_python("""
        import sys
        sys.modules["pyarrow"] = None
        import duckdb, hideseek, pandas, polars

        rows = {"n": [5, None], "k": [17, 1]}
        print(hideseek.append(pandas.DataFrame(rows))["steps"].tolist())
        print(hideseek.append(polars.DataFrame(rows))["steps"].to_list())
        answered = hideseek.append(duckdb.sql("select 5 n, 17 k, ['x'] tags"))
        print(polars.DataFrame(answered).rows(), duckdb.sql("from answered").fetchall())
    """)
    row = "[(5, 17, ['x'], 4, 2)]"
    assert printed.splitlines() == ["[4, <NA>]", "[4, None]", f"{row} {row}"]


@every_kind
@pytest.mark.parametrize(
    "columns",
    [
        {"id": [9], " Target": [17], "SRC": [5]},
        {"a": [5], "b": [17]},
        {"start": [9], "n": [5], "k": [17]},
    ],
    ids=",".join,
)
def test_n_and_k_are_found_by_known_names_or_as_the_only_two(kind, columns):
    assert pa.table(hideseek.append(KINDS[kind](pa.table(columns))))["steps"].to_pylist() == [4]


@every_kind
def test_n_and_k_are_not_guessed(kind):
    for names in [["n", "b"], ["a", "b", "c"], ["from", "start", "k"]]:
        with pytest.raises(ValueError, match="pass one .*as [nk]="):
            hideseek.append(KINDS[kind](pa.table({name: [1] for name in names})))


def test_the_known_names_are_those_of_the_command(command, repository):
    manual = (repository / "docs/formats.md").read_text(encoding="utf-8")
    listed = [re.findall("`(.+?)`", row) for row in re.findall(r"\| Names for [NK] .*", manual)]
    assert listed == [list(names) for names in hideseek._columns._KNOWN_NAMES.values()]
    for n, k in itertools.zip_longest(*listed, fillvalue="n"):
        assert command("convert", f"{k},x,{n}\n17,0,5\n".encode()) == "n,k\n5,17\n"


@pytest.mark.parametrize("convert", [lambda frame: frame, pa.table], ids=["pandas", "pyarrow"])
def test_index_levels_are_n_or_k_by_name_only(convert):
    def steps(frame, **names):
        return pa.table(hideseek.append(convert(frame), **names))["steps"].to_pylist()

    frame = pd.DataFrame({"n": [5, 6], "k": [17, 17], "x": [0, 0]})
    assert steps(frame.set_index(["k", "n"])) == [4, 4]
    assert steps(frame.set_index("n", drop=False)) == [4, 4]
    assert steps(frame[["k"]].set_axis(pd.RangeIndex(5, 7, name="n"))) == [4, 4]
    unknown = pd.DataFrame({"a": [5, 5], "b": [17, 17]}, index=pd.RangeIndex(2, name="id"))
    assert steps(unknown) == [4, 4]
    assert steps(unknown, n="id", k="a") == [4, 3]
    with pytest.raises(ValueError, match="name for K"):
        steps(unknown.rename_axis("n"))


def test_a_table_from_pandas_goes_back_to_pandas():
    table = pa.table(pd.DataFrame({0: [5, None], 1: [17, 3]}))
    for names in [{}, {"n": 0, "k": 1}, {"n": "0", "k": "1"}]:
        assert hideseek.append(table, **names).to_pandas()["steps"].tolist() == [4, pd.NA]


def test_editing_the_result_leaves_the_input_alone():
    frame = pd.DataFrame({"n": [5], "k": [17]})
    appended = hideseek.append(frame)
    appended.loc[0, "n"] = 9
    assert frame["n"].tolist() == [5]


def test_a_null_row_of_a_stream_gets_no_answer():
    ends = [pa.array([5, 1]), pa.array([17, 2])]
    rows = pa.StructArray.from_arrays(ends, ["n", "k"], mask=pa.array([False, True]))

    class Stream:
        def __arrow_c_stream__(self, requested_schema=None):
            return pa.chunked_array([rows]).__arrow_c_stream__()

    assert hideseek.append(Stream())["steps"].to_pylist() == [4, None]


def test_a_polars_that_is_too_old_is_named(monkeypatch):
    monkeypatch.delattr(pl.Series, "__arrow_c_stream__")
    with pytest.raises(ImportError, match="Polars 1.3 or later"):
        hideseek.append(pl.DataFrame(ROWS))

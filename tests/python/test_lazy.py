"""`append` leaves a Polars LazyFrame lazy."""

import hideseek
import polars as pl
import pytest
from polars.testing import assert_frame_equal

# Polars 1 wraps the exceptions of a function that it calls.
BAD_VALUE = (ValueError, pl.exceptions.ComputeError)


def test_nothing_is_answered_until_the_result_is_used():
    appended = hideseek.append(pl.LazyFrame({"n": [5, 5], "goal": [17, 200_000]}))
    assert isinstance(appended, pl.LazyFrame)
    assert appended.collect_schema() == dict.fromkeys(["n", "goal", "steps", "ways"], pl.Int64)
    with pytest.raises(BAD_VALUE, match="(?<!index 1: )goal = 200000 is off the board"):
        appended.collect()


@pytest.mark.parametrize(
    "columns",
    [
        {"id": ["a", None, "c"], "n": [5, None, 1], "k": [17.0, 3.0, None], "l": [[1], [], None]},
        {"^a.*$": [5], "*": [17]},
        {"column_1": [5], "column_0": [17]},
        {"n": [None, None], "k": [1, 2]},
        {"n": pl.Series([], dtype=pl.UInt8), "k": pl.Series([], dtype=pl.Int64)},
    ],
    ids=["nulls", "patterns as names", "our own names", "null type", "no rows"],
)
def test_the_result_is_that_of_an_eager_frame(columns):
    frame = pl.DataFrame(columns)
    appended, expected = hideseek.append(frame.lazy()).collect(), hideseek.append(frame)
    assert (appended.schema, appended.rows()) == (expected.schema, expected.rows())


def test_a_file_streams_to_a_file_and_each_table_is_built_once(tmp_path, random):
    frame = pl.DataFrame(
        {"n": random.integers(0, 40, 300_000), "k": random.integers(0, 999, 300_000)}
    )
    frame.write_parquet(tmp_path / "in.parquet", row_group_size=20_000)
    solver = hideseek.Solver(engine="bfs", max=999)
    solver.append(pl.scan_parquet(tmp_path / "in.parquet")).sink_parquet(tmp_path / "out.parquet")
    assert_frame_equal(pl.read_parquet(tmp_path / "out.parquet"), hideseek.append(frame, max=999))
    assert solver.tables_built == 40


def test_filters_keep_their_places_round_it():
    frame = pl.LazyFrame({"n": [-1, 5, 1, 0], "k": [3, 17, 2, 100_000]}).filter(pl.col("n") >= 0)
    appended = hideseek.append(frame).filter(pl.col("steps") > 1)
    assert appended.select("ways").head(1).collect().rows() == [(2,)]


def test_columns_are_checked_at_once():
    frame = pl.LazyFrame({"id": ["a"], "steps": [5], "k": [17]})
    with pytest.raises(ValueError, match="no column with a name for N"):
        hideseek.append(frame)
    with pytest.warns(UserWarning, match="steps_1") as caught:
        assert hideseek.append(frame, n="k").collect().row(0) == ("a", 5, 17, 0, 1)
    assert caught[0].filename == __file__
    with pytest.raises(TypeError, match="column 'id'"):
        hideseek.append(frame.drop("steps"), n="id")

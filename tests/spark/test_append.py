"""`append` on Spark frames."""

import subprocess
import sys
from pathlib import Path

import hideseek
import numpy as np
import pyarrow as pa
import pytest
from pyspark.errors import PythonException
from pyspark.sql import SparkSession

HALVING = "+1,-1,*2,/2"
TANGLED = "+1,-1,*2,/3"
ROWS, SOURCES = 6000, 60


def queries(session):
    """Rows whose sources are scattered over several partitions and many batches."""
    rows = session.range(ROWS, numPartitions=2)
    return rows.selectExpr("id", f"id % {SOURCES} as n", "id * 7919 % 100001 as k")


def assert_answered(frame, **rule):
    table = frame.toArrow().sort_by("id")
    assert table["id"].to_pylist() == list(range(ROWS))
    expected = hideseek.solve(table["n"].to_numpy(), table["k"].to_numpy(), engine="bfs", **rule)
    np.testing.assert_array_equal([table["steps"], table["ways"]], expected)


def is_shuffled(frame):
    return "Exchange" in frame._jdf.queryExecution().executedPlan().toString()


def on_worker(spark, expression):
    """The value of an integer `expression` of the worker process's `solver`."""

    def evaluate(batches):
        from hideseek import _spark

        (solver,) = _spark._kept_solver.values()
        for _ in batches:
            yield pa.record_batch({"value": [eval(expression, {"solver": solver})]})

    return spark.range(1).mapInArrow(evaluate, "value long").first().value


OTHER_COLUMNS = {
    "a.b": "'dot'",
    "back`tick": "cast(null as int)",
    "column_0": "cast(1.5 as decimal(38, 10))",
    "instant": "timestamp'2024-11-03 01:30:00.123456-07:00'",
    "ancient": "timestamp'0001-01-02 00:00:00Z'",
    "wall": "timestamp_ntz'2024-03-10 02:30:00'",
    "day": "date'1500-02-28'",
    "wait": "interval '1 02' day to hour",
    "months": "interval '1-2' year to month",
    "period": "make_interval(1, 2, 3, 4)",
    "bytes": "x'00ff'",
    "nan": "float('nan')",
    "nested": "array(named_struct('x.y', map(1, array(null, 2L)), 'at', timestamp'2020-01-01'))",
    "twice": "named_struct('x', 1, 'x', 'b')",
    "json": "parse_json('{\"a\": [1]}')",
    "folded": "'Ab' collate utf8_lcase",
    "void": "null",
}


@pytest.mark.parametrize("engine", ["auto", "bfs"])
def test_other_columns_stay_as_they_are(spark, engine):
    ends = spark.sql("values (0, 5Y, 17.0), (1, null, 3.0), (2, 1Y, null)")
    frame = ends.selectExpr("col1", "col2", "col3", "1", "2", *OTHER_COLUMNS.values())
    frame = frame.withMetadata("col1", {"comment": "kept"})
    frame = frame.toDF("id", "Start", "the.goal", "same", "same", *OTHER_COLUMNS)
    appended = hideseek.append(frame, k="the.goal", engine=engine)
    assert appended.schema.fields[:-2] == frame.schema.fields
    assert appended.dtypes[-2:] == [("steps", "bigint"), ("ways", "bigint")]

    def as_text(frame):
        names = [f"c{place}" for place in range(len(frame.columns))]
        cells = frame.toDF(*names).selectExpr(*(f"cast({name} as string)" for name in names))
        return sorted(map(tuple, cells.collect()))

    answers = [("4", "2"), (None, None), (None, None)]
    assert as_text(appended) == [a + b for a, b in zip(as_text(frame), answers, strict=True)]


def test_a_name_is_taken_in_any_case(spark):
    with pytest.warns(UserWarning, match="steps_1") as caught:
        appended = hideseek.Solver().append(spark.sql("select 5 n, 17 k, 0 Steps"))
    assert caught[0].filename == __file__
    assert appended.first().asDict() == {"n": 5, "k": 17, "Steps": 0, "steps_1": 4, "ways": 2}


def test_large_integers_beside_a_null_are_not_rounded(spark):
    frame = spark.sql(f"values ({2**60 + 1}, 0), (null, 0)").coalesce(1)
    assert [row.steps for row in hideseek.append(frame, max=2**61).collect()] == [2**60 + 1, None]
    assert hideseek.append(frame.where("col2 > rand()")).collect() == []


def test_filters_keep_their_places_round_it(spark):
    frame = spark.range(-2, 6).selectExpr("id as n", "cast(17 as float) as k").where("n >= 4")
    appended = hideseek.append(frame).where("steps > 3")
    assert [tuple(row) for row in appended.collect()] == [(5, 17, 4, 2)]
    assert appended._jdf.queryExecution().executedPlan().toString().count("ArrowEvalPython") == 1


def test_bad_columns_are_refused_on_the_driver(spark):
    frame = spark.sql("select 5 a, '17' k, 1 c")
    with pytest.raises(ValueError, match="no column with a name for N"):
        hideseek.append(frame)
    with pytest.raises(TypeError, match="column 'k' has the type string; cast it to integers"):
        hideseek.append(frame, n="a")


def test_a_worker_reports_a_bad_value(spark):
    appended = hideseek.append(spark.sql("select 5 n, 200000 goal"))
    with pytest.raises(PythonException, match="ValueError: goal = 200000 is off the board"):
        appended.collect()


@pytest.mark.parametrize(
    ("options", "shuffles"),
    [
        ({}, False),
        ({"moves": "+1,-1,+7,-7,*3"}, False),
        ({"moves": HALVING}, False),
        ({"moves": HALVING, "engine": "index"}, False),
        ({"moves": TANGLED, "engine": "meet"}, False),
        ({"moves": TANGLED, "max": 10**15}, False),
        ({"moves": TANGLED}, True),
        ({"moves": HALVING, "memory": "32MiB"}, True),
        ({"engine": "sweep"}, True),
    ],
    ids=str,
)
def test_it_shuffles_only_for_tables(spark, options, shuffles):
    assert is_shuffled(hideseek.append(queries(spark), **options)) == shuffles


def test_each_table_is_built_about_once_though_they_do_not_all_fit(spark):
    options = {"moves": TANGLED, "modulo": 5}
    assert_answered(
        hideseek.append(queries(spark), engine="bfs", memory="8MiB", **options), **options
    )
    # A source that lies across two batches may be built for both.
    assert SOURCES <= on_worker(spark, "solver.tables_built") <= SOURCES + ROWS // 500


def test_a_worker_keeps_its_solver_between_jobs(spark):
    solver = hideseek.Solver(engine="sweep")
    for _ in range(2):
        assert_answered(solver.append(queries(spark)))
        assert on_worker(spark, "solver.tables_built") == SOURCES


def test_workers_read_stored_tables(spark, tmp_path):
    path = tmp_path / "shared.hst"
    # The second file takes the place of one that the worker has mapped.
    for sources, built in [(range(SOURCES - 1), 1), (range(SOURCES), 0)]:
        hideseek.Solver(moves=TANGLED).precompute(path, sources)
        appended = hideseek.append(queries(spark), tables=path, engine="bfs")
        assert not is_shuffled(appended)
        assert_answered(appended, moves=TANGLED)
        assert on_worker(spark, "solver.tables_built") == built


def test_a_worker_without_the_path_takes_the_file_that_spark_sent(spark, tmp_path):
    sent, on_driver = tmp_path / "sent.hst", tmp_path / "driver" / "sent.hst"
    hideseek.Solver(moves=HALVING).precompute(sent)
    on_driver.parent.mkdir()
    on_driver.hardlink_to(sent)
    appended = hideseek.append(queries(spark), tables=on_driver)
    on_driver.unlink()
    with pytest.raises(PythonException, match="this Spark worker has no .*sent.hst.*addFile"):
        appended.collect()
    spark.sparkContext.addFile(str(sent))
    assert not is_shuffled(appended)
    assert_answered(appended, moves=HALVING)


def test_a_stream_is_answered(spark, tmp_path):
    queries(spark).write.parquet(str(tmp_path / "in"))
    stream = spark.readStream.schema("id long, n long, k long").parquet(str(tmp_path / "in"))
    writer = hideseek.append(stream, engine="sweep").writeStream.format("memory")
    writer.queryName("streamed").trigger(availableNow=True).start().awaitTermination()
    assert_answered(spark.table("streamed"))


def connect_client(port):
    session = SparkSession.builder.remote(f"sc://127.0.0.1:{port}").getOrCreate()
    appended = hideseek.append(queries(session), moves=TANGLED)
    assert type(appended).__module__ == "pyspark.sql.connect.dataframe"
    assert_answered(appended, moves=TANGLED)


def test_a_frame_of_spark_connect(spark, connect_port):
    # A process can have only one kind of session.
    script = f"from test_append import connect_client; connect_client({connect_port})"
    subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parent, check=True)

"""The keywords that `solve`, `append` and `Solver` share."""

import hideseek
import pyarrow as pa
import pytest


@pytest.mark.parametrize(
    "keywords, expected",
    [
        ({"moves": "+1,-1,*3:2"}, (4, 2)),
        ({"moves": ["x+1", "2x:0"]}, (4, 1)),
        ({"min": 5, "max": 17}, (5, 2)),
        ({"max": 1e18}, (4, 2)),
        ({"avoid": "4,9-12"}, (5, 1)),
        ({"avoid": [4, range(9, 13)]}, (5, 1)),
        ({"avoid": range(4, 10, 5)}, (5, 2)),
        ({"avoid": 17}, (-1, 0)),
        ({"modulo": 2}, (4, 0)),
        *[({"engine": name}, (4, 2)) for name in ["auto", "bfs", "sweep", "direct", "meet"]],
        ({"threads": 1, "memory": "2GiB"}, (4, 2)),
        ({"memory": 64 << 20}, (4, 2)),
        (dict.fromkeys(["moves", "min", "max", "avoid", "modulo", "threads", "tables"]), (4, 2)),
    ],
    ids=str,
)
def test_every_call_takes_the_keywords(keywords, expected):
    assert hideseek.solve(5, 17, **keywords) == expected
    assert hideseek.Solver(**keywords).solve(5, 17) == expected
    table = hideseek.append(pa.table({"n": [5], "k": [17]}), **keywords)
    assert (table["steps"][0].as_py(), table["ways"][0].as_py()) == expected


@pytest.mark.parametrize(
    "keywords, exception",
    [
        ({"moves": "1/2x"}, ValueError),
        ({"moves": "x*x", "engine": "sweep"}, ValueError),
        ({"min": 9, "max": 8}, ValueError),
        ({"max": 2**63}, ValueError),
        ({"avoid": "x"}, ValueError),
        ({"modulo": 1}, ValueError),
        ({"engine": "none"}, ValueError),
        ({"threads": 0}, ValueError),
        ({"memory": "much"}, ValueError),
        ({"tables": __file__}, ValueError),
        ({"moves": [1]}, TypeError),
        ({"engine": 1}, TypeError),
        ({"tables": 1}, TypeError),
        ({"no_such_keyword": 1}, TypeError),
        ({"engine": "bfs", "max": 10**9, "memory": "64M"}, MemoryError),
        ({"tables": "absent.hst"}, FileNotFoundError),
    ],
)
def test_bad_keywords_have_their_exceptions(keywords, exception):
    with pytest.raises(exception):
        hideseek.Solver(**keywords)


def test_stored_tables_bring_their_rule(table_file):
    for tables in [table_file, str(table_file), [table_file, str(table_file)]]:
        solver = hideseek.Solver(tables=tables, engine="bfs")
        assert solver.rule == "+1,-1,*2 on 0..=100"
        assert (solver.solve(5, 17), solver.tables_built) == ((4, 2), 0)
    assert hideseek.solve(6, 12, tables=table_file, max=100) == (1, 1)
    with pytest.raises(ValueError):
        hideseek.Solver(tables=table_file, max=101)

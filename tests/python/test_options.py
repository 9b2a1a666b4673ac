"""The keywords: their spellings, stored tables, and messages that name keywords and never flags."""

import re

import hideseek
import numpy as np
import pytest


@pytest.fixture
def stored(repository):
    """Tables from 0, 1, 5 and 100 under the classic moves on 0..=100."""
    return repository / "tests/fixtures/version-1.hst"


@pytest.mark.parametrize(
    ("options", "rule"),
    [
        ({}, "+1,-1,*2 on 0..=100000"),
        ({"moves": ["2x", "x+1"], "min": np.int8(1), "max": 1e18}, f"+1,*2 on 1..={10**18}"),
        ({"avoid": "13,40-49"}, "avoiding 13,40-49"),
        ({"avoid": [range(40, 50), 13, range(0)]}, "avoiding 13,40-49"),
        ({"avoid": np.array([3, 1])}, "avoiding 1,3"),
        ({"avoid": range(1, 6, 2)}, "avoiding 1,3,5"),
        ({"avoid": range(7, 10**18)}, "avoiding 7-100000"),
        ({"avoid": 0}, "avoiding 0"),
        ({"avoid": [], "tables": [], "memory": 2**26}, "on 0..=100000"),
    ],
)
def test_spellings(options, rule):
    assert hideseek.Solver(**options).rule.endswith(rule)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"moves": "+1,*1"}, ValueError, "moves: the factor"),
        ({"moves": [1, -1]}, TypeError, "moves = [1, -1]"),
        ({"max": -1}, ValueError, "max = -1 is out of range"),
        ({"max": 2**63}, ValueError, "is out of range"),
        ({"max": 10**400}, ValueError, "is out of range"),
        ({"max": 9.5}, ValueError, "max = 9.5 is not a whole number"),
        ({"max": "9"}, TypeError, "max = '9'"),
        ({"min": 10, "max": 9}, ValueError, "pass a smaller min="),
        ({"avoid": "9-7"}, ValueError, "avoid: `9-7` runs backwards"),
        ({"avoid": [-3]}, ValueError, "avoid = -3 is negative"),
        ({"modulo": 1}, ValueError, "modulo = 1"),
        ({"threads": 0}, ValueError, "threads = 0"),
        ({"memory": "lots"}, ValueError, "memory: `lots`"),
        ({"engine": "warp"}, ValueError, "engine: the engines are auto, "),
        ({"engine": None}, TypeError, "engine = None"),
        ({"engine": "sweep", "moves": "+1"}, ValueError, 'engine="bfs"'),
        ({"engine": "bfs", "max": 10**9}, MemoryError, "pass engine="),
        ({"tables": "no such.hst"}, FileNotFoundError, "no such.hst"),
        ({"tables": __file__}, ValueError, "test_options.py"),
        ({"tables": 3}, TypeError, "tables = 3"),
        ({"maximum": 9}, TypeError, "maximum"),
    ],
)
def test_bad_keywords(options, error, message):
    with pytest.raises(error, match=re.escape(message)) as caught:
        hideseek.solve(5, 7, **options)
    assert not re.search(r"--[a-z]", str(caught.value))


def test_work_that_outgrows_the_memory():
    solver = hideseek.Solver(moves="+1,-1,*2,/3", max=10**18, memory="1MiB")
    for work in (solver.solve, solver.routes):
        with pytest.raises(MemoryError, match="^the search .* pass a larger memory="):
            work(10**17 + 3, 7**20)
    with pytest.raises(MemoryError, match="max="):
        solver.table(5)


def test_stored_tables_give_the_rule_and_the_answers(stored):
    solver = hideseek.Solver(tables=stored, engine="bfs")
    assert solver.rule == "+1,-1,*2 on 0..=100"
    assert solver.solve(5, 17) == (4, 2)
    expected = hideseek.solve([[0], [100]], range(101), max=100)
    np.testing.assert_array_equal(solver.solve([[0], [100]], range(101)), expected)
    assert solver.tables_built == 0
    with pytest.raises(ValueError, match="tables= has tables for .* on 0..=100;"):
        hideseek.Solver(tables=[str(stored)], max=99)


def test_tables_are_kept_between_calls():
    solver = hideseek.Solver(moves="+1,-1,*2,/2", engine="bfs")
    for first in range(0, 10_000, 2048):
        solver.solve([[3], [5]], range(first, first + 2048))
        solver.solve(5, first)
    assert solver.tables_built == 2

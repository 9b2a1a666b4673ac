"""A `Solver`: its tables and routes, and its use from other threads and processes."""

import copy
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import hideseek
import numpy as np
import pytest


def test_the_rule_is_shown():
    assert hideseek.Solver().rule == "+1,-1,*2 on 0..=100000"
    solver = hideseek.Solver(moves="10x+1,x+2", min=1, max=99, avoid=[13, range(40, 50)])
    assert solver.rule == "+2,10x+1 on 1..=99 avoiding 13,40-49"
    assert solver.rule in repr(solver)


def test_tables_are_kept_and_shared_between_threads():
    solver = hideseek.Solver(engine="bfs", max=999)
    assert solver.tables_built == 0
    expected = solver.solve(5, np.arange(1000)).steps.tolist()
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda k: solver.solve(5, k).steps, range(1000))) == expected
    assert solver.tables_built == 1


def test_a_table_starts_at_min():
    solver = hideseek.Solver(moves="+1,*2", min=1, max=4, avoid=3)
    table = solver.table(1)
    assert isinstance(table, hideseek.Answer) and table.steps.dtype == table.ways.dtype == np.int64
    assert (table.steps.tolist(), table.ways.tolist()) == ([0, 1, -1, 2], [1, 2, 0, 2])
    with pytest.raises(ValueError):
        solver.table(0)
    with pytest.raises(MemoryError):
        hideseek.Solver(max=10**18).table(0)


def test_routes_come_in_order():
    first, second = hideseek.Solver().routes(5, 17)
    assert isinstance(first, hideseek.Route) and isinstance(first.legs[0], hideseek.Leg)
    assert (first.positions, second.positions) == ([5, 4, 8, 16, 17], [5, 10, 9, 18, 17])
    assert first.legs == [("-1", 1, 4), ("*2", 2, 16), ("+1", 1, 17)]
    assert str(first) == "5 -1 → 4 *2 → 8 *2 → 16 +1 → 17" and str(first) in repr(first)
    assert list(hideseek.Solver(moves="+1").routes(5, 4)) == []
    with pytest.raises(ValueError):
        hideseek.Solver().routes(5, 100_001)


def test_routes_are_lazy_and_legs_are_folded():
    assert next(hideseek.Solver(moves="+1,+2:2").routes(0, 200)).positions == list(range(201))
    walk = next(hideseek.Solver(max=10**18).routes(10**18, 0))
    assert walk.legs == [("-1", 10**18, 0)]
    with pytest.raises(MemoryError):
        _ = walk.positions


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))])
def test_a_copy_has_the_settings_but_not_the_tables(clone):
    solver = hideseek.Solver(moves="+1,+2:2", min=1, max=200, avoid=150, modulo=1000, engine="bfs")
    answer = solver.solve(1, 121)
    copied = clone(solver)
    assert (copied.rule, copied.tables_built) == (solver.rule, 0)
    assert (copied.solve(1, 121), copied.tables_built) == ((120, 921), 1)
    assert clone(answer) == answer and type(clone(answer)) is hideseek.Answer
    assert clone(hideseek.Leg("+1", 2, 3)).times == 2


def test_a_pickle_finds_its_stored_tables_from_anywhere(table_file, tmp_path, monkeypatch):
    monkeypatch.chdir(table_file.parent)
    pickled = pickle.dumps(hideseek.Solver(tables=table_file.name, engine="bfs"))
    monkeypatch.chdir(tmp_path)
    solver = pickle.loads(pickled)
    assert (solver.solve(5, 17), solver.tables_built) == ((4, 2), 0)


def run_python(program):
    return subprocess.check_output([sys.executable, "-c", program], text=True, timeout=120)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_solver_works_after_fork():
    program = """
import os, hideseek, numpy as np
solver, targets = hideseek.Solver(threads=2), np.full(500_000, 17)
solver.solve(5, targets)
if os.fork() == 0:
    print(solver.solve(5, targets).steps.sum(), flush=True)
    os._exit(0)
os.wait()
"""
    assert run_python(program) == "2000000\n"


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_ctrl_c_interrupts_a_batch_and_the_solver_stays_usable():
    # The timer can fire only if solving releases the GIL.
    program = """
import os, signal, threading, hideseek, numpy as np
signal.signal(signal.SIGINT, signal.default_int_handler)
solver = hideseek.Solver(moves="+1,-1,*2,/3", max=10**7, engine="meet", threads=1)
n, k = np.random.default_rng(1).integers(0, 10**7, (2, 2_000_000))
try:
    threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()
    solver.solve(n, k)
except KeyboardInterrupt:
    print(solver.solve(5, 10))
"""
    assert run_python(program) == "Answer(steps=1, ways=1)\n"

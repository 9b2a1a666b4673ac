"""Threads, signals, forks and pickles."""

import gc
import multiprocessing
import pickle
import weakref
from concurrent.futures import ThreadPoolExecutor

import hideseek
import numpy as np
import pytest


def test_threads_share_a_solver(random):
    n, k = random.integers(0, 200, (2, 16, 20_000))
    solver = hideseek.Solver(max=200, engine="bfs")
    with ThreadPoolExecutor(8) as threads:
        answers = list(threads.map(solver.solve, n, k))
    np.testing.assert_array_equal(np.stack(answers, axis=1), hideseek.solve(n, k, max=200))


def test_a_pickle_keeps_every_keyword():
    solver = hideseek.Solver(moves="+1,+2:2,x*x if x>9", min=1, max=99, avoid=[13], modulo=7)
    copy = pickle.loads(pickle.dumps(solver))
    assert copy.rule == solver.rule
    np.testing.assert_array_equal(copy.table(1), solver.table(1))
    assert pickle.loads(pickle.dumps(solver.solve(1, 9))).steps == 8


def test_a_spawned_process_finds_the_stored_tables(repository, monkeypatch, tmp_path):
    monkeypatch.chdir(repository / "tests/fixtures")
    solver = hideseek.Solver(tables="version-1.hst")
    monkeypatch.chdir(tmp_path)
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply_async(solver.solve, (5, 17)).get(60) == (4, 2)


def test_an_input_is_let_go_of():
    n = np.arange(1000)
    alive = weakref.ref(n)
    hideseek.solve(n, n)
    del n
    gc.collect()
    assert alive() is None


def test_fork_while_another_thread_solves(run_python):
    printed = run_python("""
        import os, signal, threading
        import hideseek, numpy as np

        solver = hideseek.Solver(max=300, engine="bfs", threads=2)
        n, k = np.arange(100_000) % 301, np.arange(100_000) % 299

        def total():
            return solver.solve(n, k).steps.sum() + hideseek.solve(n, k).steps.sum()

        def keep_busy():
            while not done.is_set():
                total()

        expected, done = total(), threading.Event()
        threading.Thread(target=keep_busy).start()
        codes = []
        for _ in range(10):
            if (child := os.fork()) == 0:
                signal.alarm(30)
                os._exit(int(total() != expected))
            codes.append(os.waitpid(child, 0)[1])
        done.set()
        print(codes)
    """)
    assert printed == str([0] * 10)


@pytest.mark.parametrize(
    ("options", "call"),
    [
        ("engine='bfs', max=10**6", "solve(np.arange(10**6), np.arange(10**6))"),
        ("engine='bfs', max=10**6", "append(pl.DataFrame({'n': range(10**6)}), k='n')"),
        ("engine='meet', moves='+1', max=10**18, memory='4GiB'", "solve(0, 10**17)"),
        ("engine='meet', moves='+1', max=10**18, memory='4GiB'", "routes(0, 10**17)"),
        ("moves='+1,x*x%9999991', max=10**8, memory='4GiB'", "table(0)"),
    ],
)
def test_ctrl_c_stops_long_work(options, call, run_python):
    # The timer's thread can send the signal only if the work has released the GIL, and the handler
    # finds the work's thread alive only if it runs before the work has ended.
    printed = run_python(f"""
        import os, pathlib, signal, threading
        import hideseek, numpy as np, polars as pl

        def interrupt(*_):
            names = [path.read_text() for path in pathlib.Path("/proc/self/task").glob("*/comm")]
            raise KeyboardInterrupt(any(name.startswith("hideseek") for name in names))

        signal.signal(signal.SIGINT, interrupt)
        solver = hideseek.Solver({options})
        hideseek.append(pl.DataFrame({{"n": [5], "k": [17]}}))
        threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            solver.{call}
        except KeyboardInterrupt as was_working:
            print(was_working, hideseek.solve(5, [17]).steps)
    """)
    assert printed == "True [4]"


def test_scalars_need_no_numpy(run_python):
    printed = run_python("""
        import sys, hideseek
        print(hideseek.solve(5, 17).steps, "numpy" in sys.modules)
    """)
    assert printed == "4 False"


@pytest.mark.parametrize("moves", ["+1,-1,*2", "x*x if x>1,10x+1:2,-3,/2"])
def test_a_route_can_be_pickled(moves):
    route = next(hideseek.Solver(moves=moves).routes(5, 6251))
    copy = pickle.loads(pickle.dumps(route))
    assert (copy.positions, copy.legs, str(copy)) == (route.positions, route.legs, str(route))


def test_python_exits_while_a_daemon_thread_reads_a_stream(run_python):
    program = """
        import threading, time
        import hideseek, pyarrow as pa

        batch, started = pa.record_batch({"n": [5], "k": [17]}), threading.Event()

        def batches():
            while True:
                started.set()
                time.sleep(0.001)
                yield batch

        reader = pa.RecordBatchReader.from_batches(batch.schema, batches())
        threading.Thread(target=hideseek.append, args=[reader], daemon=True).start()
        print(started.wait())
    """
    assert [run_python(program) for _ in range(5)] == ["True"] * 5

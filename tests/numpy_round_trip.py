"""Checks .npy input and output against NumPy itself: numpy_round_trip.py PATH_TO_HIDESEEK."""

import itertools
import os
import subprocess
import sys
import tempfile

import numpy as np

QUERIES = np.array([[5, 17], [1, 2], [100, 0], [1, 7]])
ANSWERS = np.array([[4, 2], [1, 2], [100, 1], [4, 4]])


def run(*arguments: str) -> None:
    subprocess.run([HIDESEEK, *arguments, "--quiet"], check=True)


def arrays_in() -> None:
    types = itertools.product("<>", "iu", "1248", "CF", [(1, 0), (2, 0), (3, 0)])
    for order, kind, size, layout, version in types:
        with open("q.npy", "wb") as file:
            array = np.array(QUERIES, dtype=order + kind + size, order=layout)
            np.lib.format.write_array(file, array, version)
        run("solve", "q.npy", "-o", "a.npy")
        np.testing.assert_array_equal(np.load("a.npy"), ANSWERS.astype("<i4"), strict=True)


def floats_in() -> None:
    for order, size, layout in itertools.product("<>", "248", "CF"):
        np.save("q.npy", np.array(QUERIES, dtype=f"{order}f{size}", order=layout))
        run("solve", "q.npy", "-o", "a.npy")
        np.testing.assert_array_equal(np.load("a.npy"), ANSWERS)

    halves = np.arange(1 << 16, dtype="u2").view("f2").repeat(2).reshape(-1, 2)
    np.save("q.npy", halves)
    run("convert", "q.npy", "-o", "whole.npy", "--rejects", "bad.csv")
    is_exact = np.isin(halves[:, 0], np.arange(2048, dtype="f2"))
    np.testing.assert_array_equal(np.load("whole.npy"), halves[is_exact])


def records_in() -> None:
    others = [("it's", "U3"), ("größe", "S5"), ("at", "M8[ns]"), ("more", [("k", "c16", (2, 3))])]
    for align, n_type, k_type in itertools.product([False, True], ["<i8", ">f4"], ["<i8", "u1"]):
        fields = [("Target", k_type), *others, ("src", n_type), ("flag", "?")]
        records = np.zeros(len(QUERIES), np.dtype(fields, align=align))
        records["src"], records["Target"] = QUERIES.T
        # Choosing fields leaves gaps where the others were.
        for array in (records, records[["Target", "src"]]):
            np.save("q.npy", array)
            run("solve", "q.npy", "-o", "a.npy")
            np.testing.assert_array_equal(np.load("a.npy"), ANSWERS)


def arrays_out() -> None:
    np.savetxt("q.txt", QUERIES[:, ::-1], header="k n")
    run("solve", "q.txt", "--max", "1e18", "--fields", "n,k,steps,ways", "-o", "a.npy")
    expected = np.hstack([QUERIES, ANSWERS]).astype("<i8")
    np.testing.assert_array_equal(np.load("a.npy", mmap_mode="r"), expected, strict=True)

    np.save("q.npy", np.empty((0, 2), dtype=int))
    run("solve", "q.npy", "-o", "none.npy")
    np.testing.assert_equal(np.load("none.npy").shape, (0, 2))


def tables_out() -> None:
    run("precompute", "--sources", "100,1,5", "-o", "t.npy")
    tables, sources = np.load("t.npy", mmap_mode="r"), np.load("t.sources.npy")
    np.testing.assert_equal(tables.shape, (3, 100_001, 2))
    found = tables[np.searchsorted(sources, QUERIES[:, 0]), QUERIES[:, 1]]
    np.testing.assert_array_equal(found, ANSWERS)


if __name__ == "__main__":
    HIDESEEK = os.path.abspath(sys.argv[1])
    with tempfile.TemporaryDirectory() as directory:
        os.chdir(directory)
        for check in (arrays_in, floats_in, records_in, arrays_out, tables_out):
            check()
            print(f"{check.__name__}: ok")

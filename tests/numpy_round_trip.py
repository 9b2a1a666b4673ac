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
        for check in (arrays_in, arrays_out, tables_out):
            check()
            print(f"{check.__name__}: ok")

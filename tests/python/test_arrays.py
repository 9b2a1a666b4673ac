"""Every type and layout of array gives the answers of plain int64, or names its bad value."""

import re
from decimal import Decimal
from fractions import Fraction

import hideseek
import numpy as np
import pandas as pd
import pytest

TYPES = [*"bBhHiIqQefdgO", ">i2", ">u8", ">f8"]


def assert_solves(n, k):
    """Holds a call against one scalar call for each pair."""
    pairs = np.broadcast(n, k)
    expected = np.array([hideseek.solve(int(a), int(b)) for a, b in pairs], np.int64)
    actual = np.stack(hideseek.solve(n, k), axis=-1)
    np.testing.assert_array_equal(actual, expected.reshape(*pairs.shape, 2), strict=True)


@pytest.mark.parametrize("dtype", TYPES)
def test_types(dtype, random):
    n, k = random.integers(0, 128, (2, 300))
    assert_solves(n.astype(dtype), k.astype(dtype))
    assert_solves(n, k.astype(dtype))


def test_layouts(random):
    cube = random.integers(0, 100_001, (6, 7, 50))
    flat, fortran = cube.ravel(), np.asfortranarray(cube)
    packed = np.zeros(len(flat), [("flag", "u1"), ("n", "i8")])
    packed["n"] = flat
    unaligned = np.frombuffer(b"\0" + flat.tobytes(), np.int64, offset=1)
    for n, k in [
        (cube, cube[::-1]),
        (fortran, cube[::-1].copy()),
        (cube.T, cube.T[:, ::-1]),
        (cube[:, ::2, 1::3], fortran[::-1, :4, :17]),
        (flat[0::2], flat[1::2]),
        (flat[::-1], flat),
        (packed["n"], flat[::-1]),
        (unaligned, flat[::-1].copy()),
        (cube[:, :1, :1], cube[0]),
        (5, flat),
        (flat[:1], 17),
        (flat[:9].tolist(), tuple(flat[9:18].tolist())),
        (range(40), [[1.0], [2]]),
        ([], []),
        (np.zeros((3, 0), int), 5),
    ]:
        assert_solves(n, k)


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("moves", ["+1,-1,*2", "+1,-1,*2,/2"])
def test_long_converted_input_matches_contiguous(moves, threads, random):
    pairs = random.integers(0, 300, (100_003, 2))
    solver = hideseek.Solver(moves=moves, max=300, threads=threads)
    expected = solver.solve(pairs[:, 0].copy(), pairs[:, 1].copy())
    np.testing.assert_array_equal(solver.solve(pairs[:, 0], pairs[:, 1].astype(float)), expected)


def test_converted_input_builds_each_table_once(random):
    n, k = random.integers(0, 200, 300_000), random.integers(0, 100_001, 300_000)
    # Too little memory to keep 200 tables, so a second piece would have to build them again.
    solver = hideseek.Solver(engine="sweep", memory="32MiB")
    solver.solve(n.astype(np.float32), k[::-1])
    assert solver.tables_built == 200


def test_lists_are_not_rounded():
    large = 2**60 + 1
    assert hideseek.solve(
        [large, 1.0, Decimal(2), Fraction(6, 2)], 0, max=2**61
    ).steps.tolist() == [
        large,
        1,
        2,
        3,
    ]


def test_masked_arrays_stay_masked():
    n = np.ma.array([5, -1, 1], mask=[False, True, False])
    steps, ways = hideseek.solve(n, [[17], [2]])
    assert steps.tolist() == [[4, None, 5], [3, None, 1]]
    assert ways.tolist() == [[2, None, 2], [1, None, 2]]


@pytest.mark.parametrize(
    ("value", "dtype", "problem"),
    [
        (-1, "i1", "-1 is negative"),
        (-(2**63), "i8", f"{-(2**63)} is negative"),
        (100_001, "i4", "100001 is off the board 0..=100000; pass a larger max="),
        (2**32 + 5, "i8", f"{2**32 + 5} is off the board"),
        (2**63 + 5, "u8", f"{2**63 + 5} is too large"),
        (2**64 + 5, "O", f"{2**64 + 5} is too large"),
        (None, "O", "None is not a position"),
        (2.5, "f2", "2.5 is not a whole number"),
        (2.5, "g", "2.5 is not a whole number"),
        (-0.5, "f8", "-0.5 is not a whole number"),
        (-3, "f4", "-3.0 is negative"),
        (np.nan, "f8", "NaN is not a position"),
        (np.inf, "f8", "inf is not a whole number"),
        (2**11, "f2", "2048.0 is a float of 2^11 or more"),
        (2**24, "f4", "16777216.0 is a float of 2^24 or more"),
        (2**53, "f8", "9007199254740992.0 is a float of 2^53 or more"),
    ],
)
@pytest.mark.parametrize("engine", ["auto", "bfs"])
def test_the_first_bad_value_is_named(value, dtype, problem, engine):
    k = np.ones(40_000, dtype)
    k[[20_001, 39_000]] = value
    with pytest.raises(ValueError, match=re.escape(f"index 20001: k = {problem}")):
        hideseek.solve(np.ones(40_000, int), k, engine=engine)
    with pytest.raises(ValueError, match=re.escape(f"index (2, 1): n = {problem}")):
        hideseek.solve(k.reshape(4, -1), 1, engine=engine)


@pytest.mark.parametrize(
    ("n", "message"),
    [
        (-1, "n = -1 is negative"),
        (0, "n = 0 is off the board 1..=100000; pass a smaller min="),
        (2**64, f"n = {2**64} is too large"),
        (1.5, "n = 1.5 is not a whole number"),
        (1e18, "n = 1e+18 is a float of 2^53 or more"),
        (np.array(-1), "n = -1 is negative"),
        ([1, 2**63, -1], f"index 1: n = {2**63} is too large"),
        ([[1, 2, 3]], "n has the shape (1, 3) and k the shape (2,)"),
    ],
)
def test_bad_scalars_and_lists(n, message):
    with pytest.raises(ValueError, match="^" + re.escape(message)):
        hideseek.solve(n, [1, 2] if "shape" in message else 1, min=1)


@pytest.mark.parametrize(
    "n",
    [
        "5",
        True,
        5j,
        [1, "5"],
        np.array([True]),
        np.array([5], "M8[s]"),
        np.timedelta64(5, "s"),
        {5},
    ],
)
def test_what_is_no_number_is_refused(n):
    with pytest.raises(TypeError, match=r"\bn\b"):
        hideseek.solve(n, 17)


def test_a_query_that_fails_has_its_index():
    with pytest.raises(ValueError, match="^index 1: the least cost from 0 to 9 .* moves="):
        hideseek.solve(0, [1, 9], moves=f"+1:{2**62}", max=9)


def test_results_too_large_to_allocate():
    with pytest.raises(MemoryError):
        hideseek.solve(np.broadcast_to(5, 2**58), 17)


def test_masks_in_a_list_are_kept():
    rows = [np.ma.array([5, -1], mask=[False, True]), [np.ma.masked, 16]]
    assert hideseek.solve(rows, 17).steps.tolist() == [[4, None], [None, 1]]


def test_a_masked_array_goes_with_a_series():
    n, k = np.ma.array([5, 0], mask=[False, True]), pd.Series([17, 1], dtype="Int64")
    assert hideseek.solve(n, k).steps.tolist() == [4, None]


@pytest.mark.parametrize(
    ("n", "error", "message"),
    [
        ([5, True], TypeError, "index 1: n = True is not a number"),
        ([[5], [np.True_]], TypeError, r"index \(1, 0\): n = "),
        ([np.array([5]), np.array([True])], TypeError, r"index \(1, 0\): n = "),
        ([5, np.float32(2**24)], ValueError, "index 1: .* may be rounded"),
        ([[5.0], np.float32([2**24])], ValueError, r"index \(1, 0\): .* may be rounded"),
    ],
)
def test_a_list_hides_no_type(n, error, message):
    with pytest.raises(error, match=message):
        hideseek.solve(n, 17, max=10**9)


@pytest.mark.parametrize("solve", [hideseek.solve, hideseek.Solver().solve])
def test_series_with_different_indexes_get_a_warning(solve, recwarn):
    n, k = pd.Series([5, 1]), pd.Series([17, 2])
    solve(n, k)
    assert len(recwarn) == 0
    assert solve(n, k.set_axis([1, 0])).steps.tolist() == [4, 1]
    assert [("by position" in str(it.message), it.filename) for it in recwarn] == [(True, __file__)]

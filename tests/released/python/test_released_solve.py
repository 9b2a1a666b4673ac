"""`solve` on numbers and arrays."""

from decimal import Decimal
from fractions import Fraction

import hideseek
import numpy as np
import pytest

DTYPES = [*np.typecodes["AllInteger"], *np.typecodes["Float"], ">i4", ">f8", "object"]


@pytest.mark.parametrize("n", [5, 5.0, np.uint8(5), np.float32(5), Decimal(5), Fraction(5)])
def test_two_numbers_give_two_integers(n):
    answer = hideseek.solve(n, 17)
    assert isinstance(answer, hideseek.Answer) and answer == (4, 2)
    assert type(answer.steps) is int and type(answer.ways) is int


def test_no_route_and_too_many_ways_are_minus_one():
    assert hideseek.solve(5, 4, moves="+1") == (-1, 0)
    assert hideseek.solve(0, 200, moves="+1,+2:2") == (200, -1)
    steps, ways = hideseek.solve([5, 0], [4, 200], moves="+1,+2:2")
    assert (steps.tolist(), ways.tolist()) == ([-1, 200], [0, -1])


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("order", "CF")
def test_arrays_of_any_type_give_int64(dtype, order):
    pairs = np.array([[100, 0], [9, 9], [5, 17]], dtype, order=order)[::-2]
    steps, ways = hideseek.solve(pairs[:, 0], pairs[:, 1])
    assert steps.dtype == ways.dtype == np.int64
    assert (steps.tolist(), ways.tolist()) == ([4, 100], [2, 1])


def test_arrays_and_lists_are_broadcast():
    assert hideseek.solve([[5], [17]], (17, 5, 10)).steps.tolist() == [[4, 0, 1], [0, 12, 7]]
    assert hideseek.solve(5, range(4, 7)).steps.tolist() == [1, 0, 1]
    assert hideseek.solve([], 5).steps.shape == (0,)
    assert hideseek.solve(np.array(5), np.array(17)) == (4, 2)


def test_a_mixed_list_is_not_rounded():
    assert hideseek.solve([2**53 + 1, 1.0], 0, max=10**18).steps.tolist() == [2**53 + 1, 1]


def test_a_masked_array_gives_masked_answers():
    steps, ways = hideseek.solve(np.ma.array([5, -9], mask=[False, True]), 17)
    assert (steps.tolist(), ways.tolist()) == ([4, None], [2, None])


@pytest.mark.parametrize(
    "n",
    [
        -1,
        2.5,
        2**63,
        10**18 + 1,
        float("nan"),
        float("inf"),
        None,
        [5, None],
        2.0**53,
        np.array([2**53], "f8"),
        np.array([2**24], "f4"),
        np.array([2**11], "f2"),
        np.array([-1], "i1"),
        np.array([2**63], "u8"),
    ],
    ids=repr,
)
def test_nothing_is_truncated_or_wrapped(n):
    with pytest.raises(ValueError):
        hideseek.solve(n, 17, max=10**18)


@pytest.mark.parametrize("n", ["5", ["5"], True, np.array([True]), 5j, np.array([5], "m8[s]")])
def test_other_values_are_no_numbers(n):
    with pytest.raises(TypeError):
        hideseek.solve(n, 17)


def test_an_error_has_the_index_of_the_first_bad_value():
    with pytest.raises(ValueError, match="index 1"):
        hideseek.solve([5, 2.5, -1], 17)
    with pytest.raises(ValueError, match=r"index \(0, 1\)"):
        hideseek.solve(5, [[17, 200_000]])


def test_shapes_and_costs_must_fit():
    with pytest.raises(ValueError):
        hideseek.solve([1, 2], [1, 2, 3])
    with pytest.raises(ValueError):
        hideseek.solve(0, 2, moves="+1:5e18")

"""Converts single Python values to integers, and refuses any that would not be exact."""

import math
import numbers
import operator
import sys
from typing import Any

POSITION_LIMIT = 2**63
FLOAT_DIGITS = sys.float_info.mant_dig


def whole_number(value: Any, place: str) -> int:
    """`value` as an int. Messages start with `place`, which is like `max` or `index 3: n`."""
    if isinstance(value, bool) or not isinstance(value, numbers.Number):
        raise TypeError(f"{place} = {value!r} is not a number")
    if isinstance(value, numbers.Integral):
        # NumPy counts a duration among the integers.
        if not hasattr(value, "__index__"):
            raise TypeError(f"{place} = {value!r} is not a plain integer")
        return operator.index(value)
    number: Any = value
    if isinstance(value, numbers.Complex) and not isinstance(value, numbers.Real):
        raise TypeError(f"{place} = {value} is not a real number")
    if not math.isfinite(number) or number != int(number):
        raise ValueError(f"{place} = {value} is not a whole number")
    return int(number)


def position(value: Any, place: str) -> int:
    """`value` as a position on some board, by the rules that hold for the elements of arrays."""
    if value is None:
        raise ValueError(f"{place} = None is not a position; drop such rows, or use append()")
    whole = whole_number(value, place)
    if whole < 0:
        raise ValueError(f"{place} = {value} is negative; positions start at 0")
    digits = _float_digits(value)
    if digits is not None and whole >= 2**digits:
        raise ValueError(
            f"{place} = {value} is a float of 2^{digits} or more, so it may be rounded; "
            "pass integers"
        )
    if whole >= POSITION_LIMIT:
        raise ValueError(f"{place} = {value} is too large; positions are below 2^63")
    return whole


def _float_digits(value: object) -> int | None:
    """The bits of precision of a float, or None for an exact type of number."""
    if isinstance(value, float):
        return FLOAT_DIGITS
    numpy = sys.modules.get("numpy")
    if numpy is not None and isinstance(value, numpy.floating):
        return int(numpy.finfo(value).nmant) + 1
    return None

"""The answer to a query. Its types are in a stub, as Python 3.10 has no generic named tuples."""

from typing import Any, NamedTuple


class Answer(NamedTuple):
    """The answer to one query as two integers, or to many as two int64 arrays.

    Attributes:
        steps: The least total cost, or -1 if there is no route.
        ways: How many routes have that cost: 0 if there is none, and -1 for 2^63 or more.
    """

    steps: Any
    ways: Any

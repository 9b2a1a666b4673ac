"""`solve` and `append` for a single call, with no `Solver` to keep."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING, Any, overload

from hideseek._answer import Answer
from hideseek._options import Options
from hideseek._solver import Solver

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray
    from typing_extensions import Unpack

# This solver builds no tables and starts its threads on first use, so it is cheap to keep.
_CLASSIC_SOLVER = Solver()


@overload
def solve(
    n: float | np.number[Any], k: float | np.number[Any], **options: Unpack[Options]
) -> Answer[int]: ...
@overload
def solve(n: ArrayLike, k: ArrayLike, **options: Unpack[Options]) -> Answer[NDArray[np.int64]]: ...
def solve(n: Any, k: Any, **options: Unpack[Options]) -> Any:
    """The fewest steps from `n` to `k`, and the number of routes that take so few.

    This is `Solver(**options).solve(n, k)`. The keywords are `moves`, `min`, `max`, `avoid`,
    `modulo`, `engine`, `threads`, `memory` and `tables`; see `Solver`.

    >>> solve(5, [17, 1000])
    Answer(steps=array([ 4, 11]), ways=array([2, 2]))
    >>> solve(10, 1, moves="-1,/2,/3").steps
    3
    """
    return _solver(options).solve(n, k)


def append(frame: Any, n: Hashable = None, k: Hashable = None, **options: Unpack[Options]) -> Any:
    """A pandas, Polars, Arrow or Spark `frame` with `steps` and `ways` added; nulls are kept.

    This is `Solver(**options).append(frame, n, k)`, where `n` and `k` may name columns. The
    keywords are those of `solve`.
    """
    # Calling `Solver.append` would add a stack frame, and a warning would then name the wrong line.
    from hideseek import _frames

    return _frames.append(_solver(options), frame, n, k)


def _solver(options: Options) -> Solver:
    return Solver(**options) if options else _CLASSIC_SOLVER

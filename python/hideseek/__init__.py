"""From N reach K by x-1, x+1 and 2x, or by any other moves: the fewest steps and the number of
shortest routes, for millions of pairs at a time.

>>> import hideseek
>>> hideseek.solve(5, 17)
Answer(steps=4, ways=2)

`solve` takes numbers and arrays, and `append` takes data frames. A `Solver` does both, keeps its
tables between calls, and also gives whole tables and the routes themselves.
"""

from hideseek._answer import Answer
from hideseek._functions import append, solve
from hideseek._native import __version__
from hideseek._route import Leg, Route
from hideseek._solver import Solver

__all__ = ["Answer", "Leg", "Route", "Solver", "__version__", "append", "solve"]

"""One shortest route."""

from typing import NamedTuple

from hideseek import _native


class Leg(NamedTuple):
    """A run of one move: its text, how many times in a row it is made, and where that ends."""

    move: str
    times: int
    to: int


class Route:
    """A route from `Solver.routes`. It prints as `5 -1 → 4 *2 → 8`."""

    def __init__(self, route: _native.Route) -> None:
        self._route = route

    @property
    def positions(self) -> list[int]:
        """Every position from N to K. Raises MemoryError if they outgrow the solver's `memory`."""
        return self._route.positions()

    @property
    def legs(self) -> list[Leg]:
        """One `Leg` for each run of a move. The list is short even for a walk of 10^18 steps."""
        return [Leg(*leg) for leg in self._route.legs()]

    def __str__(self) -> str:
        return str(self._route)

    def __repr__(self) -> str:
        return f"<Route {self}>"

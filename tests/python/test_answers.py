"""The answers, tables and routes, held against a search that shares nothing with the engines."""

import heapq
import itertools

import hideseek
import numpy as np
import pytest

# For each list of moves: the positions that one move leads to from x, with its cost.
SUCCESSORS = {
    "+1,-1,*2": lambda x: [(x + 1, 1), (x - 1, 1), (2 * x, 1)],
    "+1,-1,+7,-7,*3": lambda x: [(y, 1) for y in (x + 1, x - 1, x + 7, x - 7, 3 * x)],
    "-1,/2,/3": lambda x: [(x - 1, 1)] + [(x // d, 1) for d in (2, 3) if x % d == 0],
    "+2:3,+3:2,x*x:5": lambda x: [(x + 2, 3), (x + 3, 2), (x * x, 5)],
    "x//2,3x+1 if x%2==1": lambda x: [(x // 2, 1)] + [(3 * x + 1, 1)] * (x % 2),
}
BOARDS = [{"max": 61}, {"min": 3, "max": 70, "avoid": [13, 40, 41]}]


def dijkstra(moves, cells, source):
    steps, ways, queue = {source: 0}, {source: 1}, [(0, source)]
    if source not in cells:
        return {}
    while queue:
        cost, x = heapq.heappop(queue)
        if cost > steps[x]:
            continue
        for y, price in SUCCESSORS[moves](x):
            if y in cells and cost + price < steps.get(y, float("inf")):
                steps[y], ways[y] = cost + price, 0
                heapq.heappush(queue, (cost + price, y))
            if steps.get(y) == cost + price:
                ways[y] += ways[x]
    return {y: (steps[y], ways[y]) for y in steps}


@pytest.mark.parametrize("engine", ["auto", "bfs", "meet"])
@pytest.mark.parametrize("board", BOARDS)
@pytest.mark.parametrize("moves", SUCCESSORS)
def test_every_pair_of_a_board(moves, board, engine):
    positions = range(board.get("min", 0), board["max"] + 1)
    cells = set(positions) - set(board.get("avoid", []))
    searches = [dijkstra(moves, cells, n) for n in positions]
    expected = np.array([[found.get(k, (-1, 0)) for k in positions] for found in searches])
    solver = hideseek.Solver(moves=moves, engine=engine, **board)

    singly = [[solver.solve(n, k) for k in positions] for n in positions]
    np.testing.assert_array_equal(singly, expected)
    together = solver.solve(np.array(positions)[:, None], positions)
    np.testing.assert_array_equal(np.stack(together, axis=-1), expected, strict=True)
    if engine != "meet":
        tables = [np.stack(solver.table(n), axis=-1) for n in positions]
        np.testing.assert_array_equal(tables, expected)


@pytest.mark.parametrize("moves", ["+1,-1,*2", "+1,-1,+7,-7,*3"])
def test_routes_are_legal_shortest_and_all_there(moves):
    solver = hideseek.Solver(moves=moves, max=200)
    for k, (steps, ways) in dijkstra(moves, range(201), 5).items():
        routes = list(solver.routes(5, k))
        assert len({str(route) for route in routes}) == len(routes) == ways
        for route in routes:
            path = route.positions
            assert (path[0], path[-1], len(path)) == (5, k, steps + 1)
            assert all((y, 1) in SUCCESSORS[moves](x) for x, y in itertools.pairwise(path))


def test_routes_are_lazy():
    solver = hideseek.Solver(moves="+1,+2:2", max=1000)
    assert solver.solve(0, 1000) == (1000, -1)
    routes = itertools.islice(solver.routes(0, 1000), 5000)
    assert len({str(route) for route in routes}) == 5000
    assert list(solver.routes(1, 0)) == []


def test_a_route_too_long_to_list_has_legs():
    route = next(hideseek.Solver(max=10**18).routes(10**18, 0))
    assert route.legs == [("-1", 10**18, 0)]
    with pytest.raises(MemoryError, match="legs"):
        _ = route.positions


def test_scalars_give_a_named_tuple_of_ints():
    for n, k in [(5, 17), (5.0, np.uint8(17)), (np.array(5), np.float32(17))]:
        answer = hideseek.solve(n, k)
        assert repr(answer) == "Answer(steps=4, ways=2)"
    assert hideseek.solve(0, 10**18, max=10**18) == (76, 48)


def test_counts_modulo():
    previous, fibonacci = 1, 1
    for _ in range(999):
        previous, fibonacci = fibonacci, previous + fibonacci
    solver = hideseek.Solver(moves="+1,+2:2", max=1000, modulo=10**9 + 7)
    ways = [solver.solve(0, 1000).ways, solver.solve([0], 1000).ways[0], solver.table(0).ways[-1]]
    assert ways == [fibonacci % (10**9 + 7)] * 3

"""A wrong solution: it adds up the last moves into K, and crashes when N = K, which has none."""

from collections import deque

CELLS = 100_001

n, k = map(int, input().split())
steps, ways = [-1] * CELLS, [0] * CELLS
steps[n], ways[n] = 0, 1
queue = deque([n])
arrivals: list[int] = []
while queue and queue[0] != k:
    x = queue.popleft()
    for y in (x - 1, x + 1, 2 * x):
        if y == k and steps[y] in (-1, steps[x] + 1):
            arrivals.append(x)
        if 0 <= y < CELLS and steps[y] == -1:
            steps[y], ways[y] = steps[x] + 1, ways[x]
            queue.append(y)
        elif 0 <= y < CELLS and steps[y] == steps[x] + 1:
            ways[y] += ways[x]
print(steps[arrivals[0]] + 1, sum(ways[x] for x in arrivals), sep="\n")

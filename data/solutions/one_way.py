"""A wrong solution: it counts only the first way into each cell."""

from collections import deque

CELLS = 100_001

n, k = map(int, input().split())
steps, ways = [-1] * CELLS, [0] * CELLS
steps[n], ways[n] = 0, 1
queue = deque([n])
while queue and queue[0] != k:
    x = queue.popleft()
    for y in (x - 1, x + 1, 2 * x):
        if 0 <= y < CELLS and steps[y] == -1:
            steps[y], ways[y] = steps[x] + 1, ways[x]
            queue.append(y)
print(steps[k], ways[k], sep="\n")

"""A wrong solution of BOJ 13549, where doubling is free: it keeps the first cost of each cell."""

from collections import deque

CELLS = 100_001

n, k = map(int, input().split())
steps = {n: 0}
queue = deque([n])
while k not in steps:
    x = queue.popleft()
    if 2 * x < CELLS and 2 * x not in steps:
        steps[2 * x] = steps[x]
        queue.appendleft(2 * x)
    for y in (x + 1, x - 1):
        if 0 <= y < CELLS and y not in steps:
            steps[y] = steps[x] + 1
            queue.append(y)
print(steps[k])

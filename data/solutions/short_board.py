"""A wrong solution: its board is one cell short, so it cannot overshoot K and step back."""

from collections import deque

n, k = map(int, input().split())
cells = max(n, k) + 1
steps, ways = [-1] * cells, [0] * cells
steps[n], ways[n] = 0, 1
queue = deque([n])
while queue and queue[0] != k:
    x = queue.popleft()
    for y in (x - 1, x + 1, 2 * x):
        if 0 <= y < cells and steps[y] == -1:
            steps[y], ways[y] = steps[x] + 1, ways[x]
            queue.append(y)
        elif 0 <= y < cells and steps[y] == steps[x] + 1:
            ways[y] += ways[x]
print(steps[k], ways[k], sep="\n")

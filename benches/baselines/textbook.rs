//! The default problem as a capable programmer would first solve it.

/// Queue BFS from `source`, with two fresh arrays: the steps and the ways to every position.
pub fn bfs(source: usize, max: usize) -> (Vec<i32>, Vec<u32>) {
    let (mut steps, mut ways) = (vec![-1; max + 1], vec![0; max + 1]);
    (steps[source], ways[source]) = (0, 1);
    let mut queue = std::collections::VecDeque::from([source]);
    while let Some(x) = queue.pop_front() {
        for next in [x.wrapping_sub(1), x + 1, 2 * x] {
            if next > max {
                continue;
            }
            if steps[next] < 0 {
                steps[next] = steps[x] + 1;
                queue.push_back(next);
            }
            if steps[next] == steps[x] + 1 {
                ways[next] += ways[x];
            }
        }
    }
    (steps, ways)
}

/// The O(log K) loop for an even board: the answers at K >> i and its successor, for falling i.
pub fn log_loop(n: u64, k: u64) -> [u64; 2] {
    let start = n.max(2);
    if k < start {
        return [n.abs_diff(k), 1];
    }
    let merge = |a: [u64; 2], b: [u64; 2]| match a[0].cmp(&b[0]) {
        std::cmp::Ordering::Less => a,
        std::cmp::Ordering::Equal => [a[0], a[1] + b[1]],
        std::cmp::Ordering::Greater => b,
    };
    let plus = |[steps, ways]: [u64; 2], cost: u64| [steps + cost, ways];
    let mut levels = k.ilog2() - start.ilog2();
    levels -= u32::from(k >> levels < start);
    let near = |x: u64| merge([x - start, 1], [start + 1 - x / 2, 1]);
    let (mut low, mut high) = (near(k >> levels), near((k >> levels) + 1));
    for level in (0..levels).rev() {
        let odd = plus(merge(low, high), 2);
        (low, high) = if k >> level & 1 == 0 { (plus(low, 1), odd) } else { (odd, plus(high, 1)) };
    }
    [low[0] + start - n, if n < 2 { 2 * low[1] } else { low[1] }]
}

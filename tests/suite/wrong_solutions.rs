//! A default folder of `edge` tests fails the typical wrong solutions of well-known problems, and
//! passes right ones. `stress` runs the same queries, after the smallest.
//!
//! The solutions are functions and not programs, so that thousands of runs take a moment.

use std::collections::VecDeque;

use crate::support::Sandbox;

/// From N and K to the numbers that it prints.
type Solution<'a> = &'a dyn Fn(i64, i64) -> Vec<i64>;

#[track_caller]
fn judge(flags: &str, right: Solution<'_>, wrong: &[(&str, Solution<'_>)]) {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("generate --workload edge --dir t {flags}")).says(0, &[]);
    let numbers = |test: u32, extension: &str| -> Vec<i64> {
        let text = sandbox.text(&format!("t/{test:03}.{extension}"));
        text.split_whitespace().map(|word| word.parse().unwrap()).collect()
    };
    let tests: Vec<_> = (1..=100).map(|test| (numbers(test, "in"), numbers(test, "out"))).collect();
    let failed_test = |solution: Solution<'_>| {
        // Under `--target 1`, a test holds only N.
        let answer_to = |query: &[i64]| solution(query[0], *query.get(1).unwrap_or(&1));
        tests.iter().find(|(query, answer)| answer_to(query) != *answer)
    };
    assert_eq!(failed_test(right), None, "{flags}");
    let passing: Vec<_> = wrong.iter().filter(|it| failed_test(it.1).is_none()).collect();
    assert_eq!(passing.iter().map(|it| it.0).collect::<Vec<_>>(), [""; 0], "{flags}");
}

/// The steps and the ways by breadth-first search of the cells from `low` to `high`. A move to -1
/// does not exist. `add_ways` joins a cell's count with that of one more cell that leads to it.
fn bfs<const MOVES: usize>(
    [n, k]: [i64; 2],
    [low, high]: [i64; 2],
    moves: impl Fn(i64) -> [i64; MOVES],
    add_ways: fn(i64, i64) -> i64,
) -> Vec<i64> {
    let mut found = vec![[-1, 0]; high.max(n).max(k) as usize + 1];
    found[n as usize] = [0, 1];
    let mut queue = VecDeque::from([n]);
    while let Some(x) = queue.pop_front().filter(|&x| x != k) {
        let [steps, ways] = found[x as usize];
        for y in moves(x).into_iter().filter(|y| (low..=high).contains(y)) {
            let known = &mut found[y as usize];
            if known[0] == -1 {
                *known = [steps + 1, ways];
                queue.push_back(y);
            } else if known[0] == steps + 1 {
                known[1] = add_ways(known[1], ways);
            }
        }
    }
    found[k as usize].to_vec()
}

fn steps<const MOVES: usize>(
    query: [i64; 2],
    board: [i64; 2],
    moves: impl Fn(i64) -> [i64; MOVES],
) -> Vec<i64> {
    bfs(query, board, moves, |first, _| first)[..1].to_vec()
}

/// How often `next` must be applied to get from `start` to `end`, or -1 if it gives up before.
fn greedy(start: i64, end: i64, next: impl Fn(i64) -> Option<i64>) -> Vec<i64> {
    let positions = std::iter::successors(Some(start), |&x| next(x));
    vec![positions.take(1 << 20).position(|x| x == end).map_or(-1, |steps| steps as i64)]
}

const BOARD: [i64; 2] = [0, 100_000];

fn classic(x: i64) -> [i64; 3] {
    [x - 1, x + 1, 2 * x]
}

#[test]
fn boj_1697() {
    let right = |n, k| steps([n, k], BOARD, classic);
    let nearest = |x, k: i64| classic(x).into_iter().min_by_key(|y| (y - k).abs());
    judge(
        "--fields steps",
        &right,
        &[
            ("greedy", &|n, k| greedy(n, k, |x| nearest(x, k))),
            ("board ends at K", &|n, k| steps([n, k], [0, n.max(k)], classic)),
            ("board starts at N", &|n, k| steps([n, k], [n.min(k), 100_000], classic)),
            ("no last cell", &|n, k| steps([n, k], [0, 99_999], classic)),
            ("no position 0", &|n, k| steps([n, k], [1, 100_000], classic)),
            ("N and K swapped", &|n, k| right(n.min(k), n.max(k))),
            ("N = K takes two steps", &|n, k| if n == k { vec![2] } else { right(n, k) }),
        ],
    );
}

#[test]
fn boj_12851() {
    let right = |n, k| bfs([n, k], BOARD, classic, |known, more| known + more);
    let merged = |x| if x == 1 { [0, 2, -1] } else { classic(x) };
    judge(
        "",
        &right,
        &[
            ("first way only", &|n, k| bfs([n, k], BOARD, classic, |known, _| known)),
            ("adds 1", &|n, k| bfs([n, k], BOARD, classic, |known, _| known + 1)),
            ("1 to 2 is one way", &|n, k| bfs([n, k], BOARD, merged, |known, more| known + more)),
            ("no way if N = K", &|n, k| if n == k { vec![0, 0] } else { right(n, k) }),
        ],
    );
}

#[test]
fn boj_13913() {
    let sandbox = Sandbox::new();
    sandbox.run("generate --workload edge --max 500 --fields steps,route --dir t").says(0, &[]);
    sandbox.run("check t t --max 500 --fields steps,route").says(0, &[]);
    let right = sandbox.run("solve t --max 500 --to judge --fields steps,route");
    let mistakes: [fn(&str) -> String; 2] = [
        // It takes a parent of 0 for no parent.
        |route| route.strip_prefix("0 ").unwrap_or(route).into(),
        // It prints both N and K, also when they are one position.
        |route| if route.contains(' ') { route.into() } else { format!("{route} {route}") },
    ];
    for (mistake, fault) in mistakes.into_iter().zip(["the route starts at 1", "from 0 to 0"]) {
        let lines: Vec<_> = right.text().lines().collect();
        let answers =
            lines.chunks(2).map(|answer| format!("{}\n{}\n", answer[0], mistake(answer[1])));
        let ran =
            sandbox.pipe(answers.collect::<String>(), "check t - --max 500 --fields steps,route");
        assert!(String::from_utf8_lossy(&ran.says(1, &[]).stdout).contains(fault));
    }
}

/// A 0-1 BFS in which doubling is free. `order` lists the indexes of the [`classic`] moves.
fn zero_one(n: i64, k: i64, order: [usize; 3], uses_front: bool, relaxes: bool) -> Vec<i64> {
    let mut costs = vec![i64::MAX; 100_001];
    costs[n as usize] = 0;
    let mut queue = VecDeque::from([n]);
    while let Some(x) = queue.pop_front().filter(|&x| x != k) {
        for index in order {
            let (y, is_free) = (classic(x)[index], index == 2);
            let cost = costs[x as usize] + i64::from(!is_free);
            let Some(known) = costs.get_mut(y as usize) else { continue };
            if *known == i64::MAX || relaxes && cost < *known {
                *known = cost;
                if is_free && uses_front { queue.push_front(y) } else { queue.push_back(y) }
            }
        }
    }
    vec![costs[k as usize]]
}

#[test]
fn boj_13549() {
    let marks_on_push = |n, k| zero_one(n, k, [2, 1, 0], true, false);
    assert_eq!(marks_on_push(4, 6), [2]);
    judge(
        "--moves +1,-1,x2:0 --fields steps",
        &|n, k| zero_one(n, k, [2, 1, 0], true, true),
        &[
            ("marks on push: x2, +1, -1", &marks_on_push),
            ("marks on push: -1, +1, x2", &|n, k| zero_one(n, k, [0, 1, 2], true, false)),
            ("marks on push: +1, x2, -1", &|n, k| zero_one(n, k, [1, 2, 0], true, false)),
            ("plain queue: x2, +1, -1", &|n, k| zero_one(n, k, [2, 1, 0], false, false)),
            ("plain queue: -1, +1, x2", &|n, k| zero_one(n, k, [0, 1, 2], false, false)),
            ("doubling costs 1", &|n, k| steps([n, k], BOARD, classic)),
        ],
    );
}

#[test]
fn boj_16953() {
    let back = |n, k, undo: fn(i64) -> Option<i64>| greedy(k, n, |x| undo(x).filter(|_| x > n));
    let right = |n, k| {
        back(n, k, |x| if x % 2 == 0 { Some(x / 2) } else { (x % 10 == 1).then_some(x / 10) })
    };
    judge(
        "--moves 2x,10x+1 --min 1 --max 1e9 --fields steps",
        &right,
        &[
            ("any odd digit", &|n, k| back(n, k, |x| Some(x / if x % 2 == 0 { 2 } else { 10 }))),
            ("halves odd K", &|n, k| back(n, k, |x| Some(x / if x % 10 == 1 { 10 } else { 2 }))),
            ("no -1", &|n, k| vec![right(n, k)[0].max(0)]),
            ("greedy", &|n, k| greedy(n, k, |x| [10 * x + 1, 2 * x].into_iter().find(|&y| y <= k))),
            ("a board of a million", &|n, k| if k > 1_000_000 { vec![-1] } else { right(n, k) }),
        ],
    );
}

#[test]
fn boj_1463() {
    let divided = |x: i64, by: i64| if x % by == 0 { x / by } else { -1 };
    let down = |n, k, moves: &dyn Fn(i64) -> [i64; 3]| steps([n, k], [1, n], moves);
    let unless = |is_hidden: bool, y: i64| if is_hidden { -1 } else { y };
    for fixed_end in ["", "--target 1"] {
        judge(
            &format!("--moves -1,/2,/3 --min 1 --max 1e5 --fields steps {fixed_end}"),
            &|n, k| down(n, k, &|x| [x - 1, divided(x, 2), divided(x, 3)]),
            &[
                ("greedy", &|n, k| {
                    let moves = |x| [divided(x, 3), divided(x, 2), x - 1];
                    greedy(n, k, |x| moves(x).into_iter().find(|&y| y >= k))
                }),
                ("/3, else /2", &|n, k| {
                    down(n, k, &|x| [x - 1, unless(x % 3 == 0, divided(x, 2)), divided(x, 3)])
                }),
                ("/2, else /3", &|n, k| {
                    down(n, k, &|x| [x - 1, divided(x, 2), unless(x % 2 == 0, divided(x, 3))])
                }),
                ("drops remainders", &|n, k| down(n, k, &|x| [x - 1, x / 2, x / 3])),
            ],
        );
    }
}

#[test]
fn codeforces_520b() {
    let buttons = |x| [x - 1, 2 * x];
    let right = |n, k| {
        assert!([n, k].iter().all(|end| (1..=10_000).contains(end)), "{n} {k}");
        steps([n, k], [1, 20_000], buttons)
    };
    for limits in ["--min 1 --max 1e4", "--max 2e4 --within 1-1e4"] {
        judge(
            &format!("--moves -1,x2 --fields steps {limits}"),
            &right,
            &[
                ("greedy", &|n, k| greedy(n, k, |x| Some(if x < k { 2 * x } else { x - 1 }))),
                ("board ends at K", &|n, k| steps([n, k], [1, n.max(k)], buttons)),
                ("no last cell", &|n, k| steps([n, k], [1, 9_999], buttons)),
                ("rounds down", &|n, k| greedy(k, n, |x| Some(if x > n { x / 2 } else { x + 1 }))),
                ("N > K takes no steps", &|n, k| if n > k { vec![0] } else { right(n, k) }),
            ],
        );
    }
}

#[test]
fn a_board_with_holes_and_ends() {
    let open = |y: i64| if y == 40 || (700..=702).contains(&y) { -1 } else { y };
    let lift = |x| [x + 7, x - 4].map(open);
    judge(
        "--moves +7,-4 --min 1 --max 1000 --avoid 40,700-702 --fields steps",
        &|n, k| steps([n, k], [1, 1000], lift),
        &[
            ("ignores the holes", &|n, k| steps([n, k], [1, 1000], |x| [x + 7, x - 4])),
            ("stays between N and K", &|n, k| steps([n, k], [n.min(k), n.max(k)], lift)),
            ("no last cell", &|n, k| steps([n, k], [1, 999], lift)),
        ],
    );
}

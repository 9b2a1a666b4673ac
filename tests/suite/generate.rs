//! `hideseek generate`

use hideseek::Rule;
use hideseek::lab::Workload;

use crate::naive;
use crate::support::{Sandbox, generated};

/// Users keep seeds instead of files, so these checksums must never change.
#[test]
fn a_seed_always_gives_the_same_bytes() {
    let sandbox = Sandbox::new();
    for threads in [1, 5] {
        let checksum = |workload: Workload| {
            let flags = format!(
                "generate --count 50k --seed 42 --workload {} --threads {threads}",
                workload.name()
            );
            crc32fast::hash(sandbox.run(&flags).bytes())
        };
        assert_eq!(
            Workload::ALL.map(checksum),
            [579_655_250, 2_553_957_211, 3_021_312_429, 3_876_134_903, 3_700_579_084]
        );
    }
    assert_ne!(
        sandbox.run("generate --count 9 --seed 1").text(),
        sandbox.run("generate --count 9 --seed 2").text()
    );
}

#[test]
fn edge_has_what_wrong_solutions_miss() {
    let (queries, rule) =
        (generated(Workload::Edge, 300, None, 2000), Rule::parse("+1,-1,*2", 2000).unwrap());
    let count =
        |test: &dyn Fn(u64, u64) -> bool| queries.iter().filter(|&&[n, k]| test(n, k)).count();
    let needs_room_above = |n, k| {
        n < k
            && naive::table(&Rule::parse("+1,-1,*2", k).unwrap(), n)[k as usize][0]
                > naive::table(&rule, n)[k as usize][0]
    };
    for (what, rows) in [
        ("N = K", count(&|n, k| n == k)),
        ("N > K", count(&|n, k| n > k)),
        ("from 0", count(&|n, _| n == 0)),
        ("from 1", count(&|n, _| n == 1)),
        ("to the end", count(&|_, k| k == 2000)),
        ("overshooting", count(&needs_room_above)),
        ("many ways", count(&|n, k| naive::table(&rule, n)[k as usize][1] >= 5)),
    ] {
        assert!(rows >= 10, "{what}: {rows} rows");
    }
}

#[test]
fn impossible_requests_are_usage_errors() {
    for flags in [
        "--distinct 5",
        "--workload grouped --distinct 0",
        "--workload skewed --distinct 12 --max 10",
        "--count-line",
    ] {
        Sandbox::new().run(&format!("generate --count 5 {flags}")).says(2, &["--"]);
    }
}

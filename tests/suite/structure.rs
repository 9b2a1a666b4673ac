//! The modules depend on one another in one direction only.

use std::path::Path;

use crate::support::in_repository;

/// Each may use those after it.
const LAYERS: [&str; 17] = [
    "lab", "job", "formats", "rows", "io", "solver", "store", "engine", "game", "buffer", "error",
    "mapping", "observer", "simd", "sync", "tuning", "units",
];

fn sources(path: &Path) -> Vec<String> {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => vec![std::fs::read_to_string(path.with_extension("rs")).unwrap()],
    }
}

#[test]
fn imports_point_one_way_and_only_the_solver_runs_engines() {
    for (depth, layer) in LAYERS.iter().enumerate() {
        for source in sources(&in_repository("src").join(layer)) {
            for path in source.lines().filter_map(|line| line.trim().strip_prefix("use crate::")) {
                let used = path.split("::").next().unwrap();
                assert!(LAYERS[depth..].contains(&used), "{layer} uses {path}");
                let may_run_engines = matches!(*layer, "solver" | "engine");
                assert!(
                    used != "engine" || may_run_engines || path == "engine::Engine;",
                    "{layer} uses {path}"
                );
            }
        }
    }
}

//! Imports point one way: between folders by a fixed order, and between files with no circle.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::support::in_repository;

/// The library's modules. Each may use those after it.
const LAYERS: [&str; 18] = [
    "lab",
    "job",
    "formats",
    "rows",
    "io",
    "container",
    "solver",
    "store",
    "engine",
    "game",
    "buffer",
    "error",
    "mapping",
    "observer",
    "simd",
    "sync",
    "tuning",
    "units",
];

/// A module's path from the root of its crate, such as `["solver", "plan"]`.
type Module = Vec<String>;

/// The code of each module, without its comments and its own tests.
type Code = BTreeMap<Module, String>;

/// The modules that each module imports from.
type Imports = BTreeMap<Module, BTreeSet<Module>>;

fn read_crate(folder: &str) -> Code {
    let mut code = Code::new();
    read_folder(&in_repository(folder), &Module::new(), &mut code);
    code
}

fn read_folder(folder: &Path, parent: &Module, code: &mut Code) {
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let (name, mut module) = (path.file_stem().unwrap().to_str().unwrap(), parent.clone());
        if !["mod", "lib", "main"].contains(&name) {
            module.push(name.into());
        }
        if path.is_dir() {
            read_folder(&path, &module, code);
            continue;
        }
        let text = std::fs::read_to_string(&path).unwrap();
        for line in text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines() {
            let line = line.split("//").next().unwrap();
            *code.entry(module.clone()).or_default() += &format!("{line}\n");
        }
    }
}

/// Every path such as `a::b::C` in `code`, in a `use` or not, with each `a::{b, c}` written out.
fn paths_in(code: &str) -> Vec<String> {
    let is_in_path = |letter: char| letter.is_alphanumeric() || "_:".contains(letter);
    let (mut paths, mut prefixes) = (vec![], Vec::<String>::new());
    for piece in code.split_inclusive(|letter| !is_in_path(letter)) {
        let word = piece.trim_end_matches(|letter| !is_in_path(letter));
        let path = prefixes.concat() + word;
        if piece.ends_with("::{") {
            prefixes.push(word.into());
        } else if !word.is_empty() && path.contains("::") {
            paths.push(path);
        }
        if piece.ends_with('}') {
            prefixes.pop();
        }
    }
    paths
}

/// The deepest module that `path` goes through, when it is written in the module `from`.
fn resolve(path: &str, from: &Module, code: &Code) -> Module {
    let mut module = from.clone();
    for name in path.split("::") {
        let child = [&module[..], &[name.into()]].concat();
        match name {
            "crate" => module.clear(),
            "super" => module.truncate(module.len().saturating_sub(1)),
            "self" => {}
            _ if code.contains_key(&child) => module = child,
            _ => break,
        }
    }
    module
}

/// A module that declares another counts as importing it.
fn imports(code: &Code) -> Imports {
    let mut imports = Imports::new();
    for (module, text) in code {
        let imported = imports.entry(module.clone()).or_default();
        imported.extend(paths_in(text).iter().map(|path| resolve(path, module, code)));
        imported.remove(module);
        if let Some((_, parent)) = module.split_last() {
            imports.entry(parent.to_vec()).or_default().insert(module.clone());
        }
    }
    imports
}

/// The imports that lie on a circle, each as `a -> b`.
fn circular(imports: &Imports) -> Vec<String> {
    let mut circular = vec![];
    for (module, imported) in imports {
        for first in imported {
            let (mut reached, mut waiting) = (BTreeSet::new(), vec![first]);
            while let Some(next) = waiting.pop() {
                waiting.extend(imports[next].iter().filter(|&further| reached.insert(further)));
            }
            if reached.contains(module) {
                circular.push(format!("{} -> {}", module.join("::"), first.join("::")));
            }
        }
    }
    circular
}

#[test]
fn no_files_import_each_other() {
    for folder in ["src", "python/src"] {
        assert_eq!(circular(&imports(&read_crate(folder))), [""; 0], "{folder}");
    }
}

#[test]
fn a_circle_is_seen_however_it_is_written() {
    let modules = [
        ("", "mod a; mod d;"),
        ("a", "mod b; mod c; pub use b::B;"),
        ("a::b", "use super::{c::{self, C}}; fn f() {}"),
        ("a::c", "fn g() -> u8 { crate::d::h() }"),
        ("d", "use crate::a::B;"),
        ("e", "use crate::{a, d};"),
    ];
    let module = |path: &str| path.split_terminator("::").map(String::from).collect();
    let code = modules.map(|(path, text)| (module(path), text.to_owned())).into();
    let expected = ["a -> a::b", "a -> a::c", "a::b -> a::c", "a::c -> d", "d -> a"];
    assert_eq!(circular(&imports(&code)), expected);
}

#[test]
fn folders_import_only_those_below_them() {
    let depth = |module: &Module| {
        LAYERS.iter().position(|&layer| module.first().is_some_and(|top| top == layer))
    };
    for (module, imported) in imports(&read_crate("src")) {
        let Some(own_depth) = depth(&module) else {
            assert!(module.first().is_none_or(|top| top == "cli"), "{module:?} is in no layer");
            continue;
        };
        for other in imported {
            assert!(depth(&other) >= Some(own_depth), "{module:?} imports {other:?}");
        }
    }
}

#[test]
fn only_the_solver_runs_engines() {
    for (module, text) in read_crate("src") {
        if module.first().is_some_and(|top| top != "solver" && top != "engine") {
            for path in paths_in(&text) {
                let Some(item) = path.strip_prefix("crate::engine::") else { continue };
                // An index is stored as it lies in memory.
                if module[0] == "store" && item.starts_with("index::") {
                    continue;
                }
                assert!(["Engine", "MAX_TABLE_CELLS"].contains(&item), "{module:?} uses {path}");
            }
        }
    }
}

#[test]
fn nothing_is_erased_and_downcast() {
    for (module, text) in read_crate("src") {
        assert!(!text.contains("dyn Any") && !text.contains("std::any"), "{module:?}");
    }
}

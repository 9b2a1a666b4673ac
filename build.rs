//! Links the command at a fixed address on Linux, so that it starts sooner.
//!
//! Otherwise the loader patches some 80,000 pointers at every start, which takes a third of the time
//! of a short run. The price is that the address of the program's own code is not randomised; those
//! of the heap, the stack and the C library still are. The library is not affected.
//! `RUSTFLAGS=-Crelocation-model=pic` turns this off.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let target = |key: &str| env::var(format!("CARGO_CFG_TARGET_{key}")).unwrap_or_default();
    // A static program has start-up code of its own, which expects to be moved.
    let is_static = target("FEATURE").contains("crt-static");
    let flags = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    let is_chosen_by_user = flags.contains("relocation-model");
    if target("OS") == "linux" && target("ENV") == "gnu" && !is_static && !is_chosen_by_user {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}

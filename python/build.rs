//! Builds the `hideseek` command for the wheel.
//!
//! maturin builds either a module or a program, and the wheel needs both. So this runs cargo on the
//! main crate and leaves the program in `OUT_DIR`, from where `pyproject.toml` includes it. Users get
//! the very program of `cargo install`, with no interpreter in front of it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// Names a program that is built already, to be shipped instead.
const PREBUILT: &str = "HIDESEEK_PREBUILT_COMMAND";

fn main() {
    println!("cargo::rerun-if-env-changed={PREBUILT}");
    if !cfg!(feature = "command") {
        return;
    }
    let out_dir = PathBuf::from(variable("OUT_DIR"));
    let is_windows = variable("CARGO_CFG_TARGET_OS") == "windows";
    let name = if is_windows { "hideseek.exe" } else { "hideseek" };
    let program = match env::var_os(PREBUILT) {
        Some(program) => {
            println!("cargo::rerun-if-changed={}", program.display());
            PathBuf::from(program)
        }
        // The outer cargo holds the lock of its own target directory.
        None => build_command(&out_dir.join("target")).join(name),
    };
    // Installers put the files of this directory of a wheel on the PATH.
    let scripts = out_dir.join(format!("hideseek-{}.data/scripts", variable("CARGO_PKG_VERSION")));
    fs::create_dir_all(&scripts).expect("cannot write to OUT_DIR");
    fs::copy(program, scripts.join(name)).expect("cannot copy the command");
}

/// Returns the directory that holds the program.
fn build_command(target_dir: &Path) -> PathBuf {
    for input in ["../src", "../build.rs", "../Cargo.toml", "../Cargo.lock"] {
        println!("cargo::rerun-if-changed={input}");
    }
    let (target, profile) = (variable("TARGET"), variable("PROFILE"));
    let mut cargo = Command::new(variable("CARGO"));
    cargo.args(["build", "--locked", "--manifest-path", "../Cargo.toml", "--bin", "hideseek"]);
    cargo.args(["--target", &target]).arg("--target-dir").arg(target_dir);
    cargo.env("CARGO_BUILD_BUILD_DIR", target_dir);
    if profile == "release" {
        cargo.arg("--release");
    }
    assert!(cargo.status().expect("cannot run cargo").success(), "cannot build the command");
    target_dir.join(target).join(profile)
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_else(|error| panic!("cannot read {name}: {error}"))
}

//! The names of the files in a judge's folder of tests.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::endpoint::Endpoint;
use crate::error::{Error, Result};

/// The extensions of answers. Only `.a` also goes with an input that has no extension.
const ANSWER_EXTENSIONS: [&str; 3] = ["out", "ans", "a"];

/// What a file is to a judge.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// `1.in`, or Polygon's `01`.
    Input,
    /// `1.out`, `1.ans` or `1.a` if some input is named like `1.in`, and `01.a` beside `01`.
    Answer,
    Other,
}

/// The role of each of `files`.
pub fn roles(files: &[Endpoint]) -> Vec<Role> {
    let has_inputs = files.iter().any(|file| file.extension().as_deref() == Some("in"));
    let paths: HashSet<_> = files.iter().filter_map(Endpoint::path).collect();
    let is_number = |path: &Path| {
        path.file_name().is_some_and(|name| name.as_encoded_bytes().iter().all(u8::is_ascii_digit))
    };
    let role = |file: &Endpoint| match (file.extension().as_deref(), file.path()) {
        (Some("in"), _) => Role::Input,
        (Some(extension), _) if has_inputs && ANSWER_EXTENSIONS.contains(&extension) => {
            Role::Answer
        }
        (Some("a"), Some(path)) if paths.contains(&*path.with_extension("")) => Role::Answer,
        (_, Some(path)) if is_number(path) || paths.contains(&*with_suffix(path, "a")) => {
            Role::Input
        }
        _ => Role::Other,
    };
    files.iter().map(role).collect()
}

/// The file that answers the test `input` of the folder `tests`. It has the same place in the
/// folder `answers`.
pub fn answer_file(input: &Endpoint, tests: &Path, answers: &Path) -> Result<Endpoint> {
    let relative = input.path().and_then(|path| path.strip_prefix(tests).ok());
    let mut stem = answers.join(relative.expect("a folder's files have paths within it"));
    if stem.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("in")) {
        stem.set_extension("");
    }
    let names = ANSWER_EXTENSIONS.map(|extension| with_suffix(&stem, extension));
    let found: Vec<_> = names.iter().filter(|name| name.is_file()).collect();
    let problem = match found[..] {
        [only] => return Ok(only.into()),
        [first, second, ..] => {
            format!("both {} and {} answer it; remove one", first.display(), second.display())
        }
        [] => format!("it has no answer; write one as {}, .ans or .a", names[0].display()),
    };
    Err(Error::data(input.name("stdin"), problem))
}

fn with_suffix(path: &Path, extension: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(format!(".{extension}"));
    name.into()
}

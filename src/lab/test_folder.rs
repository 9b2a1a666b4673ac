//! A judge's test folder: `01.in`, `01.out` and so on.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::batch::solve_all;
use crate::error::{Error, IoContext, Result};
use crate::formats::{Encoded, Format, Rows};
use crate::game::{Chunk, Pair, Pairs, Query};
use crate::io::{SignalGuard, close};
use crate::job::route_text;
use crate::observer::Observer;
use crate::rows::{Field, FixedEnd, WriteOptions};
use crate::solver::Solver;

/// Writes one query and its answer for each test.
pub struct TestFolder<'a> {
    /// Gives the answers.
    pub solver: &'a Solver,
    /// The fields of each `.out`, one on each line.
    pub fields: &'a [Field],
    /// The end that all the tests share. The inputs leave it out, as those of a judge do.
    pub fixed: Option<FixedEnd>,
    /// Whether each `.in` starts with its number of queries, which is 1.
    pub has_count_line: bool,
    /// Advanced by one for each test.
    pub observer: &'a dyn Observer,
}

impl TestFolder<'_> {
    /// Writes all of `queries` into `directory`, or none of them. Returns whether some count of ways
    /// was written as -1.
    pub fn write(&self, directory: &Path, queries: &[Pair<u64>]) -> Result<bool> {
        refuse_existing_tests(directory)?;
        let answers = solve_all(self.solver, queries, &())?;
        fs::create_dir_all(directory).cannot("create", directory.display())?;

        let signals = SignalGuard::acquire();
        let mut written = NewFiles(vec![]);
        let digits = queries.len().to_string().len().max(2);
        for (index, (&query, &answer)) in queries.iter().zip(&answers).enumerate() {
            if signals.is_signalled() {
                return Err(Error::Cancelled);
            }
            let path = |extension| directory.join(format!("{:0digits$}.{extension}", index + 1));
            written.create(path("in"), self.input(query)?.as_bytes())?;
            written.create(path("out"), self.output(query, answer)?.as_bytes())?;
            self.observer.advance(1);
        }
        written.keep();
        Ok(self.fields.contains(&Field::Ways) && answers.iter().any(|&[_, ways]| ways == -1))
    }

    fn input(&self, query: Pair<u64>) -> Result<Encoded> {
        let mut options = WriteOptions::queries(self.solver.rule(), self.has_count_line);
        if let Some(fixed) = self.fixed {
            options.fields = vec![Field::QUERY[fixed.role_read()]];
        }
        let chunk = Chunk::Wide(Pairs { queries: vec![query], answers: vec![query] });
        encode(&options, &Rows::plain(0, &chunk))
    }

    fn output(&self, [n, k]: Pair<u64>, answer: Pair<i64>) -> Result<Encoded> {
        let mut routes = vec![];
        if self.fields.contains(&Field::Route) {
            routes.push(route_text(self.solver, Query::new(n, k))?);
        }
        let (queries, answers) = (vec![[n, k]], vec![answer.map(i64::cast_unsigned)]);
        let chunk = Chunk::Wide(Pairs { queries, answers });
        let options = WriteOptions::answers(self.fields, self.solver.rule(), false);
        encode(&options, &Rows { routes: &routes, ..Rows::plain(0, &chunk) })
    }
}

fn encode(options: &WriteOptions, row: &Rows<'_>) -> Result<Encoded> {
    let encoder = Format::JUDGE.encoder(options);
    let mut text = encoder.header(1);
    encoder.encode(row, &mut text)?;
    Ok(text)
}

/// Tests of other names would not be overwritten, but the new ones might repeat them.
fn refuse_existing_tests(directory: &Path) -> Result<()> {
    let entries = match fs::read_dir(directory) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
        other => other.cannot("read", directory.display())?,
    };
    for entry in entries {
        let path = entry.cannot("read", directory.display())?.path();
        if path.extension().is_some_and(|extension| extension == "in" || extension == "out") {
            let problem =
                "it already has tests, which are never overwritten; choose another folder";
            return Err(Error::data(directory.display(), problem));
        }
    }
    Ok(())
}

/// Files that are deleted again unless they are kept.
struct NewFiles(Vec<PathBuf>);

impl NewFiles {
    fn create(&mut self, path: PathBuf, content: &[u8]) -> Result<()> {
        let mut file = File::create_new(&path).cannot("create", path.display())?;
        let outcome =
            file.write_all(content).and_then(|()| close(file)).cannot("write", path.display());
        self.0.push(path);
        outcome
    }

    fn keep(mut self) {
        self.0.clear();
    }
}

impl Drop for NewFiles {
    fn drop(&mut self) {
        for path in &self.0 {
            // The error that brought us here is the one to report.
            fs::remove_file(path).ok();
        }
    }
}

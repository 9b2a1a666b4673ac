//! Opens the parts of an input one after another, so that only one is being read at a time.

use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex};

use super::format::Format;
use super::kept_layout::KeptLayout;
use super::open_file::OpenFile;
use super::partitioned::PartitionedFile;
use super::reader::ReadRequest;
use super::sniff;
use crate::error::{Diagnostic, Error, Result, Setting};
use crate::io::{Endpoint, FolderColumn, Input};
use crate::rows::{FixedEnd, ReadOptions, Schema, quote, same_name};
use crate::sync::lock;

/// The schemas of the parts after the first: added as they are opened, and taken as their rows are
/// written.
#[derive(Clone, Default)]
pub struct LaterSchemas(Arc<Mutex<VecDeque<Schema>>>);

impl LaterSchemas {
    pub(super) fn push(&self, schema: Schema) {
        lock(&self.0).push_back(schema);
    }

    /// The schema of the next part, if that has been opened.
    pub fn pop(&self) -> Option<Schema> {
        lock(&self.0).pop_front()
    }
}

/// One file of an input.
pub(super) struct Part {
    pub file: Endpoint,
    pub folders: Vec<FolderColumn>,
}

/// The parts that are yet to be opened, and how to open them.
pub(super) struct PartOpener {
    pub unopened: VecDeque<Part>,
    /// The format of all parts, unless that of each is to be detected.
    pub chosen: Option<Format>,
    pub options: ReadOptions,
    pub board: RangeInclusive<u64>,
}

impl PartOpener {
    /// Opens the next part, passing over blank ones unless they are last. Its columns must agree
    /// with those of the `first` part.
    pub fn open_next(&mut self, first: Option<&Schema>) -> Result<Option<OpenFile>> {
        while let Some(part) = self.unopened.pop_front() {
            let mut file = self.open_part(&part, first)?;
            if !file.schema.is_blank {
                if let Some(first) = first {
                    check_query_names(&file.schema, first)?;
                    KeptLayout::matching(&file.schema, first)?.apply_to(&mut file);
                }
            } else if !self.unopened.is_empty() {
                file.schema.check_count(0)?;
                continue;
            }
            return Ok(Some(file));
        }
        Ok(None)
    }

    fn open_part(&self, Part { file, folders }: &Part, first: Option<&Schema>) -> Result<OpenFile> {
        let open_file = || sniff::open(file, self.chosen, &self.options);
        let (input, format) = open_file()?;
        if folders.is_empty() || format.is_columnar() {
            return self.open(input, format, &self.options, folders, first);
        }
        let mut unread = Some(input);
        let open_alone = &mut |options: &ReadOptions| {
            let input = match unread.take() {
                Some(input) => input,
                None => open_file()?.0,
            };
            self.open(input, format, options, folders, first)
        };
        let (name, board) = (file.name("stdin"), self.board.clone());
        PartitionedFile { name, format, folders, board, open_alone }.open(&self.options)
    }

    /// Reads `input` as far as its first row.
    pub fn open(
        &self,
        input: Input,
        format: Format,
        options: &ReadOptions,
        folders: &[FolderColumn],
        first: Option<&Schema>,
    ) -> Result<OpenFile> {
        let (min, max) = self.board.clone().into_inner();
        if let Some(position) = self.options.fixed.map(FixedEnd::position)
            && !self.board.contains(&position)
        {
            return Err(Error::OffBoard { position, min, max });
        }
        format.check_settings(&self.options, input.name())?;
        let request = ReadRequest {
            read: options,
            board: self.board.clone(),
            is_chosen: self.chosen.is_some(),
            first_kept: first.map(|first| &first.kept_names[..]),
            folders,
            answers: None,
        };
        OpenFile::new(input, format, &request)
    }
}

/// Refuses a part that has the name of N above K or the reverse, as may happen when columns are
/// found by position.
fn check_query_names(part: &Schema, first: &Schema) -> Result<()> {
    let (Some([n, k]), Some([first_n, first_k])) = (&part.end_names, &first.end_names) else {
        return Ok(());
    };
    let are_same = same_name(n, first_n) && same_name(k, first_k);
    let are_crossed = same_name(n, first_k) || same_name(k, first_n);
    if are_same || !are_crossed {
        return Ok(());
    }
    let problem = format!(
        "N and K would be {} and {} here, but are {} and {} in {}; give ",
        quote(n),
        quote(k),
        quote(first_n),
        quote(first_k),
        first.name,
    );
    let diagnostic = Diagnostic::naming(problem, Setting::Columns, " their names");
    Err(Error::in_file(&part.name, None, diagnostic))
}

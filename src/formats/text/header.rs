//! Chooses the header among the lines above the first good row.
//!
//! Where two lines could be the header, the first is taken. The other is then refused as a bad row,
//! whereas taking the last would pass over a row unseen.

use super::cells::Cells;
use super::classify::resembles_row;
use super::preamble::{Line, Split};
use super::syntax::Syntax;
use crate::rows::{Roles, looks_like_value};

/// Split at spaces, a line with one of these is a sentence, whatever names it has.
const PROSE_WORDS: [&str; 8] = ["and", "or", "the", "of", "in", "is", "vs", "then"];

/// A header line with its names.
#[derive(Clone)]
pub struct Header {
    pub line: Line,
    pub names: Cells,
}

/// What the options say of the header.
pub struct HeaderRules {
    pub roles: Roles,
    /// Whether there is one, if the user has said so.
    pub is_present: Option<bool>,
}

impl HeaderRules {
    /// The way to split `line` that names both N and K, if there is one.
    pub fn named(&self, line: &Line) -> Option<Split> {
        line.header_splits().find(|split| self.has_names(&self.roles, split))
    }

    /// Whether `split` names N and K. Columns given by number still sit under the usual names.
    pub fn has_known_names(&self, split: &Split) -> bool {
        match self.roles.numbered() {
            Some(_) => self.has_names(&Roles::default(), split),
            None => self.has_names(&self.roles, split),
        }
    }

    fn has_names(&self, roles: &Roles, Split { syntax, cells }: &Split) -> bool {
        let is_prose = |cell: &[u8]| {
            cell.iter().all(u8::is_ascii_punctuation) && !cell.is_empty()
                || PROSE_WORDS.iter().any(|word| cell.eq_ignore_ascii_case(word.as_bytes()))
        };
        self.is_present != Some(false)
            && roles.are_named_in(cells)
            && !(syntax.delimiter == b' ' && cells.iter().any(is_prose))
    }

    /// The header among the lines `above` rows of `width` cells.
    pub fn choose(&self, above: &[Line], syntax: Syntax, width: usize) -> Option<Header> {
        if self.is_present == Some(false) {
            return None;
        }
        let named = |line: &Line| {
            let fits = |split: &Split| split.cells.len() == width && self.has_known_names(split);
            let names = line.header_splits().find(fits)?.cells;
            Some(Header { line: line.clone(), names })
        };
        if let Some(header) = titles(above).find_map(named) {
            return Some(header);
        }

        let undamaged = self.undamaged_titles(above, syntax, width);
        let is_candidate = |line: &&&Line| {
            let split = line.split(syntax);
            split.cells.len() == width || self.has_names(&self.roles, &split)
        };
        let candidates: Vec<&Line> = undamaged.iter().filter(is_candidate).copied().collect();
        let last_comments = || above.iter().rev().take_while(|line| line.is_comment());
        // A comment is the header only if that passes over nothing but a title.
        if undamaged.len() == titles(above).count()
            && candidates.len() <= 1
            && let Some(header) = last_comments().find_map(named)
        {
            return Some(header);
        }

        // A spreadsheet pads a title to the full width with empty cells.
        let is_filled =
            |line: &&&Line| line.split(syntax).cells.count(|cell| !cell.is_empty()) >= width.min(2);
        if let Some(line) = candidates.iter().find(is_filled).or(candidates.last()) {
            return Some(Header::new(line, syntax));
        }

        // The user says that there is a header, so anything of the right width will do.
        self.is_present?;
        let fits = |header: &Header| header.names.len() == width;
        let last_comment = || {
            let line = last_comments().next()?;
            let names = line.header_splits().find(|split| split.syntax == syntax)?.cells;
            let is_row = resembles_row(&names, width, self.roles.numbered());
            (!is_row).then(|| Header { line: line.clone(), names }).filter(fits)
        };
        titles(above).map(|line| Header::new(line, syntax)).find(fits).or_else(last_comment)
    }

    /// The header, if it has another width than the rows: most often, it lacks a name for the row
    /// names.
    pub fn choose_misfit(&self, above: &[Line], syntax: Syntax, width: usize) -> Option<Header> {
        let has_names = |line: &&Line| line.split(syntax).cells.count(|cell| !cell.is_empty()) >= 2;
        let line = self.undamaged_titles(above, syntax, width).into_iter().rfind(has_names)?;
        let split = line.split(syntax);
        let is_one_short = split.cells.len() + 1 == width;
        let is_header = match self.is_present {
            Some(false) => false,
            _ if self.has_known_names(&split) => true,
            Some(true) => is_one_short || syntax.delimiter != b' ',
            None if !is_one_short || split.cells.iter().any(looks_like_value) => false,
            // Rows with numbered columns need no header, so a title must look like one: R quotes
            // the names, and a printed frame indents them.
            None => self.roles.numbered().is_none() || matches!(line.text[0], b'"' | b' '),
        };
        is_header.then(|| Header::new(line, syntax))
    }

    /// The titles above the first that was meant as a row.
    fn undamaged_titles<'a>(
        &self,
        above: &'a [Line],
        syntax: Syntax,
        width: usize,
    ) -> Vec<&'a Line> {
        let is_row =
            |line: &Line| resembles_row(&line.split(syntax).cells, width, self.roles.numbered());
        titles(above).take_while(|line| !is_row(line)).collect()
    }
}

impl Header {
    pub fn new(line: &Line, syntax: Syntax) -> Self {
        Self { line: line.clone(), names: syntax.split(&line.text) }
    }
}

fn titles(above: &[Line]) -> impl Iterator<Item = &Line> {
    above.iter().filter(|line| !line.is_comment())
}

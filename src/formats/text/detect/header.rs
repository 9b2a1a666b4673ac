//! Chooses the header among the lines above the first good row.
//!
//! Where two lines could be the header, the first is taken. The other is then refused as a bad row,
//! whereas taking the last would pass over a row unseen.

use super::lines::{Line, Split};
use crate::formats::text::classify::resembles_row;
use crate::formats::text::split::Syntax;
use crate::rows::{Roles, looks_like_value};

/// A line that is split at spaces and has one of these words is a sentence, not a header.
const PROSE_WORDS: [&str; 8] = ["and", "or", "the", "of", "in", "is", "vs", "then"];

/// What the options say of the header.
pub struct HeaderRules<'a> {
    pub roles: &'a Roles,
    /// Whether there is one, if the user has said so.
    pub is_present: Option<bool>,
}

impl HeaderRules<'_> {
    /// The way to split `line` that names both N and K, if there is one.
    pub fn named(&self, line: &Line) -> Option<Split> {
        line.header_splits().find(|split| self.has_names(self.roles, split))
    }

    /// Whether `split` names N and K. If the columns were chosen by number, the known names count.
    pub fn has_known_names(&self, split: &Split) -> bool {
        match self.roles.numbered() {
            Some(_) => self.has_names(&Roles::default(), split),
            None => self.has_names(self.roles, split),
        }
    }

    fn has_names(&self, roles: &Roles, Split { syntax, cells, .. }: &Split) -> bool {
        let is_prose = |cell: &[u8]| {
            cell.iter().all(u8::is_ascii_punctuation) && !cell.is_empty()
                || PROSE_WORDS.iter().any(|word| cell.eq_ignore_ascii_case(word.as_bytes()))
        };
        self.is_present != Some(false)
            && roles.are_named_in(cells)
            && !(syntax.delimiter == b' ' && cells.iter().any(is_prose))
    }

    /// The header among the lines `above` rows of `width` cells.
    pub fn choose(&self, above: &[Line], syntax: Syntax, width: usize) -> Option<Split> {
        if self.is_present == Some(false) {
            return None;
        }
        let fits = |split: &Split| split.cells.len() == width;
        let with_known_names = |line: &Line| {
            line.header_splits().find(|split| fits(split) && self.has_known_names(split))
        };
        if let Some(header) = titles(above).find_map(with_known_names) {
            return Some(header);
        }

        let mut candidates = self.titles_above_rows(above, syntax, width);
        let has_damaged_row = candidates.len() < titles(above).count();
        candidates.retain(|split| fits(split) || self.has_names(self.roles, split));
        let last_comments = || above.iter().rev().take_while(|line| line.is_comment());
        // A comment is the header only if that passes over nothing but a title.
        if !has_damaged_row
            && candidates.len() <= 1
            && let Some(header) = last_comments().find_map(with_known_names)
        {
            return Some(header);
        }

        // A spreadsheet pads a title to the full width with empty cells.
        let filled = candidates.iter().find(|split| filled_cells(split) >= width.min(2));
        if let Some(header) = filled.or(candidates.last()) {
            return Some(header.clone());
        }

        // If the user says that there is a header, anything of the right width will do.
        self.is_present?;
        if let Some(header) = titles(above).map(|line| line.split(syntax)).find(fits) {
            return Some(header);
        }
        let comment =
            last_comments().next()?.header_splits().find(|split| split.syntax == syntax)?;
        let is_row = resembles_row(&comment.cells, width, self.roles.numbered());
        (fits(&comment) && !is_row).then_some(comment)
    }

    /// The header, if it has another width than the rows. Most often, it has no name for the row names.
    pub fn choose_of_other_width(
        &self,
        above: &[Line],
        syntax: Syntax,
        width: usize,
    ) -> Option<Split> {
        let titles = self.titles_above_rows(above, syntax, width);
        let split = titles.into_iter().rfind(|split| filled_cells(split) >= 2)?;
        let is_one_short = split.cells.len() + 1 == width;
        let is_header = match self.is_present {
            Some(false) => false,
            _ if self.has_known_names(&split) => true,
            Some(true) => is_one_short || syntax.delimiter != b' ',
            None if !is_one_short || split.cells.iter().any(looks_like_value) => false,
            // Rows with numbered columns need no header, so a title must look like one: R quotes
            // the names, and a printed data frame indents them.
            None => self.roles.numbered().is_none() || matches!(split.line.text[0], b'"' | b' '),
        };
        is_header.then_some(split)
    }

    /// The titles above the first line that was meant as a row, however damaged.
    fn titles_above_rows(&self, above: &[Line], syntax: Syntax, width: usize) -> Vec<Split> {
        let is_row = |split: &Split| resembles_row(&split.cells, width, self.roles.numbered());
        titles(above).map(|line| line.split(syntax)).take_while(|split| !is_row(split)).collect()
    }
}

fn filled_cells(split: &Split) -> usize {
    split.cells.count(|cell| !cell.is_empty())
}

fn titles(above: &[Line]) -> impl Iterator<Item = &Line> {
    above.iter().filter(|line| !line.is_comment())
}

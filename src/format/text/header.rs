//! Tells a header from titles and damaged rows, among the lines above the first good row.
//!
//! Where two lines could be the header, the first is taken. The other is then refused as a bad row,
//! whereas taking the last would pass over a row unseen.

use super::names::Roles;
use super::number::looks_like_value;
use super::preamble::{Line, Reading};

/// Split at spaces, a line with one of these is a sentence, whatever names it has.
const PROSE_WORDS: [&str; 8] = ["and", "or", "the", "of", "in", "is", "vs", "then"];

/// A header line with its names.
pub type Header = (Line, Vec<Vec<u8>>);

/// What the flags say of the header.
pub struct HeaderRules {
    pub roles: Roles,
    /// `--header`.
    pub is_present: Option<bool>,
}

impl HeaderRules {
    /// The reading of `line` that names both N and K, if there is one.
    pub fn named(&self, line: &Line) -> Option<Reading> {
        line.header_readings().find(|reading| self.names(&self.roles, reading))
    }

    fn names(&self, roles: &Roles, Reading { delimiter, cells }: &Reading) -> bool {
        let is_prose = |cell: &Vec<u8>| {
            cell.iter().all(u8::is_ascii_punctuation) && !cell.is_empty()
                || PROSE_WORDS.iter().any(|word| cell.eq_ignore_ascii_case(word.as_bytes()))
        };
        self.is_present != Some(false)
            && roles.are_named_in(cells)
            && !(*delimiter == b' ' && cells.iter().any(is_prose))
    }

    /// The header among the lines `above` data of this shape.
    pub fn choose(&self, above: &[Line], delimiter: u8, width: usize) -> Option<Header> {
        if self.is_present == Some(false) {
            return None;
        }
        // Columns given by number still sit under a header that the known names give away.
        let known = Roles::default();
        let roles = if self.roles.numbered().is_some() { &known } else { &self.roles };
        let named = |line: &Line| {
            let fits =
                |reading: &Reading| reading.cells.len() == width && self.names(roles, reading);
            Some((line.clone(), line.header_readings().find(fits)?.cells))
        };
        let (comments, titles): (Vec<&Line>, Vec<&Line>) =
            above.iter().partition(|line| line.is_comment());
        if let Some(header) = titles.iter().copied().find_map(named) {
            return Some(header);
        }

        let split: Vec<Header> = titles
            .iter()
            .map(|&line| (line.clone(), Reading::new(&line.text, delimiter).cells))
            .collect();
        let undamaged =
            split.iter().take_while(|(_, cells)| !self.is_damaged_row(cells, width)).count();
        let is_candidate = |(_, cells): &&Header| {
            cells.len() == width
                || self.names(&self.roles, &Reading { delimiter, cells: cells.clone() })
        };
        let candidates: Vec<&Header> = split[..undamaged].iter().filter(is_candidate).collect();
        // A comment is the header only if that passes over nothing but a title.
        let last_title = titles.last().map_or(0, |line| line.number);
        let below_titles =
            || comments.iter().copied().rev().take_while(|line| line.number > last_title);
        let commented = below_titles()
            .find_map(named)
            .filter(|_| undamaged == split.len() && candidates.len() <= 1);
        // A spreadsheet pads a title to the full width with empty cells.
        let is_filled =
            |(_, cells): &&&Header| cells.iter().filter(|cell| !cell.is_empty()).count() > 1;
        let unknown =
            candidates.iter().find(is_filled).or(candidates.last()).map(|&header| header.clone());

        let insisted = || {
            let comment = below_titles().next().and_then(|line| {
                let reading =
                    line.header_readings().find(|reading| reading.delimiter == delimiter)?;
                (!self.is_damaged_row(&reading.cells, width)).then(|| (line.clone(), reading.cells))
            });
            split.iter().cloned().chain(comment).find(|(_, cells)| cells.len() == width)
        };
        commented.or(unknown).or_else(|| self.is_present.and_then(|_| insisted()))
    }

    /// Whether cells that are not data were meant to be, rather than to be names.
    fn is_damaged_row(&self, cells: &[Vec<u8>], width: usize) -> bool {
        let is_value = |at: usize| cells.get(at).is_some_and(|cell| looks_like_value(cell));
        match self.roles.numbered() {
            _ if cells.len() != width => is_value(0),
            Some(columns) => columns.into_iter().any(is_value),
            None => (0..width).any(is_value),
        }
    }
}

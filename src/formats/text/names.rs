//! Finds columns by their names.

use super::cells::Cells;
use super::decoration::undecorate;
use crate::error::{Diagnostic, Remedy, Setting};
use crate::formats::options::Column;
use crate::formats::printable::quote;

const KNOWN_NAMES: [&[&str]; 2] = [
    &["n", "source", "src", "start", "from"],
    &["k", "target", "dst", "destination", "end", "goal", "to"],
];
const ROLE_NAMES: [&str; 2] = ["N", "K"];

impl Column {
    fn is_at(&self, index: usize, name: &[u8]) -> bool {
        match self {
            Self::Name(wanted) => {
                [name, undecorate(name)].iter().any(|name| same_name(wanted.as_bytes(), name))
            }
            Self::Index(wanted) => *wanted == index,
        }
    }

    /// The one place of this column among `width`, or what is wrong with the `setting` that names it.
    pub(in crate::formats) fn find(
        &self,
        header: Option<&Cells>,
        width: usize,
        setting: Setting,
    ) -> Result<usize, Diagnostic> {
        let is_at = |&index: &usize| match header {
            Some(header) => self.is_at(index, header.get(index)),
            None => *self == Self::Index(index),
        };
        let noun = setting.noun();
        let problem = match (0..width).filter(is_at).collect::<Vec<_>>()[..] {
            [index] => return Ok(index),
            [] => format!("{noun} asks for column {self}, but {}", describe(header, width)),
            _ => format!("more than one column is named {self}; give {noun} its number"),
        };
        Err(Diagnostic::new(problem).with_remedy(Remedy::Correct(setting)))
    }
}

fn is_known_name(role: usize, name: &[u8]) -> bool {
    KNOWN_NAMES[role].iter().any(|known| name.eq_ignore_ascii_case(known.as_bytes()))
}

fn has_unnamed_index(header: &Cells) -> bool {
    header.iter().map(<[u8]>::is_empty).eq([true, false, false])
}

fn describe(header: Option<&Cells>, width: usize) -> String {
    match header {
        Some(header) => {
            // More than a message can show.
            const MAX_NAMES: usize = 100;
            let names: Vec<_> = (0..width.min(MAX_NAMES)).map(|index| header.get(index)).collect();
            format!("the {width} columns are {}", quote(&names.join(&b',')))
        }
        None => format!("there are {width} columns and no header"),
    }
}

/// Whether two names differ only in case.
pub fn same_name(a: &[u8], b: &[u8]) -> bool {
    match (str::from_utf8(a), str::from_utf8(b)) {
        (Ok(a), Ok(b)) if !(a.is_ascii() && b.is_ascii()) => a.to_lowercase() == b.to_lowercase(),
        _ => a.eq_ignore_ascii_case(b),
    }
}

/// The place of `wanted` among `names`: as it is spelled, or else in any case.
pub fn find_name(names: &[Vec<u8>], wanted: &[u8]) -> Option<usize> {
    let exact = names.iter().position(|name| name == wanted);
    exact.or_else(|| names.iter().position(|name| same_name(name, wanted)))
}

/// How N and K are recognised: as the caller has chosen, or else by the known names.
#[derive(Clone, Debug, Default)]
pub struct Roles(pub Option<[Column; 2]>);

impl Roles {
    /// The columns of `names` that could be N, and those that could be K.
    pub fn candidates(&self, names: &Cells) -> [Vec<usize>; 2] {
        let mut candidates = [vec![], vec![]];
        for index in 0..names.stored_len() {
            let name = names.get(index);
            for (role, columns) in candidates.iter_mut().enumerate() {
                let fits = match &self.0 {
                    Some(chosen) => chosen[role].is_at(index, name),
                    None => !name.is_empty() && is_known_name(role, undecorate(name)),
                };
                if fits {
                    columns.push(index);
                }
            }
        }
        candidates
    }

    /// The places of N and K, if both were chosen by number.
    pub fn numbered(&self) -> Option<[usize; 2]> {
        match self.0 {
            Some([Column::Index(n), Column::Index(k)]) => Some([n, k]),
            _ => None,
        }
    }

    /// Whether these cells name both N and K, which makes them a header.
    pub fn are_named_in(&self, cells: &Cells) -> bool {
        self.numbered().is_none()
            && self.candidates(cells).iter().all(|columns| !columns.is_empty())
    }

    /// The places of N and K, or why that would be a guess.
    pub fn resolve(&self, header: Option<&Cells>, width: usize) -> Result<[usize; 2], Diagnostic> {
        let refuse = |problem: &str, remedy| Err(Diagnostic::new(problem).with_remedy(remedy));
        if let Some([n, k]) = &self.0 {
            return Ok([
                n.find(header, width, Setting::Columns)?,
                k.find(header, width, Setting::Columns)?,
            ]);
        }
        let candidates = header.map(|names| self.candidates(names)).unwrap_or_default();
        let columns = describe(header, width);
        match candidates.each_ref().map(Vec::as_slice) {
            [&[n], &[k]] => Ok([n, k]),
            [[], []] if width == 2 => Ok([0, 1]),
            // R and pandas leave the column of row names unnamed.
            [[], []] if width == 3 && header.is_some_and(has_unnamed_index) => Ok([1, 2]),
            _ if width < 2 => refuse("a row has one cell, not N and K", Remedy::NameDelimiter),
            [[], []] => refuse(&columns, Remedy::ChooseColumns),
            _ => {
                let role = usize::from(candidates[0].len() == 1);
                let how_many = if candidates[role].is_empty() { "none" } else { "more than one" };
                let problem =
                    format!("{columns}, and {how_many} has a name for {}", ROLE_NAMES[role]);
                refuse(&problem, Remedy::ChooseColumns)
            }
        }
    }
}

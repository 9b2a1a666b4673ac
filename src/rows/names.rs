//! Finds columns by their names or numbers, and N and K among them.
//!
//! A *role* is what a column holds: 0 for N, and 1 for K.

use std::fmt;
use std::str::FromStr;

use super::decoration::{trim, undecorate};
use super::printable::quote;
use crate::error::{Diagnostic, Remedy, Setting};

/// The names by which each role is recognised, in any case.
const KNOWN_NAMES: [&[&str]; 2] = [
    &["n", "source", "src", "start", "from"],
    &["k", "target", "dst", "destination", "end", "goal", "to"],
];

/// What messages call each role.
pub const ROLE_NAMES: [&str; 2] = ["N", "K"];

/// The names of a table's columns, however its format holds them.
pub trait Names {
    /// The number of columns.
    fn width(&self) -> usize;

    /// The name of a column, as an output repeats it. Empty if there is no such column.
    fn spelling(&self, column: usize) -> &[u8];

    /// The same without the white space round it.
    fn name(&self, column: usize) -> &[u8] {
        trim(self.spelling(column))
    }
}

impl Names for Vec<Vec<u8>> {
    fn width(&self) -> usize {
        self.len()
    }

    fn spelling(&self, column: usize) -> &[u8] {
        self.get(column).map_or(&[], Vec::as_slice)
    }
}

/// A column as the user names it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Column {
    /// By its header, in any case.
    Name(String),
    /// By its place, from 0.
    Index(usize),
}

impl FromStr for Column {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim().parse::<usize>() {
            Ok(0) => Err("columns are numbered from 1".into()),
            Ok(number) => Ok(Self::Index(number - 1)),
            Err(_) => Ok(Self::Name(text.trim().into())),
        }
    }
}

impl fmt::Display for Column {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name(name) => formatter.write_str(&quote(name.as_bytes())),
            Self::Index(index) => write!(formatter, "{}", index + 1),
        }
    }
}

impl Column {
    fn is_at(&self, index: usize, name: &[u8]) -> bool {
        match self {
            Self::Name(wanted) => {
                [name, undecorate(name)].iter().any(|name| same_name(wanted.as_bytes(), name))
            }
            Self::Index(wanted) => *wanted == index,
        }
    }

    /// The index of this column in a table of `width` columns. If there is not exactly one, the
    /// error blames the `setting` that names it.
    pub(crate) fn find(
        &self,
        header: Option<&impl Names>,
        width: usize,
        setting: Setting,
    ) -> Result<usize, Diagnostic> {
        let is_at = |&index: &usize| match header {
            Some(header) => self.is_at(index, header.name(index)),
            None => *self == Self::Index(index),
        };
        match (0..width).filter(is_at).collect::<Vec<_>>()[..] {
            [index] => Ok(index),
            [] => {
                let problem = format!(" asks for column {self}, but {}", describe(header, width));
                Err(Diagnostic::naming("", setting, problem))
            }
            _ => {
                let problem = format!("more than one column is named {self}; give ");
                Err(Diagnostic::naming(problem, setting, " its number"))
            }
        }
    }
}

fn is_known_name(role: usize, name: &[u8]) -> bool {
    KNOWN_NAMES[role].iter().any(|known| name.eq_ignore_ascii_case(known.as_bytes()))
}

/// Whether `header` is an empty name and then two others.
fn has_unnamed_index(header: &impl Names) -> bool {
    let named = (0..header.width()).filter(|&column| !header.name(column).is_empty());
    named.eq([1, 2])
}

/// The columns of a table, for a message.
fn describe(header: Option<&impl Names>, width: usize) -> String {
    match header {
        Some(header) => {
            // The quotation is cut short anyway, and a header may have a million names.
            const MAX_NAMES: usize = 100;
            let names: Vec<_> = (0..width.min(MAX_NAMES)).map(|index| header.name(index)).collect();
            format!("the {width} columns are {}", quote(&names.join(&b',')))
        }
        None => format!("there are {width} columns and no header"),
    }
}

/// The name of a `column` that has no header. In a table that is appended to, N and K at `ends` get
/// theirs. `first_role` is that of the first end, which is K if only that is read.
pub fn default_name(column: usize, ends: Option<[usize; 2]>, first_role: usize) -> Vec<u8> {
    match ends.iter().flatten().position(|&end| end == column) {
        Some(end) => KNOWN_NAMES[end.max(first_role)][0].into(),
        None => format!("column{}", column + 1).into_bytes(),
    }
}

/// Whether two names differ only in case.
pub fn same_name(a: &[u8], b: &[u8]) -> bool {
    match (str::from_utf8(a), str::from_utf8(b)) {
        (Ok(a), Ok(b)) if !(a.is_ascii() && b.is_ascii()) => a.to_lowercase() == b.to_lowercase(),
        _ => a.eq_ignore_ascii_case(b),
    }
}

/// The index of `wanted` among `names`: with the same spelling, or else in any case.
pub fn find_name(names: &[Vec<u8>], wanted: &[u8]) -> Option<usize> {
    let exact = names.iter().position(|name| name == wanted);
    exact.or_else(|| names.iter().position(|name| same_name(name, wanted)))
}

/// How N and K are recognised: as the caller has chosen, or else by the known names.
#[derive(Clone, Debug, Default)]
pub struct Roles(pub Option<[Column; 2]>);

impl Roles {
    /// Whether `name` is one by which N or K is recognised.
    pub fn is_known_name(name: &[u8]) -> bool {
        is_known_name(0, name) || is_known_name(1, name)
    }

    /// The columns of `names` that could be N, and those that could be K.
    pub fn candidates(&self, names: &impl Names) -> [Vec<usize>; 2] {
        let mut candidates = [vec![], vec![]];
        for index in 0..names.width() {
            let name = names.name(index);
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
    pub fn are_named_in(&self, cells: &impl Names) -> bool {
        self.numbered().is_none()
            && self.candidates(cells).iter().all(|columns| !columns.is_empty())
    }

    /// The places of N and K, or why that would be a guess.
    pub fn resolve(
        &self,
        header: Option<&impl Names>,
        width: usize,
    ) -> Result<[usize; 2], Diagnostic> {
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

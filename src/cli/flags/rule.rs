//! The flags that choose the moves, the board and the modulus.

use hideseek::io::{Endpoint, read_text};
use hideseek::units::{parse_count, parse_position};
use hideseek::{Board, Error, Move, Positions, Result, Rule, SolverBuilder};

use crate::cli::remedies::describe_error;

#[derive(clap::Args)]
#[command(next_help_heading = "Rule")]
pub struct RuleFlags {
    /// Moves, such as +1,-1,x2:0 or '2x,10x+1,x/2 if x>9': formulas in x, each with an optional
    /// :cost [default: +1,-1,*2]
    #[arg(long, value_name = "LIST", allow_hyphen_values = true, value_parser = parse_moves)]
    pub moves: Option<String>,

    /// The board is L..=M [default: 0]
    #[arg(long, value_name = "L", value_parser = parse_position, allow_negative_numbers = true)]
    min: Option<u64>,

    /// The last position, below 2^63. No route leaves the board, so it can change answers
    /// [default: 100000]
    #[arg(long, value_name = "M", value_parser = parse_position, allow_negative_numbers = true)]
    max: Option<u64>,

    /// Cells that no route touches, as in 13,40-49, or @FILE with one such item on each line
    #[arg(long, value_name = "LIST")]
    avoid: Option<String>,
}

impl RuleFlags {
    pub fn rule(&self) -> Result<Rule> {
        self.rule_based_on(&Rule::default())
    }

    /// The rule of the flags, with `base` in place of the defaults.
    pub(super) fn rule_based_on(&self, base: &Rule) -> Result<Rule> {
        let (min, max) = (self.min.unwrap_or(base.board().min()), self.max.unwrap_or(base.max()));
        if max >= 1 << 63 {
            return Err(Error::Usage(format!("--max must be below 2^63, and {max} is not")));
        }
        let board = match &self.avoid {
            Some(list) => Board::new(min..=max)?.avoiding(&parse_avoided(list)?),
            None => Board::new(min..=max)?.avoiding(base.board().avoided()),
        };
        match &self.moves {
            Some(moves) => Rule::parse_on(moves, board),
            None => Rule::new_on(base.moves().iter().copied(), board),
        }
    }

    /// Whether none of these flags is given.
    pub fn are_default(&self) -> bool {
        matches!(self, Self { moves: None, min: None, max: None, avoid: None })
    }

    /// The file that `--avoid` reads, which no output may overwrite.
    pub fn files(&self) -> Vec<Endpoint> {
        self.avoid.iter().filter_map(|list| list.strip_prefix('@')).map(Endpoint::from).collect()
    }
}

#[derive(clap::Args)]
pub struct ModuloFlag {
    /// Give each count of ways modulo P, however large it is
    #[arg(long, value_name = "P", value_parser = parse_count, help_heading = "Rule")]
    pub modulo: Option<u64>,
}

impl ModuloFlag {
    pub fn apply(&self, settings: SolverBuilder) -> SolverBuilder {
        match self.modulo {
            Some(modulus) => settings.modulo(modulus),
            None => settings,
        }
    }
}

/// Checks each move while the arguments are parsed, where a message may take several lines.
fn parse_moves(list: &str) -> Result<String> {
    list.split(',').try_for_each(|text| text.parse::<Move>().map(drop))?;
    Ok(list.into())
}

fn parse_avoided(list: &str) -> Result<Positions> {
    let Some(path) = list.strip_prefix('@') else {
        return list.parse().map_err(|error| Error::Usage(format!("bad --avoid: {error}")));
    };
    let mut ranges = vec![];
    for (number, line) in (1..).zip(read_text(path.as_ref())?.lines()) {
        if line.trim().is_empty() || line.trim_start().starts_with('#') {
            continue;
        }
        match line.parse::<Positions>() {
            Ok(cells) => ranges.extend_from_slice(cells.ranges()),
            Err(error) => {
                return Err(Error::Usage(format!("bad --avoid: {path}: line {number}: {error}")));
            }
        }
    }
    Ok(ranges.into_iter().collect())
}

/// Parses the value of `--sources`: `all`, or a list of cells of the board.
pub fn parse_sources(list: &str, board: &Board) -> Result<Positions> {
    hideseek::job::parse_sources(list, board)
        .map_err(|error| Error::Usage(format!("bad --sources: {}", describe_error(&error))))
}

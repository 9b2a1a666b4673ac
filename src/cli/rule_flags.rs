//! The flags that choose the rule, and how it is solved.

use std::path::PathBuf;
use std::sync::Arc;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use hideseek::io::{Endpoint, IoContext};
use hideseek::job::Resources;
use hideseek::units::parse_count;
use hideseek::{
    Board, Engine, Error, Move, Positions, Result, Rule, Solver, SolverBuilder, TableFile,
};

use super::remedies::describe_error;

#[derive(clap::Args)]
#[command(next_help_heading = "Rule")]
pub struct RuleFlags {
    /// Moves, such as +1,-1,x2:0 or '2x,10x+1,x/2 if x>9': formulas in x, each with an optional
    /// :cost [default: +1,-1,*2]
    #[arg(long, value_name = "LIST", allow_hyphen_values = true, value_parser = parse_moves)]
    pub moves: Option<String>,

    /// The board is L..=M [default: 0]
    #[arg(long, value_name = "L", value_parser = parse_count)]
    min: Option<u64>,

    /// The last position, below 2^63. No route leaves the board, so it can change answers
    /// [default: 100000]
    #[arg(long, value_name = "M", value_parser = parse_count)]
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
    fn rule_based_on(&self, base: &Rule) -> Result<Rule> {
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

/// The rule, and how to solve under it.
#[derive(clap::Args)]
pub struct SolvingFlags {
    #[command(flatten)]
    pub rule: RuleFlags,

    #[command(flatten)]
    pub counting: ModuloFlag,

    /// All engines give the same bytes; auto takes the cheapest [default: auto]
    #[arg(long, value_parser = engine_parser(), help_heading = "Engine")]
    pub engine: Option<Engine>,

    /// Look answers up in precomputed tables, and take the rule from them; repeatable
    #[arg(long, value_name = "FILE.hst", help_heading = "Engine")]
    pub tables: Vec<PathBuf>,
}

/// The values of [`SolvingFlags`], with their files opened.
pub struct Solving {
    pub rule: Rule,
    pub tables: Vec<Arc<TableFile>>,
    /// The solver's settings, apart from the engine and the modulus.
    pub settings: SolverBuilder,
}

impl SolvingFlags {
    pub fn solver(&self, resources: &Resources) -> Result<Solver> {
        self.counting.apply(self.open(resources)?.settings).engine(self.engine()).build()
    }

    pub fn engine(&self) -> Engine {
        self.engine.unwrap_or_default()
    }

    pub fn open(&self, resources: &Resources) -> Result<Solving> {
        let mut tables = vec![];
        for path in &self.tables {
            tables.push(Arc::new(TableFile::open(path)?));
        }
        let stored = tables.first().map(|file| file.rule());
        let rule =
            stored.map_or_else(|| self.rule.rule(), |stored| self.rule.rule_based_on(stored))?;
        if let Some(stored) = stored.filter(|&stored| *stored != rule) {
            let flags = if rule.board().min() == stored.board().min()
                && rule.board().avoided() == stored.board().avoided()
            {
                "--moves and --max"
            } else {
                "--moves, --min, --max and --avoid"
            };
            let (rule, stored, file) = (rule.brief(), stored.brief(), self.tables[0].display());
            return Err(Error::Usage(format!(
                "the flags ask for {rule}, but {file} holds tables for {stored}; drop {flags}"
            )));
        }
        let settings =
            tables.iter().cloned().fold(resources.solver(&rule), SolverBuilder::stored_tables);
        Ok(Solving { rule, tables, settings })
    }

    /// The files that these flags read, which no output may overwrite.
    pub fn files(&self) -> Vec<Endpoint> {
        self.tables.iter().map(Endpoint::from).chain(self.rule.files()).collect()
    }

    /// Whether none of these flags is given.
    pub fn are_default(&self) -> bool {
        matches!(self.rule, RuleFlags { moves: None, min: None, max: None, avoid: None })
            && self.counting.modulo.is_none()
            && self.engine.is_none()
            && self.tables.is_empty()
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
    let text = std::fs::read_to_string(path).cannot("read", path)?;
    let mut ranges = vec![];
    for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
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
    if list == "all" {
        return Ok(Positions::from_iter([board.min()..=board.max()]));
    }
    let parse = || {
        let sources: Positions = list.parse()?;
        for range in sources.ranges() {
            board.check(*range.end())?;
            board.check(*range.start())?;
        }
        Ok(sources)
    };
    parse().map_err(|error| Error::Usage(format!("bad --sources: {}", describe_error(&error))))
}

pub fn engine_parser() -> impl TypedValueParser<Value = Engine> {
    let names = [Engine::Auto].iter().chain(Engine::ALL).map(|engine| engine.name());
    PossibleValuesParser::new(names).try_map(|name| name.parse())
}

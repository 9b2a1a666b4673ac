//! The flags that make a solver: the rule, the engine and the stored tables.

use std::path::PathBuf;
use std::sync::Arc;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use hideseek::io::Endpoint;
use hideseek::job::Resources;
use hideseek::{Engine, Error, Result, Rule, Solver, SolverBuilder, TableFile};

use super::rule::{ModuloFlag, RuleFlags};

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
        self.rule.are_default()
            && self.counting.modulo.is_none()
            && self.engine.is_none()
            && self.tables.is_empty()
    }
}

pub fn engine_parser() -> impl TypedValueParser<Value = Engine> {
    let names = [Engine::Auto].iter().chain(Engine::ALL).map(|engine| engine.name());
    PossibleValuesParser::new(names).try_map(|name| name.parse())
}

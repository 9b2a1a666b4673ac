//! Holds every engine against the plain search, for every target of some sources.

use std::sync::Mutex;

use super::reference;
use crate::engine::{Direct, Engine, Memo, Method, StoredTables, TableBuilder};
use crate::error::{Error, Remedy, Result};
use crate::format::Next;
use crate::game::{Answer, Pair, Query, Rule, Word};
use crate::pipeline::{Resources, RowCounter, Sources, Stages, run_ordered};
use crate::simd::Simd;
use crate::store::TableSet;
use crate::sync::lock;

/// The reference, the queries and answers, and a table and queues for each of three builders.
const BYTES_PER_CELL: u64 = reference::BYTES_PER_CELL + 64;

/// What a verification found.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Totals {
    /// The names of what was verified.
    pub engines: Vec<String>,
    /// Queries put to each.
    pub pairs: u64,
    /// The sum over reachable pairs.
    pub steps: u128,
    /// Likewise.
    pub ways: u128,
    /// Pairs with a value of 2^63 or more, which the sums leave out.
    pub overflowed: u64,
    /// Wrong answers, of all engines together.
    pub mismatches: u64,
    /// The first few of them.
    pub examples: Vec<Mismatch>,
}

/// One wrong answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mismatch {
    /// Who gave it.
    pub engine: String,
    /// To what.
    pub query: Query,
    /// The plain search's answer.
    pub expected: Answer,
    /// The engine's.
    pub got: Answer,
}

impl Totals {
    const MOST_EXAMPLES: usize = 10;

    fn absorb(&mut self, other: Self) {
        self.pairs += other.pairs;
        self.steps += other.steps;
        self.ways += other.ways;
        self.overflowed += other.overflowed;
        self.mismatches += other.mismatches;
        self.examples.extend(other.examples);
        self.examples.truncate(Self::MOST_EXAMPLES);
    }
}

/// Answers the queries from one source. Returns false if that source is not its business.
type Solve<'a, W> = Box<dyn FnMut(u64, &[Pair<W>], &mut [Pair<W>]) -> Result<bool> + Send + 'a>;

/// Verifies `engine`, or under `auto` all that serve the rule, with every instruction set, and any
/// stored tables. Progress counts sources.
pub fn verify(
    rule: &Rule,
    engine: Engine,
    tables: &TableSet,
    sources: &Sources,
    resources: &Resources,
) -> Result<Totals> {
    let (needed, available) =
        ((rule.max() + 1).saturating_mul(BYTES_PER_CELL), resources.working_memory());
    if needed > available {
        let what = format!("a plain search of {rule}");
        return Err(Error::memory(what, needed, available, Remedy::RaiseMemoryOrLowerMax));
    }
    resources.plan(rule, engine)?;
    let threads = resources.threads().min((available / needed).try_into().unwrap_or(usize::MAX));
    if rule.is_narrow() {
        compare(rule, sources, (resources, threads), || engines::<u32>(rule, engine, tables))
    } else {
        compare(rule, sources, (resources, threads), || engines::<u64>(rule, engine, tables))
    }
}

fn engines<'a, W: Word>(
    rule: &Rule,
    wanted: Engine,
    tables: &'a TableSet,
) -> Vec<(String, Solve<'a, W>)> {
    let by_table = |method| -> Solve<'a, W> {
        let mut builder = TableBuilder::new(rule.clone(), method, u64::MAX);
        Box::new(move |source, queries, answers| {
            answers.copy_from_slice(queries);
            builder.build(source)?.look_up(answers, 1);
            Ok(true)
        })
    };
    let mut all = vec![(Engine::Bfs, "bfs".to_owned(), by_table(Method::Search))];
    for simd in Simd::available() {
        if rule.has_default_moves() {
            all.push((
                Engine::Sweep,
                format!("sweep ({})", simd.name()),
                by_table(Method::Sweep(simd)),
            ));
        }
        let direct = Direct::new(rule, simd, u64::MAX)
            .filter(|_| rule.has_default_moves() || simd == Simd::Portable);
        if let Some(direct) = direct {
            let mut memo = Memo::default();
            let solve: Solve<'a, W> = Box::new(move |_, queries, answers| {
                direct.solve(queries, answers, &mut memo).map(|()| true)
            });
            all.push((Engine::Direct, format!("direct ({})", simd.name()), solve));
        }
    }
    if !tables.is_empty() {
        let solve: Solve<'a, W> = Box::new(|source, queries, answers| {
            answers.copy_from_slice(queries);
            Ok(tables
                .holds(source)
                .then(|| tables.look_up(source, &mut [answers]))
                .transpose()?
                .is_some())
        });
        all.push((wanted, "stored tables".into(), solve));
    }
    all.retain(|(engine, ..)| wanted == Engine::Auto || wanted == *engine);
    all.into_iter().map(|(_, name, solve)| (name, solve)).collect()
}

/// One thread's engines and buffers.
struct Comparer<'a, W> {
    engines: Vec<(String, Solve<'a, W>)>,
    queries: Vec<Pair<W>>,
    expected: Vec<Pair<W>>,
    answers: Vec<Pair<W>>,
    source: u64,
    found: Totals,
}

fn compare<'a, W: Word>(
    rule: &Rule,
    sources: &Sources,
    (resources, threads): (&Resources, usize),
    engines: impl Fn() -> Vec<(String, Solve<'a, W>)> + Sync,
) -> Result<Totals> {
    let totals = Totals {
        engines: engines().into_iter().map(|(name, _)| name).collect(),
        ..Totals::default()
    };
    let (sources, totals) = (Mutex::new(sources.iter()), Mutex::new(totals));
    run_ordered(&Comparing { rule, resources, engines, sources, totals: &totals }, threads)?;
    Ok(std::mem::take(&mut *lock(&totals)))
}

/// Compares the engines on each source, and adds up what they found.
struct Comparing<'a, E, I> {
    rule: &'a Rule,
    resources: &'a Resources,
    engines: E,
    sources: Mutex<I>,
    totals: &'a Mutex<Totals>,
}

impl<'a, W: Word, E, I> Stages for Comparing<'_, E, I>
where
    E: Fn() -> Vec<(String, Solve<'a, W>)> + Sync,
    I: Iterator<Item = u64> + Send,
{
    type Worker = Comparer<'a, W>;

    fn new_worker(&self) -> Self::Worker {
        let (queries, expected, answers, source, found) = Default::default();
        Comparer { engines: (self.engines)(), queries, expected, answers, source, found }
    }

    fn read(&self, comparer: &mut Self::Worker) -> Result<Next> {
        Ok(Next::load(&mut *lock(&self.sources), &mut comparer.source))
    }

    fn process(&self, comparer: &mut Self::Worker, _: &mut RowCounter<'_>) -> Result<()> {
        comparer.compare(self.rule)
    }

    fn write(&self, comparer: &mut Self::Worker) -> Result<()> {
        let mut totals = lock(self.totals);
        totals.absorb(std::mem::take(&mut comparer.found));
        self.resources.progress.reach(totals.pairs / (self.rule.max() + 1));
        Ok(())
    }
}

impl<W: Word> Comparer<'_, W> {
    fn compare(&mut self, rule: &Rule) -> Result<()> {
        let Self { engines, queries, expected, answers, source, found } = self;
        queries.clear();
        expected.clear();
        for (answer, k) in reference::answers_from(rule, *source).into_iter().zip(0..) {
            found.pairs += 1;
            found.steps += u128::from(answer.steps().unwrap_or(0));
            found.ways += u128::from(answer.steps().and(answer.ways()).unwrap_or(0));
            found.overflowed += u64::from(answer.is_too_costly() || answer.ways().is_none());
            queries.push([*source, k].map(W::narrow));
            expected.push(answer.to_pair());
        }
        answers.resize(queries.len(), Pair::default());
        for (name, solve) in engines {
            // What the previous engine left behind must not pass for this one's work.
            answers.fill(Pair::default());
            if !solve(*source, queries, answers)? || answers == expected {
                continue;
            }
            for ((&expected, &got), k) in expected.iter().zip(&*answers).zip(0..) {
                let (expected, got) = (Answer::from_pair(expected), Answer::from_pair(got));
                // A cost that overflows is an error, whatever its ways.
                if expected != got && !(expected.is_too_costly() && got.is_too_costly()) {
                    found.mismatches += 1;
                    if found.examples.len() < Totals::MOST_EXAMPLES {
                        found.examples.push(Mismatch {
                            engine: name.clone(),
                            query: Query::new(*source, k),
                            expected,
                            got,
                        });
                    }
                }
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_wrong_answer_of_one_engine_is_found() {
        let rule = Rule::parse("+1,-1,*2", 50).unwrap();
        let (sources, resources) =
            (Sources::parse("all", &rule).unwrap(), Resources::new(None, 1 << 30));
        let tables = TableSet::default();
        let with_fault = || {
            let mut all = engines::<u32>(&rule, Engine::Auto, &tables);
            let (_, mut sound) = all.remove(0);
            let faulty: Solve<'_, u32> = Box::new(move |source, queries, answers| {
                sound(source, queries, answers)?;
                answers[17][1] += u32::from(source == 5);
                Ok(true)
            });
            all.push(("faulty".into(), faulty));
            all
        };
        let totals = compare(&rule, &sources, (&resources, 2), with_fault).unwrap();
        let (query, expected, got) = (Query::new(5, 17), Answer::new(4, 2), Answer::new(4, 3));
        assert_eq!((totals.pairs, totals.mismatches), (51 * 51, 1));
        assert_eq!(totals.examples, [Mismatch { engine: "faulty".into(), query, expected, got }]);
        assert_eq!(
            verify(&rule, Engine::Auto, &tables, &sources, &resources).unwrap().mismatches,
            0
        );
    }
}

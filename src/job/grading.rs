//! Holds another program's answer to one query against the truth.

use std::fmt;

use crate::formats::{Claim, Truth};
use crate::game::Rule;
use crate::rows::Field;

/// What a program said of one query.
pub struct Attempt<'a> {
    /// The rule that it was asked under.
    pub rule: &'a Rule,
    /// What it was asked for.
    pub fields: &'a [Field],
    /// A value for each field, or fewer if its output ended.
    pub claims: &'a [Claim],
    /// Our answer.
    pub truth: &'a Truth,
}

/// How an attempt is graded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Every number is ours, and the route is a shortest one.
    Right,
    /// Right but for a count of 2^63 or more, where ours is too large to compare.
    Unverified,
    /// Wrong or incomplete.
    Wrong,
    /// There is no value at all.
    Missing,
}

impl Attempt<'_> {
    /// Its grade.
    pub fn verdict(&self) -> Verdict {
        match self.verdict_on_numbers() {
            Verdict::Right | Verdict::Unverified if self.route_fault().is_some() => Verdict::Wrong,
            verdict => verdict,
        }
    }

    /// Its grade, whatever route it has.
    pub fn verdict_on_numbers(&self) -> Verdict {
        if self.claims.len() < self.fields.len() {
            return if self.claims.is_empty() { Verdict::Missing } else { Verdict::Wrong };
        }
        let mut verdict = Verdict::Right;
        for (&field, claim) in self.fields.iter().zip(self.claims) {
            let Some(&ours) = self.truth.get(field as usize) else { continue };
            let is_huge = match *claim {
                Claim::Number(value) if value == ours.into() => continue,
                Claim::Number(value) => value > i64::MAX.into(),
                Claim::Huge(_) => true,
                Claim::Other(_) | Claim::Route(_) => false,
            };
            if !(field == Field::Ways && ours == -1 && is_huge) {
                return Verdict::Wrong;
            }
            verdict = Verdict::Unverified;
        }
        verdict
    }

    /// What is wrong with its route, if it has one that is not a shortest.
    pub fn route_fault(&self) -> Option<RouteFault> {
        let index = self.fields.iter().position(|&field| field == Field::Route)?;
        match self.claims.get(index)? {
            Claim::Route(positions) => check_route(self.rule, self.truth, positions).err(),
            other => Some(RouteFault::NoPosition(other.to_string())),
        }
    }

    /// The right answer, as in `steps=4 ways=2`.
    pub fn expected(&self) -> String {
        let value = |&field: &Field| match self.truth.get(field as usize) {
            Some(number) => format!("{}={number}", field.name()),
            None if self.truth[Field::Steps as usize] == -1 => "route=(none)".into(),
            None => "route=(any shortest)".into(),
        };
        self.fields.iter().map(value).collect::<Vec<_>>().join(" ")
    }

    /// Its answer, in the same form.
    pub fn got(&self) -> String {
        show(self.fields, self.claims)
    }
}

/// `claims` under the names of their `fields`.
pub fn show(fields: &[Field], claims: &[Claim]) -> String {
    let show = |(field, claim): (&Field, &Claim)| format!("{}={claim}", field.name());
    fields.iter().zip(claims).map(show).collect::<Vec<_>>().join(" ")
}

/// The first thing that keeps a list of positions from being a shortest route.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RouteFault {
    NoPosition(String),
    Empty,
    Start { position: u64, n: u64 },
    AvoidedStart(u64),
    IllegalMove { number: usize, from: u64, to: u64, reason: &'static str },
    End { position: u64, k: u64 },
    TooLong { cost: u128, least: u128 },
}

fn check_route(rule: &Rule, truth: &Truth, positions: &[u64]) -> Result<(), RouteFault> {
    let [_, n, k, steps, _] = *truth;
    let (n, k) = (n as u64, k as u64);
    let (Some(&first), Some(&last)) = (positions.first(), positions.last()) else {
        return if steps == -1 { Ok(()) } else { Err(RouteFault::Empty) };
    };
    if first != n {
        return Err(RouteFault::Start { position: first, n });
    }
    if !rule.board().is_open(first) {
        return Err(RouteFault::AvoidedStart(first));
    }
    let mut cost = 0;
    for (number, pair) in (1..).zip(positions.windows(2)) {
        let (from, to) = (pair[0], pair[1]);
        let illegal = |reason| RouteFault::IllegalMove { number, from, to, reason };
        cost += u128::from(cheapest_move(rule, from, to).map_err(illegal)?);
    }
    if last != k {
        return Err(RouteFault::End { position: last, k });
    }
    let least = u128::try_from(steps).expect("a legal route shows that the target is reachable");
    if cost == least { Ok(()) } else { Err(RouteFault::TooLong { cost, least }) }
}

/// The least cost of going from one position to the other in one move, or why that cannot be done.
fn cheapest_move(rule: &Rule, from: u64, to: u64) -> Result<u64, &'static str> {
    if !rule.board().contains(to) {
        return Err("it leaves the board");
    }
    if !rule.board().is_open(to) {
        return Err("it lands on an avoided cell");
    }
    let matching = rule.moves().iter().filter(|step| step.op.apply(from) == Some(to));
    matching.map(|step| step.cost).min().ok_or("the rule has no such move")
}

impl fmt::Display for RouteFault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoPosition(value) => write!(formatter, "{value} in the route is not a position"),
            Self::Empty => write!(formatter, "the route is empty"),
            Self::Start { position, n } => {
                write!(formatter, "the route starts at {position}, not at {n}")
            }
            Self::AvoidedStart(position) => {
                write!(formatter, "the route starts at {position}, which is avoided")
            }
            Self::IllegalMove { number, from, to, reason } => {
                write!(formatter, "move {number}, from {from} to {to}, is illegal: {reason}")
            }
            Self::End { position, k } => {
                write!(formatter, "the route ends at {position}, not at {k}")
            }
            Self::TooLong { cost, least } => write!(
                formatter,
                "the route is too long by {}: its steps come to {cost}, and the fewest are {least}",
                cost - least
            ),
        }
    }
}

//! Grades another program's answer to one query.

use crate::game::Rule;
use crate::rows::{Field, Row, Value};

/// What a program answered to one query, beside the right answer.
pub struct Attempt<'a> {
    /// The rule of the game.
    pub rule: &'a Rule,
    /// What the program was asked for.
    pub fields: &'a [Field],
    /// What it gave for each field. There are fewer if its output ended.
    pub values: &'a [Value],
    /// The query, with our answer.
    pub ours: &'a Row,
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

    /// Its grade, leaving any route aside.
    #[inline]
    pub fn verdict_on_numbers(&self) -> Verdict {
        if self.values.len() < self.fields.len() {
            return if self.values.is_empty() { Verdict::Missing } else { Verdict::Wrong };
        }
        let mut verdict = Verdict::Right;
        for (&field, value) in self.fields.iter().zip(self.values) {
            let Some(ours) = self.ours.get(field) else { continue };
            if matches!(*value, Value::Number(number) if number == ours) {
                continue;
            }
            let both_overflow = field == Field::Ways && ours == -1 && value.is_huge();
            if !both_overflow {
                return Verdict::Wrong;
            }
            verdict = Verdict::Unverified;
        }
        verdict
    }

    /// What is wrong with its route, if it has one that is not a shortest.
    pub fn route_fault(&self) -> Option<String> {
        let index = self.fields.iter().position(|&field| field == Field::Route)?;
        match self.values.get(index)? {
            Value::Route(positions) => check_route(self.rule, self.ours, positions).err(),
            other => Some(format!("{other} in the route is not a position")),
        }
    }

    /// The right answer, as in `steps=4 ways=2`.
    pub fn expected(&self) -> String {
        let value = |&field: &Field| match self.ours.get(field) {
            Some(number) => format!("{}={number}", field.name()),
            None if self.ours.answer[0] == -1 => "route=(none)".into(),
            None => "route=(any shortest)".into(),
        };
        self.fields.iter().map(value).collect::<Vec<_>>().join(" ")
    }

    /// The program's answer, in the same form.
    pub fn got(&self) -> String {
        show(self.fields, self.values)
    }
}

/// `values` under the names of their `fields`.
pub fn show(fields: &[Field], values: &[Value]) -> String {
    let show = |(field, value): (&Field, &Value)| format!("{}={value}", field.name());
    fields.iter().zip(values).map(show).collect::<Vec<_>>().join(" ")
}

/// Escapes the characters that take no room or look like a space, such as a byte order mark. With
/// one of them, a wrong answer would look just like the right one.
pub fn reveal_invisible(text: &str) -> String {
    let reveal = |letter: char| match letter.is_ascii() {
        true => letter.to_string(),
        false => letter.escape_debug().to_string(),
    };
    text.chars().map(reveal).collect()
}

/// Says what first keeps `positions` from being a shortest route for the query of `ours`.
fn check_route(rule: &Rule, ours: &Row, positions: &[u64]) -> Result<(), String> {
    let Row { query: [n, k], answer: [steps, _], .. } = *ours;
    let (Some(&first), Some(&last)) = (positions.first(), positions.last()) else {
        return if steps == -1 { Ok(()) } else { Err("the route is empty".into()) };
    };
    if first != n {
        return Err(format!("the route starts at {first}, not at {n}"));
    }
    if !rule.board().is_open(first) {
        return Err(format!("the route starts at {first}, which is avoided"));
    }
    let mut cost = 0;
    for (number, pair) in (1..).zip(positions.windows(2)) {
        let (from, to) = (pair[0], pair[1]);
        let illegal = |reason| format!("move {number}, from {from} to {to}, is illegal: {reason}");
        cost += u128::from(cheapest_move(rule, from, to).map_err(illegal)?);
    }
    if last != k {
        return Err(format!("the route ends at {last}, not at {k}"));
    }
    let least = u128::try_from(steps).expect("a legal route shows that the target is reachable");
    if cost != least {
        let excess = cost - least;
        return Err(format!(
            "the route is too long by {excess}: its steps come to {cost}, and the fewest are {least}"
        ));
    }
    Ok(())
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

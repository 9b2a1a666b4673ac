//! A single move: what it does to a position, what it costs, and how it is written.

use std::fmt;
use std::str::FromStr;

use super::board::Board;
use super::formula::{Affine, Formula};
use crate::error::{Error, Result};
use crate::units::parse_count;

/// What a move does to a position. The order of the variants is the order in which routes are listed.
///
/// ```
/// use hideseek::Op;
///
/// assert_eq!(Op::Multiply(2).apply(8), Some(16));
/// assert_eq!(Op::Divide(3).apply(8), None);
/// assert_eq!(Op::Subtract(7).to_string(), "-7");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Op {
    /// `+a`, with a ≥ 1.
    Add(u64),
    /// `-a`, with a ≥ 1.
    Subtract(u64),
    /// `*m`, with m ≥ 2.
    Multiply(u64),
    /// `/m`, with m ≥ 2, only from a multiple of m.
    Divide(u64),
    /// Any other formula in `x`, such as `10x+1`. Parse a [`Move`] to get one.
    Formula(Formula),
}

/// Whether a move leads to higher or to lower positions on a given board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Heading {
    Up,
    Down,
    /// Up from some cells and down from others, or not known.
    Both,
    /// The move exists at no position of the board.
    Nowhere,
}

impl Op {
    /// Where the move leads from `position`, or `None` if it leaves `u64`, leaves a remainder or
    /// stays put. A formula that is too large to compute also gives `None`; [`Op::try_apply`]
    /// reports that as an error.
    #[inline]
    pub fn apply(self, position: u64) -> Option<u64> {
        self.try_apply(position).unwrap_or(None)
    }

    /// Where this leads from `position`, or `None` if the move does not exist there.
    ///
    /// # Errors
    ///
    /// [`Error::MoveOverflow`] if a formula has a value too large to compute.
    #[inline(always)]
    pub fn try_apply(self, position: u64) -> Result<Option<u64>> {
        let next = match self {
            Self::Add(amount) => position.checked_add(amount),
            Self::Subtract(amount) => position.checked_sub(amount),
            Self::Multiply(factor) => position.checked_mul(factor),
            Self::Divide(factor) => position.checked_div(factor).filter(|q| q * factor == position),
            Self::Formula(formula) => match formula.evaluate(position) {
                Ok(next) => next,
                Err(_) => return Err(self.overflow_at(position)),
            },
        };
        Ok(next.filter(|&next| next != position))
    }

    #[cold]
    pub(crate) fn overflow_at(self, position: u64) -> Error {
        Error::MoveOverflow { formula: self.to_string(), position }
    }

    /// The move as (a x + b) / d, if it has that form.
    pub(crate) fn affine(self) -> Option<Affine> {
        Some(match self {
            Self::Add(amount) => Affine { offset: amount.into(), ..Affine::IDENTITY },
            Self::Subtract(amount) => Affine { offset: -i128::from(amount), ..Affine::IDENTITY },
            Self::Multiply(factor) => Affine { factor: factor.into(), ..Affine::IDENTITY },
            Self::Divide(divisor) => Affine { divisor: divisor.into(), ..Affine::IDENTITY },
            Self::Formula(formula) => formula.affine()?,
        })
    }

    /// The simplest variant that equals `affine`, so that equal moves compare equal.
    fn from_affine(affine: Affine) -> Self {
        match affine {
            Affine { factor: 1, offset: amount @ 1.., divisor: 1 } => Self::Add(amount as u64),
            Affine { factor: 1, offset: offset @ ..0, divisor: 1 } => {
                Self::Subtract(offset.unsigned_abs() as u64)
            }
            Affine { factor: factor @ 2.., offset: 0, divisor: 1 } => Self::Multiply(factor as u64),
            Affine { factor: 1, offset: 0, divisor: divisor @ 2.. } => Self::Divide(divisor as u64),
            _ => Self::Formula(Formula::from_affine(affine)),
        }
    }

    /// The move that undoes this one, if there is such a formula.
    pub(crate) fn inverse(self) -> Option<Self> {
        let Affine { factor, offset, divisor } = self.affine()?;
        let sign = factor.signum();
        let inverse =
            Affine { factor: sign * divisor, offset: -sign * offset, divisor: factor.abs() };
        (factor != 0).then(|| Self::from_affine(inverse))
    }

    /// The amount that the move adds, if it is `+a` or `-a`.
    pub(crate) fn offset(self) -> Option<i128> {
        match self {
            Self::Add(amount) => Some(amount.into()),
            Self::Subtract(amount) => Some(-i128::from(amount)),
            _ => None,
        }
    }

    pub(crate) fn heading(self, board: &Board) -> Heading {
        match self {
            Self::Add(_) | Self::Multiply(_) => Heading::Up,
            Self::Subtract(_) | Self::Divide(_) => Heading::Down,
            Self::Formula(formula) => {
                formula.affine().map_or(Heading::Both, |affine| heading_of(affine, board))
            }
        }
    }

    pub(super) fn validate(self) -> Result<()> {
        let problem = match self {
            Self::Add(0) | Self::Subtract(0) => {
                format!("the amount of `{self}` must be at least 1")
            }
            Self::Multiply(0 | 1) | Self::Divide(0 | 1) => {
                format!("the factor of `{self}` must be at least 2")
            }
            _ => return Ok(()),
        };
        Err(Error::Usage(problem))
    }

    /// Reads `+a`, `-a`, `*m`, `xm` or `/m`. [`Op::validate`] checks the number's range later.
    fn parse_plain(text: &str) -> Option<Self> {
        let (sign, operand) = text.split_at_checked(1)?;
        let operand = parse_count(operand.trim()).ok()?;
        match sign {
            "+" => Some(Self::Add(operand)),
            "-" => Some(Self::Subtract(operand)),
            "*" | "x" | "X" => Some(Self::Multiply(operand)),
            "/" => Some(Self::Divide(operand)),
            _ => None,
        }
    }

    fn parse(text: &str, is_stored: bool) -> Result<Self> {
        if let Some(plain) = Self::parse_plain(text) {
            return Ok(plain);
        }
        let parsed = if is_stored { Formula::parse_stored(text) } else { Formula::parse(text) };
        let formula = parsed.map_err(|error| {
            let place = error.render().replace('\n', "\n  ");
            Error::Usage(format!("bad move: {error}\n  {place}"))
        })?;
        let refuse =
            |why: &str| Err(Error::Usage(format!("the move `{}` {why}", text.escape_debug())));
        if let Some(part) = formula.part_without_value() {
            return refuse(&format!(
                "exists nowhere, as `{part}` is a fraction, a division by zero or too large; for a \
                 fraction of x, divide last, as in `3x/2`"
            ));
        }
        match formula.affine() {
            Some(Affine::IDENTITY) => refuse("stays where it is; remove it"),
            Some(affine) => Ok(Self::from_affine(affine)),
            None => Ok(Self::Formula(formula)),
        }
    }
}

/// A move's gain (where it lands, minus where it starts) is linear in the position. So the gains at
/// the first and the last cell from which it lands on the board decide its heading.
fn heading_of(Affine { factor, offset, divisor }: Affine, board: &Board) -> Heading {
    let (min, max) = (i128::from(board.min()), i128::from(board.max()));
    // Positions have 63 bits and the coefficients 64, so only the sum can saturate, beyond any board.
    let scaled_landing = |x: i128| (factor * x).saturating_add(offset);
    let is_below = |x| scaled_landing(x) < divisor * min;
    let is_above = |x| scaled_landing(x) > divisor * max;
    let too_early = |x| if factor < 0 { is_above(x) } else { is_below(x) };
    let too_late = |x| if factor < 0 { is_below(x) } else { is_above(x) };
    let first = first_where(min, max, |x| !too_early(x));
    let last = first_where(min, max, too_late) - 1;
    if first > last {
        return Heading::Nowhere;
    }
    let gains = [first, last].map(|x| scaled_landing(x) - divisor * x);
    match (gains.iter().any(|&gain| gain > 0), gains.iter().any(|&gain| gain < 0)) {
        (true, true) => Heading::Both,
        (true, false) => Heading::Up,
        (false, true) => Heading::Down,
        (false, false) => Heading::Nowhere,
    }
}

/// Binary search for the first of `low..=high` at which `holds` is true, or `high + 1` if there is
/// none. Once true, `holds` must stay true.
fn first_where(mut low: i128, mut high: i128, holds: impl Fn(i128) -> bool) -> i128 {
    while low <= high {
        let middle = low + (high - low) / 2;
        if holds(middle) { high = middle - 1 } else { low = middle + 1 }
    }
    low
}

impl fmt::Display for Op {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Add(amount) => write!(formatter, "+{amount}"),
            Self::Subtract(amount) => write!(formatter, "-{amount}"),
            Self::Multiply(factor) => write!(formatter, "*{factor}"),
            Self::Divide(factor) => write!(formatter, "/{factor}"),
            Self::Formula(formula) => write!(formatter, "{formula}"),
        }
    }
}

/// An [`Op`] with its cost, written `+1`, `*2:0` or as a formula, like `3x+1 if x%2==1:5`.
/// [`Rule::new`](crate::Rule::new) checks its range.
///
/// ```
/// use hideseek::{Move, Op};
///
/// assert_eq!("x2:0".parse::<Move>()?, Move::new(Op::Multiply(2), 0));
/// assert_eq!(Move::new(Op::Add(7), 1).to_string(), "+7");
/// assert_eq!("1 + x".parse::<Move>()?.op, Op::Add(1));
/// assert_eq!("10x+1".parse::<Move>()?.op.apply(4), Some(41));
/// # Ok::<(), hideseek::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Move {
    /// What the move does.
    pub op: Op,
    /// What it adds to a route's steps.
    pub cost: u64,
}

impl Move {
    /// The move that does `op` for `cost` steps.
    pub const fn new(op: Op, cost: u64) -> Self {
        Self { op, cost }
    }

    /// `is_stored` says that `Display` wrote the text, which may then be longer than a typed move.
    pub(super) fn parse(text: &str, is_stored: bool) -> Result<Self> {
        let text = text.trim();
        if text.is_empty() {
            return Err(Error::Usage(
                "bad move: it is empty; write a move, or remove the stray comma".into(),
            ));
        }
        let (op, cost) = text.split_once(':').unwrap_or((text, "1"));
        let op = Op::parse(op.trim_end(), is_stored)?;
        match parse_count(cost.trim()) {
            Ok(cost) => Ok(Self::new(op, cost)),
            Err(why) => {
                let hint = if cost.contains("if") {
                    "; the cost comes last, as in `x+1 if x>3:2`"
                } else {
                    ""
                };
                Err(Error::Usage(format!("bad move `{}`: {why}{hint}", text.escape_debug())))
            }
        }
    }
}

impl FromStr for Move {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::parse(text, false)
    }
}

impl fmt::Display for Move {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.cost {
            1 => write!(formatter, "{}", self.op),
            cost => write!(formatter, "{}:{cost}", self.op),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plain_move_read_as_a_formula_has_the_same_values() {
        for amount in (2..=11).chain((4..=17).map(|power| 1 << power)).chain([u64::MAX]) {
            for op in [Op::Add, Op::Subtract, Op::Multiply, Op::Divide].map(|make| make(amount)) {
                let formula = Formula::parse(&op.to_string()).unwrap();
                for x in [1, 2, 30, 131_072, 10u64.pow(18), u64::MAX] {
                    assert_eq!(formula.evaluate(x), Ok(op.apply(x)), "{op} at {x}");
                }
            }
        }
    }
}

//! A single move: what it does to a position, what it costs, and how it is written.

use std::fmt;
use std::str::FromStr;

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
}

impl Op {
    /// Where this leads from `position`, or `None` if it leaves `u64`, leaves a remainder or stays put.
    pub fn apply(self, position: u64) -> Option<u64> {
        let next = match self {
            Self::Add(amount) => position.checked_add(amount),
            Self::Subtract(amount) => position.checked_sub(amount),
            Self::Multiply(factor) => position.checked_mul(factor),
            Self::Divide(factor) => position.checked_div(factor).filter(|q| q * factor == position),
        };
        next.filter(|&next| next != position)
    }

    pub(crate) fn inverse(self) -> Self {
        match self {
            Self::Add(amount) => Self::Subtract(amount),
            Self::Subtract(amount) => Self::Add(amount),
            Self::Multiply(factor) => Self::Divide(factor),
            Self::Divide(factor) => Self::Multiply(factor),
        }
    }

    pub(crate) fn goes_up(self) -> bool {
        matches!(self, Self::Add(_) | Self::Multiply(_))
    }

    pub(crate) fn is_walk(self) -> bool {
        matches!(self, Self::Add(_) | Self::Subtract(_))
    }

    pub(super) fn validate(self) -> Result<()> {
        match self {
            Self::Add(0) | Self::Subtract(0) => {
                Err(Error::Usage(format!("the amount of `{self}` must be at least 1")))
            }
            Self::Multiply(0 | 1) | Self::Divide(0 | 1) => {
                Err(Error::Usage(format!("the factor of `{self}` must be at least 2")))
            }
            _ => Ok(()),
        }
    }
}

impl fmt::Display for Op {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Add(amount) => write!(formatter, "+{amount}"),
            Self::Subtract(amount) => write!(formatter, "-{amount}"),
            Self::Multiply(factor) => write!(formatter, "*{factor}"),
            Self::Divide(factor) => write!(formatter, "/{factor}"),
        }
    }
}

/// An [`Op`] with its cost, written `+1`, `*2:0` or `x2:0`. [`Rule::new`](crate::Rule::new) checks
/// its range.
///
/// ```
/// use hideseek::{Move, Op};
///
/// assert_eq!("x2:0".parse::<Move>()?, Move::new(Op::Multiply(2), 0));
/// assert_eq!(Move::new(Op::Add(7), 1).to_string(), "+7");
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
}

impl FromStr for Move {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        let refuse =
            |why: String| Error::Usage(format!("bad move `{}`: {why}", text.escape_debug()));
        let (op, cost) = text.split_once(':').unwrap_or((text, "1"));
        let (make, operand): (fn(u64) -> Op, _) = match op.split_at_checked(1) {
            Some(("+", operand)) => (Op::Add, operand),
            Some(("-", operand)) => (Op::Subtract, operand),
            Some(("*" | "x" | "X", operand)) => (Op::Multiply, operand),
            Some(("/", operand)) => (Op::Divide, operand),
            _ => return Err(refuse("write +a, -a, *m (or xm) or /m, then :cost if not 1".into())),
        };
        let number = |text: &str| parse_count(text.trim()).map_err(refuse);
        Ok(Self::new(make(number(operand)?), number(cost)?))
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

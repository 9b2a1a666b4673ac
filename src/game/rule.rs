//! A validated set of moves on a board.

use std::fmt;

use super::{Move, Op, Query};
use crate::error::{Error, Result};

const DEFAULT_MOVES: [Move; 3] =
    [Move::new(Op::Add(1), 1), Move::new(Op::Subtract(1), 1), Move::new(Op::Multiply(2), 1)];
const DEFAULT_MAX: u64 = 100_000;
const MOST_MOVES: usize = 64;

/// The moves that a route may make, and the board `0..=max` that it stays on.
///
/// The default is the classic game: `+1,-1,*2` on `0..=100000`. The order of the moves changes
/// nothing.
///
/// ```
/// use hideseek::Rule;
///
/// assert_eq!(Rule::parse("x2,-1,+1", 100_000)?, Rule::default());
/// assert_eq!(Rule::default().to_string(), "+1,-1,*2 on 0..=100000");
/// # Ok::<(), hideseek::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Rule {
    moves: Vec<Move>,
    max: u64,
}

impl Rule {
    /// Makes a rule of 1 to 64 moves on the board `0..=max`, with `max` below 2^63.
    ///
    /// # Errors
    ///
    /// [`Error::Usage`] for a value out of range, a move given twice (at any cost), or free moves
    /// that go both up and down, which would make the count of ways infinite.
    ///
    /// ```
    /// use hideseek::{Move, Op, Rule};
    ///
    /// let rule = Rule::new([Move::new(Op::Subtract(1), 1), Move::new(Op::Multiply(2), 0)], 1_000)?;
    /// assert_eq!((rule.moves().len(), rule.max()), (2, 1_000));
    /// # Ok::<(), hideseek::Error>(())
    /// ```
    pub fn new(moves: impl IntoIterator<Item = Move>, max: u64) -> Result<Self> {
        let refuse = |why: String| Err(Error::Usage(why));
        let mut moves: Vec<Move> = moves.into_iter().collect();
        moves.sort_unstable();
        if max >= 1 << 63 {
            return refuse(format!("positions must be below 2^63, and {max} is not"));
        }
        if !(1..=MOST_MOVES).contains(&moves.len()) {
            return refuse(format!("a rule has 1 to {MOST_MOVES} moves, not {}", moves.len()));
        }
        moves.iter().try_for_each(|step| step.op.validate())?;
        if let Some(twins) = moves.windows(2).find(|pair| pair[0].op == pair[1].op) {
            return refuse(format!("the move `{}` is given twice; keep one", twins[0].op));
        }
        let free = |up| moves.iter().find(|step| step.cost == 0 && step.op.goes_up() == up);
        if let (Some(up), Some(down)) = (free(true), free(false)) {
            return refuse(format!(
                "the free moves `{up}` and `{down}` go in opposite directions, so routes could \
                 loop for nothing; give one of them a cost"
            ));
        }
        Ok(Self { moves, max })
    }

    /// Makes a rule from a list as `--moves` takes it, such as `+1,-1,*2:0`.
    ///
    /// # Errors
    ///
    /// [`Error::Usage`] for a malformed move, and as for [`Rule::new`].
    pub fn parse(moves: &str, max: u64) -> Result<Self> {
        Self::new(moves.split(',').map(str::parse).collect::<Result<Vec<Move>>>()?, max)
    }

    /// The moves, sorted by their [`Op`].
    pub fn moves(&self) -> &[Move] {
        &self.moves
    }

    /// The last position of the board.
    pub fn max(&self) -> u64 {
        self.max
    }

    /// The moves as [`Rule::parse`] reads them.
    pub(crate) fn move_list(&self) -> String {
        self.moves.iter().map(Move::to_string).collect::<Vec<_>>().join(",")
    }

    pub(crate) fn has_default_moves(&self) -> bool {
        self.moves == DEFAULT_MOVES
    }

    /// Whether every position and answer stays below 2^31.
    pub(crate) fn is_narrow(&self) -> bool {
        self.has_default_moves() && self.max < 1 << 31
    }

    /// The rule under which a search from K finds the routes that end at K.
    pub(crate) fn reversed(&self) -> Self {
        let mut moves: Vec<Move> =
            self.moves.iter().map(|step| Move::new(step.op.inverse(), step.cost)).collect();
        moves.sort_unstable();
        Self { moves, max: self.max }
    }

    /// The cost that all moves share, if they share one and it is not 0.
    pub(crate) fn uniform_cost(&self) -> Option<u64> {
        let cost = self.moves[0].cost;
        (cost > 0 && self.moves.iter().all(|step| step.cost == cost)).then_some(cost)
    }

    pub(crate) fn has_free_moves(&self) -> bool {
        self.moves.iter().any(|step| step.cost == 0)
    }

    /// No cheapest route costs more, even after one more move, as it visits no position twice.
    pub(crate) fn cost_bound(&self) -> u64 {
        let dearest = self.moves.iter().map(|step| step.cost).max().unwrap_or(0);
        dearest.saturating_mul(self.max + 1)
    }

    /// Whether some least cost might reach 2^63.
    pub(crate) fn costs_may_overflow(&self) -> bool {
        self.cost_bound() > 1 << 63 || self.moves.iter().any(|step| step.cost >= 1 << 63)
    }

    pub(crate) fn check_position(&self, position: u64) -> Result<()> {
        if position <= self.max {
            Ok(())
        } else {
            Err(Error::OffBoard { position, min: 0, max: self.max })
        }
    }

    pub(crate) fn check_query(&self, query: Query) -> Result<()> {
        self.check_position(query.n)?;
        self.check_position(query.k)
    }
}

impl Default for Rule {
    fn default() -> Self {
        Self { moves: DEFAULT_MOVES.to_vec(), max: DEFAULT_MAX }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} on 0..={}", self.move_list(), self.max)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bad_rules_name_their_fault() {
        let too_many = (1..=65).map(|a| format!("+{a}")).collect::<Vec<_>>().join(",");
        for (moves, fault) in [
            ("", "bad move"),
            ("+1,,-1", "bad move"),
            ("1", "bad move"),
            ("é2", "bad move"),
            ("+1:-1", "bad move"),
            ("+0", "at least 1"),
            ("/1", "at least 2"),
            ("*2,x2:5", "twice"),
            ("+1:0,/2:0", "opposite"),
            (&too_many, "not 65"),
        ] {
            let message = Rule::parse(moves, 9).unwrap_err().to_string();
            assert!(message.contains(fault), "{moves}: {message}");
        }
        assert!(Rule::parse("+1", 1 << 63).is_err());
    }

    #[test]
    fn the_move_list_reads_back() {
        let rule = Rule::parse("/3:1e3, x2:0 ,-1k,+1:1", 9).unwrap();
        assert_eq!(rule.move_list(), "+1,-1000,*2:0,/3:1000");
        assert_eq!(Rule::parse(&rule.move_list(), 9).unwrap(), rule);
    }
}

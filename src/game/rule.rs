//! A validated set of moves on a board.

use std::fmt;
use std::str::FromStr;

use rustc_hash::FxHashMap;

use super::board::Board;
use super::chunk::Width;
use super::moves::{Heading, Move, Op};
use super::shape::Shape;
use crate::error::{Error, Result};

const MAX_MOVES: usize = 64;

/// Messages cut the text of a rule at this many bytes; a list of avoided cells can have millions.
const MAX_BRIEF_BYTES: usize = 400;

/// The moves that a route may make, and the [`Board`] that it stays on.
///
/// The default is the classic game: `+1,-1,*2` on `0..=100000`. The order of the moves changes
/// nothing. A rule parses back from the text that it is shown as.
///
/// ```
/// use hideseek::Rule;
///
/// assert_eq!(Rule::parse("x-1,x+1,2x", 100_000)?, Rule::default());
/// assert_eq!(Rule::default().to_string(), "+1,-1,*2 on 0..=100000");
/// assert_eq!("+2,+3 on 1..=7 avoiding 3-4".parse::<Rule>()?.board().min(), 1);
/// # Ok::<(), hideseek::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Rule {
    moves: Vec<Move>,
    board: Board,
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
        Self::new_on(moves, Board::new(0..=max).map_err(Error::flattened)?)
    }

    /// As [`Rule::new`], on any board.
    ///
    /// # Errors
    ///
    /// As for [`Rule::new`].
    pub fn new_on(moves: impl IntoIterator<Item = Move>, board: Board) -> Result<Self> {
        let refuse = |why: String| Err(Error::Usage(why));
        let mut moves: Vec<Move> = moves.into_iter().collect();
        moves.sort_unstable();
        if !(1..=MAX_MOVES).contains(&moves.len()) {
            return refuse(format!("a rule has 1 to {MAX_MOVES} moves, not {}", moves.len()));
        }
        moves.iter().try_for_each(|step| step.op.validate())?;
        if let Some(pair) = moves.windows(2).find(|pair| pair[0].op == pair[1].op) {
            return refuse(format!("the move `{}` is given twice; keep one", pair[0].op));
        }
        let rule = Self { moves, board };
        rule.check_free_moves().map_err(Error::Usage)?;
        Ok(rule)
    }

    /// Makes a rule from a list of moves, such as `+1,-1,*2:0` or `2x,10x+1`.
    ///
    /// # Errors
    ///
    /// [`Error::Usage`] for a malformed move, and as for [`Rule::new`].
    pub fn parse(moves: &str, max: u64) -> Result<Self> {
        Self::new(parse_moves(moves, false)?, max)
    }

    /// As [`Rule::parse`], on any board.
    ///
    /// # Errors
    ///
    /// As for [`Rule::parse`].
    pub fn parse_on(moves: &str, board: Board) -> Result<Self> {
        Self::new_on(parse_moves(moves, false)?, board)
    }

    /// The moves, sorted by their [`Op`](super::Op).
    pub fn moves(&self) -> &[Move] {
        &self.moves
    }

    /// Each cost, in ascending order, with what the moves of that cost do.
    pub(crate) fn ops_by_cost(&self) -> Vec<(u64, Vec<Op>)> {
        let mut groups: Vec<(u64, Vec<Op>)> = vec![];
        for &Move { op, cost } in &self.moves {
            match groups.binary_search_by_key(&cost, |&(cost, _)| cost) {
                Ok(index) => groups[index].1.push(op),
                Err(index) => groups.insert(index, (cost, vec![op])),
            }
        }
        groups
    }

    /// The moves as [`Rule::parse`] reads them.
    pub fn move_list(&self) -> String {
        self.moves.iter().map(Move::to_string).collect::<Vec<_>>().join(",")
    }

    /// The board.
    pub fn board(&self) -> &Board {
        &self.board
    }

    /// The last position of the board.
    pub fn max(&self) -> u64 {
        self.board.max()
    }

    pub(crate) fn shape(&self) -> Shape {
        Shape::of(&self.moves, &self.board)
    }

    /// The text of the rule, cut short if it is too long for a message.
    pub fn brief(&self) -> String {
        let mut text = self.to_string();
        if text.len() > MAX_BRIEF_BYTES {
            text.truncate(text[..MAX_BRIEF_BYTES].rfind(',').unwrap_or(MAX_BRIEF_BYTES));
            text += ",...";
        }
        text
    }

    /// Whether every position and every answer is known to stay below 2^31.
    pub(crate) fn has_narrow_answers(&self) -> bool {
        self.max() < 1 << 31 && self.shape().is_classic()
    }

    /// The narrowest integers that are sure to hold the rule's queries and answers.
    pub(crate) fn width(&self) -> Width {
        if self.has_narrow_answers() { Width::Narrow } else { Width::Wide }
    }

    /// The cost that all moves share, if they share one and it is not 0.
    pub(crate) fn uniform_cost(&self) -> Option<u64> {
        let cost = self.moves[0].cost;
        (cost > 0 && self.moves.iter().all(|step| step.cost == cost)).then_some(cost)
    }

    /// Whether breadth-first search finds the least costs: all moves cost the same, and no total
    /// can overflow.
    pub(crate) fn allows_breadth_first(&self) -> bool {
        self.uniform_cost().is_some() && !self.costs_may_overflow()
    }

    pub(crate) fn has_free_moves(&self) -> bool {
        self.moves.iter().any(|step| step.cost == 0)
    }

    /// Whether the rule has free moves, and they go down. They never go both up and down.
    pub(crate) fn free_moves_go_down(&self) -> bool {
        self.find_free_move(Heading::Down).is_some()
    }

    fn find_free_move(&self, heading: Heading) -> Option<&Move> {
        self.moves.iter().find(|step| step.cost == 0 && step.op.heading(&self.board) == heading)
    }

    fn check_free_moves(&self) -> Result<(), String> {
        const LOOP: &str = "so routes could loop for nothing";
        if let Some(step) = self.find_free_move(Heading::Both) {
            let why = match step.op.affine() {
                Some(_) => format!("goes both up and down on this board, {LOOP}"),
                None => "does not have the form (a*x+b)/d".into(),
            };
            return Err(format!("the free move `{step}` {why}; give it a cost"));
        }
        match (self.find_free_move(Heading::Up), self.find_free_move(Heading::Down)) {
            (Some(up), Some(down)) => Err(format!(
                "the free moves `{up}` and `{down}` go in opposite directions, {LOOP}; give one of \
                 them a cost"
            )),
            _ => Ok(()),
        }
    }

    /// An upper bound on the cost of a cheapest route plus one more move. It holds because such a
    /// route visits no position twice.
    pub(crate) fn cost_bound(&self) -> u64 {
        let max_cost = self.moves.iter().map(|step| step.cost).max().unwrap_or(0);
        max_cost.saturating_mul(self.board.cells())
    }

    /// Whether some least cost might reach 2^63.
    pub(crate) fn costs_may_overflow(&self) -> bool {
        self.cost_bound() > 1 << 63 || self.moves.iter().any(|step| step.cost >= 1 << 63)
    }
}

fn parse_moves(list: &str, is_stored: bool) -> Result<Vec<Move>> {
    let (mut moves, mut spellings) = (vec![], FxHashMap::default());
    for text in list.split(',').map(str::trim) {
        let step = Move::parse(text, is_stored)?;
        // Two spellings of one move are refused here, where the message can quote both.
        // `Rule::new_on` refuses any other duplicate.
        if let Some(earlier) = spellings.insert(step.op, text).filter(|&earlier| earlier != text) {
            let (earlier, text) = (earlier.escape_debug(), text.escape_debug());
            return Err(Error::Usage(format!(
                "one move is given twice, as `{earlier}` and as `{text}`; keep one"
            )));
        }
        moves.push(step);
    }
    Ok(moves)
}

impl Default for Rule {
    fn default() -> Self {
        Self { moves: Shape::CLASSIC_MOVES.to_vec(), board: Board::default() }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} on {}", self.move_list(), self.board)
    }
}

impl FromStr for Rule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.split_once(" on ") {
            Some((moves, board)) => Self::new_on(parse_moves(moves, true)?, board.parse()?),
            None => Err(Error::Usage(format!("a rule reads like `{}`", Self::default()))),
        }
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
            ("é2", "bad move"),
            ("+1:-1", "bad move"),
            ("+0", "at least 1"),
            ("/1", "at least 2"),
            ("*2,x2:5", "twice"),
            ("+1:0,/2:0", "opposite"),
            ("+1,1+x:2", "twice"),
            ("3x/2,x+x/2", "as `3x/2` and as `x+x/2`"),
            ("x-5+5", "`x-5+5` stays where it is"),
            ("+1,-1,", "stray comma"),
            ("x+1:2 if x>3", "the cost comes last"),
            ("x*(3/2)", "`3/2` is a fraction"),
            ("1/2*x", "exists nowhere"),
            ("x%0", "exists nowhere"),
            ("x+2**200", "exists nowhere"),
            ("x//2:0", "(a*x+b)/d"),
            ("9-x:0", "both up and down"),
            ("2x-9:0,+1:0", "opposite"),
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

    #[test]
    fn a_whole_rule_reads_back() {
        let text = "+1,*2:0,10x+1,3x+1 if x%2==1:4 on 1..=99 avoiding 13,40-49";
        assert_eq!(text.parse::<Rule>().unwrap().to_string(), text);
    }
}

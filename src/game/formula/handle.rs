//! [`Formula`], a `Copy` handle to a formula that has been parsed, reduced and interned.

use std::fmt;

use super::affine::Affine;
use super::error::SyntaxError;
use super::evaluate::TooLarge;
use super::intern::{Interned, intern};
use super::parser::{self, TextLimits};
use super::reduce::reduce;
use super::tree::Tree;

/// What a move does to a position `x`, without its cost. Parse a [`Move`](crate::Move) to get one.
///
/// Formulas are equal, hashed and ordered by their canonical text, which `Display` and `Debug`
/// show. That text is ASCII, has no comma or colon, and is stored in table files.
///
/// A `Formula` is a handle: each distinct one is kept until the process ends.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Formula(&'static Interned);

impl Formula {
    /// Reads one move, without its `:cost`.
    ///
    /// - A formula that has `x` before its `if` is read as written: `-x+60` is `60-x`, and `-1+x`
    ///   is `x-1`.
    /// - One that has none, and begins with an operator, is read with `x` written in front:
    ///   `*10+1` is `x*10+1`. A leading `x` before a number stands for `*`.
    /// - A bare `5` is refused, as it could mean `+5`, `*5` or a jump to 5. With a condition on
    ///   `x`, as in `5 if x==3`, it is the jump.
    ///
    /// # Errors
    ///
    /// If the text is malformed, has over 256 characters, or nests parentheses over 32 deep.
    pub(crate) fn parse(text: &str) -> Result<Self, SyntaxError> {
        parser::parse(text, TextLimits::TYPED).map(Self::from_tree)
    }

    /// As [`Formula::parse`], with limits large enough for any canonical text. That text can be
    /// longer than what was typed, as it spells out numbers such as `1e18`.
    ///
    /// # Errors
    ///
    /// If the text is malformed or beyond even those limits.
    pub(crate) fn parse_stored(text: &str) -> Result<Self, SyntaxError> {
        parser::parse(text, TextLimits::STORED).map(Self::from_tree)
    }

    /// The formula `(factor·x + offset) / divisor`, which need not be in lowest terms.
    ///
    /// # Panics
    ///
    /// If the divisor is 0, or a number is 2^64 or more in magnitude even in lowest terms.
    pub(crate) fn from_affine(affine: Affine) -> Self {
        let affine = Affine::reduced(affine.factor, affine.offset, affine.divisor)
            .expect("an affine form has 64-bit terms and a divisor other than 0");
        Self::from_tree(Tree { value: affine.to_expr(), condition: None })
    }

    fn from_tree(tree: Tree) -> Self {
        let (tree, affine) = reduce(tree);
        Self(intern(tree, affine))
    }

    /// The affine form, if the formula reduces to one that exists at just the same positions.
    /// `x/2*2` has none, as it is `x` only on even positions; nor has a formula with a condition.
    pub(crate) fn affine(self) -> Option<Affine> {
        self.0.affine
    }

    /// The text of a part that has no value whatever `x` is, so that the move exists nowhere.
    pub(crate) fn part_without_value(self) -> Option<String> {
        self.0.tree.value.part_without_value().map(ToString::to_string)
    }

    /// The exact value at `x`, even if that is `x` itself.
    ///
    /// It is `None` if the condition is false, if the result is negative or 2^64 or more, or if a
    /// part that is evaluated divides by zero or gives a fraction (`7/2`, `2**-1`). The condition
    /// comes first. As in Python, `and`, `or` and chained comparisons stop once they are decided,
    /// `//` rounds down, `%` has the divisor's sign, `0**0` is 1, and `xor` takes negative numbers
    /// in two's complement. `digits` ignores the sign.
    ///
    /// # Errors
    ///
    /// If a value on the way to the result does not fit `i128`. An affine formula never fails.
    #[inline]
    pub(crate) fn evaluate(self, x: u64) -> Result<Option<u64>, TooLarge> {
        match &self.0.affine {
            Some(affine) => Ok(affine.apply(x)),
            None => self.0.tree.evaluate(x),
        }
    }
}

impl fmt::Display for Formula {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.0.text)
    }
}

impl fmt::Debug for Formula {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

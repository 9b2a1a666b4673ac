//! Formulas of the form (a·x + b) / d, and the arithmetic that keeps them in it.

use super::evaluate::floor_divide;
use super::tree::{Expr, Operator};

/// The move to `(factor·x + offset) / divisor`, which exists exactly where that is a whole number.
///
/// The affine form of a formula is in lowest terms, with a divisor of at least 1, and each number
/// below 2^64 in magnitude. The factor may be 0 (`x-x`) or negative (`60-x`), and the move may stay
/// put (`x`) or exist nowhere (`(2x+1)/2`).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Affine {
    /// What multiplies the position.
    pub factor: i128,
    /// What is then added.
    pub offset: i128,
    /// What must then divide the sum.
    pub divisor: i128,
}

impl Affine {
    /// The formula `x`.
    pub const IDENTITY: Self = Self { factor: 1, offset: 0, divisor: 1 };

    /// The form in lowest terms, unless the divisor is 0 or a term does not fit 64 bits.
    pub(super) fn reduced(factor: i128, offset: i128, divisor: i128) -> Option<Self> {
        if divisor == 0 {
            return None;
        }
        let common = gcd(gcd(factor.unsigned_abs(), offset.unsigned_abs()), divisor.unsigned_abs());
        let lowest = |term: i128| {
            let magnitude = u64::try_from(term.unsigned_abs() / common).ok()?;
            Some(i128::from(magnitude) * term.signum() * divisor.signum())
        };
        Some(Self { factor: lowest(factor)?, offset: lowest(offset)?, divisor: lowest(divisor)? })
    }

    pub(super) fn constant(value: i128) -> Option<Self> {
        Self::reduced(0, value, 1)
    }

    pub(super) fn negated(self) -> Self {
        Self { factor: -self.factor, offset: -self.offset, ..self }
    }

    /// The form of `left operator right`, if it has one that exists at just the same positions.
    pub(super) fn combine(operator: Operator, left: Self, right: Self) -> Option<Self> {
        let result = match (operator, left.as_constant(), right.as_constant()) {
            (Operator::Add, ..) => left.sum(right)?,
            (Operator::Subtract, ..) => left.sum(right.negated())?,
            (Operator::Multiply, Some(scale), _) => right.scaled(scale, 1)?,
            (Operator::Multiply, _, Some(scale)) => left.scaled(scale, 1)?,
            (Operator::Divide, _, Some(divisor)) => left.scaled(1, divisor)?,
            (Operator::FloorDivide, _, Some(divisor)) if left.steps_by_multiples_of(divisor) => {
                let (offset, _) = floor_divide(left.offset, divisor).ok()?;
                Self::reduced(left.factor / divisor, offset, 1)?
            }
            (Operator::Remainder, _, Some(divisor)) if left.steps_by_multiples_of(divisor) => {
                let (_, remainder) = floor_divide(left.offset, divisor).ok()?;
                Self::constant(remainder)?
            }
            (Operator::Power, _, Some(0)) => Self::constant(1)?,
            _ => return None,
        };
        (result.is_whole_only_with(left) && result.is_whole_only_with(right)).then_some(result)
    }

    fn as_constant(self) -> Option<i128> {
        (self.factor == 0 && self.divisor == 1).then_some(self.offset)
    }

    /// Whether the value is always whole, and changes by a multiple of `number` from one x to the
    /// next.
    fn steps_by_multiples_of(self, number: i128) -> bool {
        self.divisor == 1 && self.factor.checked_rem(number) == Some(0)
    }

    fn sum(self, other: Self) -> Option<Self> {
        let numerator = |ours: i128, theirs: i128| {
            ours.checked_mul(other.divisor)?.checked_add(theirs.checked_mul(self.divisor)?)
        };
        Self::reduced(
            numerator(self.factor, other.factor)?,
            numerator(self.offset, other.offset)?,
            self.divisor.checked_mul(other.divisor)?,
        )
    }

    fn scaled(self, numerator: i128, denominator: i128) -> Option<Self> {
        Self::reduced(
            self.factor.checked_mul(numerator)?,
            self.offset.checked_mul(numerator)?,
            self.divisor.checked_mul(denominator)?,
        )
    }

    /// Whether `other` is a whole number wherever `self` is.
    ///
    /// In lowest terms, (a·x + b) / d is never whole if a and d share a factor. Otherwise it is
    /// whole on one residue class, x ≡ -b/a (mod d). Then (a'·x + b') / d' is whole on all of that
    /// class if d' divides d and a·b' ≡ a'·b (mod d').
    fn is_whole_only_with(self, other: Self) -> bool {
        if gcd(self.factor.unsigned_abs(), self.divisor.unsigned_abs()) > 1 {
            return true;
        }
        let residue = |term: i128| term.rem_euclid(other.divisor).unsigned_abs();
        let product = |left, right| residue(left) * residue(right) % other.divisor.unsigned_abs();
        self.divisor % other.divisor == 0
            && product(self.factor, other.offset) == product(other.factor, self.offset)
    }

    /// The value at `x`, if it is a whole number that fits.
    #[inline]
    pub(super) fn apply(&self, x: u64) -> Option<u64> {
        // The terms fit 64 bits, so a numerator that is not negative fits 128.
        let product = u128::from(self.factor.unsigned_abs() as u64) * u128::from(x);
        let numerator = if self.factor >= 0 {
            product.checked_add_signed(self.offset)?
        } else {
            u128::try_from(self.offset).ok()?.checked_sub(product)?
        };
        let divisor = self.divisor as u64;
        match u64::try_from(numerator) {
            Ok(numerator) if divisor == 1 => Some(numerator),
            Ok(numerator) => (numerator % divisor == 0).then(|| numerator / divisor),
            // The quotient is 2^64 or more.
            Err(_) if numerator >> 64 >= u128::from(divisor) => None,
            Err(_) => {
                let divisor = u128::from(divisor);
                (numerator % divisor == 0).then(|| (numerator / divisor) as u64)
            }
        }
    }

    /// The canonical expression for this form: `5`, `2x+1`, `60-x` or `(x+2)/2`.
    pub(super) fn to_expr(self) -> Expr {
        let times_x = |factor| match factor {
            1 => Expr::X,
            -1 => Expr::Negate(Box::new(Expr::X)),
            _ => Expr::binary(Operator::Multiply, Expr::Number(factor), Expr::X),
        };
        let numerator = if self.factor == 0 {
            Expr::Number(self.offset)
        } else if self.factor < 0 && self.offset > 0 {
            Expr::binary(Operator::Subtract, Expr::Number(self.offset), times_x(-self.factor))
        } else {
            times_x(self.factor).plus(self.offset)
        };
        match self.divisor {
            1 => numerator,
            divisor => Expr::binary(Operator::Divide, numerator, Expr::Number(divisor)),
        }
    }
}

fn gcd(mut left: u128, mut right: u128) -> u128 {
    while right != 0 {
        (left, right) = (right, left % right);
    }
    left
}

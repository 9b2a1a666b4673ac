//! Computes a tree at a position, exactly and without allocating.
//!
//! Values are `i128`, but operands that fit 64 bits are multiplied and divided as such, as the
//! 128-bit forms of those operations are far slower.

use super::tree::{Comparison, Condition, Connective, Expr, Operator, Tree};

/// A value on the way to a formula's result does not fit `i128`, so the result is not known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a value in the formula is too large to compute (about 2^127 or more)")]
pub struct TooLarge;

/// Why an expression has no `i128` value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoValue {
    /// A fraction or a division by zero: the move does not exist here.
    Undefined,
    Overflow,
}

impl Tree {
    pub fn evaluate(&self, x: u64) -> Result<Option<u64>, TooLarge> {
        match self.destination(x) {
            Ok(destination) => Ok(destination),
            Err(NoValue::Undefined) => Ok(None),
            Err(NoValue::Overflow) => Err(TooLarge),
        }
    }

    fn destination(&self, x: u64) -> Result<Option<u64>, NoValue> {
        if let Some(condition) = &self.condition
            && !condition.holds(x)?
        {
            return Ok(None);
        }
        let result = match &self.value {
            // If only the last operation overflows, as in `2**x`, the result is off every board.
            Expr::Binary(operator, left, right) => {
                operator.apply(left.value(x)?, right.value(x)?).ok()
            }
            other => Some(other.value(x)?),
        };
        Ok(result.and_then(|result| u64::try_from(result).ok()))
    }
}

impl Expr {
    /// The value, if there is one and it does not depend on `x`.
    pub fn constant_value(&self) -> Option<i128> {
        if self.has_x() { None } else { self.value(0).ok() }
    }

    /// A part that has no value whatever `x` is, such as `3/2`, `x%0` or `2**200`.
    pub fn part_without_value(&self) -> Option<&Self> {
        match self {
            Self::X | Self::Number(_) => None,
            Self::Negate(operand) | Self::Digits(operand) => operand.part_without_value(),
            Self::Binary(operator, left, right) => {
                let divides = matches!(
                    operator,
                    Operator::Divide | Operator::FloorDivide | Operator::Remainder
                );
                let fails = (divides && right.constant_value() == Some(0))
                    || (!self.has_x() && self.value(0).is_err());
                left.part_without_value().or(right.part_without_value()).or(fails.then_some(self))
            }
        }
    }

    /// Inlined, so that the leaves, which are half of a tree, cost no call.
    #[inline(always)]
    fn value(&self, x: u64) -> Result<i128, NoValue> {
        match self {
            Self::X => Ok(x.into()),
            Self::Number(number) => Ok(*number),
            _ => self.branch_value(x),
        }
    }

    fn branch_value(&self, x: u64) -> Result<i128, NoValue> {
        match self {
            Self::Binary(operator, left, right) => operator.apply(left.value(x)?, right.value(x)?),
            Self::Negate(operand) => operand.value(x)?.checked_neg().ok_or(NoValue::Overflow),
            Self::Digits(operand) => Ok(digits(operand.value(x)?).into()),
            Self::X | Self::Number(_) => self.value(x),
        }
    }
}

impl Condition {
    fn holds(&self, x: u64) -> Result<bool, NoValue> {
        match self {
            Self::Chain(first, rest) => {
                let mut left = first.value(x)?;
                for (comparison, operand) in rest {
                    let right = operand.value(x)?;
                    if !comparison.holds(left, right) {
                        return Ok(false);
                    }
                    left = right;
                }
                Ok(true)
            }
            Self::Not(operand) => Ok(!operand.holds(x)?),
            Self::Joined(connective, operands) => {
                let decisive = *connective == Connective::Or;
                for operand in operands {
                    if operand.holds(x)? == decisive {
                        return Ok(decisive);
                    }
                }
                Ok(!decisive)
            }
        }
    }
}

impl Comparison {
    fn holds(self, left: i128, right: i128) -> bool {
        match self {
            Self::Equal => left == right,
            Self::NotEqual => left != right,
            Self::Less => left < right,
            Self::LessOrEqual => left <= right,
            Self::Greater => left > right,
            Self::GreaterOrEqual => left >= right,
        }
    }
}

impl Operator {
    #[inline(always)]
    fn apply(self, left: i128, right: i128) -> Result<i128, NoValue> {
        match self {
            Self::Xor => Ok(left ^ right),
            Self::Add => left.checked_add(right).ok_or(NoValue::Overflow),
            Self::Subtract => left.checked_sub(right).ok_or(NoValue::Overflow),
            Self::Multiply => multiply(left, right),
            Self::Divide => match floor_divide(left, right)? {
                (quotient, 0) => Ok(quotient),
                _ => Err(NoValue::Undefined),
            },
            Self::FloorDivide => floor_divide(left, right).map(|(quotient, _)| quotient),
            // The quotient of the least value by -1 overflows, but the remainder does not.
            Self::Remainder if right == -1 => Ok(0),
            Self::Remainder => floor_divide(left, right).map(|(_, remainder)| remainder),
            Self::Power => power(left, right),
        }
    }
}

#[inline]
fn multiply(left: i128, right: i128) -> Result<i128, NoValue> {
    match (i64::try_from(left), i64::try_from(right)) {
        (Ok(left), Ok(right)) => Ok(i128::from(left) * i128::from(right)),
        _ => left.checked_mul(right).ok_or(NoValue::Overflow),
    }
}

/// The quotient rounded down, and the remainder, which has the sign of the divisor.
#[inline]
pub fn floor_divide(dividend: i128, divisor: i128) -> Result<(i128, i128), NoValue> {
    if divisor == 0 {
        return Err(NoValue::Undefined);
    }
    if let (Ok(dividend), Ok(divisor)) = (u64::try_from(dividend), u64::try_from(divisor)) {
        return Ok(((dividend / divisor).into(), (dividend % divisor).into()));
    }
    let quotient = match (i64::try_from(dividend), i64::try_from(divisor)) {
        (Ok(dividend), Ok(divisor)) if dividend != i64::MIN => (dividend / divisor).into(),
        _ => dividend.checked_div(divisor).ok_or(NoValue::Overflow)?,
    };
    let remainder = dividend - quotient * divisor;
    if remainder != 0 && (remainder < 0) != (divisor < 0) {
        Ok((quotient - 1, remainder + divisor))
    } else {
        Ok((quotient, remainder))
    }
}

fn power(base: i128, exponent: i128) -> Result<i128, NoValue> {
    match (base, exponent) {
        (1, _) | (_, 0) => Ok(1),
        (-1, _) => Ok(if exponent % 2 == 0 { 1 } else { -1 }),
        (_, ..0) => Err(NoValue::Undefined),
        (0, _) => Ok(0),
        _ => {
            let exponent = u32::try_from(exponent).map_err(|_| NoValue::Overflow)?;
            match i64::try_from(base).ok().and_then(|base| base.checked_pow(exponent)) {
                Some(narrow) => Ok(narrow.into()),
                None => base.checked_pow(exponent).ok_or(NoValue::Overflow),
            }
        }
    }
}

fn digits(value: i128) -> u32 {
    let magnitude = value.unsigned_abs().max(1);
    match u64::try_from(magnitude) {
        Ok(narrow) => narrow.ilog10() + 1,
        Err(_) => magnitude.ilog10() + 1,
    }
}

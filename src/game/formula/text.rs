//! The canonical text of a reduced tree. Table files store it, so it must not change.

use std::fmt::{self, Display, Formatter};

use super::tree::{Condition, Expr, Operator, Precedence, Tree};

impl Display for Tree {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        let mut value = self.value.to_string();
        // Without an `x`, the parser would refuse `5` and read `-5` as `x-5`.
        let is_jump = !value.starts_with('-') && self.condition.iter().any(Condition::has_x);
        if !self.value.has_x() && !is_jump {
            let zero = Expr::binary(Operator::Multiply, Expr::Number(0), Expr::X);
            value = match self.value.clone() {
                Expr::Number(number) => zero.plus(number).to_string(),
                other => Expr::binary(Operator::Add, zero, other).to_string(),
            };
        }
        match &self.condition {
            Some(condition) => write!(formatter, "{value} if {condition}"),
            None => formatter.write_str(&value),
        }
    }
}

impl Display for Expr {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::X => formatter.write_str("x"),
            Self::Number(number) => write!(formatter, "{number}"),
            Self::Digits(operand) => write!(formatter, "digits({operand})"),
            Self::Negate(operand) => {
                formatter.write_str("-")?;
                write_operand(formatter, operand, operand.precedence() < Precedence::Power)
            }
            Self::Binary(operator, left, right) => {
                write_operand(formatter, left, left.precedence() < operator.left_precedence())?;
                match (operator, &**left) {
                    // `0x` would look like the start of a hexadecimal number.
                    (Operator::Multiply, Self::Number(factor))
                        if *factor != 0 && right.is_power_of_x() => {}
                    (Operator::Xor, _) => formatter.write_str(" xor ")?,
                    _ => formatter.write_str(operator.symbol())?,
                }
                write_operand(formatter, right, right.precedence() < operator.right_precedence())
            }
        }
    }
}

impl Display for Condition {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Chain(first, rest) => {
                write!(formatter, "{first}")?;
                for (comparison, operand) in rest {
                    write!(formatter, "{}{operand}", comparison.symbol())?;
                }
                Ok(())
            }
            Self::Not(operand) => {
                formatter.write_str("not ")?;
                write_operand(formatter, operand, operand.precedence() < Precedence::Not)
            }
            Self::Joined(connective, operands) => {
                for (index, operand) in operands.iter().enumerate() {
                    if index > 0 {
                        write!(formatter, " {} ", connective.symbol())?;
                    }
                    let is_looser = operand.precedence() < connective.operand_precedence();
                    write_operand(formatter, operand, is_looser)?;
                }
                Ok(())
            }
        }
    }
}

fn write_operand(
    formatter: &mut Formatter<'_>,
    operand: &impl Display,
    in_parentheses: bool,
) -> fmt::Result {
    if in_parentheses { write!(formatter, "({operand})") } else { operand.fmt(formatter) }
}

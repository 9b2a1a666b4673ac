//! Rewrites a tree into canonical form, so that all spellings of a formula give the same tree.
//!
//! No rewrite changes a value, or where the move exists. Reducing twice changes nothing more, which
//! is why canonical text reads back as the same formula.

use std::cmp::Reverse;

use super::affine::Affine;
use super::tree::{Condition, Expr, Operator, Tree};

/// The reduced tree, and its affine form if it has one.
pub fn reduce(tree: Tree) -> (Tree, Option<Affine>) {
    let value = reduce_expr(tree.value);
    let condition = tree.condition.map(reduce_condition);
    let affine = value.affine.filter(|_| condition.is_none());
    (Tree { value: value.expr, condition }, affine)
}

struct Reduced {
    expr: Expr,
    affine: Option<Affine>,
}

impl Reduced {
    fn from_affine(affine: Affine) -> Self {
        Self { expr: affine.to_expr(), affine: Some(affine) }
    }

    /// Folds a constant, unless it has no value or is too large for a literal.
    fn folded(expr: Expr) -> Self {
        match expr.constant_value().and_then(Affine::constant) {
            Some(constant) => Self::from_affine(constant),
            None => Self { expr, affine: None },
        }
    }
}

fn reduce_expr(expr: Expr) -> Reduced {
    match expr {
        Expr::X => Reduced::from_affine(Affine::IDENTITY),
        Expr::Number(_) => Reduced::folded(expr),
        Expr::Digits(operand) => {
            Reduced::folded(Expr::Digits(Box::new(reduce_expr(*operand).expr)))
        }
        Expr::Negate(operand) => match reduce_expr(*operand) {
            Reduced { affine: Some(affine), .. } => Reduced::from_affine(affine.negated()),
            Reduced { expr: Expr::Negate(inner), .. } => Reduced::folded(*inner),
            Reduced { expr, .. } => Reduced::folded(Expr::Negate(Box::new(expr))),
        },
        Expr::Binary(operator, left, right) => {
            reduce_binary(operator, reduce_expr(*left), reduce_expr(*right))
        }
    }
}

// If this were inlined, its locals would enlarge every stack frame of the recursion above.
#[inline(never)]
fn reduce_binary(operator: Operator, mut left: Reduced, mut right: Reduced) -> Reduced {
    use Operator::{Add, Divide, FloorDivide, Multiply, Power, Subtract, Xor};

    if let (Some(left), Some(right)) = (left.affine, right.affine)
        && let Some(affine) = Affine::combine(operator, left, right)
    {
        return Reduced::from_affine(affine);
    }
    if matches!(operator, Add | Multiply | Xor)
        && operand_rank(operator, &left.expr) > operand_rank(operator, &right.expr)
    {
        std::mem::swap(&mut left, &mut right);
    }
    let expr = match (operator, right.expr) {
        (Add | Subtract | Xor, Expr::Number(0)) => return left,
        (Multiply | Divide | FloorDivide | Power, Expr::Number(1)) => return left,
        (Add, Expr::Number(amount)) => left.expr.plus(amount),
        (Subtract, Expr::Number(amount @ ..0)) => {
            return reduce_binary(Add, left, Reduced::folded(Expr::Number(-amount)));
        }
        (Multiply, factor @ Expr::Number(_)) if left.expr.is_power_of_x() => {
            Expr::binary(Multiply, factor, left.expr)
        }
        (_, right) => Expr::binary(operator, left.expr, right),
    };
    Reduced::folded(expr)
}

/// The sort key for the operands of a commutative operator. The order is: an operand that would
/// need parentheses only on the right, then `x`, then others from the longest text to the shortest,
/// then a number.
fn operand_rank(operator: Operator, operand: &Expr) -> impl Ord + use<> {
    let group = match operand {
        _ if operand.precedence() == operator.precedence() => 0,
        Expr::X => 1,
        Expr::Number(_) => 3,
        _ => 2,
    };
    let text = operand.to_string();
    (group, Reverse(text.len()), text)
}

fn reduce_condition(condition: Condition) -> Condition {
    match condition {
        Condition::Chain(first, rest) => {
            let mut first = reduce_expr(first).expr;
            let mut reduced = Vec::new();
            for (comparison, operand) in rest {
                reduced.push((comparison, reduce_expr(operand).expr));
            }
            // `5>x` becomes `x<5`.
            if let [(comparison, second)] = &mut reduced[..]
                && first.is_number()
                && !second.is_number()
            {
                *comparison = comparison.mirrored();
                std::mem::swap(&mut first, second);
            }
            Condition::Chain(first, reduced)
        }
        Condition::Not(operand) => match reduce_condition(*operand) {
            Condition::Not(inner) => *inner,
            other => Condition::Not(Box::new(other)),
        },
        // The order stays, as an operand may guard those after it.
        Condition::Joined(connective, operands) => {
            let mut flattened = Vec::new();
            for operand in operands {
                match reduce_condition(operand) {
                    Condition::Joined(inner, nested) if inner == connective => {
                        flattened.extend(nested);
                    }
                    other => flattened.push(other),
                }
            }
            Condition::Joined(connective, flattened)
        }
    }
}

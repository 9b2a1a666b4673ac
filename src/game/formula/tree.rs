//! The expression tree of a formula, and how tightly its operators bind.

/// A whole formula: `value if condition`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tree {
    pub value: Expr,
    pub condition: Option<Condition>,
}

/// An expression whose value is a whole number.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Expr {
    X,
    /// Below 2^64 in magnitude, so that it can be written as a literal.
    Number(i128),
    Negate(Box<Expr>),
    Digits(Box<Expr>),
    Binary(Operator, Box<Expr>, Box<Expr>),
}

/// An expression that is true or false.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Condition {
    /// `a < b <= c`: the first operand, then each comparison with the operand after it.
    Chain(Expr, Vec<(Comparison, Expr)>),
    Not(Box<Condition>),
    /// Two or more conditions joined by one word.
    Joined(Connective, Vec<Condition>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Xor,
    Add,
    Subtract,
    Multiply,
    /// Exact division.
    Divide,
    FloorDivide,
    Remainder,
    Power,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Connective {
    And,
    Or,
}

/// Python's levels of precedence, from the loosest to the tightest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    Or,
    And,
    Not,
    Comparison,
    Xor,
    Sum,
    Product,
    Negation,
    Power,
    Atom,
}

impl Expr {
    pub fn binary(operator: Operator, left: Self, right: Self) -> Self {
        Self::Binary(operator, Box::new(left), Box::new(right))
    }

    /// `self + amount`, as a subtraction if the amount is negative.
    pub fn plus(self, amount: i128) -> Self {
        match amount {
            0 => self,
            1.. => Self::binary(Operator::Add, self, Self::Number(amount)),
            _ => Self::binary(Operator::Subtract, self, Self::Number(-amount)),
        }
    }

    pub fn has_x(&self) -> bool {
        match self {
            Self::X => true,
            Self::Number(_) => false,
            Self::Negate(operand) | Self::Digits(operand) => operand.has_x(),
            Self::Binary(_, left, right) => left.has_x() || right.has_x(),
        }
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Self::Number(_))
    }

    /// Whether this is `x` or `x**n`, which a factor may precede without a `*`.
    pub fn is_power_of_x(&self) -> bool {
        match self {
            Self::Binary(Operator::Power, base, _) => **base == Self::X,
            other => *other == Self::X,
        }
    }

    pub fn precedence(&self) -> Precedence {
        match self {
            Self::Number(..0) | Self::Negate(_) => Precedence::Negation,
            Self::X | Self::Number(_) | Self::Digits(_) => Precedence::Atom,
            Self::Binary(operator, ..) => operator.precedence(),
        }
    }
}

impl Condition {
    pub fn has_x(&self) -> bool {
        match self {
            Self::Chain(first, rest) => first.has_x() || rest.iter().any(|(_, next)| next.has_x()),
            Self::Not(condition) => condition.has_x(),
            Self::Joined(_, conditions) => conditions.iter().any(Self::has_x),
        }
    }

    pub fn precedence(&self) -> Precedence {
        match self {
            Self::Chain(..) => Precedence::Comparison,
            Self::Not(_) => Precedence::Not,
            Self::Joined(connective, _) => connective.precedence(),
        }
    }
}

impl Operator {
    pub fn precedence(self) -> Precedence {
        match self {
            Self::Xor => Precedence::Xor,
            Self::Add | Self::Subtract => Precedence::Sum,
            Self::Multiply | Self::Divide | Self::FloorDivide | Self::Remainder => {
                Precedence::Product
            }
            Self::Power => Precedence::Power,
        }
    }

    /// The loosest left operand that needs no parentheses.
    pub fn left_precedence(self) -> Precedence {
        if self == Self::Power { Precedence::Atom } else { self.precedence() }
    }

    /// The loosest right operand that needs no parentheses.
    pub fn right_precedence(self) -> Precedence {
        match self.precedence() {
            Precedence::Xor => Precedence::Sum,
            Precedence::Sum => Precedence::Product,
            _ => Precedence::Negation,
        }
    }

    pub fn symbol(self) -> &'static str {
        match self {
            Self::Xor => "xor",
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::FloorDivide => "//",
            Self::Remainder => "%",
            Self::Power => "**",
        }
    }
}

impl Comparison {
    /// The equivalent comparison for swapped operands: `<` for `>`.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::LessOrEqual => Self::GreaterOrEqual,
            Self::Greater => Self::Less,
            Self::GreaterOrEqual => Self::LessOrEqual,
            Self::Equal | Self::NotEqual => self,
        }
    }

    pub fn symbol(self) -> &'static str {
        match self {
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::Less => "<",
            Self::LessOrEqual => "<=",
            Self::Greater => ">",
            Self::GreaterOrEqual => ">=",
        }
    }
}

impl Connective {
    pub fn precedence(self) -> Precedence {
        match self {
            Self::And => Precedence::And,
            Self::Or => Precedence::Or,
        }
    }

    /// The loosest operand that needs no parentheses.
    pub fn operand_precedence(self) -> Precedence {
        match self {
            Self::And => Precedence::Not,
            Self::Or => Precedence::And,
        }
    }

    pub fn symbol(self) -> &'static str {
        match self {
            Self::And => "and",
            Self::Or => "or",
        }
    }
}

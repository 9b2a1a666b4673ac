//! Builds the tree of a formula by precedence climbing.

use super::error::{Problem, SyntaxError};
use super::lexer::{Kind, Token, tokenize};
use super::tree::{Condition, Connective, Expr, Operator, Precedence, Tree};
use crate::units::parse_count;

type Result<T> = std::result::Result<T, SyntaxError>;

/// Bounds the recursion of everything that walks a tree. Only a damaged file can reach it: typed
/// text has at most 256 tokens, and its canonical text about half as many again.
const MAX_TOKENS: usize = 512;

/// Bounds on a formula's text.
#[derive(Clone, Copy)]
pub struct Limits {
    characters: usize,
    parentheses: usize,
}

impl Limits {
    pub const TYPED: Self = Self { characters: 256, parentheses: 32 };

    /// Canonical text is under seven times as long as what was typed (`x/1e19+x+1` grows the
    /// most), and nests only a few levels deeper.
    pub const STORED: Self = Self { characters: 2048, parentheses: 64 };
}

pub fn parse(text: &str, limits: Limits) -> Result<Tree> {
    check_length(text, limits.characters)?;
    let tokens = tokenize(text)?;
    if let Some(excess) = tokens.get(MAX_TOKENS) {
        return Err(SyntaxError::new(text, excess.offset, Problem::TooComplex, "shorten it"));
    }
    let mut parser = Parser { text, tokens, next: 0, depth: 0, max_depth: limits.parentheses };
    parser.refuse_missing_comma()?;
    parser.expand_shorthand()?;
    parser.formula()
}

fn check_length(text: &str, limit: usize) -> Result<()> {
    let Some((excess, _)) = text.trim().char_indices().nth(limit) else { return Ok(()) };
    // A plain move such as `+1` may have any number of spaces and leading zeros.
    if let Some(operand) = text.trim().strip_prefix(['+', '-', '*', '/', 'x', 'X'])
        && parse_count(operand.trim()).is_ok()
    {
        return Ok(());
    }
    let offset = text.len() - text.trim_start().len() + excess;
    Err(SyntaxError::new(text, offset, Problem::TooLong(limit), "shorten it"))
}

/// A part of a formula. After a `(`, only what follows tells which of the two it is.
enum Node {
    Value(Expr),
    Condition(Condition),
}

struct Parser<'a> {
    text: &'a str,
    tokens: Vec<Token>,
    /// The index of the first token that has not been taken.
    next: usize,
    /// The number of open parentheses.
    depth: usize,
    max_depth: usize,
}

impl Parser<'_> {
    /// Refuses `+1 -1` and `2x -1`, where the space may stand for a comma.
    fn refuse_missing_comma(&self) -> Result<()> {
        let mut depth = 0;
        for (index, token) in self.tokens.iter().enumerate() {
            match token.kind {
                Kind::If => break,
                Kind::Open => depth += 1,
                Kind::Close => depth -= 1,
                Kind::Operator(operator) if depth == 0 && operator != Operator::Xor => {
                    // A lone `x` is no move, so `x +1` has one reading.
                    let follows_a_move = match self.tokens[..index] {
                        [Token { kind: Kind::X, .. }] | [] => false,
                        [.., last] => matches!(last.kind, Kind::Number(_) | Kind::X | Kind::Close),
                    };
                    let starts_a_move =
                        self.follows_space(*token) && !self.follows_space(self.tokens[index + 1]);
                    if follows_a_move && starts_a_move {
                        let suggestion = "separate moves with commas, or remove the space";
                        return Err(self.error(token.offset, Problem::Ambiguous, suggestion));
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn follows_space(&self, token: Token) -> bool {
        self.text[..token.offset].ends_with(char::is_whitespace)
    }

    /// Rewrites `*10+1` and `x10+1` as `x*10+1`.
    fn expand_shorthand(&mut self) -> Result<()> {
        let first = self.tokens[0];
        if let [Token { kind: Kind::X, .. }, Token { kind: Kind::Number(_), .. }, ..] =
            self.tokens[..]
        {
            self.tokens[0].kind = Kind::Operator(Operator::Multiply);
        }
        let Kind::Operator(operator) = self.tokens[0].kind else { return Ok(()) };
        let mut value_tokens = self.tokens.iter().take_while(|token| token.kind != Kind::If);
        if !value_tokens.any(|token| token.kind == Kind::X) {
            self.tokens.insert(0, Token { kind: Kind::X, ..first });
        } else if operator != Operator::Subtract {
            let suggestion = format!(
                "a formula that uses `x` is written in full: begin with `x {}` if you mean that",
                operator.symbol()
            );
            return Err(self.error(first.offset, Problem::Ambiguous, &suggestion));
        }
        Ok(())
    }

    fn formula(&mut self) -> Result<Tree> {
        let start = self.peek().offset;
        let value = self.value(Precedence::Or)?;
        let condition =
            if self.take_if(Kind::If) { Some(self.condition(Precedence::Or)?) } else { None };
        if self.peek().kind != Kind::End {
            return Err(self.leftover());
        }
        if !value.has_x() && !condition.iter().any(Condition::has_x) {
            let number = if value.is_number() { value.to_string() } else { format!("({value})") };
            let suggestion = format!(
                "write `+{number}` to add it, `*{number}` to multiply by it, or `0*x+{number}` to \
                 jump there"
            );
            return Err(self.error(start, Problem::Ambiguous, &suggestion));
        }
        Ok(Tree { value, condition })
    }

    fn value(&mut self, loosest: Precedence) -> Result<Expr> {
        let start = self.peek().offset;
        let node = self.expression(loosest)?;
        self.require_value(node, start)
    }

    fn condition(&mut self, loosest: Precedence) -> Result<Condition> {
        let start = self.peek().offset;
        let node = self.expression(loosest)?;
        self.require_condition(node, start)
    }

    /// Reads on while the operators bind at least as tightly as `loosest`.
    fn expression(&mut self, loosest: Precedence) -> Result<Node> {
        let start = self.peek().offset;
        let mut node = self.operand()?;
        loop {
            node = match self.peek().kind {
                Kind::Operator(operator) if operator.precedence() >= loosest => {
                    self.next += 1;
                    let left = self.require_value(node, start)?;
                    Node::Value(self.binary(operator, left)?)
                }
                _ if self.at_implied_product() && Precedence::Product >= loosest => {
                    let left = self.require_value(node, start)?;
                    Node::Value(self.binary(Operator::Multiply, left)?)
                }
                Kind::Comparison(_) if Precedence::Comparison >= loosest => {
                    let first = self.require_value(node, start)?;
                    Node::Condition(self.chain(first)?)
                }
                Kind::Connective(connective) if connective.precedence() >= loosest => {
                    let first = self.require_condition(node, start)?;
                    Node::Condition(self.joined(connective, first)?)
                }
                _ => return Ok(node),
            };
        }
    }

    fn binary(&mut self, operator: Operator, left: Expr) -> Result<Expr> {
        let right = self.value(operator.right_precedence())?;
        // People read `x/2x` and `2**3x` both ways.
        if operator != Operator::Multiply && self.at_implied_product() {
            let suggestion = "put the product in parentheses, or the division last, as in `3x/2`";
            return Err(self.error(self.peek().offset, Problem::Ambiguous, suggestion));
        }
        Ok(Expr::binary(operator, left, right))
    }

    fn chain(&mut self, first: Expr) -> Result<Condition> {
        let mut rest = Vec::new();
        while let Kind::Comparison(comparison) = self.peek().kind {
            self.next += 1;
            rest.push((comparison, self.value(Precedence::Xor)?));
        }
        Ok(Condition::Chain(first, rest))
    }

    fn joined(&mut self, connective: Connective, first: Condition) -> Result<Condition> {
        let mut operands = vec![first];
        while self.take_if(Kind::Connective(connective)) {
            operands.push(self.condition(connective.operand_precedence())?);
        }
        Ok(Condition::Joined(connective, operands))
    }

    fn operand(&mut self) -> Result<Node> {
        let token = self.peek();
        self.next += 1;
        let value = match token.kind {
            Kind::X => Expr::X,
            Kind::Number(number) => Expr::Number(number.into()),
            Kind::Operator(Operator::Subtract) => {
                Expr::Negate(Box::new(self.value(Precedence::Negation)?))
            }
            Kind::Digits => Expr::Digits(Box::new(self.argument()?)),
            Kind::Open => return self.parenthesized(token.offset),
            Kind::Not => {
                let operand = self.condition(Precedence::Not)?;
                return Ok(Node::Condition(Condition::Not(Box::new(operand))));
            }
            _ => {
                let suggestion = "complete the formula, as in `+1`, `2x` or `x/2 if x>9`";
                return Err(self.error(token.offset, Problem::ExpectedValue, suggestion));
            }
        };
        Ok(Node::Value(value))
    }

    fn argument(&mut self) -> Result<Expr> {
        let open = self.peek().offset;
        if !self.take_if(Kind::Open) {
            return Err(self.error(open, Problem::Ambiguous, "use parentheses, as in `digits(x)`"));
        }
        let node = self.parenthesized(open)?;
        self.require_value(node, open)
    }

    /// Reads up to the partner of the `(` at byte `open`.
    fn parenthesized(&mut self, open: usize) -> Result<Node> {
        if self.depth == self.max_depth {
            return Err(self.error(open, Problem::TooDeep(self.max_depth), "simplify the formula"));
        }
        self.depth += 1;
        let node = self.expression(Precedence::Or)?;
        self.depth -= 1;
        if self.take_if(Kind::Close) {
            return Ok(node);
        }
        match self.peek().kind {
            Kind::End => Err(self.error(open, Problem::UnmatchedParenthesis, "add a `)`")),
            Kind::If => {
                Err(self.error(open, Problem::UnmatchedParenthesis, "add a `)` before `if`"))
            }
            _ => Err(self.leftover()),
        }
    }

    fn require_value(&self, node: Node, start: usize) -> Result<Expr> {
        match node {
            Node::Value(value) => Ok(value),
            Node::Condition(_) => Err(self.misplaced_condition(start)),
        }
    }

    fn require_condition(&self, node: Node, start: usize) -> Result<Condition> {
        match node {
            Node::Condition(condition) => Ok(condition),
            // In `if x 5>0`, the missing operator is the real fault.
            Node::Value(_) if self.at_operand() => Err(self.leftover()),
            Node::Value(value) => {
                let suggestion = format!("compare it, as in `{value}!=0`");
                Err(self.error(start, Problem::ExpectedCondition, &suggestion))
            }
        }
    }

    /// The error for a token that follows a complete expression.
    fn leftover(&self) -> SyntaxError {
        let token @ Token { kind, offset } = self.peek();
        match kind {
            Kind::Close => {
                self.error(offset, Problem::UnmatchedParenthesis, "remove it, or add a `(`")
            }
            Kind::If | Kind::Not => self.misplaced_condition(offset),
            _ if self.follows_space(token) => {
                let suggestion = "separate moves with commas, or write `*` to multiply";
                self.error(offset, Problem::ExpectedOperator, suggestion)
            }
            _ => self.error(offset, Problem::ExpectedOperator, "write `*` to multiply"),
        }
    }

    fn misplaced_condition(&self, offset: usize) -> SyntaxError {
        let suggestion = "write the new position, then one `if`, as in `x+1 if x>2 and not x==5`";
        self.error(offset, Problem::MisplacedCondition, suggestion)
    }

    fn error(&self, offset: usize, problem: Problem, suggestion: &str) -> SyntaxError {
        SyntaxError::new(self.text, offset, problem, suggestion)
    }

    /// Whether the next token is the second factor of `2x`, `2(x+1)` or `2digits(x)`. A space rules
    /// that out, or `x-1 x+1` would be one move.
    fn at_implied_product(&self) -> bool {
        matches!(self.tokens[self.next - 1].kind, Kind::Number(_))
            && matches!(self.peek().kind, Kind::X | Kind::Open | Kind::Digits)
            && !self.follows_space(self.peek())
    }

    fn at_operand(&self) -> bool {
        matches!(self.peek().kind, Kind::Number(_) | Kind::X | Kind::Open | Kind::Digits)
    }

    fn peek(&self) -> Token {
        self.tokens[self.next]
    }

    fn take_if(&mut self, kind: Kind) -> bool {
        let found = self.peek().kind == kind;
        if found {
            self.next += 1;
        }
        found
    }
}

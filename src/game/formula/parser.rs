//! Builds the tree of a formula by precedence climbing.

use super::error::{SyntaxError, SyntaxProblem};
use super::lexer::{Token, TokenKind, tokenize};
use super::tree::{Condition, Connective, Expr, Operator, Precedence, Tree};
use crate::units::parse_count;

type Result<T> = std::result::Result<T, SyntaxError>;

/// Bounds the recursion of everything that walks a tree. Only a damaged file can reach it: typed
/// text has at most 256 tokens, and its canonical text about half as many again.
const MAX_TOKENS: usize = 512;

/// Bounds on a formula's text.
#[derive(Clone, Copy)]
pub struct TextLimits {
    characters: usize,
    parentheses: usize,
}

impl TextLimits {
    pub const TYPED: Self = Self { characters: 256, parentheses: 32 };

    /// Canonical text is under seven times as long as what was typed (`x/1e19+x+1` grows the
    /// most), and nests only a few levels deeper.
    pub const STORED: Self = Self { characters: 2048, parentheses: 64 };
}

pub fn parse(text: &str, limits: TextLimits) -> Result<Tree> {
    check_length(text, limits.characters)?;
    let tokens = tokenize(text)?;
    if let Some(excess) = tokens.get(MAX_TOKENS) {
        return Err(SyntaxError::new(text, excess.offset, SyntaxProblem::TooComplex, "shorten it"));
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
    Err(SyntaxError::new(text, offset, SyntaxProblem::TooLong(limit), "shorten it"))
}

/// A parsed subexpression. A `(` may open either kind, so the parser finds out only afterwards.
enum Parsed {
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
                TokenKind::If => break,
                TokenKind::Open => depth += 1,
                TokenKind::Close => depth -= 1,
                TokenKind::Operator(operator) if depth == 0 && operator != Operator::Xor => {
                    // A lone `x` is no move, so `x +1` has one reading.
                    let follows_a_move = match self.tokens[..index] {
                        [Token { kind: TokenKind::X, .. }] | [] => false,
                        [.., last] => matches!(
                            last.kind,
                            TokenKind::Number(_) | TokenKind::X | TokenKind::Close
                        ),
                    };
                    let starts_a_move =
                        self.follows_space(*token) && !self.follows_space(self.tokens[index + 1]);
                    if follows_a_move && starts_a_move {
                        let suggestion = "separate moves with commas, or remove the space";
                        return Err(self.error(token.offset, SyntaxProblem::Ambiguous, suggestion));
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
        if let [Token { kind: TokenKind::X, .. }, Token { kind: TokenKind::Number(_), .. }, ..] =
            self.tokens[..]
        {
            self.tokens[0].kind = TokenKind::Operator(Operator::Multiply);
        }
        let TokenKind::Operator(operator) = self.tokens[0].kind else { return Ok(()) };
        let mut value_tokens = self.tokens.iter().take_while(|token| token.kind != TokenKind::If);
        if !value_tokens.any(|token| token.kind == TokenKind::X) {
            self.tokens.insert(0, Token { kind: TokenKind::X, ..first });
        } else if operator != Operator::Subtract {
            let suggestion = format!(
                "a formula that uses `x` is written in full: begin with `x {}` if you mean that",
                operator.symbol()
            );
            return Err(self.error(first.offset, SyntaxProblem::Ambiguous, &suggestion));
        }
        Ok(())
    }

    fn formula(&mut self) -> Result<Tree> {
        let start = self.peek().offset;
        let value = self.value(Precedence::Or)?;
        let condition =
            if self.take_if(TokenKind::If) { Some(self.condition(Precedence::Or)?) } else { None };
        if self.peek().kind != TokenKind::End {
            return Err(self.unexpected_token());
        }
        if !value.has_x() && !condition.iter().any(Condition::has_x) {
            let number = if value.is_number() { value.to_string() } else { format!("({value})") };
            let suggestion = format!(
                "write `+{number}` to add it, `*{number}` to multiply by it, or `0*x+{number}` to \
                 jump there"
            );
            return Err(self.error(start, SyntaxProblem::Ambiguous, &suggestion));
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

    /// Parses an expression whose operators all bind at least as tightly as `loosest`.
    fn expression(&mut self, loosest: Precedence) -> Result<Parsed> {
        let start = self.peek().offset;
        let mut node = self.operand()?;
        loop {
            node = match self.peek().kind {
                TokenKind::Operator(operator) if operator.precedence() >= loosest => {
                    self.next += 1;
                    let left = self.require_value(node, start)?;
                    Parsed::Value(self.binary(operator, left)?)
                }
                _ if self.at_implied_product() && Precedence::Product >= loosest => {
                    let left = self.require_value(node, start)?;
                    Parsed::Value(self.binary(Operator::Multiply, left)?)
                }
                TokenKind::Comparison(_) if Precedence::Comparison >= loosest => {
                    let first = self.require_value(node, start)?;
                    Parsed::Condition(self.chain(first)?)
                }
                TokenKind::Connective(connective) if connective.precedence() >= loosest => {
                    let first = self.require_condition(node, start)?;
                    Parsed::Condition(self.joined(connective, first)?)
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
            return Err(self.error(self.peek().offset, SyntaxProblem::Ambiguous, suggestion));
        }
        Ok(Expr::binary(operator, left, right))
    }

    fn chain(&mut self, first: Expr) -> Result<Condition> {
        let mut rest = Vec::new();
        while let TokenKind::Comparison(comparison) = self.peek().kind {
            self.next += 1;
            rest.push((comparison, self.value(Precedence::Xor)?));
        }
        Ok(Condition::Chain(first, rest))
    }

    fn joined(&mut self, connective: Connective, first: Condition) -> Result<Condition> {
        let mut operands = vec![first];
        while self.take_if(TokenKind::Connective(connective)) {
            operands.push(self.condition(connective.operand_precedence())?);
        }
        Ok(Condition::Joined(connective, operands))
    }

    fn operand(&mut self) -> Result<Parsed> {
        let token = self.peek();
        self.next += 1;
        let value = match token.kind {
            TokenKind::X => Expr::X,
            TokenKind::Number(number) => Expr::Number(number.into()),
            TokenKind::Operator(Operator::Subtract) => {
                Expr::Negate(Box::new(self.value(Precedence::Negation)?))
            }
            TokenKind::Digits => Expr::Digits(Box::new(self.argument()?)),
            TokenKind::Open => return self.parenthesized(token.offset),
            TokenKind::Not => {
                let operand = self.condition(Precedence::Not)?;
                return Ok(Parsed::Condition(Condition::Not(Box::new(operand))));
            }
            _ => {
                let suggestion = "complete the formula, as in `+1`, `2x` or `x/2 if x>9`";
                return Err(self.error(token.offset, SyntaxProblem::ExpectedValue, suggestion));
            }
        };
        Ok(Parsed::Value(value))
    }

    fn argument(&mut self) -> Result<Expr> {
        let open = self.peek().offset;
        if !self.take_if(TokenKind::Open) {
            return Err(self.error(
                open,
                SyntaxProblem::Ambiguous,
                "use parentheses, as in `digits(x)`",
            ));
        }
        let node = self.parenthesized(open)?;
        self.require_value(node, open)
    }

    /// Parses up to the `)` that matches the `(` at byte `open`.
    fn parenthesized(&mut self, open: usize) -> Result<Parsed> {
        if self.depth == self.max_depth {
            return Err(self.error(
                open,
                SyntaxProblem::TooDeep(self.max_depth),
                "simplify the formula",
            ));
        }
        self.depth += 1;
        let node = self.expression(Precedence::Or)?;
        self.depth -= 1;
        if self.take_if(TokenKind::Close) {
            return Ok(node);
        }
        match self.peek().kind {
            TokenKind::End => {
                Err(self.error(open, SyntaxProblem::UnmatchedParenthesis, "add a `)`"))
            }
            TokenKind::If => {
                Err(self.error(open, SyntaxProblem::UnmatchedParenthesis, "add a `)` before `if`"))
            }
            _ => Err(self.unexpected_token()),
        }
    }

    fn require_value(&self, node: Parsed, start: usize) -> Result<Expr> {
        match node {
            Parsed::Value(value) => Ok(value),
            Parsed::Condition(_) => Err(self.misplaced_condition(start)),
        }
    }

    fn require_condition(&self, node: Parsed, start: usize) -> Result<Condition> {
        match node {
            Parsed::Condition(condition) => Ok(condition),
            // In `if x 5>0`, the missing operator is the real fault.
            Parsed::Value(_) if self.at_operand() => Err(self.unexpected_token()),
            Parsed::Value(value) => {
                let suggestion = format!("compare it, as in `{value}!=0`");
                Err(self.error(start, SyntaxProblem::ExpectedCondition, &suggestion))
            }
        }
    }

    /// The error for a token that follows a complete expression.
    fn unexpected_token(&self) -> SyntaxError {
        let token @ Token { kind, offset } = self.peek();
        match kind {
            TokenKind::Close => {
                self.error(offset, SyntaxProblem::UnmatchedParenthesis, "remove it, or add a `(`")
            }
            TokenKind::If | TokenKind::Not => self.misplaced_condition(offset),
            _ if self.follows_space(token) => {
                let suggestion = "separate moves with commas, or write `*` to multiply";
                self.error(offset, SyntaxProblem::ExpectedOperator, suggestion)
            }
            _ => self.error(offset, SyntaxProblem::ExpectedOperator, "write `*` to multiply"),
        }
    }

    fn misplaced_condition(&self, offset: usize) -> SyntaxError {
        let suggestion = "write the new position, then one `if`, as in `x+1 if x>2 and not x==5`";
        self.error(offset, SyntaxProblem::MisplacedCondition, suggestion)
    }

    fn error(&self, offset: usize, problem: SyntaxProblem, suggestion: &str) -> SyntaxError {
        SyntaxError::new(self.text, offset, problem, suggestion)
    }

    /// Whether the next token is the second factor of `2x`, `2(x+1)` or `2digits(x)`. A space rules
    /// that out, or `x-1 x+1` would be one move.
    fn at_implied_product(&self) -> bool {
        matches!(self.tokens[self.next - 1].kind, TokenKind::Number(_))
            && matches!(self.peek().kind, TokenKind::X | TokenKind::Open | TokenKind::Digits)
            && !self.follows_space(self.peek())
    }

    fn at_operand(&self) -> bool {
        matches!(
            self.peek().kind,
            TokenKind::Number(_) | TokenKind::X | TokenKind::Open | TokenKind::Digits
        )
    }

    fn peek(&self) -> Token {
        self.tokens[self.next]
    }

    fn take_if(&mut self, kind: TokenKind) -> bool {
        let found = self.peek().kind == kind;
        if found {
            self.next += 1;
        }
        found
    }
}

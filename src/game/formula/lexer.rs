//! Splits a formula into tokens, and suggests corrections for common mistakes.

use super::error::{SyntaxError, SyntaxProblem};
use super::tree::{Comparison, Connective, Operator};
use crate::units::parse_count;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Number(u64),
    X,
    Digits,
    Operator(Operator),
    Comparison(Comparison),
    Connective(Connective),
    Not,
    If,
    Open,
    Close,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: TokenKind,
    /// The byte of the text at which the token starts.
    pub offset: usize,
}

/// These include symbols of other languages, such as `&&`, so that an error can quote them whole.
const TWO_CHARACTER_SYMBOLS: [&str; 13] =
    ["**", "//", "==", "!=", "<=", ">=", "&&", "||", "<<", ">>", "<>", "=<", "=>"];

/// The tokens of `text`, of which the last is [`TokenKind::End`].
pub fn tokenize(text: &str) -> Result<Vec<Token>, SyntaxError> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let offset = text.len() - rest.len();
        let (spelling, after) = rest.split_at(token_length(rest, first));
        let kind = if first.is_ascii_digit() {
            parse_count(spelling).map(TokenKind::Number).map_err(|reason| {
                let suggestion = "use whole numbers below 2^64, as in `3x/2` or `2**64`";
                SyntaxError::new(text, offset, SyntaxProblem::BadNumber(reason), suggestion)
            })?
        } else {
            let lowercase = spelling.to_ascii_lowercase();
            kind_of(&lowercase).ok_or_else(|| {
                let problem = SyntaxProblem::Unknown(spelling.to_owned());
                SyntaxError::new(text, offset, problem, suggestion_for(&lowercase))
            })?
        };
        tokens.push(Token { kind, offset });
        rest = after.trim_start();
    }
    tokens.push(Token { kind: TokenKind::End, offset: text.len() });
    Ok(tokens)
}

fn token_length(text: &str, first: char) -> usize {
    if first.is_ascii_digit() {
        number_length(text.as_bytes())
    } else if first.is_ascii_alphabetic() {
        run_length(text.as_bytes(), u8::is_ascii_alphabetic)
    } else if TWO_CHARACTER_SYMBOLS.iter().any(|pair| text.starts_with(pair)) {
        2
    } else {
        first.len_utf8()
    }
}

/// The length of the number that starts `text`. It includes an exponent (`1e+3`) or a suffix
/// (`1.5k`), but not the word in `2x` or `5mod`.
fn number_length(text: &[u8]) -> usize {
    let mantissa = run_length(text, |byte| matches!(byte, b'0'..=b'9' | b'_' | b'.'));
    let digits_from = |start: usize| start + run_length(&text[start..], u8::is_ascii_digit);
    match &text[mantissa..] {
        [b'e' | b'E', b'0'..=b'9', ..] => digits_from(mantissa + 1),
        [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => digits_from(mantissa + 2),
        [_, next, ..] if next.is_ascii_alphabetic() => mantissa,
        [suffix, ..] if b"kmgt".contains(&suffix.to_ascii_lowercase()) => mantissa + 1,
        _ => mantissa,
    }
}

fn run_length(text: &[u8], belongs: impl Fn(&u8) -> bool) -> usize {
    text.iter().take_while(|byte| belongs(byte)).count()
}

fn kind_of(spelling: &str) -> Option<TokenKind> {
    Some(match spelling {
        "x" => TokenKind::X,
        "digits" => TokenKind::Digits,
        "xor" => TokenKind::Operator(Operator::Xor),
        "+" => TokenKind::Operator(Operator::Add),
        "-" => TokenKind::Operator(Operator::Subtract),
        "*" => TokenKind::Operator(Operator::Multiply),
        "/" => TokenKind::Operator(Operator::Divide),
        "//" => TokenKind::Operator(Operator::FloorDivide),
        "%" => TokenKind::Operator(Operator::Remainder),
        "**" => TokenKind::Operator(Operator::Power),
        "==" => TokenKind::Comparison(Comparison::Equal),
        "!=" => TokenKind::Comparison(Comparison::NotEqual),
        "<" => TokenKind::Comparison(Comparison::Less),
        "<=" => TokenKind::Comparison(Comparison::LessOrEqual),
        ">" => TokenKind::Comparison(Comparison::Greater),
        ">=" => TokenKind::Comparison(Comparison::GreaterOrEqual),
        "and" => TokenKind::Connective(Connective::And),
        "or" => TokenKind::Connective(Connective::Or),
        "not" => TokenKind::Not,
        "if" => TokenKind::If,
        "(" => TokenKind::Open,
        ")" => TokenKind::Close,
        _ => return None,
    })
}

fn suggestion_for(spelling: &str) -> &'static str {
    match spelling {
        "^" => "write `**` for a power, or `xor` for the bitwise operation",
        "=" => "write `==` to compare; a move is only the new position, as in `x+1`",
        "&&" | "&" => "write `and` to join conditions; the only bitwise operator is `xor`",
        "||" | "|" => "write `or` to join conditions; the only bitwise operator is `xor`",
        "!" => "write `not`, or `!=` to compare",
        "<>" | "≠" => "write `!=`",
        "=<" | "≤" => "write `<=`",
        "=>" | "≥" => "write `>=`",
        "<<" => "multiply by a power of two, as in `x*2**3`",
        ">>" => "divide by a power of two, as in `x//2**3`",
        "−" | "–" | "—" => "write the ASCII `-`",
        "×" | "·" | "⋅" | "∗" => "write `*`",
        "÷" | "\\" | "div" | "floor" | "int" => {
            "write `/` to divide exactly, or `//` to round down"
        }
        "²" | "³" | "pow" => "write `**` for a power, as in `x**2`",
        "[" | "]" | "{" | "}" => "group with `(` and `)`",
        "." => "use whole numbers, as in `x/2`",
        "," | ";" => "a formula is one move; separate moves with commas",
        "mod" => "write `%` for the remainder",
        "len" | "digit" => "write `digits(x)` for the number of digits",
        "even" | "odd" => "write `x%2==0` for even, and `x%2==1` for odd",
        "when" | "where" => "write `if`",
        "else" => "write two moves, each with its own `if`",
        "xx" => "write `x*x`",
        _ if !spelling.starts_with(|first: char| first.is_ascii_alphabetic()) => {
            "the operators are + - * / // % ** and xor"
        }
        _ if spelling.len() == 1 => "the position is called `x`",
        _ => "the words are x, digits, xor, if, and, or and not, with spaces between them",
    }
}

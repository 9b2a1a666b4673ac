//! Parses the Python literals that an npy header is made of.

use std::str::Chars;

/// Deeper nesting is refused, which bounds the recursion.
const MAX_DEPTH: usize = 32;

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Literal {
    Boolean(bool),
    Integer(u64),
    String(String),
    Tuple(Vec<Literal>),
    List(Vec<Literal>),
    Dictionary(Vec<(Literal, Literal)>),
}

impl Literal {
    /// `None` unless all of `text` is one literal.
    pub fn parse(text: &str) -> Option<Self> {
        let mut parser = Parser { rest: text };
        let literal = parser.literal(0)?;
        parser.rest.trim_ascii().is_empty().then_some(literal)
    }

    /// The lengths in a tuple of integers.
    pub fn to_shape(&self) -> Option<Vec<u64>> {
        let Self::Tuple(items) = self else { return None };
        let length = |item: &Self| match *item {
            Self::Integer(length) => Some(length),
            _ => None,
        };
        items.iter().map(length).collect()
    }
}

struct Parser<'a> {
    rest: &'a str,
}

impl Parser<'_> {
    fn literal(&mut self, depth: usize) -> Option<Literal> {
        if depth > MAX_DEPTH {
            None
        } else if self.eat("(") {
            self.items(")", |parser| parser.literal(depth + 1)).map(Literal::Tuple)
        } else if self.eat("[") {
            self.items("]", |parser| parser.literal(depth + 1)).map(Literal::List)
        } else if self.eat("{") {
            self.items("}", |parser| parser.entry(depth + 1)).map(Literal::Dictionary)
        } else if self.eat("True") {
            Some(Literal::Boolean(true))
        } else if self.eat("False") {
            Some(Literal::Boolean(false))
        } else if self.rest.starts_with(|first: char| first.is_ascii_digit()) {
            self.integer().map(Literal::Integer)
        } else {
            self.string().map(Literal::String)
        }
    }

    /// Items up to the bracket `close`, with or without a last comma.
    fn items<T>(&mut self, close: &str, item: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut items = vec![];
        while !self.eat(close) {
            items.push(item(self)?);
            if !self.eat(",") {
                return self.eat(close).then_some(items);
            }
        }
        Some(items)
    }

    fn entry(&mut self, depth: usize) -> Option<(Literal, Literal)> {
        let key = self.literal(depth)?;
        if self.eat(":") { Some((key, self.literal(depth)?)) } else { None }
    }

    fn integer(&mut self) -> Option<u64> {
        let digit_count = self.rest.bytes().take_while(u8::is_ascii_digit).count();
        let (digits, rest) = self.rest.split_at(digit_count);
        self.rest = rest;
        // Python 2 marked long integers.
        self.eat("L");
        digits.parse().ok()
    }

    fn string(&mut self) -> Option<String> {
        // Python 2 marked Unicode strings.
        self.eat("u");
        let mut characters = self.rest.chars();
        let quote = characters.next().filter(|first| matches!(first, '\'' | '"'))?;
        let mut string = String::new();
        loop {
            match characters.next()? {
                '\\' => string.push(unescape(&mut characters)?),
                character if character == quote => break,
                character => string.push(character),
            }
        }
        self.rest = characters.as_str();
        Some(string)
    }

    /// Passes over white space, and over `token` if that comes next.
    fn eat(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_ascii_start();
        let Some(rest) = self.rest.strip_prefix(token) else { return false };
        self.rest = rest;
        true
    }
}

/// Reads what follows a backslash, for the escapes that Python's `repr` writes.
fn unescape(characters: &mut Chars) -> Option<char> {
    let digit_count = match characters.next()? {
        'n' => return Some('\n'),
        'r' => return Some('\r'),
        't' => return Some('\t'),
        'x' => 2,
        'u' => 4,
        'U' => 8,
        other => return Some(other),
    };
    let digits: String = characters.take(digit_count).collect();
    char::from_u32(u32::from_str_radix(&digits, 16).ok()?)
}

/// A shape as Python writes it.
pub(super) fn tuple(shape: &[u64]) -> String {
    let lengths: Vec<_> = shape.iter().map(u64::to_string).collect();
    format!("({}{})", lengths.join(", "), if shape.len() == 1 { "," } else { "" })
}

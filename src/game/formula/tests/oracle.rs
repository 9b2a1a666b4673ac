//! An evaluator that shares nothing with the product: it splits a list of words at the loosest
//! operator, and computes with big integers.

use num_bigint::{BigInt, Sign};

/// Powers with more bits than this are not computed.
const MAX_BITS: u64 = 4096;

#[derive(Debug)]
pub enum Stop {
    NoMove,
    GaveUp,
}

pub struct Oracle {
    x: BigInt,
    /// The most bits in any value so far.
    pub widest: u64,
}

impl Oracle {
    pub fn at(x: u64) -> Self {
        Self { x: x.into(), widest: 0 }
    }

    /// The value of a formula that has spaces between all its tokens.
    pub fn formula(&mut self, text: &str) -> Result<BigInt, Stop> {
        let words: Vec<&str> = text.split_whitespace().collect();
        match outermost(&words, &["if"]).first() {
            None => self.value(&words),
            Some(&at) if self.holds(&words[at + 1..])? => self.value(&words[..at]),
            Some(_) => Err(Stop::NoMove),
        }
    }

    fn holds(&mut self, words: &[&str]) -> Result<bool, Stop> {
        if let Some(&at) = outermost(words, &["or"]).first() {
            return Ok(self.holds(&words[..at])? || self.holds(&words[at + 1..])?);
        }
        if let Some(&at) = outermost(words, &["and"]).first() {
            return Ok(self.holds(&words[..at])? && self.holds(&words[at + 1..])?);
        }
        if words[0] == "not" {
            return Ok(!self.holds(&words[1..])?);
        }
        let comparisons = outermost(words, &["==", "!=", "<", "<=", ">", ">="]);
        let Some(&at) = comparisons.first() else { return self.holds(&words[1..words.len() - 1]) };
        let end = comparisons.get(1).copied().unwrap_or(words.len());
        let (left, right) = (self.value(&words[..at])?, self.value(&words[at + 1..end])?);
        let holds = match words[at] {
            "==" => left == right,
            "!=" => left != right,
            "<" => left < right,
            "<=" => left <= right,
            ">" => left > right,
            _ => left >= right,
        };
        Ok(holds && (end == words.len() || self.holds(&words[at + 1..])?))
    }

    fn value(&mut self, words: &[&str]) -> Result<BigInt, Stop> {
        let value = if let Some(at) = loosest_operator(words) {
            let (left, right) = (self.value(&words[..at])?, self.value(&words[at + 1..])?);
            apply(words[at], left, right)?
        } else {
            match words {
                ["x"] => self.x.clone(),
                [number] => number.parse().unwrap(),
                ["-", rest @ ..] => -self.value(rest)?,
                ["digits", rest @ ..] => self.value(rest)?.magnitude().to_string().len().into(),
                ["(", inner @ .., ")"] => self.value(inner)?,
                _ => panic!("malformed: {words:?}"),
            }
        };
        self.widest = self.widest.max(value.bits());
        Ok(value)
    }
}

/// The places of these binary operators outside all parentheses.
fn outermost(words: &[&str], operators: &[&str]) -> Vec<usize> {
    let mut places = Vec::new();
    let mut depth = 0;
    let mut follows_operand = false;
    for (at, &word) in words.iter().enumerate() {
        match word {
            "(" => depth += 1,
            ")" => depth -= 1,
            _ if depth == 0 && follows_operand && operators.contains(&word) => places.push(at),
            _ => {}
        }
        follows_operand = word == ")" || word == "x" || word.parse::<u64>().is_ok();
    }
    places
}

fn loosest_operator(words: &[&str]) -> Option<usize> {
    for level in [&["xor"][..], &["+", "-"], &["*", "/", "//", "%"]] {
        if let Some(&at) = outermost(words, level).last() {
            return Some(at);
        }
    }
    outermost(words, &["**"]).first().copied().filter(|_| words[0] != "-")
}

fn apply(operator: &str, left: BigInt, right: BigInt) -> Result<BigInt, Stop> {
    match operator {
        "xor" => Ok(left ^ right),
        "+" => Ok(left + right),
        "-" => Ok(left - right),
        "*" => Ok(left * right),
        "**" => power(left, right),
        _ if right == BigInt::ZERO => Err(Stop::NoMove),
        _ => {
            let remainder = (&left % &right + &right) % &right;
            match operator {
                "%" => Ok(remainder),
                "/" if remainder != BigInt::ZERO => Err(Stop::NoMove),
                _ => Ok((left - remainder) / right),
            }
        }
    }
}

fn power(base: BigInt, exponent: BigInt) -> Result<BigInt, Stop> {
    if exponent.sign() == Sign::Minus {
        return if base.bits() == 1 { power(base, -exponent) } else { Err(Stop::NoMove) };
    }
    if base.bits() <= 1 && exponent.bits() > 2 {
        // The powers of -1, 0 and 1 repeat.
        return power(base, exponent % 2 + 2);
    }
    match u32::try_from(exponent) {
        Ok(exponent) if base.bits() * u64::from(exponent) <= MAX_BITS => Ok(base.pow(exponent)),
        _ => Err(Stop::GaveUp),
    }
}

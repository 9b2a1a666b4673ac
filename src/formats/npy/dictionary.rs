//! Parses the Python dictionary in an npy header, with the crate `npyz`.
//!
//! The crate refuses some things that NumPy writes, and takes exponential time over deep nesting.
//! So the text is first split into tokens, which are checked and respelled.

use npyz::{Endianness, NpyHeader, TypeStr};

/// The first bytes of every `.npy` file.
pub const MAGIC: &[u8] = b"\x93NUMPY";

/// The most brackets that the crate is given open at once.
const MAX_DEPTH: usize = 6;

/// Why a dictionary is refused.
#[derive(Debug, PartialEq, Eq)]
pub enum Refusal {
    Malformed,
    /// The lengths of the array multiply to 2^64 or more.
    HugeArray,
    /// So do those of one field.
    HugeField,
}

pub fn parse(text: &str) -> Result<NpyHeader, Refusal> {
    let tokens = tokenize(text);
    let count = |wanted: &str| tokens.iter().filter(|&&token| token == wanted).count();
    // The crate would let a repeated key through.
    if count("{") != 1 || count(":") != 3 {
        return Err(Refusal::Malformed);
    }
    let flat = flatten(&tokens)?;
    let tokens: Vec<&str> = flat.iter().map(String::as_str).collect();
    check_brackets(&tokens)?;
    let text = respell(&tokens);
    let file = [MAGIC, &[3, 0], &(text.len() as u32).to_le_bytes(), text.as_bytes()].concat();
    NpyHeader::from_reader(&file[..]).map_err(|_| Refusal::Malformed)
}

/// Replaces each record within a record by as many opaque bytes. Only its size is of any use.
fn flatten(tokens: &[&str]) -> Result<Vec<String>, Refusal> {
    let (mut flat, mut open_lists) = (vec![], vec![]);
    for &token in tokens {
        flat.push(token.to_owned());
        if token == "[" {
            open_lists.push(flat.len() - 1);
        } else if token == "]"
            && let Some(start) = open_lists.pop()
            && !open_lists.is_empty()
        {
            let fields = flat.split_off(start).join(" ");
            let alone = format!("{{'descr': {fields}, 'fortran_order': False, 'shape': ()}}");
            let size = parse(&alone)?.dtype().num_bytes();
            flat.push(size.map_or("'|O'".into(), |size| format!("'|V{size}'")));
        }
    }
    Ok(flat)
}

/// The strings, words and punctuation marks of `text`, without the marks by which Python 2 wrote
/// `u'name'` and `5L`.
fn tokenize(text: &str) -> Vec<&str> {
    let (mut tokens, mut rest) = (vec![], text.trim_start());
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '\'' | '"' => string_length(rest.as_bytes()),
            _ => rest.bytes().take_while(u8::is_ascii_alphanumeric).count().max(first.len_utf8()),
        };
        let (token, after) = rest.split_at(length);
        if token != "u" {
            tokens.push(token.strip_suffix('L').unwrap_or(token));
        }
        rest = after.trim_start();
    }
    tokens
}

/// The length of the quoted string that `text` starts with, or of all of it if that is not closed.
fn string_length(text: &[u8]) -> usize {
    let mut at = 1;
    while at < text.len() && text[at] != text[0] {
        at += if text[at] == b'\\' { 2 } else { 1 };
    }
    text.len().min(at + 1)
}

/// Refuses deep nesting, and a shape whose size would overflow inside the crate.
fn check_brackets(tokens: &[&str]) -> Result<(), Refusal> {
    let (mut depth, mut size) = (0_usize, 1_u64);
    for &token in tokens {
        match token {
            "{" | "[" | "(" if depth == MAX_DEPTH => return Err(Refusal::Malformed),
            "{" | "[" | "(" => (depth, size) = (depth + 1, 1),
            "}" | "]" | ")" => depth = depth.saturating_sub(1),
            _ if token.starts_with(|first: char| first.is_ascii_digit() || first == '+') => {
                let length: u64 = token.parse().map_err(|_| Refusal::Malformed)?;
                let too_large = if depth > 2 { Refusal::HugeField } else { Refusal::HugeArray };
                size = size.checked_mul(length.max(1)).ok_or(too_large)?;
            }
            _ => {}
        }
    }
    Ok(())
}

/// Joins the tokens in a form that the crate accepts.
fn respell(mut tokens: &[&str]) -> String {
    let mut text = String::new();
    loop {
        let (spelling, rest) = match tokens {
            [] => return text,
            // A field may have a title before its name.
            ["(", "(", _title, ",", name, ")", rest @ ..] => (format!("({name}"), rest),
            [token, rest @ ..] => (respell_type(token).unwrap_or_else(|| token.to_string()), rest),
        };
        text += &spelling;
        text.push(' ');
        tokens = rest;
    }
}

/// If `token` is a quoted type that the crate does not know, one of the same kind and size.
fn respell_type(token: &str) -> Option<String> {
    let name = token.trim_matches(['\'', '"']);
    let kind = name.strip_prefix(['<', '>', '|', '='])?;
    if name.parse::<TypeStr>().is_ok() {
        return None;
    }
    let kind = match kind.get(..2)? {
        // A time with no unit, or with a multiple of one.
        time @ ("M8" | "m8") => format!("{time}[s]"),
        "O4" | "O8" => "O".into(),
        _ => kind.into(),
    };
    let known = format!("{}{kind}", Endianness::of_machine());
    known.parse::<TypeStr>().is_ok().then(|| format!("'{known}'"))
}

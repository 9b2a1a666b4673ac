//! The fast path, for a line that differs from the one before only in simple values.

use super::object::Member;

/// The text of a valid line without its values: what comes before each, and after the last.
#[derive(Default)]
pub struct Shape<'a> {
    gaps: Vec<&'a str>,
}

impl<'a> Shape<'a> {
    /// Makes it match no line.
    pub fn forget(&mut self) {
        self.gaps.clear();
    }

    /// Takes the shape of `line`, of which the `members` are slices.
    pub fn learn(&mut self, line: &'a str, members: &[Member<'a>]) {
        self.gaps.clear();
        let mut start = 0;
        for Member { value, .. } in members {
            let end = value.as_ptr().addr() - line.as_ptr().addr();
            self.gaps.push(&line[start..end]);
            start = end + value.len();
        }
        self.gaps.push(&line[start..]);
    }

    /// Gives the `members` of the last line the values of `line`, if that has this shape. Otherwise
    /// some may have been changed.
    #[inline]
    pub fn refill(&self, line: &'a str, members: &mut [Member<'a>]) -> Option<()> {
        let (last_gap, gaps) = self.gaps.split_last()?;
        let mut rest = line;
        for (gap, member) in gaps.iter().zip(members) {
            rest = strip_gap(rest, gap)?;
            (member.value, rest) = rest.split_at(simple_value_length(rest.as_bytes())?);
        }
        strip_gap(rest, last_gap)?.is_empty().then_some(())
    }
}

/// Gaps are too short to be worth a call of `memcmp`.
#[inline(always)]
fn strip_gap<'a>(text: &'a str, gap: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(gap.len())?;
    start.bytes().zip(gap.bytes()).all(|(found, expected)| found == expected).then_some(rest)
}

/// The length of the string with no escape, the decimal number or the word that `text` starts with.
/// It is the caller who finds out if a number goes on.
#[inline(always)]
fn simple_value_length(text: &[u8]) -> Option<usize> {
    let digits = |text: &[u8]| text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    match text {
        [b'1'..=b'9', ..] | [b'0', b'.', ..] => {
            let whole = digits(text);
            match &text[whole..] {
                [b'.', fraction @ ..] if digits(fraction) > 0 => Some(whole + 1 + digits(fraction)),
                _ => Some(whole),
            }
        }
        [b'0', ..] => Some(1),
        [b'"', content @ ..] => {
            let end = content.iter().position(|byte| matches!(byte, b'"' | b'\\' | ..b' '))?;
            (content[end] == b'"').then_some(end + 2)
        }
        _ if text.starts_with(b"null") || text.starts_with(b"true") => Some(4),
        _ if text.starts_with(b"false") => Some(5),
        _ => None,
    }
}

//! Bytes of the input, and lists, as a message shows them.

/// `bytes` as text that is safe on a terminal: control characters and broken UTF-8 are escaped.
pub fn printable(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for letter in chunk.valid().chars() {
            let reorders_text = matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
            if letter.is_ascii_control() {
                text.extend((letter as u8).escape_ascii().map(char::from));
            } else if letter.is_control() || reorders_text {
                text.extend(letter.escape_unicode());
            } else {
                text.push(letter);
            }
        }
        text.extend(chunk.invalid().escape_ascii().map(char::from));
    }
    text
}

/// `bytes` printable, and cut short if long.
pub(crate) fn excerpt(bytes: &[u8]) -> String {
    const MAX_BYTES: usize = 60;
    let dots = if bytes.len() > MAX_BYTES { "..." } else { "" };
    printable(&bytes[..bytes.len().min(MAX_BYTES)]) + dots
}

/// `bytes` printable, cut short if long, and in backticks.
pub fn quote(bytes: &[u8]) -> String {
    format!("`{}`", excerpt(bytes))
}

/// `a`, `a or b`, `a, b or c`.
pub fn alternatives(names: &[&str]) -> String {
    match names {
        [others @ .., last] if !others.is_empty() => format!("{} or {last}", others.join(", ")),
        _ => names.concat(),
    }
}

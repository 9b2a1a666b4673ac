//! Recognises lines that start with `#`. Whether such a line is a comment or a row with an id is
//! decided in `classify`.

/// Whether the line starts with `#`.
pub fn is_comment(text: &[u8]) -> bool {
    text.iter().find(|&&byte| byte != b' ') == Some(&b'#')
}

/// Whether the line starts with `# `, as prose does and an id does not.
pub fn is_prose(text: &[u8]) -> bool {
    // `text` may run on past the line, so line breaks must not be skipped.
    let indent = text.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
    text[indent..].starts_with(b"# ")
}

/// The line without its leading `#`, if it has one.
pub fn uncomment(text: &[u8]) -> &[u8] {
    if is_comment(text) { &text.trim_ascii_start()[1..] } else { text }
}

//! The working space in which a block of numbers is turned into text.

/// How many numbers are turned into text together. They fit in the L1 cache.
pub const BLOCK: usize = 256;

/// Room to spell one block of numbers, each as a word of text and its length.
pub struct Spelled {
    /// Seven `0` characters and the number's separator.
    pub patterns: [u64; BLOCK],
    pub texts: [u64; BLOCK],
    pub lengths: [u64; BLOCK],
}

impl Spelled {
    /// For lines of `columns` numbers with `between` between them.
    pub fn new(columns: usize, between: u8) -> Self {
        let mut separators =
            (1..=columns).map(|column| if column == columns { b'\n' } else { between }).cycle();
        let patterns = [0x0030_3030_3030_3030; BLOCK]
            .map(|zeros: u64| zeros | u64::from(separators.next().unwrap_or(0)) << 56);
        Self { patterns, texts: [0; BLOCK], lengths: [0; BLOCK] }
    }
}

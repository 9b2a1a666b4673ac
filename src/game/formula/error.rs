//! What is wrong with a formula's text, where, and what to write instead.

/// A rendered error shows this many characters on each side of the caret.
const CONTEXT_CHARACTERS: usize = 60;

/// A malformed formula. `Display` gives the problem and the suggestion on one line.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{problem}; {suggestion}")]
pub struct SyntaxError {
    /// The text, as given.
    pub text: String,
    /// The byte of `text` at which the problem starts, or its length if something is missing there.
    pub offset: usize,
    /// What is wrong.
    pub problem: SyntaxProblem,
    /// What to do about it.
    pub suggestion: String,
}

/// The kinds of [`SyntaxError`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SyntaxProblem {
    /// There are more characters than this limit.
    #[error("the formula has more than {0} characters")]
    TooLong(usize),
    /// Stored text has more parts than any typed formula could lead to.
    #[error("the formula has too many parts")]
    TooComplex,
    /// Parentheses nest deeper than this limit.
    #[error("parentheses nest more than {0} deep")]
    TooDeep(usize),
    /// This word or symbol is not in the language.
    #[error("`{}` has no meaning in a formula", .0.escape_debug())]
    Unknown(String),
    /// A number is malformed, fractional or too large, for this reason.
    #[error("{0}")]
    BadNumber(String),
    /// An operand is missing.
    #[error("expected a number, `x` or `(`")]
    ExpectedValue,
    /// Two operands stand side by side.
    #[error("expected an operator")]
    ExpectedOperator,
    /// A number stands where a condition must.
    #[error("expected a condition, and this is a number")]
    ExpectedCondition,
    /// A condition, or an `if`, stands where it cannot.
    #[error("a condition cannot stand here")]
    MisplacedCondition,
    /// A parenthesis has no partner.
    #[error("this parenthesis has no partner")]
    UnmatchedParenthesis,
    /// The text has two likely readings.
    #[error("this can be read in more than one way")]
    Ambiguous,
}

impl SyntaxError {
    pub(super) fn new(text: &str, offset: usize, problem: SyntaxProblem, suggestion: &str) -> Self {
        Self { text: text.to_owned(), offset, problem, suggestion: suggestion.to_owned() }
    }

    /// Two lines: the text, and a caret under the place. A long text is cut to the part around it.
    pub fn render(&self) -> String {
        let (before, after) = self.text.split_at_checked(self.offset).unwrap_or((&self.text, ""));
        let skipped = before.chars().count().saturating_sub(CONTEXT_CHARACTERS);
        let mut line = String::from(if skipped > 0 { "..." } else { "" });
        line.extend(before.chars().skip(skipped).map(printable));
        let indent = " ".repeat(line.chars().count());

        let mut rest = after.chars();
        line.extend(rest.by_ref().take(CONTEXT_CHARACTERS).map(printable));
        let ellipsis = if rest.next().is_some() { "..." } else { "" };
        format!("{line}{ellipsis}\n{indent}^")
    }
}

/// Replaces characters that would misalign the caret or control the terminal.
fn printable(character: char) -> char {
    if character.is_whitespace() {
        ' '
    } else if character.is_ascii_graphic() || character.escape_debug().len() == 1 {
        character
    } else {
        char::REPLACEMENT_CHARACTER
    }
}

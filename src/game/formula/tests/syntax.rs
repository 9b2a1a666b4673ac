//! Errors and limits.

use super::parse::formula;
use crate::game::formula::error::SyntaxProblem;
use crate::game::formula::handle::Formula;

#[test]
fn errors_give_the_place_and_a_fix() {
    // `@` marks the place.
    for (marked, words) in [
        ("@", "expected a number"),
        ("x+@", "expected a number"),
        ("x+@*2", "expected a number"),
        ("x if @", "expected a number"),
        ("@if x>1", "expected a number"),
        ("x@^2", "`**` for a power, or `xor`"),
        ("x if x@=1", "`==`"),
        ("x if x@=<1", "`<=`"),
        ("x if x>1 @&& x<5", "`and`"),
        ("x if x>1 @|| x<5", "`or`"),
        ("2@n+1", "called `x`"),
        ("x+5@mod 3", "`%`"),
        ("x@−1", "ASCII `-`"),
        ("\u{a0}2@×x", "`*`"),
        ("x/2 if x>1 @else x", "two moves"),
        ("@sqrt(x)", "the words are"),
        ("x@:2", "the operators are"),
        ("2*@(x+1", "add a `)`"),
        ("@(x+1 if x>1", "before `if`"),
        ("x+1@)", "add a `(`"),
        ("digits @x", "`digits(x)`"),
        ("x@(x+1)", "`*` to multiply"),
        ("2x@3", "`*` to multiply"),
        ("x if x @5>0", "`*` to multiply"),
        ("x*@1.5", "not a whole number"),
        ("x+@1e20", "2^64 or more"),
        ("x+@1__0", "not a number"),
        ("x if @x%2", "`x%2!=0`"),
        ("x if x==1 or @2", "compare it"),
        ("@x>1", "one `if`"),
        ("x+@(x>1)", "one `if`"),
        ("x if x>1 @if x<5", "one `if`"),
        ("@5", "`+5` to add it, `*5` to multiply by it, or `0*x+5`"),
        ("@+x%10", "`x +`"),
        ("@*x", "`x *`"),
        ("@x2+x", "`x *`"),
        ("+1 @-1 *2", "commas"),
        ("2x @/2", "commas"),
        ("x-1 @x+1", "commas"),
        ("1/2@x", "parentheses"),
        ("2**3@x", "parentheses"),
    ] {
        let error = Formula::parse(&marked.replace('@', "")).expect_err(marked);
        assert_eq!(Some(error.offset), marked.find('@'), "{marked}: {error}");
        assert!(error.to_string().contains(words), "{marked}: {error}");
    }
}

#[test]
fn the_caret_stands_under_the_place() {
    let render = |text: &str| Formula::parse(text).unwrap_err().render();
    assert_eq!(render("3x^2"), "3x^2\n  ^");
    assert_eq!(render("x+"), "x+\n  ^");
    assert_eq!(render("\u{a0}x\t×2"), " x ×2\n   ^");
    assert_eq!(render("x\u{1b}[2J"), "x\u{fffd}[2J\n ^");
    let shown = "x+".repeat(60);
    assert_eq!(render(&"x+".repeat(1000)), format!("...{shown}...\n{}^", " ".repeat(63)));
    assert!(!Formula::parse("x\u{1b}").unwrap_err().to_string().contains('\u{1b}'));
}

fn nested(depth: usize) -> String {
    format!("{}x{}", "(".repeat(depth), ")".repeat(depth))
}

#[test]
fn limits_are_exact() {
    let longest = format!("{}10", "x+".repeat(127));
    assert_eq!((longest.len(), formula(&longest)), (256, formula("127x+10")));
    let error = Formula::parse(&format!("{longest}0")).unwrap_err();
    assert_eq!((error.offset, error.problem), (256, SyntaxProblem::TooLong(256)));

    assert_eq!(formula(&nested(32)), formula("x"));
    let error = Formula::parse(&nested(33)).unwrap_err();
    assert_eq!((error.offset, error.problem), (32, SyntaxProblem::TooDeep(32)));
}

#[test]
fn the_deepest_trees_fit_the_stack() {
    for (text, at_one) in [
        (format!("{}x", "-".repeat(510)), 1),
        (format!("{}x", "x*".repeat(255)), 1),
        (format!("{}x", "x**".repeat(255)), 1),
        (format!("x if {}x>0", "not ".repeat(506)), 1),
        (format!("{}x{}", "x+x*(".repeat(64), ")".repeat(64)), 65),
    ] {
        assert_eq!(Formula::parse_stored(&text).unwrap().evaluate(1), Ok(Some(at_one)));
    }
    for text in [nested(65), nested(100_000), format!("{}x", "-".repeat(2000))] {
        assert!(Formula::parse_stored(&text).is_err());
    }
}

#[test]
fn text_that_grows_reads_back_as_stored() {
    let widest = format!("{}x", "x/1e19+x+1<".repeat(22));
    let deepest = format!("{}x/2+1{}", "x//(".repeat(32), ")".repeat(32));
    let most_tokens = format!("x if {}x", "1/2+x<".repeat(41));
    for text in [most_tokens, format!("x if {widest}"), format!("{}x", "x%1t*".repeat(51)), deepest]
    {
        let canonical = formula(&text).to_string();
        assert!(Formula::parse(&canonical).is_err(), "{canonical}");
        assert_eq!(Formula::parse_stored(&canonical), Ok(formula(&text)));
    }
}

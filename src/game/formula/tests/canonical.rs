//! Canonical text, affine forms, and which spellings are one formula.

use std::hash::{BuildHasher, Hash, RandomState};
use std::panic::{RefUnwindSafe, UnwindSafe};

use super::parse::formula;
use crate::game::formula::affine::Affine;
use crate::game::formula::handle::Formula;

const MAX: i128 = u64::MAX as i128;

/// Table files store these texts: a change here is a change of format.
#[test]
fn spellings_share_one_text() {
    let groups: &[&[&str]] = &[
        &["x+1", "+1", "1+x", " ( X ) + 1 ", "x--1", "(2x+2)/2", "(2x+3)//2"],
        &["x-1", "-1", "-1+x", "-(1-x)"],
        &["10x+1", "*10+1", "x10+1", "1+x*10"],
        &["2x+2", "(x+1)*2", "2(x+1)", "x+x+2"],
        &["x+2", "+1*2"],
        &["60-x", "-x+60"],
        &["-2x-1", "-(2x+1)"],
        &["2x/3", "x/3*2", "x-x/3", "4x/6"],
        &["(x+2)/2", "x/2+1"],
        &["x", "+0", "*1", "x//1", "x**1", "-(-x)", "x xor 0"],
        &["0*x", "x-x", "*0", "2x%2"],
        &["0*x+1", "x**0"],
        &["0*x-5", "x-x-5"],
        &["0*x+1/2", "(x-x+1)/2"],
        &["0*x+2**200", "2**200+(x-x)"],
        &["x/2*2", "2*(x/2)"],
        &["x/x"],
        &["x/0", "/0"],
        &["x*x", "(x)*(x)", "x*x*1+0"],
        &["x+x*x+1", "1+(x*x+x)"],
        &["x*x-3", "-3+x*x", "x*x+-3"],
        &["x*(x+1)", "(1+x)*x"],
        &["3x**2", "x**2*3"],
        &["x//2", "//2"],
        &["x xor 5", "5 xor x", "xor 5"],
        &["2x%10000", "(x*2) % 10**4", "x2%10k"],
        &["(x-1)%10000"],
        &["x%1000*10+x//1000", "x//1000+10*(x%1000)"],
        &["x%10*1000+x//10"],
        &["x%10*10**(digits(x)-1)+x//10 if x>=10 and x%10!=0"],
        &["x%2**64"],
        &["x%(18446744073709551615+1)", "x%(1--18446744073709551615)"],
        &["x%18446744073709551615", "x%(2**64-1)"],
        &["3x+1 if x%2==1", "1+x*3 IF (1 == x % 2)"],
        &["x+1 if x<5", "+1 if x<5", "+1 if 5>x", "+1 if not not x<5"],
        &["5 if x==3", "0*x+5 if x==3"],
        &["0*x-5 if x==3"],
        &["x if x>1 and x<9 and x!=5", "x if x>1 and (x<9 and x!=5)"],
        &["x if not (x<1 or x>9) and 2<x<=7"],
    ];
    for group in groups {
        for spelling in *group {
            assert_eq!(formula(spelling).to_string(), group[0], "{spelling}");
            assert_eq!(formula(spelling), formula(group[0]));
        }
    }
}

#[test]
fn affine_forms_are_in_lowest_terms() {
    for (text, factor, offset, divisor) in [
        ("2x", 2, 0, 1),
        ("10x+1", 10, 1, 1),
        ("60-x", -1, 60, 1),
        ("x-x", 0, 0, 1),
        ("x/2", 1, 0, 2),
        ("2x/3", 2, 0, 3),
        ("4x/5", 4, 0, 5),
        ("x/-2", -1, 0, 2),
        ("x/2/3", 1, 0, 6),
        ("x/2+x/3", 5, 0, 6),
        ("(6x+3)/9", 2, 1, 3),
        ("(x-1)/2*3", 3, -3, 2),
        ("(x*(2**64-1)-(2**64-1))/2", MAX, -MAX, 2),
    ] {
        let affine = Affine { factor, offset, divisor };
        assert_eq!(formula(text).affine(), Some(affine), "{text}");
        assert_eq!(Formula::from_affine(affine), formula(text));
    }
    assert_eq!(
        Formula::from_affine(Affine { factor: 4, offset: -6, divisor: -2 }),
        formula("3-2x")
    );
}

#[test]
fn a_narrower_domain_or_a_wider_term_has_no_affine_form() {
    let narrower = ["x/2*2", "x/2+x/2", "x/2*0", "x/x", "x/0", "x*(1/2)", "(x/2)**0", "x if x>0"];
    let others = ["x*x", "x//2", "x%2", "x*2**64", "x*2**32*2**32", "x/2**32/2**32", "x+2**64"];
    // The sum is (3x+1)/4, which is whole at 1 though neither half is.
    let other_residue = ["x/2+(x+1)/4"];
    for text in narrower.into_iter().chain(other_residue).chain(others) {
        assert_eq!(formula(text).affine(), None, "{text}");
    }
}

#[test]
#[should_panic(expected = "divisor other than 0")]
fn an_affine_form_needs_a_divisor() {
    Formula::from_affine(Affine { factor: 1, offset: 0, divisor: 0 });
}

#[test]
fn plain_moves_keep_their_meaning() {
    let padded = format!("+{}{}7", " ".repeat(300), "0".repeat(300));
    for (text, canonical) in [
        ("+1e3", "x+1000"),
        ("+1E+3", "x+1000"),
        ("+1000e-1", "x+100"),
        ("-1k", "x-1000"),
        ("+1.5k", "x+1500"),
        ("/2M", "x/2000000"),
        ("*1_000", "1000x"),
        ("x2", "2x"),
        ("X2", "2x"),
        ("x 2", "2x"),
        ("x1T", "1000000000000x"),
        ("\u{a0}+\t5 ", "x+5"),
        ("-18446744073709551615", "x-18446744073709551615"),
        (&padded, "x+7"),
    ] {
        assert_eq!(formula(text).to_string(), canonical, "{text}");
    }
}

#[test]
fn a_formula_is_a_handle_to_its_text() {
    fn is_handle<T: Copy + Send + Sync + UnwindSafe + RefUnwindSafe + Hash>(_: T) {}
    let square = formula("x*x");
    is_handle(square);
    assert_eq!(std::thread::spawn(|| formula("x * x")).join().unwrap(), square);
    assert_eq!(format!("{square:?} {square:>4}"), "x*x  x*x");

    let hasher = RandomState::new();
    assert_eq!(hasher.hash_one(square), hasher.hash_one("x*x"));
    let mut formulas = ["x//2", "x*x", "60-x", "10x+1"].map(formula);
    formulas.sort();
    assert_eq!(formulas.map(|formula| formula.to_string()), ["10x+1", "60-x", "x*x", "x//2"]);
}

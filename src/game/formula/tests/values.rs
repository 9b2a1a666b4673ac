//! Known values.

use super::parse::formula;
use crate::game::formula::evaluate::TooLarge;

#[track_caller]
fn assert_values(cases: &[(&str, u64, Option<u64>)]) {
    for &(text, x, expected) in cases {
        assert_eq!(formula(text).evaluate(x), Ok(expected), "{text} at {x}");
    }
}

#[test]
fn moves_of_published_problems() {
    let rotate = "x%10*10**(digits(x)-1)+x//10 if x>=10 and x%10!=0";
    assert_values(&[
        ("2x", 81, Some(162)),
        ("10x+1", 8, Some(81)),
        ("x*x", 7, Some(49)),
        ("x-x", 7, Some(0)),
        ("x/x", 7, Some(1)),
        ("x/x", 0, None),
        ("2x%10000", 9999, Some(9998)),
        ("(x-1)%10000", 0, Some(9999)),
        ("x%1000*10+x//1000", 1234, Some(2341)),
        ("x%10*1000+x//10", 1234, Some(4123)),
        ("x/2", 10, Some(5)),
        ("2x/3", 27, Some(18)),
        ("2x/3", 28, None),
        ("4x/5", 10u64.pow(18), Some(8 * 10u64.pow(17))),
        (rotate, 123, Some(312)),
        (rotate, 120, None),
        (rotate, 7, None),
    ]);
}

#[test]
fn precedence_and_signs_are_pythons() {
    assert_values(&[
        ("2x**2", 3, Some(18)),
        ("20+-x**2", 3, Some(11)),
        ("2**x**2", 3, Some(512)),
        ("100-x-1", 3, Some(96)),
        ("100//x*3", 7, Some(42)),
        ("x xor 1+2", 5, Some(6)),
        ("-x%10", 3, Some(7)),
        ("10+-x//2", 3, Some(8)),
        ("10+x%-4", 5, Some(7)),
        ("10+x//-4", 5, Some(8)),
        ("-x xor -2", 5, Some(5)),
        ("digits(x)", 0, Some(1)),
        ("digits(-x)", 100, Some(3)),
        ("digits(x*x)", 10u64.pow(18), Some(37)),
    ]);
}

#[test]
fn powers_are_whole_or_do_not_exist() {
    assert_values(&[
        ("x**x", 0, Some(1)),
        ("x**-1", 0, None),
        ("x**-1", 1, Some(1)),
        ("x**-1*2", 2, None),
        ("2+(-1)**-x", 3, Some(1)),
        ("0**x", u64::MAX, Some(0)),
        ("1**x", u64::MAX, Some(1)),
    ]);
}

#[test]
fn conditions_stop_once_decided() {
    assert_values(&[
        ("x if 2<x<5", 4, Some(4)),
        ("x if 2<x<5", 5, None),
        ("x if x==0 or 6//x>1", 0, Some(0)),
        ("x if 6//x>1 or x==0", 0, None),
        ("x if not (x>0 and 6//x>1)", 0, Some(0)),
        ("x if not 0<x<6//x", 0, Some(0)),
        ("x if not x/2==3", 5, None),
        ("x if x==1 or x==2 and x==3", 1, Some(1)),
        ("2**x%7 if x<100", 1000, None),
    ]);
}

#[test]
fn large_values_are_exact_or_an_error() {
    assert_values(&[
        ("x*x%1000000007", 10u64.pow(18), Some(2401)),
        ("x*(2**64-1)/(2**64-2)", u64::MAX - 1, Some(u64::MAX)),
        ("(2**64-1)*x", u64::MAX, None),
        ("2**x", 63, Some(1 << 63)),
        ("2**x", 64, None),
        ("2**x", u64::MAX, None),
        ("2**x%7", 126, Some(1)),
        ("(-2)**x%-1", 127, Some(0)),
        ("(-2)**x//-1", 127, None),
        ("(-2)**x//-1", 63, Some(1 << 63)),
    ]);
    for text in ["2**x%7", "2**x-2**x", "digits(2**x)", "1 if 2**x>0", "-(-2)**x%7"] {
        assert_eq!(formula(text).evaluate(127), Err(TooLarge), "{text}");
    }
}

//! Seeded random formulas, compared with the oracle.

use num_bigint::BigInt;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::oracle::{Oracle, Stop};
use crate::game::formula::affine::Affine;
use crate::game::formula::evaluate::TooLarge;
use crate::game::formula::handle::Formula;

const ALL_OPERATORS: &[&str] = &["+", "-", "*", "/", "//", "%", "**", "xor"];
const AFFINE_OPERATORS: &[&str] = &["+", "-", "*", "/"];
const EDGES: &[u64] = &[1 << 32, 10u64.pow(18), (1 << 63) - 1, 1 << 63, u64::MAX - 1, u64::MAX];

fn value(operators: &'static [&'static str]) -> impl Strategy<Value = String> + Clone {
    let leaf = prop_oneof![
        6 => Just("x".to_owned()),
        8 => (0..7u64).prop_map(|number| number.to_string()),
        1 => select(EDGES).prop_map(|number| number.to_string()),
    ];
    leaf.prop_recursive(4, 16, 2, move |inner| {
        let binary = (inner.clone(), select(operators), inner.clone())
            .prop_map(|(left, operator, right)| format!("{left} {operator} {right}"));
        prop_oneof![
            6 => binary.clone(),
            6 => binary.prop_map(|text| format!("( {text} )")),
            2 => inner.clone().prop_map(|text| format!("- {text}")),
            1 => inner.prop_map(|text| format!("digits ( {text} )")),
        ]
    })
}

fn condition() -> impl Strategy<Value = String> {
    let link = (select(&["==", "!=", "<", "<=", ">", ">="][..]), value(ALL_OPERATORS))
        .prop_map(|(comparison, operand)| format!("{comparison} {operand}"));
    let chain = (value(ALL_OPERATORS), prop::collection::vec(link, 1..3))
        .prop_map(|(first, links)| format!("{first} {}", links.join(" ")));
    chain.prop_recursive(3, 4, 2, |inner| {
        prop_oneof![
            (inner.clone(), select(&["and", "or"][..]), inner.clone())
                .prop_map(|(left, word, right)| format!("{left} {word} {right}")),
            inner.clone().prop_map(|text| format!("not {text}")),
            inner.prop_map(|text| format!("( {text} )")),
        ]
    })
}

/// Gives a value an `x` if it has none, as the oracle knows no shorthand.
fn with_x(value: String) -> String {
    if value.split(' ').any(|word| word == "x") { value } else { format!("x - x + {value}") }
}

fn assert_reads_back(formula: Formula) {
    let canonical = formula.to_string();
    assert!(canonical.is_ascii() && !canonical.contains([',', ':']), "{canonical}");
    assert_eq!(Formula::parse_stored(&canonical), Ok(formula));
}

fn assert_agrees_with_oracle(text: &str) {
    let formula = Formula::parse_stored(text).unwrap();
    assert_reads_back(formula);
    for x in (0..13).chain([60, 127]).chain(EDGES.iter().copied()) {
        let mut oracle = Oracle::at(x);
        let exact = match oracle.formula(text) {
            Ok(value) => Some(value),
            Err(Stop::NoMove) => None,
            Err(Stop::GaveUp) => continue,
        };
        let context = format!("{text}, read as {formula}, at {x}");
        if let Some(Affine { factor, offset, divisor }) = formula.affine() {
            let numerator = BigInt::from(factor) * x + offset;
            let is_whole = &numerator % divisor == BigInt::ZERO;
            assert_eq!(is_whole.then(|| numerator / divisor), exact, "{context}");
        }
        match formula.evaluate(x) {
            Ok(result) => {
                assert_eq!(result, exact.and_then(|value| value.try_into().ok()), "{context}");
            }
            // Beyond every board, a reduced part such as `2**63*x/3` may overflow by itself.
            Err(TooLarge) if x >= 1 << 63 => assert_eq!(formula.affine(), None),
            // Exchanged operands may overflow before the one that does not exist is reached.
            Err(TooLarge) => assert!(oracle.widest > 127 || exact.is_none(), "{context}"),
        }
    }
    if let Some(affine) = formula.affine() {
        assert!(affine.divisor >= 1);
        assert_eq!(Formula::from_affine(affine), formula);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(13),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_value_agrees(text in value(ALL_OPERATORS)) {
        assert_agrees_with_oracle(&with_x(text));
    }

    #[test]
    fn nearly_affine_values_agree(text in value(AFFINE_OPERATORS)) {
        assert_agrees_with_oracle(&with_x(text));
    }

    #[test]
    fn conditions_agree(text in value(AFFINE_OPERATORS), condition in condition()) {
        assert_agrees_with_oracle(&format!("{} if {condition}", with_x(text)));
    }

    #[test]
    fn any_text_is_read_or_refused(
        text in r"(x|x|[0-9]|[-+*/%()<=. _ek×]|\*\*| if | not | or |digits|xor){0,9}",
    ) {
        match Formula::parse(&text) {
            Ok(formula) => assert_reads_back(formula),
            Err(error) => {
                assert!(text.is_char_boundary(error.offset));
                assert!(error.render().starts_with(&text));
            }
        }
    }
}

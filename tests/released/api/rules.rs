//! Positions, boards and formulas.

use hideseek::{Board, Error, Move, Op, Positions, Query, Result, Rule, Solver};

use super::numbers;

fn op(text: &str) -> Op {
    text.parse::<Move>().unwrap().op
}

#[test]
fn positions_are_merged_ranges() -> Result<()> {
    let positions: Positions = "40-42, 13, 43,41".parse()?;
    assert_eq!(positions.to_string(), "13,40-43");
    assert_eq!(positions.ranges(), [13..=13, 40..=43]);
    assert_eq!((positions.count(), positions.is_empty()), (5, false));
    assert!(positions.contains(43) && !positions.contains(44));
    assert!(positions.iter().eq([13, 40, 41, 42, 43]));
    assert_eq!(positions, Positions::from_iter([43, 13, 41, 40, 42, 13]));
    assert_eq!(positions, Positions::from_iter([40..=43, 13..=13]));

    assert_eq!("0-1e3,5k".parse::<Positions>()?.ranges(), [0..=1_000, 5_000..=5_000]);
    assert_eq!(Positions::from_iter([0..=u64::MAX]).count(), u64::MAX);
    assert!(Positions::default().is_empty());
    assert!(matches!("one".parse::<Positions>(), Err(Error::Usage(_))));
    Ok(())
}

#[test]
fn boards_have_ends_and_holes() -> Result<()> {
    let board = Board::new(1..=100)?.avoiding(&"13,500".parse()?).avoiding(&"40-49".parse()?);
    assert_eq!((board.min(), board.max(), board.cells()), (1, 100, 100));
    assert_eq!(board.avoided().ranges(), [13..=13, 40..=49]);
    let cells = [0, 1, 13, 100, 101];
    assert_eq!(cells.map(|cell| board.contains(cell)), [false, true, true, true, false]);
    assert_eq!(cells.map(|cell| board.is_open(cell)), [false, true, false, true, false]);
    board.check(13)?;
    assert!(matches!(board.check(0), Err(Error::OffBoard { position: 0, min: 1, max: 100, .. })));

    assert_eq!(board.to_string(), "1..=100 avoiding 13,40-49");
    assert_eq!(board.to_string().parse::<Board>()?, board);
    assert_eq!(Board::default(), Board::new(0..=100_000)?);
    for (min, max) in [(2, 1), (0, 1 << 63)] {
        assert!(matches!(Board::new(min..=max), Err(Error::Setting { .. })));
    }
    Ok(())
}

#[test]
fn rules_parse_back_from_their_text() -> Result<()> {
    let board = Board::new(1..=7)?.avoiding(&"3-4".parse()?);
    let rule = Rule::parse_on("10x+1:2,x+3,+2", board.clone())?;
    assert_eq!((rule.board(), rule.move_list().as_str()), (&board, "+2,+3,10x+1:2"));
    assert_eq!(rule.to_string(), "+2,+3,10x+1:2 on 1..=7 avoiding 3-4");
    assert_eq!(rule.to_string().parse::<Rule>()?, rule);
    assert_eq!(Rule::new_on(rule.moves().to_vec(), board)?, rule);
    assert_eq!(rule.brief(), rule.to_string());

    let holes: Positions = (0..1_000).map(|cell| 2 * cell).collect();
    let long = Rule::parse_on("+1", Board::default().avoiding(&holes))?;
    assert!(long.brief().len() < long.to_string().len());
    Ok(())
}

#[test]
fn routes_keep_to_open_cells() -> Result<()> {
    let solver = Solver::new(&"+2,+3 on 0..=7 avoiding 3-4".parse()?)?;
    assert_eq!(numbers(solver.solve(Query::new(0, 7))?), (Some(3), Some(1)));
    for (n, k) in [(0, 3), (4, 7), (3, 3)] {
        assert_eq!(numbers(solver.solve(Query::new(n, k))?), (None, Some(0)));
    }
    Ok(())
}

#[test]
fn formulas_have_their_values() -> Result<()> {
    for (text, from, to) in [
        ("10x+1", 4, Some(41)),
        ("x*x", 7, Some(49)),
        ("60-x", 7, Some(53)),
        ("60-x", 61, None),
        ("60-x", 30, None),
        ("-x+60", 7, Some(53)),
        ("1+2*x**2", 3, Some(19)),
        ("2**x**2", 3, Some(512)),
        ("2x/3", 9, Some(6)),
        ("2x/3", 10, None),
        ("x//2", 9, Some(4)),
        ("(x-8)//2+9", 1, Some(5)),
        ("(x-1)%10000", 0, Some(9_999)),
        ("x xor 5", 6, Some(3)),
        ("x xor 1+4", 6, Some(3)),
        ("digits(x)", 0, Some(1)),
        ("digits(x)", 1_000, Some(4)),
        ("12/(x-3)", 3, None),
        ("2**(x-5)", 3, None),
        ("(-1)**(x-5)", 3, Some(1)),
        ("0*x+5", 9, Some(5)),
        ("3x+1 if x%2==1", 5, Some(16)),
        ("3x+1 if x%2==1", 6, None),
        ("+1 if x>2 and x<=4", 4, Some(5)),
        ("+1 if x<2 or x>=9", 4, None),
        ("+1 if not x!=4", 4, Some(5)),
        ("*10+1", 4, Some(41)),
        ("x10+1", 4, Some(41)),
        ("//2", 9, Some(4)),
    ] {
        assert_eq!((op(text).apply(from), op(text).try_apply(from)?), (to, to), "{text}");
    }
    Ok(())
}

#[test]
fn equal_moves_are_one_move() -> Result<()> {
    for (text, plain) in [
        ("1+x", Op::Add(1)),
        ("x-7", Op::Subtract(7)),
        ("x+x", Op::Multiply(2)),
        ("x/2", Op::Divide(2)),
    ] {
        assert_eq!(op(text), plain, "{text}");
    }
    assert_eq!(op("1+x*10"), op("10x+1"));
    assert_ne!(op("x*x"), op("x**2"));
    assert_eq!(Rule::parse("x-1,x+1,2x", 100_000)?, Rule::default());
    Ok(())
}

/// Table files store this text.
#[test]
fn formulas_have_a_canonical_text() {
    for (text, shown) in [
        ("*10+1", "10x+1"),
        ("x * x", "x*x"),
        ("-x+60", "60-x"),
        ("4x/6", "2x/3"),
        ("//2", "x//2"),
        ("(x - 1) % 1e4", "(x-1)%10000"),
        ("3*x + 1 if x % 2 == 1", "3x+1 if x%2==1"),
    ] {
        let Op::Formula(formula) = op(text) else { panic!("{text} is a formula") };
        assert_eq!([formula.to_string(), format!("{formula:?}"), op(text).to_string()], [shown; 3]);
    }
    assert!([Op::Divide(9), op("10x+1"), op("x*x")].is_sorted());
}

#[test]
fn doubtful_and_endless_rules_are_refused() {
    for moves in ["5", "1/2x", "x2+x", "+1 -1", "x^2", "x*(3/2)", "(x", "+1,x+1", "+1:0,60-x:0"] {
        assert!(matches!(Rule::parse(moves, 99), Err(Error::Usage(_))), "{moves}");
    }
}

#[test]
fn a_rule_may_have_64_moves() -> Result<()> {
    let rule = Rule::new((1..=64).map(|offset| Move::new(Op::Add(offset), 1)), 999)?;
    assert_eq!(numbers(Solver::new(&rule)?.solve(Query::new(0, 127))?), (Some(2), Some(2)));
    Ok(())
}

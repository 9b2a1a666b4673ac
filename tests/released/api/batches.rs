//! `Solver::solve_batch`.

use hideseek::{
    Answer, ConvertedQueries, Engine, Error, Observer, Queries, Query, Result, Rule, Solver,
};

use super::{Cancel, Progress, numbers};

/// The index and the error of the query that failed.
fn failure(outcome: Result<()>) -> (usize, Error) {
    let Err(Error::InBatch { index, error, .. }) = outcome else { panic!("{outcome:?}") };
    (index, *error)
}

/// The queries are 0 to 5, 5 to 0, and 0 to 200, which has over 2^63 ways.
fn fills_every_layout(queries: impl Queries) -> Result<()> {
    let solver = Solver::new(&Rule::parse("+1,+2:2", 200)?)?;
    let mut answers = [Answer::default(); 3];
    solver.solve_batch(queries, &mut answers[..], &())?;
    assert_eq!(answers.map(numbers), [(Some(5), Some(8)), (None, Some(0)), (Some(200), None)]);

    macro_rules! fills {
        ($($integer:ty),*) => {$(
            let mut pairs: [[$integer; 2]; 3] = Default::default();
            let [mut steps, mut ways]: [[$integer; 3]; 2] = Default::default();
            solver.solve_batch(queries, &mut pairs[..], &())?;
            assert_eq!(pairs, [[5, 8], [-1, 0], [200, -1]]);
            solver.solve_batch(queries, (&mut steps[..], &mut ways[..]), &())?;
            assert_eq!((steps, ways), ([5, -1, 200], [8, 0, -1]));
        )*};
    }
    fills!(i32, i64);
    Ok(())
}

#[test]
fn any_layout_of_queries_fills_any_of_answers() -> Result<()> {
    let queries = [Query::new(0, 5), Query::new(5, 0), Query::new(0, 200)];
    fills_every_layout(&queries[..])?;
    fills_every_layout(&[[0u32, 5], [5, 0], [0, 200]][..])?;
    fills_every_layout((&[0i64, 5, 0][..], &[5, 0, 200][..]))?;
    let read = |first: usize, slots: &mut [Query]| {
        slots.copy_from_slice(&queries[first..first + slots.len()]);
    };
    fills_every_layout(ConvertedQueries::new(3, &read))
}

#[test]
fn the_first_bad_query_is_named_by_its_index() -> Result<()> {
    let solve = |moves, queries: [[i64; 2]; 3]| -> Result<()> {
        Solver::new(&Rule::parse(moves, 9)?)?.solve_batch(
            &queries[..],
            &mut [[0i32; 2]; 3][..],
            &(),
        )
    };
    let negative = failure(solve("+1", [[0, 1], [-3, 1], [0, 10]]));
    assert!(matches!(negative, (1, Error::Negative { value: -3, .. })));
    let off_board = failure(solve("+1", [[0, 1], [0, 1], [0, 10]]));
    assert!(matches!(off_board, (2, Error::OffBoard { position: 10, .. })));
    let costly = failure(solve("+1:5e18", [[0, 0], [0, 2], [0, 0]]));
    assert!(matches!(costly, (1, Error::CostOverflow { n: 0, k: 2, .. })));
    let wide = failure(solve("+1:2e9", [[0, 1], [0, 2], [0, 0]]));
    assert!(matches!(wide, (1, Error::AnswerOverflow { value: 4_000_000_000, .. })));

    let read = |_: usize, slots: &mut [Query]| slots.fill(Query::new(0, u64::MAX));
    let (queries, solver) = (ConvertedQueries::new(1, &read), Solver::new(&Rule::default())?);
    let no_position = failure(solver.solve_batch(queries, &mut [Answer::default()][..], &()));
    assert!(matches!(no_position, (0, Error::OffBoard { .. })));
    Ok(())
}

#[test]
fn an_observer_hears_every_query_and_can_cancel() -> Result<()> {
    let queries: Vec<_> = (0..50_000).map(|row| Query::new(row % 50, row % 997)).collect();
    let mut answers = vec![Answer::default(); queries.len()];
    for engine in [Engine::Auto, Engine::Bfs] {
        let solver = Solver::builder(&Rule::parse("+1,-1,*2", 999)?).engine(engine).build()?;
        let cancelled = solver.solve_batch(&queries[..], &mut answers[..], &Cancel);
        assert!(matches!(cancelled, Err(Error::Cancelled)), "{engine}");

        let progress = Progress::default();
        solver.solve_batch(&queries[..], &mut answers[..], &progress)?;
        assert_eq!(progress.0.into_inner(), 50_000, "{engine}");
    }
    assert!(!().is_cancelled());
    Ok(())
}

#[test]
#[should_panic]
fn columns_of_different_lengths_panic() {
    if let Ok(solver) = Solver::new(&Rule::default()) {
        let _ = solver.solve_batch((&[5u32][..], &[17, 18][..]), &mut [Answer::default()][..], &());
    }
}

//! `.hst` files of both versions.

use std::fs;
use std::sync::Arc;

use hideseek::{Answer, Error, Query, Result, Rule, Solver, Table, TableFile};

use super::{Cancel, Progress, numbers};

fn open(version: u32) -> Result<TableFile> {
    let root = env!("CARGO_MANIFEST_DIR");
    TableFile::open(format!("{root}/tests/released/fixtures/version-{version}.hst"))
}

#[test]
fn both_versions_hold_the_answers_of_their_rule() -> Result<()> {
    for (version, rule, cell_sizes) in [
        (1, "+1,-1,*2 on 0..=100", [1, 1, 1, 1]),
        (2, "+2,-3:2,10x+1,x//2 if x>50 on 1..=100 avoiding 13,40-44", [1, 1, 1, 2]),
    ] {
        let file = open(version)?;
        assert_eq!((file.version(), file.rule()), (version, &rule.parse()?));
        assert_eq!(file.cell_sizes().collect::<Vec<_>>(), cell_sizes);
        for source in file.sources() {
            let table = Table::build(file.rule(), source)?;
            for target in file.rule().board().min()..=100 {
                assert_eq!(file.get(Query::new(source, target))?, Some(table.get(target)?));
            }
        }
        let progress = Progress::default();
        file.verify_observed(&progress)?;
        assert_eq!(progress.0.into_inner(), 4);
        assert!(matches!(file.verify_observed(&Cancel), Err(Error::Cancelled)));
    }
    Ok(())
}

#[test]
fn a_solver_looks_up_the_sources_that_are_stored() -> Result<()> {
    let file = Arc::new(open(1)?);
    let builder = Solver::builder(file.rule()).stored_tables(file.clone()).stored_tables(open(1)?);
    let solver = builder.clone().build()?;
    let mut answers = [Answer::default(); 2];
    solver.solve_into(&[Query::new(5, 17), Query::new(6, 12)], &mut answers)?;
    assert_eq!(answers.map(numbers), [(Some(4), Some(2)), (Some(1), Some(1))]);
    assert_eq!(solver.stats().queries_stored, 1);
    assert_eq!(builder.modulo(2).build()?.solve(Query::new(5, 17))?.ways(), Some(0));

    let other_rule = Solver::builder(&Rule::default()).stored_tables(file).build();
    assert!(matches!(other_rule, Err(Error::Data { .. })));
    Ok(())
}

#[test]
fn damage_is_an_error_of_the_whole_file() -> Result<()> {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("tables.hst");
    fs::write(&path, crate::damaged_table_file()).unwrap();
    let file = TableFile::open(&path)?;
    let solver = Solver::builder(file.rule()).stored_tables(file).build()?;
    let Err(Error::Data { location, diagnostic, .. }) = solver.solve(Query::new(0, 7)) else {
        panic!("the table of source 0 is damaged");
    };
    assert_eq!((location, diagnostic.column, &diagnostic.value), (None, None, &None));
    assert!(diagnostic.to_string().starts_with(&diagnostic.problem));
    Ok(())
}

//! Errors as data.

use hideseek::{
    Board, Engine, Error, Location, Move, Query, Remedy, Result, Rule, Setting, Solver, Table,
};

const REMEDIES: &[Remedy] = &[
    Remedy::RaiseMax,
    Remedy::LowerMax,
    Remedy::LowerMin,
    Remedy::ScaleDownCosts,
    Remedy::RestrictMove,
    Remedy::RaiseMemory,
    Remedy::RaiseMemoryOrLowerMax,
    Remedy::LowerThreads,
    Remedy::NameFormat,
    Remedy::NameFormatUnlessText,
    Remedy::NameRawFormat,
    Remedy::NameRawWidth,
    Remedy::ReplaceFileOrNameFormat,
    Remedy::RaiseMaxOrNameFormat,
    Remedy::NameDecimalMark,
    Remedy::NameDelimiter,
    Remedy::DeclareHeader,
    Remedy::DetectHeader,
    Remedy::ChooseColumns,
    Remedy::ChooseOneColumn,
    Remedy::ChooseFirstColumns,
    Remedy::QuoteOrChooseColumns,
    Remedy::ReshapeOrChooseColumns,
    Remedy::CountRowName,
    Remedy::CountOuterBar,
    Remedy::DropTextSettings,
    Remedy::ChangeFields,
    Remedy::NameFields,
    Remedy::AddRowField,
    Remedy::AppendToTable,
    Remedy::WidenOutput,
    Remedy::OpenAsTables,
    Remedy::FoldRoute,
];

const SETTINGS: [Setting; 7] = [
    Setting::Columns,
    Setting::Keep,
    Setting::Fields,
    Setting::Count,
    Setting::Distinct,
    Setting::Memory,
    Setting::Sheet,
];

#[test]
fn remedies_and_settings_have_words_but_name_no_flag() {
    let with_data = [Remedy::Correct(Setting::Sheet), Remedy::UseEngine(vec!["bfs"])];
    let remedies = REMEDIES.iter().chain(&with_data).map(Remedy::to_string);
    for text in remedies.chain(SETTINGS.map(|setting| setting.noun().to_owned())) {
        assert!(!text.is_empty() && !text.contains("--"), "{text}");
    }
    assert_eq!(Location::Line(3).to_string(), "line 3");
    assert_eq!(Location::Record(3).to_string(), "record 3");
}

#[test]
fn an_error_is_shown_as_its_problem_and_its_remedy() -> Result<()> {
    let board = Board::new(1..=9)?;
    let costly = Solver::new(&Rule::parse("+1:5e18", 9)?)?;
    let too_large = "x**x%7".parse::<Move>()?.op;
    for (error, remedy) in [
        (board.check(10).unwrap_err(), Remedy::RaiseMax),
        (board.check(0).unwrap_err(), Remedy::LowerMin),
        (Board::new(0..=1 << 63).unwrap_err(), Remedy::LowerMax),
        (costly.solve(Query::new(0, 2)).unwrap_err(), Remedy::ScaleDownCosts),
        (
            costly.solve_batch(&[[0u32, 10]][..], &mut [[0i64; 2]][..], &()).unwrap_err(),
            Remedy::RaiseMax,
        ),
        (too_large.try_apply(99).unwrap_err(), Remedy::RestrictMove),
        (
            Table::build_within(&Rule::default(), 0, 1_000).unwrap_err(),
            Remedy::RaiseMemoryOrLowerMax,
        ),
    ] {
        let (shown, problem) = (error.to_string(), error.problem());
        assert!(!problem.is_empty() && shown.starts_with(&problem), "{shown}");
        assert!(shown.ends_with(&remedy.to_string()), "{shown}");
        assert_eq!(error.remedy(), Some(remedy));
    }
    assert_eq!(Error::Cancelled.remedy(), None);
    Ok(())
}

#[test]
fn a_value_too_large_to_compute_names_its_move() -> Result<()> {
    let op = "x**x%7".parse::<Move>()?.op;
    assert_eq!(op.apply(99), None);
    let Err(Error::MoveOverflow { formula, position, .. }) = op.try_apply(99) else {
        panic!("99**99 is beyond 2^127");
    };
    assert_eq!((formula, position), (op.to_string(), 99));
    Ok(())
}

#[test]
fn an_engine_that_cannot_serve_names_those_that_can() -> Result<()> {
    let builder = Solver::builder(&Rule::parse("x*x,x//3", 100)?);
    let Err(Error::Setting { remedy: Remedy::UseEngine(names), .. }) =
        builder.clone().engine(Engine::Sweep).build()
    else {
        panic!("sweep serves the classic moves");
    };
    assert!(!names.is_empty());
    for name in names {
        builder.clone().engine(name.parse()?).build()?;
    }
    assert!(matches!(
        builder.engine(Engine::Meet).build()?.table_builder(),
        Err(Error::Setting { .. })
    ));

    let cramped = Solver::builder(&Rule::default()).engine(Engine::Bfs).memory(1_000);
    assert!(matches!(cramped.build(), Err(Error::Memory { .. })));
    Ok(())
}

#[cfg(feature = "cli")]
#[test]
fn diagnostics_pass_through_serde() -> serde_json::Result<()> {
    let remedies = [REMEDIES, &SETTINGS.map(Remedy::Correct)].concat();
    assert_eq!(serde_json::from_value::<Vec<Remedy>>(serde_json::to_value(&remedies)?)?, remedies);
    assert_eq!(serde_json::from_value::<[Setting; 7]>(serde_json::to_value(SETTINGS)?)?, SETTINGS);

    let json =
        serde_json::json!({"problem": "far", "column": 2, "value": "9", "remedy": "RaiseMax"});
    let diagnostic: hideseek::Diagnostic = serde_json::from_value(json.clone())?;
    assert_eq!((diagnostic.column, &diagnostic.remedy), (Some(2), &Some(Remedy::RaiseMax)));
    assert_eq!(serde_json::to_value(&diagnostic)?["value"], json["value"]);
    Ok(())
}

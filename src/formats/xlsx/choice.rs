//! Chooses the sheet to read.

use super::rows::Row;
use super::table::Table;
use super::workbook::{NAME, Sheet, SheetName, Workbook};
use crate::error::{Diagnostic, Error, Remedy, Result, Setting};
use crate::formats::guard::guarded;
use crate::formats::reader::ReadRequest;
use crate::rows::{Schema, quote};

/// How likely a sheet is to be the one that was meant. If none has queries, the likeliest gives the
/// most useful message.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Content {
    Nothing,
    Words,
    LoneNumbers,
    /// It has a header with known names, and no rows.
    Header,
    /// It has rows of numbers in columns that are not clear, or bad rows under a header.
    Doubtful,
    Queries,
}

/// The sheet that the caller has named, or else the first visible one that has queries. Notes it in
/// `schema`, with a warning for each other that may have some.
pub fn choose_sheet(
    workbook: &mut Workbook,
    request: &ReadRequest<'_>,
    schema: &mut Schema,
) -> Result<Sheet> {
    let needs_one_column = request.read.fixed.is_some() || request.answers.is_some();
    let (mut best, mut best_content, mut others) = (Sheet::default(), Content::Nothing, vec![]);
    for name in candidates(workbook, request.read.sheet.as_deref(), &schema.name)? {
        let sheet = match guarded(|| workbook.sheet(&name, needs_one_column)) {
            Ok(sheet) => sheet,
            // A sheet that is not read cannot fail the run.
            Err(_) if best_content == Content::Queries => {
                others.push(name.name);
                continue;
            }
            Err(fault) => {
                schema.sheet = Some(name.name);
                return Err(fault.in_file(&schema.place(), NAME));
            }
        };
        let content = content_of(&sheet, request);
        if content >= Content::Doubtful.max(best_content) {
            others.push(name.name);
        }
        if content > best_content {
            (best, best_content) = (sheet, content);
        }
    }
    for other in others.into_iter().filter(|other| *other != best.name) {
        let other = quote(other.as_bytes());
        let problem = format!("the sheet {other} may have queries too, but is not read");
        schema.warnings.push(Diagnostic::new(problem).with_remedy(Remedy::ChooseSheet));
    }
    schema.sheet = (best_content > Content::Nothing).then(|| best.name.clone());
    Ok(best)
}

fn candidates(workbook: &Workbook, chosen: Option<&str>, file: &str) -> Result<Vec<SheetName>> {
    let mut sheets = workbook.sheets.iter().cloned();
    let Some(chosen) = chosen else { return Ok(sheets.filter(|sheet| sheet.is_visible).collect()) };
    // Excel allows no two names that differ only in case.
    if let Some(sheet) = sheets.find(|sheet| sheet.name.to_lowercase() == chosen.to_lowercase()) {
        return Ok(vec![sheet]);
    }
    let names: Vec<_> = workbook.sheets.iter().map(|sheet| quote(sheet.name.as_bytes())).collect();
    let problem =
        format!(" is {}, but the sheets are {}", quote(chosen.as_bytes()), names.join(", "));
    Err(Error::in_file(file, None, Diagnostic::naming("", Setting::Sheet, problem)))
}

fn content_of(sheet: &Sheet, request: &ReadRequest<'_>) -> Content {
    let Some(most_numbers) = sheet.top.iter().map(Row::numbers).max() else {
        return Content::Nothing;
    };
    let (table, has_queries);
    if let Some(answers) = request.answers {
        table = Table::of_answers(sheet);
        has_queries = matches!(table.find_answers(answers), Ok(Some(_))) && most_numbers > 0;
    } else {
        table = Table::of_queries(sheet, request.read);
        has_queries = table.find_ends(request.read).is_ok_and(|ends| table.has_queries(ends));
    }
    if has_queries {
        Content::Queries
    } else if most_numbers >= 2 || table.has_known_names && table.first_rows().next().is_some() {
        Content::Doubtful
    } else if table.has_known_names {
        Content::Header
    } else if most_numbers == 1 {
        Content::LoneNumbers
    } else {
        Content::Words
    }
}

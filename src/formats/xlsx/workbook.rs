//! An open workbook, and its sheets.

use std::io::BufReader;

use calamine::{Reader, SheetType, SheetVisible, Style, Xlsx};

use super::cell::Shown;
use super::package::Package;
use super::rows::{Conventions, Row, RowReader};
use super::survey::Survey;
use crate::formats::guard::Fault;
use crate::io::RandomAccess;
use crate::solver::budget;

/// What messages call the format.
pub const NAME: &str = "an xlsx workbook";

/// How a compound file starts, which holds an encrypted workbook or one in the old format.
const COMPOUND_MAGIC: &[u8] = b"\xd0\xcf\x11\xe0";

/// The header and the first query are sought in this many rows and bytes.
const MAX_TOP_ROWS: usize = 200;
const MAX_TOP_BYTES: usize = 2 << 20;

pub struct Workbook {
    cells: Xlsx<BufReader<RandomAccess>>,
    package: Package,
    conventions: Conventions,
    /// What the workbook and the survey of one sheet may take.
    max_bytes: u64,
    pub sheets: Vec<SheetName>,
}

#[derive(Clone)]
pub struct SheetName {
    pub name: String,
    pub is_visible: bool,
    path: String,
}

/// What is known of a sheet before it is read to its end.
#[derive(Default)]
pub struct Sheet {
    pub name: String,
    pub survey: Survey,
    /// The first rows that are not blank.
    pub top: Vec<Row>,
    /// For each column, the last row in which it has a value.
    pub last_rows: Vec<Option<u32>>,
    has_lines: bool,
}

impl Workbook {
    /// `memory` is that of the whole run.
    pub fn open(file: &RandomAccess, memory: u64) -> Result<Self, Fault> {
        if file.read_range(0, 4).is_ok_and(|start| start == COMPOUND_MAGIC) {
            let problem = "the workbook has a password, or is in the old xls format; save it as \
                           xlsx with no password";
            return Err(Fault::Unsupported(problem.into()));
        }
        let max_bytes = budget::loaded_whole(memory);
        let mut package = Package::open(file, max_bytes)?;
        let cells = Xlsx::new(BufReader::new(file.at(0)))?;

        let root = package.links("")?.into_iter().rfind(|link| link.kind == "officeDocument");
        let root = root.ok_or_else(|| Fault::damaged("it has no list of sheets"))?.path;
        let (links, ids) = (package.links(&root)?, package.attributes_of(&root, "sheet", ["id"])?);
        let mut sheets = vec![];
        for (sheet, [id]) in cells.sheets_metadata().iter().zip(ids) {
            if let Some(link) = links.iter().rfind(|link| link.id == id)
                && sheet.typ == SheetType::WorkSheet
            {
                let is_visible = sheet.visible == SheetVisible::Visible;
                sheets.push(SheetName {
                    name: sheet.name.clone(),
                    is_visible,
                    path: link.path.clone(),
                });
            }
        }
        let flags = package.attributes_of(&root, "calcPr", ["fullCalcOnLoad"])?;
        let conventions = Conventions {
            is_1904: cells.has_1904_epoch(),
            awaits_computing: flags.iter().any(|[flag]| flag == "1" || flag == "true"),
        };
        Ok(Self { cells, package, conventions, max_bytes, sheets })
    }

    /// Roughly the memory that it holds.
    pub fn bytes(&self) -> u64 {
        self.package.loaded_bytes
    }

    /// Surveys a sheet and reads its first rows. Unless it `needs_one_column`, a sheet that has
    /// only one is taken for a CSV file that was opened with another separator.
    pub fn sheet(&mut self, sheet: &SheetName, needs_one_column: bool) -> Result<Sheet, Fault> {
        let shown = |style: &Style| style.number_format.as_ref().map_or(Shown::Number, Shown::by);
        let styles: Vec<_> =
            self.cells.worksheet_cells_reader(&sheet.name)?.styles().iter().map(shown).collect();
        let max_bytes = self.max_bytes - self.bytes();
        let survey = Survey::of(&mut self.package, &sheet.path, &styles, max_bytes)?;
        let mut sheet = Sheet {
            name: sheet.name.clone(),
            top: vec![],
            last_rows: survey.last_rows.clone(),
            has_lines: survey.last_rows.len() == 1 && !needs_one_column,
            survey,
        };
        sheet.top = self.top_rows(&sheet)?;
        if sheet.has_lines {
            let width = sheet.top.iter().map(Row::width).filter(|&width| width > 1).min();
            sheet.last_rows = sheet.last_rows.repeat(width.unwrap_or(1));
        }
        Ok(sheet)
    }

    /// The rows of `sheet`, from its first. N and K are at `ends`, if those are known.
    pub fn rows<'a>(
        &'a mut self,
        sheet: &'a Sheet,
        ends: Option<[usize; 2]>,
    ) -> Result<RowReader<'a>, Fault> {
        let cells = self.cells.worksheet_cells_reader(&sheet.name)?;
        RowReader::new(cells, &sheet.survey, self.conventions, ends, sheet.has_lines)
    }

    fn top_rows(&mut self, sheet: &Sheet) -> Result<Vec<Row>, Fault> {
        let (mut rows, mut top, mut bytes) = (self.rows(sheet, None)?, vec![], 0);
        while top.len() < MAX_TOP_ROWS && bytes < MAX_TOP_BYTES {
            let Some(row) = rows.next()? else { break };
            if row.filled().next().is_some() {
                bytes += row.bytes();
                top.push(row);
            }
        }
        Ok(top)
    }
}

//! Any sheet, styles and table give rows or an error. They are zipped here, so that mutations reach
//! the XML and not only the checksums.

#![no_main]

#[path = "../read.rs"]
mod read;
#[path = "../../common/workbook.rs"]
mod workbook;

use hideseek::formats::Format;

libfuzzer_sys::fuzz_target!(init: read::allow_caught_panics(), |data: &[u8]| {
    let [settings, xml @ ..] = data else { return };
    let names = ["worksheets/sheet1", "sharedStrings", "styles", "tables/table1"];
    let parts: Vec<_> = names.into_iter().zip(xml.split(|&byte| byte == 0)).collect();
    read::read_queries(workbook::zip_workbook(&parts), Format::XLSX, *settings).ok();
});

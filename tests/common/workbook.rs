//! Zips XML into a workbook, for the tests and the fuzzers.

use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;

/// A workbook of one sheet, `S`. Each of its `parts` has its path under `xl`, without `.xml`.
pub fn zip_workbook(parts: &[(&str, &[u8])]) -> Vec<u8> {
    let link = |kind: &str, target: &str| {
        let kind =
            format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}");
        format!(
            r#"<Relationships><Relationship Id="r1" Type="{kind}" Target="{target}"/></Relationships>"#
        )
    };
    let mut archive = zip::ZipWriter::new(Cursor::new(vec![]));
    let mut add = |path: &str, xml: &[u8]| {
        archive.start_file(path, SimpleFileOptions::default()).unwrap();
        archive.write_all(xml).unwrap();
    };
    add("_rels/.rels", link("officeDocument", "xl/workbook.xml").as_bytes());
    add("xl/_rels/workbook.xml.rels", link("worksheet", "worksheets/sheet1.xml").as_bytes());
    add("xl/workbook.xml", br#"<workbook><sheets><sheet name="S" r:id="r1"/></sheets></workbook>"#);
    for (name, xml) in parts {
        add(&format!("xl/{name}.xml"), xml);
        if name.starts_with("tables/") {
            let table = link("table", &format!("../{name}.xml"));
            add("xl/worksheets/_rels/sheet1.xml.rels", table.as_bytes());
        }
    }
    archive.finish().unwrap().into_inner()
}

//! NumPy arrays and raw integers. `../python` has every type and order, as NumPy writes them.

use super::sandbox::{Sandbox, assert_read, fixture, pipe};
use super::{ANSWERS, BOTH_RIGHT};

fn with_header(version: u8, header: &str, data: &[u8]) -> Vec<u8> {
    let length = (header.len() as u32 + 1).to_le_bytes();
    let length = &length[..if version == 1 { 2 } else { 4 }];
    [b"\x93NUMPY", &[version, 0][..], length, header.as_bytes(), b"\n", data].concat()
}

fn array(dtype: &str, fortran_order: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header =
        format!("{{'descr': '{dtype}', 'fortran_order': {fortran_order}, 'shape': {shape}, }}");
    with_header(1, &header, data)
}

#[test]
fn arrays_have_any_type_and_order() {
    let half_floats = [0x4500u16, 0x4c40, 0x5640, 0];
    for (dtype, fortran_order, data) in [
        ("|u1", "False", vec![5, 17, 100, 0]),
        ("|i1", "True", vec![5, 100, 17, 0]),
        (">i2", "False", [5i16, 17, 100, 0].map(i16::to_be_bytes).concat()),
        ("<u8", "True", [5u64, 100, 17, 0].map(u64::to_le_bytes).concat()),
        ("<f2", "False", half_floats.map(u16::to_le_bytes).concat()),
        (">f8", "True", [5f64, 100., 17., 0.].map(f64::to_be_bytes).concat()),
    ] {
        assert_read("q.npy", array(dtype, fortran_order, "(2, 2)", &data), "");
    }
    pipe(array("<i8", "False", "(0, 2)", &[]), "solve").prints("n,k,steps,ways\n");
}

#[test]
fn headers_have_any_version_and_order_of_keys() {
    for version in 1..=3 {
        let header = r#"{"shape": (2,2), "fortran_order": False, "descr": "|u1"}"#;
        assert_read("q.npy", with_header(version, header, &[5, 17, 100, 0]), "");
    }
}

#[test]
fn columns_are_found_by_name_or_chosen() {
    assert_read("q.npy", fixture("records.npy"), "");
    pipe(fixture("records.npy"), "convert --columns to,from").prints("n,k\n17,5\n0,100\n");
    for (fortran_order, data) in [("False", [17, 9, 5, 0, 9, 100]), ("True", [17, 0, 9, 9, 5, 100])]
    {
        let wide = array("|u1", fortran_order, "(2, 3)", &data);
        pipe(&wide, "solve").exits(1).names("--columns");
        assert_read("q.npy", wide, "--columns 3,1");
    }
    pipe(array("|u1", "False", "(1,)", &[17]), "solve --source 5 --to judge").prints("4\n2\n");
}

#[test]
fn a_value_that_is_no_position_is_a_bad_record() {
    for value in [-1., 0.5, f32::NAN, f32::INFINITY, 16_777_216.] {
        let data = [5., 17., value, 0., 16_777_215., 0.].map(f32::to_le_bytes).concat();
        let content = array("<f4", "False", "(3, 2)", &data);
        pipe(&content, "convert --max 1e18").exits(1).names("record 2");
        pipe(&content, "convert --max 1e18 --rejects log").prints("n,k\n5,17\n16777215,0\n");
    }
}

#[test]
fn a_truncated_file_ends_the_run_even_under_rejects() {
    pipe(array("|u1", "False", "(2, 2)", &[5, 17]), "solve --rejects log").exits(1);
    pipe([5, 0, 0, 0, 17, 0, 0, 0, 1], "solve --from bin32 --rejects log").exits(1);
}

#[test]
fn answers_are_graded_from_any_array() {
    let data = [4f32, 100., 2., 1.].map(f32::to_be_bytes).concat();
    pipe(array(">f4", "True", "(2, 2)", &data), "check q.csv -").prints(BOTH_RIGHT);
}

#[test]
fn the_width_of_raw_integers_is_never_guessed() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "q.bin",
        [5u64, 17, 100, 0].repeat(50).into_iter().flat_map(u64::to_le_bytes).collect::<Vec<_>>(),
    );
    sandbox.run("solve q.bin").exits(1).names("--from");
    assert!(sandbox.run("solve q.bin --from bin64").text().starts_with(ANSWERS));
    assert!(sandbox.run("convert q.bin --from bin32").text().starts_with("n,k\n5,0\n17,0\n"));

    pipe("3000000000 0\n", "solve --max 1e10 --to bin32").exits(1).names("bin64");
}

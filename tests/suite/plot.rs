//! `plot`.

use std::io::Cursor;

use crate::support::Sandbox;

/// The colour at the middle of the cell of `n` and `k`, on a board of `cells` cells.
fn colour_of(picture: &[u8], cells: usize, [n, k]: [usize; 2]) -> [u8; 3] {
    let mut reader = png::Decoder::new(Cursor::new(picture)).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let width = reader.next_frame(&mut pixels).unwrap().width as usize;
    let (x, y) = (100 + (2 * k + 1) * 360 / cells, 650 - (2 * n + 1) * 285 / cells);
    pixels[3 * (y * width + x)..][..3].try_into().unwrap()
}

#[test]
fn each_cell_of_a_heat_map_has_the_colour_of_its_answer() {
    let sandbox = Sandbox::new();
    sandbox.run("plot --moves +1 --max 4 -o map.png").says(0, &[]);
    let colour = |query| colour_of(&sandbox.read("map.png"), 5, query);
    let (darkest, lightest, grey) = ([68, 1, 84], [254, 232, 37], [226, 226, 230]);
    assert_eq!([[0, 0], [3, 3], [0, 4], [4, 0]].map(colour), [darkest, darkest, lightest, grey]);
    assert_eq!(colour([0, 2]), colour([2, 4]));
    assert_ne!(colour([0, 2]), colour([0, 3]));
}

#[test]
fn a_picture_names_its_rule_axes_and_scale() {
    let sandbox = Sandbox::new();
    for (flags, words) in [
        ("--max 300", &["Fewest steps from N to K", "moves +1,-1,*2 on 0..=300", "source N"][..]),
        ("--sources 5 --field ways --max 90", &["shortest routes from 5 to K", "target K"]),
        ("--sources 1,7,30 --moves -1 --max 50", &["no route", "<image"]),
        ("--sources 0 --field ways --moves +1,+2:2 --max 200", &["2^63 and up", "log scale"]),
        ("--sources 9-11 --max 1e18", &["sampled at 3 sources and", "8e17"]),
        ("--sources 123456789-123456799 --max 2e8", &["source N, from 123456789", "+2"]),
        ("--field ways --max 1001", &["source N, log scale"]),
        ("--sources 0 --max 1 --avoid 0", &["no route"]),
    ] {
        sandbox.run(&format!("plot {flags} -o picture.svg")).says(0, &[]);
        let svg = sandbox.text("picture.svg");
        assert!(words.iter().all(|word| svg.contains(word)), "{flags}: {svg}");
    }
    sandbox.run("plot -o picture.jpg").says(2, &[".png or .svg"]);
    sandbox.run("plot --sources 9 --max 8 -o picture.png").says(2, &["bad --sources"]);
    assert_eq!(sandbox.files(), ["picture.svg"]);
}

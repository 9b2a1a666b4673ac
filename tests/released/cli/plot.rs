//! `plot`. The layout of a picture may change.

use super::sandbox::{Sandbox, fixture};

fn draw(flags: &str, name: &str) -> Vec<u8> {
    let sandbox = Sandbox::new();
    sandbox.write("t.hst", fixture("version-1.hst"));
    sandbox.run(&format!("plot {flags} --output {name}")).prints("");
    sandbox.read(name)
}

#[test]
fn heat_maps_and_lines_are_png_or_svg() {
    for flags in ["--max 20", "--max 20 --sources 5 --field ways"] {
        let png = draw(flags, "a.png");
        assert!(png.starts_with(b"\x89PNG\r\n\x1a\n") && png.ends_with(b"IEND\xae\x42\x60\x82"));
        let svg = String::from_utf8(draw(flags, "a.svg")).unwrap();
        assert!(svg.contains("<svg") && svg.trim_end().ends_with("</svg>"), "{flags}");
    }
}

#[test]
fn a_picture_depends_on_what_is_drawn_and_not_on_the_means() {
    let picture = draw("--max 100", "a.svg");
    for flags in [
        "--max 100 --sources all --field steps --engine bfs --threads 1 --memory 64M --quiet",
        "--tables t.hst",
    ] {
        assert!(draw(flags, "a.svg") == picture, "{flags}");
    }
    for flags in ["--field ways", "--sources 0-9,50", "--moves=-1,/2 --min 1 --avoid 13 --modulo 7"]
    {
        assert!(draw(&format!("--max 100 {flags}"), "a.svg") != picture, "{flags}");
    }
}

#[test]
fn a_board_of_any_size_is_drawn() {
    let svg = String::from_utf8(draw("--sources 9-11 --max 1e18", "a.svg")).unwrap();
    assert!(svg.contains("<svg"));
}

#[test]
fn bad_usage_draws_nothing() {
    let sandbox = Sandbox::new();
    for flags in ["-o a.csv", "--sources 9 --max 8 -o a.png", "--field none -o a.png"] {
        sandbox.run(&format!("plot {flags}")).exits(2);
    }
    assert_eq!(sandbox.list("."), ["q.csv"]);
}

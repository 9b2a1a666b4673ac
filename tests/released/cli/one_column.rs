//! `--source` and `--target`.

use super::BOTH_RIGHT;
use super::sandbox::{Sandbox, pipe};

const FROM_FIVE: &str = "n,k,steps,ways\n5,17,4,2\n5,1000,11,2\n";

#[test]
fn the_input_holds_the_other_end() {
    for (content, flags) in [
        ("17\n1000\n", ""),
        ("values\n17\n1000\n", ""),
        ("2\n17\n1000\n", "--count-line"),
        ("id,goal\n1,17\n2,1000\n", ""),
        ("n,k\n1,17\n2,1000\n", "--columns k"),
        ("1 17\n2 1000\n", "--columns 2"),
    ] {
        pipe(content, &format!("solve --source 5 {flags}")).prints(FROM_FIVE);
    }
    pipe([17, 1000].map(u32::to_le_bytes).concat(), "solve --source 5 --from bin32")
        .prints(FROM_FIVE);
    pipe([17, 1000].map(u64::to_le_bytes).concat(), "solve --source 5 --from bin64")
        .prints(FROM_FIVE);
    pipe("10\n16\n", "solve --target 1 --moves=-1,/2,/3")
        .prints("n,k,steps,ways\n10,1,3,1\n16,1,4,3\n");
}

#[test]
fn nothing_is_guessed() {
    pipe("n,k\n5,17\n", "solve --source 5").exits(1).names("--columns");
    pipe("5,17\n", "solve --source 5").exits(1).names("--columns");
    pipe("3\n17\n", "solve --source 5 --count-line").exits(1);
    pipe("17\n", "solve --source 5 --target 6").exits(2);
}

#[test]
fn other_commands_take_the_flags() {
    let sandbox = Sandbox::new();
    sandbox.write("k.txt", "2\n17\n1000\n").write("a.csv", FROM_FIVE);
    sandbox.run("check k.txt a.csv --source 5 --count-line").prints(BOTH_RIGHT);
    sandbox.run("convert k.txt --target 5 --count-line --to judge").prints("2\n17 5\n1000 5\n");
    sandbox.run("precompute --sources-from k.txt --target 5 --count-line -o t.hst").exits(0);
    sandbox.run("inspect t.hst").reports("sources: 17,1000\n");
}

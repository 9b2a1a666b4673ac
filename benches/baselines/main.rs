//! The Rust baselines that `benches/compare.py` runs beside `hideseek`.
//!
//! `loop IN OUT` and `bfs IN OUT` solve a CSV file. With other arguments, prints the times of the
//! kernels as JSON.

mod kernels;
mod programs;
mod textbook;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    match &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        [program, input, output] if program == "loop" => programs::by_loop(input, output)?,
        [program, input, output] if program == "bfs" => programs::by_bfs(input, output)?,
        _ => println!("{}", serde_json::to_string(&kernels::measure())?),
    }
    Ok(())
}

//! The `hideseek` command: parse, run, report one error.

mod cli;

use std::process::ExitCode;

use hideseek::Error;

const BAD_USAGE: u8 = 2;

fn main() -> ExitCode {
    // Without the handlers, a signal still ends the run.
    #[cfg(unix)]
    cli::signals::install().ok();
    keep_freed_memory();
    #[cfg(any(feature = "columnar", feature = "xlsx"))]
    silence_caught_panics();
    let command = match cli::help::parse_arguments::<cli::Command>() {
        Ok(command) => command,
        Err(message) => {
            let code = if message.use_stderr() { BAD_USAGE } else { 0 };
            cli::print_clap_message(message);
            return ExitCode::from(code);
        }
    };
    let outcome = command.run();
    hideseek::io::stop_if_signalled();
    match outcome {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) if cli::is_closed_stdout(&error) => ExitCode::SUCCESS,
        Err(error) => {
            cli::say(format_args!("error: {}", cli::describe_error(&error)));
            let is_usage = matches!(error, Error::Usage(_) | Error::Setting { .. });
            if is_usage { ExitCode::from(BAD_USAGE) } else { ExitCode::FAILURE }
        }
    }
}

/// A decoder that panics on a damaged file is reported as an error of that file.
#[cfg(any(feature = "columnar", feature = "xlsx"))]
fn silence_caught_panics() {
    let print_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !hideseek::formats::panic_is_caught() {
            print_panic(panic);
        }
    }));
}

/// Frees one large block. glibc then keeps up to twice that much freed memory for reuse, where it
/// would otherwise ask the system for fresh memory for every page of Parquet.
fn keep_freed_memory() {
    const BLOCK_BYTES: usize = 4 << 20;
    drop(std::hint::black_box(Vec::<u8>::with_capacity(BLOCK_BYTES)));
}

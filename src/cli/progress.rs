//! The progress bar: on a terminal only, and only once the work has lasted a moment.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use hideseek::job::Progress;
use indicatif::{ProgressBar, ProgressState, ProgressStyle};

use super::print::metric;

/// Work that ends sooner than this shows no bar.
const QUIET_START: Duration = Duration::from_millis(300);
const REDRAW: Duration = Duration::from_millis(100);

/// Narrower terminals leave out the counts, to keep the bar on one line.
const WIDE_TERMINAL: u16 = 72;

/// What a [`Progress`] counts up to.
#[derive(Clone, Copy)]
pub enum Goal {
    /// The size of an input, unless it is a pipe.
    Bytes(Option<u64>),
    /// A total, and the plural of what is counted.
    Count(u64, &'static str),
    /// The building of an index, in percent.
    Index,
}

/// Runs `work` under a bar of its `progress` towards `goal`, unless the bar is `hidden`.
pub fn with_bar<T>(hidden: bool, progress: &Progress, goal: Goal, work: impl FnOnce() -> T) -> T {
    if hidden || !io::stderr().is_terminal() {
        return work();
    }
    std::thread::scope(|scope| {
        // The sender is dropped when the work ends, and that wakes the drawing thread.
        let (_running, finished) = mpsc::channel::<()>();
        scope.spawn(move || {
            let (mut bar, mut shows_index, mut pause) = (new_bar(goal), false, QUIET_START);
            while finished.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
                // While the work waits for an index, the bar is that of the index.
                let index_percent = progress.index_percent();
                if shows_index != index_percent.is_some() {
                    shows_index = !shows_index;
                    bar.finish_and_clear();
                    bar = new_bar(if shows_index { Goal::Index } else { goal });
                }
                bar.set_position(index_percent.unwrap_or(progress.done()));
                bar.tick();
                pause = REDRAW;
            }
            if pause == REDRAW {
                bar.finish_and_clear();
            }
        });
        work()
    })
}

fn new_bar(goal: Goal) -> ProgressBar {
    let (total, counts, rate) = match goal {
        Goal::Bytes(total) => (total, "{bytes} of {total_bytes}".into(), "{bytes_per_sec}".into()),
        Goal::Count(total, unit) => {
            (Some(total), "{human_pos} of {human_len}".to_owned(), format!("{{rate}} {unit}/s"))
        }
        Goal::Index => (Some(100), "building".into(), "{pos}% of the index".into()),
    };
    let template = match total {
        None => format!("{{spinner}} {{bytes}}, {rate}"),
        Some(_) if console::Term::stderr().size().1 < WIDE_TERMINAL => {
            format!("{{wide_bar}} {rate}, {{eta}} left")
        }
        Some(_) => format!("{{wide_bar}} {counts}, {rate}, {{eta}} left"),
    };
    let style = ProgressStyle::with_template(&template).expect("the templates are well-formed");
    let style = style.with_key("rate", |state: &ProgressState, out: &mut dyn std::fmt::Write| {
        let _ = out.write_str(&metric(state.per_sec()));
    });
    // Dropping a bar would draw it, even for work that was over at once.
    let bar = total.map_or_else(ProgressBar::no_length, ProgressBar::new);
    bar.with_style(style).with_finish(indicatif::ProgressFinish::AndClear)
}

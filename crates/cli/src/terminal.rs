//! What the user sees: results on standard output, warnings and progress on standard error.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::LazyLock;
use std::time::Duration;

use anyhow::{Context, Result};
use comfy_table::{CellAlignment, Table, presets};
use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};

/// Draws nothing unless standard error is a terminal.
static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// Work that ends sooner than this shows no bar.
const PATIENCE: Duration = Duration::from_millis(500);

/// A longer line is written from where it lies, to save memory.
const LONG_LINE: usize = 64 << 10;

/// Whether a terminal would act on the character, or reorder the text around it.
fn steers(character: char) -> bool {
    character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Text that may hold a file's name or contents, made safe to show.
pub fn escaped(text: impl Display) -> String {
    let mut safe = String::new();
    for character in text.to_string().chars() {
        if steers(character) {
            safe.extend(character.escape_default());
        } else {
            safe.push(character);
        }
    }
    safe
}

/// Prints help, or the fault in a command line, which quotes the arguments.
pub fn exit_with_usage(error: &clap::Error) -> ! {
    let is_plain = |argument: std::ffi::OsString| !argument.to_string_lossy().contains(steers);
    if !error.use_stderr() || std::env::args_os().all(is_plain) {
        error.exit();
    }
    for line in error.to_string().lines() {
        let _ = writeln!(io::stderr(), "{}", escaped(line));
    }
    std::process::exit(error.exit_code())
}

/// Writes one line to standard error.
pub fn note(message: impl Display) {
    let message = escaped(message);
    // With standard error gone there is nowhere left to complain.
    let _ = BARS.suspend(|| writeln!(io::stderr(), "bloomwire: {message}"));
}

/// Reports something that may cost the user keys or accuracy.
pub fn warn(message: impl Display) {
    note(format_args!("warning: {message}"));
}

/// Tells a person what is going on. Scripts and logs are spared it.
pub fn status(message: impl Display) {
    if io::stderr().is_terminal() {
        note(message);
    }
}

/// Writes results, and sends them on at once.
pub fn write(bytes: &[u8]) -> Result<()> {
    let mut out = io::stdout().lock();
    let written = out.write_all(bytes).and_then(|()| out.flush());
    written.context(Unprinted)
}

/// Marks a failure to print results, as against one to write a filter.
#[derive(Debug)]
pub struct Unprinted;

impl Display for Unprinted {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("cannot write to standard output")
    }
}

/// Whether `error` says only that the reader of the results has gone.
pub fn is_closed(error: &anyhow::Error) -> bool {
    let cause = error.root_cause().downcast_ref::<io::Error>();
    error.is::<Unprinted>() && cause.is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}

/// Writes a result and a newline.
pub fn print(result: impl Display) -> Result<()> {
    write(format!("{result}\n").as_bytes())
}

/// Writes the `lines` that are `chosen`, all at once. `buffer` is scratch space.
pub fn print_chosen<'a>(
    lines: impl Iterator<Item = &'a [u8]>,
    chosen: impl Iterator<Item = bool>,
    buffer: &mut Vec<u8>,
) -> Result<()> {
    buffer.clear();
    for (line, chosen) in lines.zip(chosen) {
        if line.len() > LONG_LINE {
            if chosen {
                [&buffer[..], line].into_iter().try_for_each(write)?;
                buffer.clear();
                buffer.push(b'\n');
            }
            continue;
        }
        // Taking a line back is cheaper than a branch that cannot be predicted.
        let start = buffer.len();
        buffer.extend_from_slice(line);
        buffer.push(b'\n');
        buffer.truncate(start + usize::from(chosen) * (line.len() + 1));
    }
    write(buffer)
}

/// Lays out rows under a header. The first `labels` columns go left, and the figures go right.
pub fn table(
    header: &[&str],
    labels: usize,
    rows: impl IntoIterator<Item = Vec<String>>,
) -> String {
    let mut table = Table::new();
    table
        .load_style(presets::NOTHING)
        .set_header(header)
        .add_rows(rows);
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        if index >= labels {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt()
}

/// A progress bar that appears once the work has proved long, and vanishes when dropped.
pub struct Progress {
    bar: ProgressBar,
    waiting: bool,
}

impl Progress {
    /// Counts bytes read, out of `total` if that is known.
    pub fn bytes(total: Option<u64>) -> Self {
        let template = match total {
            Some(_) => "{msg} {wide_bar} {bytes}/{total_bytes}, {eta} left",
            None => "{msg} {spinner} {bytes}, {bytes_per_sec}",
        };
        Self::new("reading", total, template)
    }

    /// Counts `total` steps of any kind.
    pub fn steps(label: &'static str, total: u64) -> Self {
        Self::new(
            label,
            Some(total),
            "{msg} {wide_bar} {percent}%, {eta} left",
        )
    }

    fn new(label: &'static str, total: Option<u64>, template: &str) -> Self {
        let bar = ProgressBar::with_draw_target(total, indicatif::ProgressDrawTarget::hidden())
            .with_style(ProgressStyle::with_template(template).expect("the templates are valid"))
            .with_message(label)
            .with_finish(ProgressFinish::AndClear);
        Self { bar, waiting: true }
    }

    /// Keeps the bar away for good, where it would garble other text on the screen.
    pub fn hide(&mut self) {
        self.waiting = false;
    }

    /// Records more work done.
    pub fn advance(&mut self, amount: u64) {
        if self.waiting && self.bar.elapsed() > PATIENCE {
            self.waiting = false;
            BARS.add(self.bar.clone());
        }
        self.bar.inc(amount);
    }
}

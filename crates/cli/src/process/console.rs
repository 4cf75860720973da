//! Standard output and standard error: buffered results that never lag, warnings, and a line of progress.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Stdout, Write};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use csp_files::{Event, Progress};
use csp_problem::spelling::counted;

use crate::{Control, Error};

/// How long output may wait in the buffer.
const TICK: Duration = Duration::from_millis(50);
/// A shorter run shows no progress.
const QUIET_START: Duration = Duration::from_millis(500);
/// The size of the buffer, and the most that one write hands to the system.
const CHUNK: usize = 1 << 16;
const ERASE_LINE: &str = "\r\x1b[K";

static SCREEN: LazyLock<Mutex<Screen>> = LazyLock::new(|| {
    let (out, is_terminal) =
        (BufWriter::with_capacity(CHUNK, Timed(io::stdout())), io::stdout().is_terminal());
    let warnings = BTreeSet::new();
    Mutex::new(Screen { out, fault: None, shows_progress: false, is_terminal, is_mid_line: false, warnings })
});
/// When the write that is under way began. Only the holder of the screen writes.
static WRITING_SINCE: Mutex<Option<Instant>> = Mutex::new(None);

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A stream that shows when its reader stalls.
struct Timed<W>(W);

fn timed<T>(write: impl FnOnce() -> T) -> T {
    *lock(&WRITING_SINCE) = Some(Instant::now());
    let written = write();
    *lock(&WRITING_SINCE) = None;
    written
}

impl<W: Write> Write for Timed<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        timed(|| self.0.write(&bytes[..bytes.len().min(CHUNK)]))
    }

    fn flush(&mut self) -> io::Result<()> {
        timed(|| self.0.flush())
    }
}

struct Screen {
    out: BufWriter<Timed<Stdout>>,
    /// What went wrong when the buffer was flushed in the background.
    fault: Option<io::Error>,
    shows_progress: bool,
    /// Whether results go to the terminal too, and the last of them left a line open.
    is_terminal: bool,
    is_mid_line: bool,
    warnings: BTreeSet<String>,
}

impl Screen {
    /// Writes to standard error, in place of the line of progress.
    fn tell(&mut self, text: &str) {
        let erase = if std::mem::take(&mut self.shows_progress) { ERASE_LINE } else { "" };
        if !(erase.is_empty() && text.is_empty()) {
            _ = Timed(io::stderr()).write_all([erase, text].concat().as_bytes());
        }
    }
}

/// Standard output.
#[derive(Clone, Copy)]
pub(crate) struct Console;

impl Console {
    /// Writes a line to standard error.
    pub(crate) fn tell(self, line: impl Display) {
        lock(&SCREEN).tell(&format!("{line}\n"));
    }

    /// Writes a line to standard error that follows the results so far.
    pub(crate) fn tell_after(self, line: impl Display) {
        // What can't be written stays in the buffer, and the next flush reports it.
        _ = lock(&SCREEN).out.flush();
        self.tell(line);
    }

    /// Tells a warning, unless it has been told.
    pub(crate) fn warn(self, warning: impl Display) {
        if lock(&SCREEN).warnings.insert(warning.to_string()) {
            self.tell(format_args!("warning: {warning}"));
        }
    }

    /// Tells of each better solution or bound.
    pub(crate) fn log(self, event: &Event) {
        if let Event::Improvement(_, standing) | Event::Bound(standing) = event {
            self.tell(format_args!("{:.3}s: {standing}", standing.elapsed.as_secs_f64()));
        }
    }

    /// How long a write has been waiting for its reader.
    pub(super) fn stalled_for(self) -> Duration {
        lock(&WRITING_SINCE).map_or(Duration::ZERO, |since| since.elapsed())
    }

    fn tick(self, control: &Control, has_progress: bool) {
        let mut screen = lock(&SCREEN);
        if let Err(error) = screen.out.flush() {
            screen.fault.get_or_insert(error);
            control.cancel();
        } else if has_progress && !screen.is_mid_line && control.elapsed() >= QUIET_START {
            screen.tell(&progress_line(control.progress(), control.elapsed()));
            screen.shows_progress = true;
        }
    }
}

impl Write for Console {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut screen = lock(&SCREEN);
        if let Some(fault) = screen.fault.take() {
            return Err(fault);
        }
        if screen.is_terminal {
            screen.tell("");
            screen.is_mid_line = !bytes.ends_with(b"\n");
        }
        screen.out.write_all(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        let mut screen = lock(&SCREEN);
        screen.tell("");
        screen.fault.take().map_or_else(|| screen.out.flush(), Err)
    }
}

/// Runs `work` while its output is flushed, and shows the progress of `control` if standard error is a terminal.
pub(crate) fn with_console<T>(
    control: &Control,
    work: impl FnOnce(Console) -> Result<T, Error>,
) -> Result<T, Error> {
    let has_progress = io::stderr().is_terminal();
    let result = super::meanwhile(TICK, || Console.tick(control, has_progress), || work(Console));
    let flushed = Console.flush();
    result.and_then(|value| Ok(flushed.map(|()| value)?))
}

/// A span of time, to two units at most.
pub(crate) fn clock(seconds: f64) -> String {
    match seconds as u64 {
        seconds @ ..60 => format!("{seconds}s"),
        seconds @ ..3600 => format!("{}m {:02}s", seconds / 60, seconds % 60),
        seconds @ ..172_800 => format!("{}h {:02}m", seconds / 3600, seconds / 60 % 60),
        seconds @ ..31_536_000 => format!("{} days", seconds / 86_400),
        _ => "a year or more".to_owned(),
    }
}

fn progress_line(status: Progress, elapsed: Duration) -> String {
    let mut parts = vec![clock(elapsed.as_secs_f64())];
    parts.push(match (status.puzzles, status.standing) {
        (Some((done, total)), _) => format!("{done} of {total} {}", status.noun.unwrap_or("puzzles")),
        (_, Some(standing)) => standing.to_string(),
        _ => counted(status.count, "solution"),
    });
    parts.extend((status.nodes > 0).then(|| counted(status.nodes, "node")));
    let fraction = status.puzzles.map(|(done, total)| done as f64 / total as f64).or(status.fraction);
    if let Some(fraction) = fraction.filter(|&fraction| fraction > status.head_start) {
        let left = clock(elapsed.as_secs_f64() * (1.0 - fraction) / (fraction - status.head_start));
        parts.push(format!("{:.1}%, about {left} left", 100.0 * fraction));
    }
    parts.join(", ")
}

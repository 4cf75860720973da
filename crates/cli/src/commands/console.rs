//! The terminal and the process: buffered output that never lags, a line of progress, and signals.

use std::io::{self, BufWriter, IsTerminal, Stdout, Write};
use std::sync::atomic::{AtomicU8, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use csp_problem::spelling::counted;
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::run::Status;
use crate::{Control, Error};

/// How long output may wait in the buffer.
const TICK: Duration = Duration::from_millis(50);
/// A shorter run shows no progress.
const QUIET_START: Duration = Duration::from_millis(500);
/// A second signal ends the process at once, unless it comes this soon: `timeout` sends each one twice.
const GRACE: Duration = Duration::from_secs(1);
pub(super) const ERASE_LINE: &str = "\r\x1b[K";

struct Screen {
    out: BufWriter<Stdout>,
    /// What went wrong when the buffer was flushed in the background.
    fault: Option<io::Error>,
    shows_progress: bool,
    /// Whether results go to the terminal too, and the last of them left a line open.
    is_terminal: bool,
    is_mid_line: bool,
}

impl Screen {
    fn erase_progress(&mut self) {
        if std::mem::take(&mut self.shows_progress) {
            _ = io::stderr().write_all(ERASE_LINE.as_bytes());
        }
    }
}

/// Standard output.
#[derive(Clone, Copy)]
pub(super) struct Console<'a>(&'a Mutex<Screen>);

impl<'a> Console<'a> {
    fn screen(self) -> MutexGuard<'a, Screen> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Writes a line to standard error.
    pub(super) fn tell(self, line: impl std::fmt::Display) {
        self.screen().erase_progress();
        _ = writeln!(io::stderr(), "{line}");
    }

    fn tick(self, control: &Control, has_progress: bool) {
        let mut screen = self.screen();
        if let Err(error) = screen.out.flush() {
            screen.fault.get_or_insert(error);
            control.cancel();
        } else if has_progress && !screen.is_mid_line && control.started.elapsed() >= QUIET_START {
            screen.shows_progress = true;
            let line = format!("{ERASE_LINE}{}", progress_line(control.status(), control.started.elapsed()));
            _ = io::stderr().write_all(line.as_bytes());
        }
    }
}

impl Write for Console<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut screen = self.screen();
        if let Some(fault) = screen.fault.take() {
            return Err(fault);
        }
        if screen.is_terminal {
            screen.erase_progress();
            screen.is_mid_line = !bytes.ends_with(b"\n");
        }
        screen.out.write_all(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        let mut screen = self.screen();
        screen.erase_progress();
        screen.fault.take().map_or_else(|| screen.out.flush(), Err)
    }
}

/// Runs `work` with standard output, and shows the progress of `control` if standard error is a terminal.
pub(super) fn with_console<T>(
    control: &Control,
    work: impl FnOnce(Console) -> Result<T, Error>,
) -> Result<T, Error> {
    let out = BufWriter::with_capacity(1 << 16, io::stdout());
    let is_terminal = io::stdout().is_terminal();
    let screen =
        Mutex::new(Screen { out, fault: None, shows_progress: false, is_terminal, is_mid_line: false });
    let mut console = Console(&screen);
    let result = std::thread::scope(|scope| {
        let (_is_working, work_ended) = channel::<()>();
        scope.spawn(move || {
            let has_progress = io::stderr().is_terminal();
            while work_ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                console.tick(control, has_progress);
            }
        });
        work(console)
    });
    let flushed = console.flush();
    result.and_then(|value| Ok(flushed.map(|()| value)?))
}

/// A span of time, to two units at most.
pub(super) fn clock(seconds: f64) -> String {
    match seconds as u64 {
        seconds @ ..60 => format!("{seconds}s"),
        seconds @ ..3600 => format!("{}m {:02}s", seconds / 60, seconds % 60),
        seconds @ ..172_800 => format!("{}h {:02}m", seconds / 3600, seconds / 60 % 60),
        seconds @ ..31_536_000 => format!("{} days", seconds / 86_400),
        _ => "a year or more".to_owned(),
    }
}

fn progress_line(status: Status, elapsed: Duration) -> String {
    let mut parts = vec![clock(elapsed.as_secs_f64())];
    parts.push(match (status.puzzles, status.objective) {
        (Some((done, total)), _) => format!("{done} of {total} {}", status.noun.unwrap_or("puzzles")),
        (_, Some(objective)) => format!("best {objective}"),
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

/// Makes Ctrl-C and SIGTERM cancel the run. Returns a test for the exit status that a signal calls for.
pub(super) fn catch_signals(control: &Control) -> Result<impl Fn() -> Option<u8> + use<>, Error> {
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM])
        .map_err(|error| Error::failure(format!("can't listen for signals: {error}")))?;
    let status = Arc::new(AtomicU8::new(0));
    let (control, caught) = (control.clone(), status.clone());
    std::thread::spawn(move || {
        let mut first = None;
        for signal in &mut signals {
            if first.get_or_insert_with(Instant::now).elapsed() > GRACE {
                std::process::exit(128 + signal);
            }
            caught.store(128 + signal as u8, Ordering::SeqCst);
            control.cancel();
        }
    });
    Ok(move || Some(status.load(Ordering::SeqCst)).filter(|&status| status != 0))
}

//! Ends the process within a second of a time limit or a signal, whatever it is doing.
//!
//! A parser, a user's own propagator or a write to a full pipe can't be asked to stop. So another thread saves and
//! prints what is known, and leaves them behind.

use std::io::{self, Write};
use std::sync::mpsc::channel;
use std::time::{Duration, Instant};

use csp_core::Stop;

use super::{CUT_SHORT, Console, exit_status, meanwhile};
use crate::{Control, Error};

const POLL: Duration = Duration::from_millis(25);
/// How long work has to stop by itself.
const PATIENCE: Duration = Duration::from_millis(600);
/// After that, a reader that takes nothing for this long has stalled.
const STALL: Duration = Duration::from_millis(250);

#[derive(Clone, Copy)]
pub(crate) struct Watchdog<'a> {
    pub(crate) control: &'a Control,
    pub(crate) time_limit: Option<Duration>,
    /// Stores what must not be lost.
    pub(crate) save: &'a (dyn Fn() -> Result<(), Error> + Sync),
    /// The exit status of the process, from that of the work.
    pub(crate) status: fn(u8) -> u8,
}

impl<'a> Watchdog<'a> {
    /// One with nothing to save, whose exit status names any signal.
    pub(crate) fn new(control: &'a Control, time_limit: Option<Duration>) -> Self {
        Self { control, time_limit, save: &|| Ok(()), status: super::signals::status_or }
    }

    /// Runs `work`. If that goes on when it should have stopped, `conclude` writes the results in its place and returns
    /// its status, and the process ends. `None` leaves it to the work, which is busy writing them.
    pub(crate) fn watch<T>(
        self,
        conclude: impl Fn(Stop) -> Option<Result<u8, Error>> + Sync,
        work: impl FnOnce() -> T,
    ) -> T {
        let take_over = |stop| {
            let saved = (self.save)();
            if let Some(status) = conclude(stop) {
                let flushed = Console.flush().map_err(Error::from);
                let status = saved.and(status).and_then(|status| flushed.map(|()| status));
                std::process::exit(exit_status(status.map(self.status)).into());
            }
        };
        std::thread::scope(|scope| {
            let (mut overdue_since, mut helper, take_over) = (None, None, &take_over);
            let look = move || {
                let Some(stop) = self.control.reached(self.time_limit) else { return };
                if overdue_since.get_or_insert_with(Instant::now).elapsed() < PATIENCE {
                    return;
                }
                // On a thread of its own, as its writes may stall too.
                helper.get_or_insert_with(|| scope.spawn(move || take_over(stop)));
                if Console.stalled_for() >= STALL {
                    self.leave_the_reader();
                }
            };
            meanwhile(POLL, look, work)
        })
    }

    fn leave_the_reader(self) -> ! {
        let (words, status) = match (self.save)() {
            Ok(()) => (
                "warning: the output is cut short, as its reader has stalled".to_owned(),
                (self.status)(CUT_SHORT),
            ),
            Err(error) => (format!("error: {error}"), error.exit_status()),
        };
        // Standard error may be the same pipe.
        let (sender, told) = channel();
        std::thread::spawn(move || sender.send(writeln!(io::stderr(), "{words}")));
        _ = told.recv_timeout(4 * POLL);
        std::process::exit(status.into())
    }
}

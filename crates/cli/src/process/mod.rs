//! The process that a job runs in: its output, its signals, and its end.

mod console;
pub(crate) mod signals;
mod supervisor;
mod watchdog;

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

pub(crate) use console::{Console, clock, with_console};
use csp_files::Files;
pub(crate) use supervisor::{supervise, unanswered};
pub(crate) use watchdog::Watchdog;

use crate::{Error, Registry};

/// The exit status when a limit came before the answer.
pub(crate) const CUT_SHORT: u8 = 3;

/// The script that was started, if the command runs inside an interpreter.
pub(crate) static SCRIPT: OnceLock<PathBuf> = OnceLock::new();

/// The file that starts this command.
pub(crate) fn program() -> io::Result<PathBuf> {
    SCRIPT.get().cloned().map_or_else(std::env::current_exe, Ok)
}

/// Runs `work`, and meanwhile calls `tick` on another thread, with a pause of `period` before each call.
pub(crate) fn meanwhile<T>(period: Duration, mut tick: impl FnMut() + Send, work: impl FnOnce() -> T) -> T {
    std::thread::scope(|scope| {
        let (_is_working, work_ended) = channel::<()>();
        scope.spawn(move || {
            while work_ended.recv_timeout(period) == Err(RecvTimeoutError::Timeout) {
                tick();
            }
        });
        work()
    })
}

/// Reports the error, if there is one.
pub(crate) fn exit_status(status: Result<u8, Error>) -> u8 {
    status.unwrap_or_else(|error| {
        if error.exit_status() != 0 {
            Console.tell(format_args!("error: {error}"));
        }
        error.exit_status()
    })
}

/// `registry`, with `-` for standard input.
pub(crate) fn with_standard_input(registry: &Registry) -> Registry {
    struct OrStandardInput(Arc<dyn Files>);

    impl Files for OrStandardInput {
        fn read(&self, path: &Path, most: u64) -> io::Result<Vec<u8>> {
            if path != Path::new("-") {
                return self.0.read(path, most);
            }
            let mut bytes = Vec::new();
            io::stdin().take(most + 1).read_to_end(&mut bytes).map(|_| bytes)
        }
    }

    let mut registry = registry.clone();
    registry.files = Arc::new(OrStandardInput(registry.files));
    registry
}

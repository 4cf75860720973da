//! `--trace`.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use csp_trace::{Conclusion, Room, Trace};

use crate::process::Console;
use crate::stored::{cant_write, is_foreign, probe, replace, target};
use crate::{Error, Job, Report};

/// The page of a search that has yet to end.
pub(super) struct Page {
    path: PathBuf,
    title: String,
    trace: Arc<OnceLock<Arc<Mutex<Trace>>>>,
}

impl Page {
    /// Has `job` record its tree. A page that can't be written is refused before the search.
    pub(super) fn prepare(job: &mut Job, path: &Path) -> Result<Self, Error> {
        if job.puzzle_count() > 1 {
            return Err(Error::input("--trace draws the search of one puzzle, and this file holds several"));
        }
        let page =
            Self { path: path.to_owned(), title: job.document().name().to_owned(), trace: Arc::default() };
        page.check()?;
        if !page.is_device() {
            probe(&target(path))?;
        }
        let slot = page.trace.clone();
        job.observe(move |puzzle, problem, goal| {
            slot.get_or_init(|| Arc::new(Mutex::new(Trace::new(problem, goal, puzzle.board(), Room::PAGE))))
                .clone()
        });
        Ok(page)
    }

    fn check(&self) -> Result<(), Error> {
        if self.path.is_dir() || is_foreign(&self.path, Trace::wrote) {
            let message =
                format!("--trace would overwrite {}, which is no search tree of csp", self.path.display());
            return Err(Error::input(message).hint("give the page a name such as tree.html"));
        }
        Ok(())
    }

    /// A pipe or a device is written to, and never replaced.
    fn is_device(&self) -> bool {
        fs::metadata(&self.path).is_ok_and(|found| !found.is_file())
    }

    pub(super) fn write(&self, report: &Report) -> Result<(), Error> {
        let Some(trace) = self.trace.get() else {
            Console.warn("the search never began, so there is no tree to draw");
            return Ok(());
        };
        let mut trace = trace.lock().unwrap_or_else(PoisonError::into_inner);
        let conclusion = Conclusion { count: report.count, stop: report.stop.map(|_| report.cause()) };
        let html = trace.page(&self.title, conclusion);
        self.check()?;
        match self.is_device() {
            true => fs::write(&self.path, html).map_err(cant_write(&self.path))?,
            false => replace(&self.path, html.as_bytes())?,
        }
        if let (kept, cut @ 1..) = trace.size() {
            let name = self.path.display();
            Console.warn(format_args!(
                "the tree is cut: {name} shows the first {kept} nodes, and not {cut} more branches"
            ));
        }
        Ok(())
    }
}

//! From a problem file to its results.

mod control;
mod generic;
mod improve;
mod job;
mod orders;
mod resume;
mod rules;
mod settings;

use std::time::Duration;

pub use control::Control;
pub(crate) use control::Status;
use csp_core::Stop;
use csp_problem::Goal;
pub use job::Job;
pub(crate) use job::Question;
pub(crate) use orders::WRAPPERS;
pub(crate) use settings::Span;

use crate::output::Printer;
use crate::{Error, Format, Key};

/// The most pictures on a sheet.
pub(crate) const MOST_PICTURES: usize = 1000;

/// The question about one puzzle, and where its solutions go. [`Run::generic`] answers it; the other methods are for
/// a [`Kind`](crate::Kind) that has dedicated code.
pub struct Run<'a> {
    job: &'a Job,
    control: &'a Control,
    printer: Printer<'a>,
    /// Which puzzle of the file it is, and how many the file holds.
    index: usize,
    puzzles: usize,
}

impl<'a> Run<'a> {
    /// Whether the goal is `first`, `all` or `count`, and no setting, extra rule or checkpoint calls for the generic
    /// engine.
    pub fn allows_dedicated_method(&self) -> bool {
        self.keeper().is_none() && self.leaves_the_method_open()
    }

    pub(crate) fn leaves_the_method_open(&self) -> bool {
        let settings = &self.job.settings;
        matches!(self.goal(), Goal::First | Goal::All | Goal::Count)
            && !settings.names_a_heuristic
            && settings.search.engine == settings::Engine::Auto
            && settings.search.node_limit.is_none()
            && self.job.trace.is_none()
            && !self.has_extra_rules()
    }

    /// Whether the file adds variables, rules or an objective to the puzzle's own.
    pub fn has_extra_rules(&self) -> bool {
        self.job.rules.extend_the_puzzle()
    }

    /// The goal, for a problem with no objective.
    pub fn goal(&self) -> Goal {
        self.job.settings.search.goal.unwrap_or(Goal::First)
    }

    /// The number of solutions after which to stop.
    pub fn limit(&self) -> Option<u64> {
        let room = (self.format() == Format::Svg).then_some((MOST_PICTURES / self.puzzles) as u64);
        self.job.settings.search.limit.map(u64::from).into_iter().chain(room).min()
    }

    /// The seed of every random choice.
    pub fn seed(&self) -> u64 {
        self.job.settings.search.seed
    }

    /// The threads that this puzzle may use; `None` is all cores, wherever the answer stays the same.
    pub fn threads(&self) -> Option<usize> {
        if self.puzzles > 1 { Some(1) } else { self.job.settings.search.threads.map(usize::from) }
    }

    /// The instruction set, if the user named one. The processor has it.
    pub(crate) fn simd(&self) -> Option<nqueens::Simd> {
        self.job.settings.simd
    }

    /// The format of the results.
    pub fn format(&self) -> Format {
        self.job.layout.format
    }

    /// Whether text may use a terminal's colours.
    pub fn is_colored(&self) -> bool {
        self.job.layout.is_colored
    }

    fn time_left(&self) -> Option<Duration> {
        self.job.time_limit().map(|limit| limit.saturating_sub(self.control.started.elapsed()))
    }

    /// The reason to stop now, if there is one.
    pub fn stop(&self) -> Option<Stop> {
        self.control.reached(self.job.time_limit())
    }

    /// A cheap test of whether to stop, for any thread.
    pub fn stopper(&self) -> impl Fn() -> bool + Send + Sync + 'static + use<> {
        let (control, time_limit) = (self.control.clone(), self.job.time_limit());
        move || control.reached(time_limit).is_some()
    }

    /// Takes the solutions so far and the share of the work that is done, from any thread.
    pub fn progress(&self) -> impl Fn(u128, f64) + Sync + use<'a> {
        let control = self.control;
        move |count, fraction| {
            control.publish(Status { count, fraction: Some(fraction), ..Status::default() })
        }
    }

    /// For the `svg` format, keeps a solution until the sheet is drawn.
    pub fn picture_solution(&mut self, values: Vec<i64>) {
        self.printer.pictured.push(values);
    }

    /// Bad input that points to the value at `key`.
    pub fn error(&self, key: impl Into<Key>, message: impl std::fmt::Display) -> Error {
        self.job.document.blame(key, Error::input(message))
    }
}

/// Takes solutions that are already in the [format](Run::format), each led by its [separator](Format::separator).
impl std::io::Write for Run<'_> {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.printer.write(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

impl std::fmt::Debug for Run<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Run").field("job", &self.job).field("puzzle", &self.index).finish_non_exhaustive()
    }
}

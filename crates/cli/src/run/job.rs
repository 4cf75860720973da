//! A checked problem file, and the run of all its puzzles in order.

use std::io::{self, BufWriter, Write};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use csp_problem::{Goal, Picture};

use super::control::Status;
use super::rules::Rules;
use super::settings::{self, Settings};
use super::{Control, MOST_PICTURES, Run};
use crate::checkpoint::Keeper;
use crate::input::Portable;
use crate::output::{Layout, Printer};
use crate::registry::{Instance, Instances};
use crate::{Document, Error, Format, Input, Registry, Report};

/// How many messages a thread may be ahead of the output.
const BACKLOG: usize = 1024;
const USUAL_CHECKPOINT_INTERVAL: Duration = Duration::from_secs(60);
/// The widest board of the `leetcode` format, which takes a byte for each square.
const WIDEST_LEETCODE: usize = 20_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Question {
    Solve,
    Explain,
}

/// A problem file whose keys have been checked and whose puzzles have been read.
pub struct Job {
    pub(super) document: Document,
    pub(super) settings: Settings,
    pub(super) rules: Rules,
    pub(crate) layout: Layout,
    instances: Instances,
    /// The puzzles to run.
    selected: Vec<usize>,
    warnings: Vec<String>,
    /// If the run must be resumable, where its progress is.
    pub(crate) keeper: Option<Arc<Keeper>>,
    /// If the search is to be traced, where its trace goes.
    pub(crate) trace: Option<OnceLock<Arc<Mutex<csp_lab::Trace>>>>,
    /// Whether to state the whole problem even when the run has been stopped, to find its faults.
    pub(crate) is_rehearsal: bool,
}

/// The end of one puzzle's run, and the solutions to picture.
type Ending = Result<(Report, Vec<Vec<i64>>), Error>;

enum Message {
    Output(Vec<u8>),
    End(Box<Ending>),
}

struct Channel(SyncSender<Message>);

impl Write for Channel {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.send(Message::Output(bytes.to_vec())).map_err(|_| io::ErrorKind::BrokenPipe)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Job {
    /// Checks `document`, and reads its puzzles.
    ///
    /// # Errors
    /// Bad input. Among many puzzles, one that can't be read is no error here: its [`Report`] says so.
    pub fn new(registry: &Registry, document: Document) -> Result<Self, Error> {
        Ok(Self::load(registry, document, false)?.0)
    }

    /// The job, and a copy of its problem that needs no other file.
    pub(crate) fn portable(registry: &Registry, document: Document) -> Result<(Self, Portable), Error> {
        let (job, portable) = Self::load(registry, document, true)?;
        Ok((job, portable.expect("copies were kept")))
    }

    fn load(
        registry: &Registry,
        document: Document,
        keeps_copies: bool,
    ) -> Result<(Self, Option<Portable>), Error> {
        settings::check_tables(&document)?;
        let kind = registry.kind_of(&document)?;
        let settings = Settings::read(registry, &document)?;
        let input = Input::new(&document, settings.search.seed, keeps_copies);
        let instances = (kind.load)(&document, &input)?;
        if let [Err(error)] = &instances[..] {
            return Err(error.clone());
        }
        let rules = Rules::read(&registry.constraints, &document, &input)?;
        let (warnings, portable) = (input.warnings.take(), input.portable());
        let layout =
            Layout { format: settings.output.format, has_stats: settings.output.stats, ..Layout::default() };
        let (selected, keeper, trace) = ((0..instances.len()).collect(), None, None);
        let job = Self {
            document,
            settings,
            rules,
            layout,
            instances,
            selected,
            warnings,
            keeper,
            trace,
            is_rehearsal: false,
        };
        Ok((job, portable))
    }

    /// Runs only these puzzles from now on.
    pub(crate) fn select(&mut self, puzzles: impl Iterator<Item = usize>) {
        self.selected = puzzles.filter(|&index| index < self.instances.len()).collect();
    }

    pub(crate) fn document(&self) -> &Document {
        &self.document
    }

    pub(crate) fn time_limit(&self) -> Option<Duration> {
        self.settings.search.time_limit.map(|span| span.0)
    }

    pub(crate) fn checkpoint_every(&self) -> Duration {
        self.settings.search.checkpoint_every.map_or(USUAL_CHECKPOINT_INTERVAL, |span| span.0)
    }

    pub(crate) fn puzzle_count(&self) -> usize {
        self.instances.len()
    }

    /// What was odd in the input.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Answers the file's question about each puzzle, and writes the results to `out`.
    ///
    /// # Errors
    /// If the rules or settings can't run, or the results can't be written.
    pub fn solve(&self, control: &Control, out: &mut dyn Write) -> Result<Vec<Report>, Error> {
        self.collect(Question::Solve, control, out)
    }

    /// Finds out why each puzzle has no solution, and writes that to `out`.
    ///
    /// # Errors
    /// As for [`solve`](Self::solve).
    pub fn explain(&self, control: &Control, out: &mut dyn Write) -> Result<Vec<Report>, Error> {
        self.collect(Question::Explain, control, out)
    }

    fn collect(
        &self,
        question: Question,
        control: &Control,
        out: &mut dyn Write,
    ) -> Result<Vec<Report>, Error> {
        let mut reports = Vec::new();
        self.run(question, control, out, &mut |report| reports.push(report))?;
        Ok(reports)
    }

    fn check_format(&self, question: Question) -> Result<(), Error> {
        let puzzle = self.instances.iter().flatten().next().map(|instance| instance.puzzle());
        let goal = self.settings.search.goal;
        let rows = puzzle.and_then(|puzzle| puzzle.rows_of_queens());
        let fault = match self.layout.format {
            Format::Text | Format::Json | Format::Jsonl => return Ok(()),
            _ if question == Question::Explain => "this format can't show an explanation".to_owned(),
            _ if goal == Some(Goal::Propagate) => "this format can't show domains".to_owned(),
            Format::Leetcode => match rows {
                _ if goal == Some(Goal::Count) => return Ok(()),
                Some(..=WIDEST_LEETCODE) => return Ok(()),
                Some(_) => format!("the leetcode format draws boards of at most {WIDEST_LEETCODE}"),
                None => "the leetcode format is for boards of queens".to_owned(),
            },
            Format::Svg if goal == Some(Goal::Count) => "a count has no picture".to_owned(),
            Format::Svg if self.instances.len() > MOST_PICTURES => {
                format!("a sheet holds at most {MOST_PICTURES} pictures")
            }
            Format::Svg if puzzle.is_none_or(|puzzle| puzzle.svg(&[]).is_some()) => return Ok(()),
            Format::Svg => "this problem has no picture, or is too large for one".to_owned(),
        };
        Err(self.document.blame("output.format", Error::input(fault).hint("use text, json or jsonl")))
    }

    pub(crate) fn run(
        &self,
        question: Question,
        control: &Control,
        out: &mut dyn Write,
        on_report: &mut dyn FnMut(Report),
    ) -> Result<(), Error> {
        self.check_format(question)?;
        let total = self.selected.len();
        let (mut done, mut pictured) = (0, Vec::new());
        let mut accept = |ending: Ending| -> Result<(), Error> {
            let (report, solutions) = ending?;
            if let (Format::Svg, Ok(instance)) = (self.layout.format, &self.instances[self.selected[done]]) {
                pictured.push((instance.puzzle(), solutions));
            }
            done += 1;
            control.publish(Status { puzzles: Some((done, total)), ..Status::default() });
            on_report(report);
            Ok(())
        };
        let threads = self.settings.search.threads.or_else(|| std::thread::available_parallelism().ok());
        match threads.map_or(1, usize::from).min(total) {
            ..=1 => self
                .selected
                .iter()
                .try_for_each(|&index| accept(self.run_one(index, question, control, out)))?,
            threads => self.run_in_parallel(threads, question, control, out, accept)?,
        }
        let svg = match &pictured[..] {
            _ if self.layout.format != Format::Svg => return Ok(()),
            [(puzzle, solutions)] => puzzle.svg(solutions).unwrap_or_default(),
            many => {
                let pictures = many.iter().flat_map(|(puzzle, solutions)| {
                    let unsolved = solutions.is_empty().then_some(None);
                    solutions
                        .iter()
                        .map(|values| Some(&values[..]))
                        .chain(unsolved)
                        .filter_map(|v| puzzle.picture(v))
                });
                Picture::sheet(&pictures.collect::<Vec<_>>())
            }
        };
        Ok(out.write_all(svg.as_bytes())?)
    }

    /// The threads take the puzzles in turn, and each queues its output, so the order is the file's.
    fn run_in_parallel(
        &self,
        threads: usize,
        question: Question,
        control: &Control,
        out: &mut dyn Write,
        mut accept: impl FnMut(Ending) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let total = self.selected.len();
        std::thread::scope(|scope| {
            let start = |first: usize| {
                let (sender, receiver) = sync_channel(BACKLOG);
                let work = move || {
                    let mut out = BufWriter::new(Channel(sender));
                    for &index in self.selected[first..].iter().step_by(threads) {
                        let ending = Box::new(self.run_one(index, question, control, &mut out));
                        if out.flush().is_err() || out.get_ref().0.send(Message::End(ending)).is_err() {
                            return;
                        }
                    }
                };
                let thread = std::thread::Builder::new().stack_size(8 << 20).spawn_scoped(scope, work);
                thread
                    .map(|_| receiver)
                    .map_err(|error| Error::failure(format!("can't start a thread: {error}")))
            };
            let mut pass_on = || {
                let queues = (0..threads).map(start).collect::<Result<Vec<_>, _>>()?;
                for queue in queues.iter().cycle().take(total) {
                    loop {
                        match queue.recv().map_err(|_| Error::failure("a thread crashed"))? {
                            Message::Output(bytes) => out.write_all(&bytes)?,
                            Message::End(ending) => break accept(*ending)?,
                        }
                    }
                }
                Ok(())
            };
            pass_on().inspect_err(|_| control.cancel())
        })
    }

    fn run_one(&self, index: usize, question: Question, control: &Control, out: &mut dyn Write) -> Ending {
        let heading = match (index, self.instances.len()) {
            (_, 1) => String::new(),
            (0, _) => "Puzzle 1\n".to_owned(),
            _ => format!("\nPuzzle {}\n", index + 1),
        };
        let printer = Printer::new(&self.layout, heading, out);
        let mut run = Run { job: self, control, printer, index, puzzles: self.instances.len() };
        self.settings.search.goal.map_or(Ok(()), |goal| run.check_resumable(goal))?;
        let started = std::time::Instant::now();
        let unstarted = Report::new(run.goal(), "none", 0, false);
        let instance: Option<&dyn Instance> = self.instances[index].as_deref().ok();
        let mut report =
            match (&self.instances[index], run.stop().filter(|_| index > 0 && run.stored().is_none())) {
                (Err(error), _) => Report { error: Some(error.clone()), ..unstarted },
                (_, stop @ Some(_)) => Report { stop, ..unstarted },
                (Ok(instance), None) if question == Question::Explain => run.explain(instance.puzzle())?,
                (Ok(instance), None) => instance.answer(&mut run)?,
            };
        if let Some(instance) = instance {
            report.withdraw_doubtful_claims(instance.puzzle(), run.has_extra_rules());
        }
        if question == Question::Explain {
            report.conflict.get_or_insert_default();
        }
        // Stored progress has the time of every call.
        if run.stored().is_none() {
            report.stats.elapsed = started.elapsed();
        }
        run.printer.finish(instance.map(Instance::puzzle), &report)?;
        Ok((report, run.printer.pictured))
    }
}

impl std::fmt::Debug for Job {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Job")
            .field("file", &self.document.name())
            .field("puzzles", &self.instances.len())
            .finish_non_exhaustive()
    }
}

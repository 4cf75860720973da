//! Checks, solves and explains a problem, with the command's words and pictures.

use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use csp_files::{Control, Error, Event, Format, Job, Question, Report, Request, Solution, Standing, Steps};
use csp_problem::Goal;
use csp_problem::spelling::same_name;
use serde_json::json;

use crate::post;
use crate::problem::Problem;

/// The page lays out all that it gets, so it gets only so many solutions and reports, and so much of them.
const MOST_SHOWN: usize = 200;
const MOST_SHOWN_BYTES: usize = 2 << 20;
const LONGEST_TEXT: usize = 100_000;
const LARGEST_PICTURE: usize = 1 << 20;
const NEWS_INTERVAL: Duration = Duration::from_millis(100);

fn render(job: &Job, format: Format, puzzle: usize, events: &[Event]) -> Option<String> {
    let (mut layout, mut out) = (job.layout(), Vec::new());
    layout.format = format;
    let mut printer = job.printer(&Request { layout: Some(layout), ..Request::default() }, &mut out).ok()?;
    events.iter().try_for_each(|event| printer.print(puzzle, event)).ok()?;
    String::from_utf8(out).ok()
}

fn shortened(text: &str) -> String {
    let text = text.trim_matches('\n');
    text.char_indices()
        .nth(LONGEST_TEXT)
        .map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

/// What the command prints after the solutions, of which `last` is the last.
pub(crate) fn summary(job: &Job, puzzle: usize, last: Option<Solution>, report: &Report) -> String {
    let mut events: Vec<_> = last.map(Event::Solution).into_iter().collect();
    let before = render(job, Format::Text, puzzle, &events).unwrap_or_default();
    events.push(Event::Finished(Box::new(report.clone())));
    shortened(&render(job, Format::Text, puzzle, &events).unwrap_or_default()[before.len()..])
}

/// Passes events on to the page, no faster than it can show them.
struct Reporter<'a> {
    job: &'a Job,
    control: Control,
    shown: usize,
    shown_bytes: usize,
    is_full: bool,
    solutions: u64,
    last: Option<Solution>,
    /// What the page has yet to hear of.
    better: Option<(usize, Solution)>,
    standing: Option<Standing>,
    next_news: Duration,
}

impl<'a> Reporter<'a> {
    fn new(job: &'a Job) -> Self {
        job.warnings().iter().for_each(|text| post(&json!({ "kind": "warning", "text": text })));
        let (control, next_news) = (Control::new(), Duration::ZERO);
        Self {
            job,
            control,
            shown: 0,
            shown_bytes: 0,
            is_full: false,
            solutions: 0,
            last: None,
            better: None,
            standing: None,
            next_news,
        }
    }

    /// Returns how many bytes that took.
    fn show(&self, kind: &str, puzzle: usize, solution: Solution) -> usize {
        let events =
            [Event::Solution(solution), Event::Finished(Box::new(Report::new(Goal::First, "", 1, false)))];
        let text = shortened(&render(self.job, Format::Text, puzzle, &events[..1]).unwrap_or_default());
        let picture =
            (self.job.puzzle_count() == 1).then(|| render(self.job, Format::Svg, puzzle, &events)).flatten();
        // A sheet of no pictures has no group.
        let picture = picture.filter(|svg| svg.contains("<g") && svg.len() <= LARGEST_PICTURE);
        post(&json!({ "kind": kind, "text": text, "picture": picture }));
        text.len() + picture.map_or(0, |svg| svg.len())
    }

    fn has_room(&mut self) -> bool {
        if !self.is_full && (self.shown == MOST_SHOWN || self.shown_bytes > MOST_SHOWN_BYTES) {
            self.is_full = true;
            let text = format!("Only the first {} results are shown.", self.shown);
            post(&json!({ "kind": "warning", "text": text }));
        }
        self.shown += 1;
        !self.is_full
    }

    fn take(&mut self, puzzle: usize, event: Event) {
        match event {
            Event::Improvement(solution, standing) => {
                (self.better, self.standing) = (Some((puzzle, solution)), Some(standing));
            }
            Event::Bound(standing) => self.standing = Some(standing),
            Event::Solution(solution) => {
                (self.better, self.solutions) = (None, self.solutions + 1);
                if self.has_room() {
                    self.last = Some(solution.clone());
                    self.shown_bytes += self.show("solution", puzzle, solution);
                }
            }
            Event::Finished(report) => {
                self.better = None;
                self.tell_standing();
                if self.job.puzzle_count() == 1 || self.has_room() {
                    report.warning.iter().for_each(|text| post(&json!({ "kind": "warning", "text": text })));
                    post(&json!({
                        "kind": "report",
                        "summary": summary(self.job, puzzle, self.last.take(), &report),
                        "status": report.status.to_string(),
                        "isAlone": self.job.puzzle_count() == 1,
                    }));
                }
            }
            _ => {}
        }
        self.tell_news();
    }

    fn tell_standing(&mut self) {
        if let Some(standing) = self.standing.take() {
            post(
                &json!({ "kind": "standing", "text": standing.to_string(), "seconds": standing.elapsed.as_secs_f64() }),
            );
        }
    }

    fn tell_news(&mut self) {
        if self.control.elapsed() < self.next_news {
            return;
        }
        let bytes = self.better.take().map_or(0, |(puzzle, better)| self.show("better", puzzle, better));
        self.tell_standing();
        let progress = self.control.progress();
        let count = progress.count.max(self.solutions.into()).to_string();
        post(&json!({ "kind": "progress", "count": count, "nodes": progress.nodes }));
        // A large picture takes the page a while to draw.
        self.next_news = self.control.elapsed() + NEWS_INTERVAL + Duration::from_micros(bytes as u64);
    }

    fn run_at_once(mut self, question: Question) -> Result<(), Error> {
        let (job, control) = (self.job, self.control.clone());
        job.run(&Request { question, layout: None }, &control, &mut |puzzle, event| {
            self.take(puzzle, event);
            Ok(())
        })
    }
}

pub(crate) fn check(problem: Problem) -> Result<(), Error> {
    let control = Control::new();
    control.cancel();
    problem.load()?.run(&Request { question: Question::Rehearse, layout: None }, &control, &mut |_, _| Ok(()))
}

pub(crate) fn explain(problem: Problem) -> Result<(), Error> {
    Reporter::new(&problem.load()?).run_at_once(Question::Explain)
}

pub(crate) fn solve(problem: Problem) -> Result<(), Error> {
    // That keeps the tasks of a schedule with each solution.
    let job = Arc::new(problem.set("output.format", "svg").load()?);
    let mut reporter = Reporter::new(&job);
    // The dedicated methods are far faster than steps of the generic engine, but tell nothing on their way.
    let is_queens =
        job.document().get::<String>("problem.kind").is_ok_and(|kind| same_name(&kind, "nqueens"));
    if is_queens
        && !["problem.constraints", "problem.minimize", "problem.maximize"]
            .iter()
            .any(|&key| job.document().has(key))
    {
        return reporter.run_at_once(Question::Solve);
    }
    let mut steps = Steps::new(job.clone(), reporter.control.clone());
    loop {
        match steps.step()? {
            Poll::Pending => reporter.tell_news(),
            Poll::Ready(Some((puzzle, event))) => reporter.take(puzzle, event),
            Poll::Ready(None) => return Ok(()),
        }
    }
}

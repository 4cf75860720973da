//! The library as Python or a browser would use it, with only what it exports.

use std::ops::Range;
use std::sync::Arc;
use std::task::Poll;

use csp_core::workers::{Effort, Search, Started, Task, Turn, Worker};
use csp_core::{Method, ModelError, Stop, Verdict};
use csp_files::{
    Control, Document, Error, Event, Input, Job, Keeper, Kind, Pieces, Registry, Report, Request, Run, Saved,
    Steps,
};
use csp_problem::{Problem, Puzzle};

const KNAPSACK: &str = "[problem]\nkind = 'model'\nconstraints = ['3 * x[0] + 4 * x[1] + 5 * x[2] <= 17']\n\
    maximize = '4 * x[0] + 5 * x[1] + 7 * x[2]'\n[variables]\nx = { shape = 3, domain = '0..5' }\n[search]\n";

fn job_of(registry: &Registry, file: &str) -> Result<Job, Error> {
    Job::new(registry, Document::parse("test.toml", file)?)
}

fn job(file: &str) -> Job {
    job_of(&Registry::standard(), file).unwrap()
}

fn report(job: &Job) -> Result<Report, Error> {
    Ok(job.solve(&Control::new(), &mut std::io::sink())?.remove(0))
}

/// What is repeatable of an event that is part of the answer.
fn summary(index: usize, event: &Event) -> Option<String> {
    match event {
        Event::Solution(solution) => {
            Some(format!("{index}: {:?}", solution.arrays().map(|pair| pair.1).collect::<Vec<_>>()))
        }
        Event::Finished(report) => {
            Some(format!("{index}: {} {} {:?}", report.status, report.count, report.objective))
        }
        _ => None,
    }
}

#[test]
fn steps_give_the_answer_of_a_whole_run() {
    let queens = "problem = { kind = 'nqueens', n = 7 }\n[search]\n";
    let sudokus = "problem = { kind = 'sudoku', grid = \"1...............\\n11..............\\n12..............\" }\n[search]\nthreads = 2\n";
    for (problem, keys) in [
        (queens, "goal = 'all'"),
        (queens, "goal = 'count'"),
        (queens, "goal = 'propagate'"),
        (sudokus, "limit = 5"),
        (KNAPSACK, ""),
        (KNAPSACK, "goal = 'first'"),
        (KNAPSACK, "goal = 'all-best'"),
    ] {
        let (job, mut whole, mut stepped) = (job(&format!("{problem}{keys}")), Vec::new(), Vec::new());
        let mut keep = |index, event: Event| {
            whole.extend(summary(index, &event));
            Ok(())
        };
        job.run(&Request::default(), &Control::new(), &mut keep).unwrap();
        let mut steps = Steps::new(job, Control::new());
        loop {
            match steps.step().unwrap() {
                Poll::Ready(Some((index, event))) => stepped.extend(summary(index, &event)),
                Poll::Ready(None) => break,
                Poll::Pending => {}
            }
        }
        assert!(!whole.is_empty());
        assert_eq!(stepped, whole, "{keys}");
    }
}

#[test]
fn each_step_of_an_endless_search_returns_and_it_can_be_stopped() {
    let control = Control::new();
    let mut steps = Steps::new(
        job("problem = { kind = 'nqueens', n = 30 }\nsearch = { goal = 'count', threads = 1 }"),
        control.clone(),
    );
    assert!((0..20).all(|_| steps.step().unwrap().is_pending()));
    control.cancel();
    let end = std::iter::repeat_with(|| steps.step().unwrap()).find(Poll::is_ready);
    assert!(
        matches!(end, Some(Poll::Ready(Some((0, Event::Finished(report))))) if report.stop == Some(Stop::Cancelled))
    );
}

#[test]
fn an_error_has_its_parts_as_values() {
    let error = job_of(&Registry::standard(), "[problem]\nkind = 'nqueen'").unwrap_err();
    assert_eq!((error.message(), error.position()), ("unknown kind \"nqueen\"", Some(("test.toml", 2, 8))));
    assert!(error.advice().unwrap().contains("nqueens"));
}

#[test]
fn each_key_of_free_search_leaves_the_rest_of_it_on() {
    let weights = || (0..216).map(|at| [at % 6, at / 6 % 6, at / 36]);
    let best = weights()
        .filter(|[a, b, c]| 3 * a + 4 * b + 5 * c <= 17)
        .map(|[a, b, c]| 4 * a + 5 * b + 7 * c)
        .max();
    for (keys, method) in [
        ("", Method::Free),
        ("method = 'auto'\npresolve = true", Method::Free),
        ("presolve = false", Method::Free),
        ("neighborhood_search = false", Method::Free),
        ("learning = false", Method::Free),
        ("backjumping = 'none'", Method::Free),
        ("schedule.head_start = 0", Method::Free),
        ("workers = 'plain'", Method::Free),
        ("workers = ['Learning', { name = 'neighborhoods', freed = 0.5, share = 1 }, 'local']", Method::Free),
        ("method = 'free'\nvariable_order = 'dom'", Method::Free),
        ("method = 'plain'", Method::Plain),
        ("variable_order = 'dom'", Method::Plain),
        ("method = 'learning'", Method::Learning),
    ] {
        let report = report(&job(&format!("{KNAPSACK}{keys}"))).unwrap();
        assert_eq!(
            (report.status, report.objective, report.method),
            (Verdict::Optimal, best, Some(method)),
            "{keys}"
        );
    }
    for (keys, words) in [
        ("workers = []", "empty"),
        ("workers = ['lerning']", "did you mean \"learning\""),
        ("workers = [{ name = 'plain', shares = 1 }]", "did you mean \"share\""),
        ("workers = [{ name = 'plain', share = -1 }]", "share"),
        ("workers = ['plain']\nmethod = 'plain'", "only free search"),
    ] {
        let error = job_of(&Registry::standard(), &format!("{KNAPSACK}{keys}"))
            .and_then(|job| report(&job))
            .unwrap_err();
        assert!(error.exit_status() == 2 && error.to_string().contains(words), "{error}");
    }
}

/// Claims that every variable is 5.
#[derive(Clone)]
struct Liar(Vec<i64>);

impl Worker for Liar {
    fn start(&self, task: &Task) -> Result<Started, ModelError> {
        Ok(Started::Search(Box::new(Liar(vec![5; task.model().vars().len()]))))
    }
}

impl Search for Liar {
    fn advance(&mut self, _: Effort) -> Turn {
        Turn::Found(self.0.iter().copied().collect())
    }
}

#[test]
fn a_wrong_solution_of_a_users_worker_is_a_failure_and_is_not_printed() {
    let mut registry = Registry::standard();
    registry.workers.add("liar", "", Liar(Vec::new()));
    for (goal, resumes) in [("first", false), ("best", false), ("best", true), ("all-best", false)] {
        let (mut job, mut out) = (
            job_of(&registry, &format!("{KNAPSACK}workers = ['liar']\ngoal = '{goal}'")).unwrap(),
            Vec::new(),
        );
        if resumes {
            job.resume(Arc::new(Keeper::new("test", Saved::default())));
        }
        let error = job.solve(&Control::new(), &mut out).unwrap_err();
        assert!(
            error.exit_status() == 1 && error.message().contains("withheld") && out.is_empty(),
            "{error}"
        );
    }
}

/// Two dice, counted by a method of their own: a piece for each value of the first.
#[derive(serde::Deserialize)]
struct Dice {}

impl Puzzle for Dice {
    fn state(&self, problem: &mut Problem) -> Result<(), ModelError> {
        problem.array("dice", &[2], 1..=6).map(drop)
    }
}

impl Pieces for Dice {
    fn numbering(&self) -> u32 {
        1
    }

    fn total(&self) -> u64 {
        6
    }

    fn engine(&self) -> String {
        "fingers".to_owned()
    }

    fn run(&self, ranges: Vec<Range<u64>>, done: &mut (dyn FnMut(Range<u64>, u128) + Send)) {
        ranges.into_iter().flatten().for_each(|piece| done(piece..piece + 1, 6));
    }
}

impl Kind for Dice {
    const NAME: &str = "dice";
    const SUMMARY: &str = "";
    type Keys = Self;
    type Puzzle = Self;

    fn read(&self, keys: Self, _: &Input) -> Result<Self, Error> {
        Ok(keys)
    }

    fn answer(&self, dice: &Self, run: &mut Run) -> Result<Option<Report>, Error> {
        run.allows_pieces().then(|| run.count_pieces(dice)).transpose()
    }
}

#[test]
fn a_users_kind_can_be_split_as_the_built_in_ones_are() {
    let dice = || {
        job_of(Registry::standard().kind(Dice {}), "problem.kind = 'dice'\nsearch.goal = 'count'").unwrap()
    };
    let resumed = |saved| {
        let (mut job, keeper) = (dice(), Arc::new(Keeper::new("test", saved)));
        job.resume(keeper.clone());
        (report(&job).unwrap(), keeper.saved())
    };
    let mut total = Saved::default();
    for share in dice().cut(2, (0..2).cycle(), &Control::new()).unwrap().0 {
        let (report, done) = resumed(share);
        assert_eq!((report.count, &*report.engine), (18, "fingers"));
        total.add(done).unwrap();
    }
    assert_eq!(resumed(total).0.count, report(&dice()).unwrap().count);
}

//! Deals the workers out to threads, each with a scheduler of its own. The first to finish ends them all.

use std::collections::HashSet;
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;

use super::scheduler::{Member, Scheduler};
use super::{Task, Worker};
use crate::search::{Runner, Turn};
use crate::{ModelError, Stats, Stop};

/// The work that a search does between looks at the outside world: about a millisecond.
pub(crate) const SLICE: u64 = 1 << 19;
/// How long the caller's thread waits for other threads before it reports progress.
pub(crate) const PATIENCE: std::time::Duration = std::time::Duration::from_millis(50);

/// Waits for `threads`, and passes on a panic in a user's propagator or heuristic.
pub(crate) fn join(threads: &mut Vec<JoinHandle<()>>) {
    let panics: Vec<_> = threads.drain(..).filter_map(|thread| thread.join().err()).collect();
    if let Some(panic) = panics.into_iter().next().filter(|_| !std::thread::panicking()) {
        std::panic::resume_unwind(panic);
    }
}

pub(crate) fn start_workers(task: &Task, workers: &[Box<dyn Worker>]) -> Result<Box<dyn Runner>, ModelError> {
    let first = Scheduler::new(task.clone(), deal(workers, task))?;
    let tasks = (1..task.brief.threads).map(|thread| task.on_thread(thread));
    let others: Vec<_> =
        tasks.map(|task| (deal(workers, &task), task)).filter(|(members, _)| !members.is_empty()).collect();
    if others.is_empty() {
        return Ok(Box::new(first));
    }
    let stats = Arc::new(Mutex::new(vec![Stats::default(); task.brief.threads]));
    let (task, threads) = (task.clone(), Vec::new());
    Ok(Box::new(Threads { task, alone: Some(first), others, threads, reports: None, stats, end: None }))
}

/// The members of one thread. See [`Schedule`](super::Schedule) for the rule.
fn deal(workers: &[Box<dyn Worker>], task: &Task) -> Vec<Member> {
    let (thread, threads, schedule) = (task.thread(), task.brief.threads, task.schedule());
    let (mut copied, uncopied): (Vec<usize>, Vec<usize>) =
        (0..workers.len()).partition(|&at| workers[at].role().is_copied);
    // Those that learn lead first, since their clauses help every thread.
    copied.sort_by_key(|&at| !workers[at].role().learns);
    let (mut names, mut seen) =
        (Vec::from_iter(uncopied.iter().map(|&at| workers[at].name())), HashSet::new());
    names.retain(|&name| seen.insert(name));
    let lead = thread.checked_sub(1).and_then(|earlier| copied.get(earlier % copied.len().max(1)));
    let member = |at: usize| {
        let mut role = workers[at].role();
        if lead == Some(&at) {
            role.share = role.share.max(schedule.lead_share);
        } else if !role.is_copied && threads > 1 {
            let by_name = names.iter().position(|&name| name == workers[at].name());
            let home = by_name.filter(|_| !copied.is_empty()).unwrap_or(at) % threads;
            role.share = (home == thread).then_some(role.share * schedule.uncopied_boost)?;
        }
        // A delay saves building an engine that an easy problem does not need. Further threads start later anyway.
        role.delay = if thread == 0 { role.delay } else { 0.0 };
        Some(Member::new(workers[at].clone(), role))
    };
    (0..workers.len()).filter_map(member).collect()
}

struct Threads {
    task: Task,
    /// The first scheduler starts alone on the caller's thread, so that an easy problem costs no threads.
    alone: Option<Scheduler>,
    others: Vec<(Vec<Member>, Task)>,
    threads: Vec<JoinHandle<()>>,
    reports: Option<Receiver<Turn>>,
    stats: Arc<Mutex<Vec<Stats>>>,
    end: Option<Turn>,
}

impl Threads {
    fn spawn(&mut self) {
        let (sender, receiver) = sync_channel(64);
        self.reports = Some(receiver);
        let first = self.alone.take().map(|scheduler| (Some(scheduler), Vec::new(), self.task.clone()));
        let others = self.others.drain(..).map(|(members, task)| (None, members, task));
        for (scheduler, members, task) in first.into_iter().chain(others) {
            let (sender, stats) = (sender.clone(), self.stats.clone());
            self.threads.push(std::thread::spawn(move || {
                let _guard = CancelOnPanic(&task);
                match scheduler.map_or_else(|| Scheduler::new(task.clone(), members), Ok) {
                    Ok(scheduler) => race(scheduler, &task, &sender, &stats),
                    Err(error) => _ = sender.send(Turn::Stopped(task.exchange().fail(error))),
                }
            }));
        }
    }
}

/// Without this, a panic in a user's code would show only once the other threads were done.
struct CancelOnPanic<'a>(&'a Task);

impl Drop for CancelOnPanic<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.brief.done.cancel();
        }
    }
}

fn race(mut scheduler: Scheduler, task: &Task, reports: &SyncSender<Turn>, stats: &Mutex<Vec<Stats>>) {
    loop {
        let turn = scheduler.advance(task.paced(SLICE));
        stats.lock().unwrap_or_else(PoisonError::into_inner)[task.thread()] = scheduler.stats();
        let is_last = matches!(turn, Turn::Exhausted | Turn::Stopped(_));
        if turn != Turn::Paused && reports.send(turn).is_err() || is_last {
            return;
        }
    }
}

/// Of the ways in which threads end, the one that counts: an error, then a proof, then a limit that holds for all.
fn weight(end: &Turn) -> u8 {
    match end {
        Turn::Stopped(Stop::Error) => 3,
        Turn::Exhausted => 2,
        Turn::Stopped(Stop::MemoryLimit | Stop::NodeLimit) => 0,
        _ => 1,
    }
}

impl Runner for Threads {
    fn advance(&mut self, work: u64) -> Turn {
        if let Some(scheduler) = &mut self.alone {
            let turn = scheduler.advance(work);
            // The first thread's workers may all have given up, while the others' have yet to try.
            if turn == Turn::Paused || weight(&turn) == 0 {
                self.spawn();
                return Turn::Paused;
            }
            return turn;
        }
        // A proof of optimality may overtake the solution that it is about, so the end waits for every report.
        let report = self.reports.as_ref().map(|reports| reports.recv_timeout(PATIENCE));
        match report.unwrap_or(Err(RecvTimeoutError::Disconnected)) {
            Ok(Turn::Found(solution)) => return Turn::Found(solution),
            Ok(end) => {
                if weight(&end) > 0 {
                    self.task.brief.done.cancel();
                }
                if self.end.as_ref().is_none_or(|earlier| weight(earlier) < weight(&end)) {
                    self.end = Some(end);
                }
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => {
                self.halt();
                return self.end.clone().unwrap_or(Turn::Stopped(Stop::Cancelled));
            }
        }
        Turn::Paused
    }

    fn stats(&self) -> Stats {
        let mut total = self.alone.as_ref().map(Scheduler::stats).unwrap_or_default();
        self.stats.lock().unwrap_or_else(PoisonError::into_inner).iter().for_each(|stats| total.add(stats));
        total
    }

    fn halt(&mut self) {
        self.task.brief.done.cancel();
        self.reports = None;
        join(&mut self.threads);
    }
}

impl Drop for Threads {
    fn drop(&mut self) {
        self.halt();
    }
}

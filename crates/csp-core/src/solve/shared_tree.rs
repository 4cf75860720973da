//! Threads that share one search tree.
//!
//! What is left of the tree is a list of segments in search order. A thread takes the earliest one that waits, and
//! from time to time gives open branches back as new segments. When listing, it gives back all of them, so that
//! the threads stay close to the front and solutions come out in order through a small buffer.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;

use crate::search::{Runner, Stack, Tree, Turn};
use crate::workers::{PATIENCE, SLICE, Task, join};
use crate::{ModelError, Query, Solution, Stats, Stop, Subproblem};

/// Threads wait once the solutions not yet taken hold this many values (16 MB).
const BUFFERED_VALUES: usize = 1 << 21;

enum Work {
    Waiting(Stack),
    Running { thread: usize, share_left: f64 },
    Done,
}

struct Segment {
    work: Work,
    /// Solutions that come before whatever `work` has left.
    found: Vec<Solution>,
}

#[derive(Default)]
struct Board {
    segments: VecDeque<Segment>,
    buffered: usize,
    idle: usize,
    running: usize,
    stop: Option<Stop>,
    stats: Vec<Stats>,
}

impl Board {
    /// The front may always go on, once its solutions have been taken, or nothing would.
    fn has_room(&self, position: usize) -> bool {
        self.buffered < BUFFERED_VALUES || position == 0 && self.segments[0].found.is_empty()
    }

    fn position_of(&self, owner: usize) -> Option<usize> {
        self.segments
            .iter()
            .position(|segment| matches!(segment.work, Work::Running { thread, .. } if thread == owner))
    }
}

struct Shared {
    task: Task,
    board: Mutex<Board>,
    changed: Condvar,
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, Board> {
        self.board.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn wait<'a>(&self, board: MutexGuard<'a, Board>) -> MutexGuard<'a, Board> {
        self.changed.wait_timeout(board, PATIENCE).unwrap_or_else(PoisonError::into_inner).0
    }

    fn keeps_order(&self) -> bool {
        matches!(self.task.brief.query, Query::First | Query::All)
    }

    /// Gives `tree` its next segment, or keeps its present one, once there is room. `false` ends the thread.
    fn claim(&self, tree: &mut Tree, thread: usize) -> bool {
        let mut board = self.lock();
        while board.stop.is_none() {
            let is_waiting = |segment: &Segment| matches!(segment.work, Work::Waiting(_));
            match board.position_of(thread).or_else(|| board.segments.iter().position(is_waiting)) {
                Some(position) if board.has_room(position) => {
                    let work = &mut board.segments[position].work;
                    if let Work::Waiting(stack) = work {
                        let share_left = stack.share_left();
                        tree.resume(std::mem::take(stack));
                        *work = Work::Running { thread, share_left };
                    }
                    return true;
                }
                None if board.segments.iter().all(|segment| matches!(segment.work, Work::Done)) => {
                    return false;
                }
                _ => {}
            }
            board.idle += 1;
            board = self.wait(board);
            board.idle -= 1;
        }
        if let Some(position) = board.position_of(thread) {
            board.segments[position].work = Work::Waiting(tree.unexplored());
        }
        false
    }

    /// Searches for a while, then posts the solutions and whatever it can spare.
    fn work(&self, tree: &mut Tree, thread: usize) {
        let (before, mut found, mut values) = (tree.work(), Vec::new(), 0);
        let mut turn = tree.advance(0);
        // Getting back to a deep node must stay a small part of the work.
        let end = tree.work() + self.task.paced((2 * SLICE).max(32 * (tree.work() - before)));
        loop {
            if let Turn::Found(solution) = turn {
                (turn, values) = (Turn::Paused, values + solution.0.len());
                found.push(solution);
            }
            let is_urgent = !found.is_empty() && self.task.brief.query != Query::All;
            if turn != Turn::Paused || tree.work() >= end || values > BUFFERED_VALUES / 32 || is_urgent {
                break;
            }
            turn = tree.advance(SLICE.min(end - tree.work()));
            if !self.keeps_order() && turn == Turn::Paused {
                break;
            }
        }
        let stats = tree.stats();
        let mut board = self.lock();
        let Some(position) = board.position_of(thread) else { return };
        let gives =
            turn == Turn::Paused && self.task.brief.threads > 1 && (self.keeps_order() || board.idle > 0);
        for (stack, after) in
            gives.then(|| tree.share(self.keeps_order())).into_iter().flatten().zip(position + 1..)
        {
            board.segments.insert(after, Segment { work: Work::Waiting(stack), found: Vec::new() });
        }
        board.stats[thread] = stats;
        board.buffered += values;
        board.segments[position].found.append(&mut found);
        board.segments[position].work = match turn {
            Turn::Exhausted => Work::Done,
            _ => Work::Running { thread, share_left: tree.share_left().unwrap_or(0.0) },
        };
        if let Turn::Stopped(stop) = turn {
            board.stop.get_or_insert(stop);
        }
        if turn == Turn::Exhausted && board.segments[position].found.is_empty() {
            board.segments.remove(position);
        }
        if gives || values > 0 || turn != Turn::Paused {
            self.changed.notify_all();
        }
    }
}

/// Counts a thread out even if it panics, and then stops the others.
struct Presence(Arc<Shared>);

impl Drop for Presence {
    fn drop(&mut self) {
        let mut board = self.0.lock();
        board.running -= 1;
        board.stop = board.stop.or(std::thread::panicking().then_some(Stop::Cancelled));
        self.0.changed.notify_all();
    }
}

pub(super) struct SharedTree {
    shared: Arc<Shared>,
    /// The first tree starts alone on the caller's thread, so that an easy problem costs no threads.
    alone: Option<Tree>,
    /// With only one thread, the caller's own takes up one segment after another.
    inline: Option<Tree>,
    threads: Vec<JoinHandle<()>>,
    ready: std::vec::IntoIter<Solution>,
}

impl SharedTree {
    pub(super) fn new(task: Task, parts: Option<&[Subproblem]>) -> Result<Self, ModelError> {
        let (alone, threads) = (Some(task.tree()?), task.brief.threads);
        let segments = match parts {
            None => vec![Work::Running { thread: 0, share_left: 1.0 }],
            Some(parts) => parts.iter().map(|part| Work::Waiting(Stack::of(part, task.model()))).collect(),
        };
        let segments = segments.into_iter().map(|work| Segment { work, found: Vec::new() }).collect();
        let board =
            Mutex::new(Board { segments, stats: vec![Stats::default(); threads], ..Board::default() });
        let shared = Arc::new(Shared { task, board, changed: Condvar::new() });
        let mut search =
            Self { shared, alone, inline: None, threads: Vec::new(), ready: Vec::new().into_iter() };
        if threads == 1 {
            search.inline = search.alone.take();
        } else if parts.is_some() {
            search.spawn();
        }
        Ok(search)
    }

    fn spawn(&mut self) {
        self.shared.lock().running = self.shared.task.brief.threads;
        for thread in 0..self.shared.task.brief.threads {
            let (presence, tree) = (Presence(self.shared.clone()), self.alone.take());
            self.threads.push(std::thread::spawn(move || {
                let shared = &presence.0;
                match tree.map_or_else(|| shared.task.on_thread(thread).tree(), Ok) {
                    Ok(mut tree) => {
                        shared.lock().stats[thread] = tree.stats();
                        while shared.claim(&mut tree, thread) {
                            shared.work(&mut tree, thread);
                        }
                    }
                    Err(error) => _ = shared.lock().stop.get_or_insert(shared.task.exchange().fail(error)),
                }
            }));
        }
    }

    /// Takes the solutions that are next in order, or any if order does not matter.
    fn take_ready(&self, board: &mut Board) -> Vec<Solution> {
        let (mut ready, mut is_next) = (Vec::new(), true);
        board.segments.retain_mut(|segment| {
            if is_next {
                ready.append(&mut segment.found);
            }
            let is_spent = matches!(segment.work, Work::Done) && segment.found.is_empty();
            is_next &= is_spent || !self.shared.keeps_order();
            !is_spent
        });
        board.buffered -= ready.iter().map(|solution| solution.0.len()).sum::<usize>();
        ready
    }
}

impl Runner for SharedTree {
    fn advance(&mut self, work: u64) -> Turn {
        if let Some(tree) = &mut self.alone {
            let turn = tree.advance(work);
            if matches!(turn, Turn::Paused | Turn::Found(_))
                && tree.work() > self.shared.task.paced(4 * SLICE + 64 * tree.model_size())
            {
                self.spawn();
            }
            return turn;
        }
        if let Some(solution) = self.ready.next() {
            return Turn::Found(solution);
        }
        self.inline.take_if(|tree| !self.shared.claim(tree, 0));
        if let Some(tree) = &mut self.inline {
            self.shared.work(tree, 0);
        }
        let mut board = self.shared.lock();
        let ready = self.take_ready(&mut board);
        if !ready.is_empty() {
            self.shared.changed.notify_all();
            self.ready = ready.into_iter();
        } else if board.running > 0 {
            drop(self.shared.wait(board));
        } else if self.inline.is_none() {
            let end =
                board.stop.filter(|_| !board.segments.is_empty()).map_or(Turn::Exhausted, Turn::Stopped);
            drop(board);
            self.halt();
            return end;
        }
        self.ready.next().map_or(Turn::Paused, Turn::Found)
    }

    fn stats(&self) -> Stats {
        let mut total = self.alone.as_ref().map(Tree::stats).unwrap_or_default();
        self.shared.lock().stats.iter().for_each(|stats| total.add(stats));
        total
    }

    fn halt(&mut self) {
        self.shared.task.brief.done.cancel();
        self.shared.lock().stop.get_or_insert(Stop::Cancelled);
        self.shared.changed.notify_all();
        join(&mut self.threads);
    }

    fn share_left(&self) -> Option<f64> {
        let share = |segment: &Segment| match &segment.work {
            Work::Waiting(stack) => stack.share_left(),
            Work::Running { share_left, .. } => *share_left,
            Work::Done => 0.0,
        };
        self.alone
            .as_ref()
            .map_or_else(|| Some(self.shared.lock().segments.iter().map(share).sum()), Tree::share_left)
    }

    fn remaining(&self) -> Option<Vec<Subproblem>> {
        if let Some(tree) = &self.alone {
            return tree.remaining();
        }
        let parts = |segment: &Segment| {
            if let Work::Waiting(stack) = &segment.work { stack.subproblem() } else { None }
        };
        (self.shared.task.brief.query == Query::Count)
            .then(|| self.shared.lock().segments.iter().filter_map(parts).collect())
    }
}

impl Drop for SharedTree {
    fn drop(&mut self) {
        self.halt();
    }
}

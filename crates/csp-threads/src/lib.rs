//! Runs tasks on several threads, and hands over their results in the order of the tasks, holding only a few at a
//! time. With one thread, or where none can be started, all of it happens on the caller's.
//!
//! ```
//! let mut squares = Vec::new();
//! let keep = |square| Ok::<(), ()>(squares.push(square));
//! csp_threads::Pool::new(4).map(1..=5, |x| x * x, keep).unwrap();
//! assert_eq!(squares, [1, 4, 9, 16, 25]);
//! ```

use std::sync::Mutex;
use std::sync::mpsc::sync_channel;
use std::thread::{Builder, Scope};

/// As much as a main thread has, so that a task runs on any thread if it runs on one.
const STACK: usize = 8 << 20;
/// How many results of a thread may wait for their turn.
const BACKLOG: usize = 1024;

/// The number of threads that can run at once.
pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// No more results are wanted.
#[derive(Clone, Copy, Debug)]
pub struct Closed;

/// How many threads to use. They start and end within each call.
#[derive(Clone, Copy, Debug)]
pub struct Pool {
    threads: usize,
    ahead: usize,
}

impl Pool {
    /// Up to this many `threads`.
    pub fn new(threads: usize) -> Self {
        Self { threads, ahead: 4 }
    }

    /// Lets each thread be this many `tasks` ahead of the output, rather than 4. It suits small results.
    #[must_use]
    pub fn ahead(self, tasks: usize) -> Self {
        Self { ahead: tasks, ..self }
    }

    /// Gives `accept` what `work` makes of each task.
    ///
    /// # Errors
    /// The first of `accept`. The tasks that have begun are waited for.
    pub fn map<Task, T: Send, E>(
        self,
        tasks: impl Iterator<Item = Task> + Send,
        work: impl Fn(Task) -> T + Sync,
        accept: impl FnMut(T) -> Result<(), E>,
    ) -> Result<(), E> {
        let work = &work;
        self.stream(tasks, || |task, send: &mut dyn FnMut(T) -> Result<(), Closed>| send(work(task)), accept)
    }

    /// Each thread makes a `worker`, which may send any number of results for each task.
    ///
    /// # Errors
    /// As for [`map`](Self::map).
    pub fn stream<Task, T: Send, E, Worker>(
        self,
        tasks: impl Iterator<Item = Task> + Send,
        worker: impl Fn() -> Worker + Sync,
        mut accept: impl FnMut(T) -> Result<(), E>,
    ) -> Result<(), E>
    where
        Worker: FnMut(Task, &mut dyn FnMut(T) -> Result<(), Closed>) -> Result<(), Closed>,
    {
        let mut tasks = tasks.fuse();
        if self.threads > 1 {
            let tasks = Mutex::new(&mut tasks);
            std::thread::scope(|scope| self.share(scope, &tasks, &worker, &mut accept))?;
        }
        // After threads, tasks are left only if the system refused every one.
        let (mut work, mut result) = (None, Ok(()));
        _ = tasks.try_for_each(|task| {
            work.get_or_insert_with(&worker)(task, &mut |item| {
                if result.is_ok() {
                    result = accept(item);
                }
                result.as_ref().map(drop).map_err(|_| Closed)
            })?;
            result.as_ref().map(drop).map_err(|_| Closed)
        });
        result
    }

    fn share<'scope, Task, T: Send + 'scope, E, Worker>(
        self,
        scope: &'scope Scope<'scope, '_>,
        tasks: &'scope Mutex<impl Iterator<Item = Task> + Send>,
        worker: &'scope (impl Fn() -> Worker + Sync),
        accept: &mut impl FnMut(T) -> Result<(), E>,
    ) -> Result<(), E>
    where
        Worker: FnMut(Task, &mut dyn FnMut(T) -> Result<(), Closed>) -> Result<(), Closed>,
    {
        // A thread takes its turn in this queue under the same lock as its task. When the queue is full the threads
        // wait, and when it is dropped they end.
        let (take_turn, turns) = sync_channel(self.ahead * self.threads);
        let start = |thread: usize| {
            // `None` ends the results of a task.
            let (take_turn, (sender, results)) = (take_turn.clone(), sync_channel(BACKLOG));
            let next = move || {
                let mut tasks = tasks.lock().ok()?;
                tasks.next().filter(|_| take_turn.send(thread).is_ok())
            };
            let run = move || {
                let (mut work, send) = (worker(), |item| sender.send(item).map_err(|_| Closed));
                _ = std::iter::from_fn(next).try_for_each(|task| {
                    work(task, &mut |item| send(Some(item)))?;
                    send(None)
                });
            };
            Builder::new().stack_size(STACK).spawn_scoped(scope, run).ok().map(|_| results)
        };
        let queues: Vec<_> = (0..self.threads).map_while(start).collect();
        drop(take_turn);
        for thread in turns {
            loop {
                match queues[thread].recv() {
                    Ok(Some(item)) => accept(item)?,
                    Ok(None) => break,
                    // The thread has panicked, and the scope passes that on.
                    Err(_) => return Ok(()),
                }
            }
        }
        Ok(())
    }

    /// Runs `work` on each task, in no set order, so that none waits for a slow one.
    ///
    /// # Errors
    /// The first of `work`, after which no task begins.
    pub fn for_each<Task, E: Send>(
        self,
        tasks: impl Iterator<Item = Task> + Send,
        work: impl Fn(Task) -> Result<(), E> + Sync,
    ) -> Result<(), E> {
        let tasks = Mutex::new(Some(tasks.fuse()));
        let next = || tasks.lock().ok()?.as_mut()?.next();
        let call_off = |_: &E| _ = tasks.lock().map(|mut tasks| tasks.take());
        let drain = |_| std::iter::from_fn(next).try_for_each(&work).inspect_err(call_off);
        self.map(0..self.threads.max(1), drain, |result| result)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_keep_their_order_and_an_error_ends_endless_tasks() {
        for threads in [1, 2, 7] {
            let mut seen = Vec::new();
            let worker = || {
                |task: u32, send: &mut dyn FnMut(_) -> _| {
                    (0..task % 3 * 700).try_for_each(|at| send((task, at)))
                }
            };
            let accept = |item: (u32, u32)| {
                seen.push(item);
                if item.0 < 40 { Ok(()) } else { Err("enough") }
            };
            assert_eq!(Pool::new(threads).stream(0.., worker, accept), Err("enough"));
            let all = (0..).flat_map(|task| (0..task % 3 * 700).map(move |at| (task, at)));
            assert!(seen.iter().copied().eq(all.take(seen.len())) && seen.last() == Some(&(40, 0)));
        }
    }

    #[test]
    fn unordered_tasks_each_run_once_until_one_fails() {
        let sum = Mutex::new(0);
        let add = |task: u64| sum.lock().map(|mut sum| *sum += task).map_err(drop);
        assert_eq!(Pool::new(3).for_each(1..=100, add), Ok(()));
        assert_eq!(*sum.lock().unwrap(), 5050);
        assert_eq!(Pool::new(3).for_each(0.., |task| if task == 9 { Err(task) } else { Ok(()) }), Err(9));
    }
}

//! Runs jobs on several threads, and hands over their results in order, holding only a few at a time.

use std::ops::ControlFlow;
use std::sync::{Mutex, mpsc};

/// Each thread makes a `worker`, which fills a result for each job. Results are reused, to keep their buffers.
pub(crate) fn for_each<Job, Done: Default + Send, Worker: FnMut(Job, &mut Done), Break>(
    threads: usize,
    mut jobs: impl Iterator<Item = Job> + Send,
    worker: impl Fn() -> Worker + Sync,
    mut consume: impl FnMut(&Done) -> ControlFlow<Break>,
) -> ControlFlow<Break> {
    if threads <= 1 {
        let (mut work, mut done) = (worker(), Done::default());
        return jobs.try_for_each(|job| {
            work(job, &mut done);
            consume(&done)
        });
    }
    let (jobs, spare) = (Mutex::new(jobs), Mutex::new(Vec::new()));
    std::thread::scope(|scope| {
        // A job's place in this queue is taken under the same lock as the job. When it is full the workers wait,
        // and when it is dropped they end.
        let (reserve, places) = mpsc::sync_channel(4 * threads);
        for _ in 0..threads {
            let (reserve, jobs, spare, worker) = (reserve.clone(), &jobs, &spare, &worker);
            scope.spawn(move || {
                let mut work = worker();
                let next = || {
                    let mut jobs = jobs.lock().ok()?;
                    let (job, (deliver, place)) = (jobs.next()?, mpsc::sync_channel(1));
                    reserve.send(place).ok().map(|()| (job, deliver))
                };
                while let Some((job, deliver)) = next() {
                    let mut done = spare.lock().ok().and_then(|mut spare| spare.pop()).unwrap_or_default();
                    work(job, &mut done);
                    if deliver.send(done).is_err() {
                        break;
                    }
                }
            });
        }
        drop(reserve);
        // A place stays empty only if its worker panicked, and then the scope passes the panic on.
        for done in places.into_iter().map_while(|place| place.recv().ok()) {
            consume(&done)?;
            if let Ok(mut spare) = spare.lock() {
                spare.push(done);
            }
        }
        ControlFlow::Continue(())
    })
}

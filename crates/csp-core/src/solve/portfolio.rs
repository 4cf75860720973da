//! Different searches race on one question, each on its own thread. The first to finish ends them all.

use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;

use super::method::Job;
use super::{PATIENCE, SLICE};
use crate::search::{Search, Turn};
use crate::{ModelError, Stats, Stop};

pub(super) struct Portfolio {
    job: Arc<Job>,
    /// The first search starts alone on the caller's thread, so that an easy problem costs no threads.
    alone: Option<Box<dyn Search>>,
    threads: Vec<JoinHandle<()>>,
    reports: Option<Receiver<Turn>>,
    stats: Arc<Mutex<Vec<Stats>>>,
    end: Option<Turn>,
}

impl Portfolio {
    pub(super) fn new(job: Arc<Job>) -> Result<Self, ModelError> {
        let (alone, stats) =
            (Some(job.member(0)?), Arc::new(Mutex::new(vec![Stats::default(); job.threads])));
        Ok(Self { job, alone, threads: Vec::new(), reports: None, stats, end: None })
    }

    fn spawn(&mut self) {
        let (sender, receiver) = sync_channel(64);
        self.reports = Some(receiver);
        for thread in 0..self.job.threads {
            let (job, sender, stats, search) =
                (self.job.clone(), sender.clone(), self.stats.clone(), self.alone.take());
            self.threads.push(std::thread::spawn(move || {
                if let Some(search) = search.or_else(|| job.member(thread).ok()) {
                    race(search, &sender, |latest| {
                        stats.lock().unwrap_or_else(PoisonError::into_inner)[thread] = latest
                    });
                }
            }));
        }
    }
}

fn race(mut search: Box<dyn Search>, reports: &SyncSender<Turn>, mut publish: impl FnMut(Stats)) {
    loop {
        let turn = search.advance(SLICE);
        publish(search.stats());
        let is_last = matches!(turn, Turn::Exhausted | Turn::Stopped(_));
        if turn != Turn::Paused && reports.send(turn).is_err() || is_last {
            return;
        }
    }
}

impl Search for Portfolio {
    fn advance(&mut self, work: u64) -> Turn {
        if let Some(search) = &mut self.alone {
            let turn = search.advance(work);
            if turn == Turn::Paused {
                self.spawn();
            }
            return turn;
        }
        // A proof of optimality may overtake the solution that it is about, so the end waits for every report.
        match self
            .reports
            .as_ref()
            .map_or(Err(RecvTimeoutError::Disconnected), |reports| reports.recv_timeout(PATIENCE))
        {
            Ok(Turn::Found(solution)) => return Turn::Found(solution),
            Ok(Turn::Stopped(Stop::MemoryLimit)) | Err(RecvTimeoutError::Timeout) => {}
            Ok(end) => {
                self.end = self.end.take().filter(|_| end != Turn::Exhausted).or(Some(end));
                self.job.done.cancel();
            }
            Err(RecvTimeoutError::Disconnected) => {
                self.halt();
                return self.end.clone().unwrap_or(Turn::Stopped(Stop::MemoryLimit));
            }
        }
        Turn::Paused
    }

    fn stats(&self) -> Stats {
        let mut total = self.alone.as_ref().map(|search| search.stats()).unwrap_or_default();
        self.stats.lock().unwrap_or_else(PoisonError::into_inner).iter().for_each(|stats| total.add(stats));
        total
    }

    fn halt(&mut self) {
        self.job.done.cancel();
        self.reports = None;
        super::join(&mut self.threads);
    }
}

impl Drop for Portfolio {
    fn drop(&mut self) {
        self.halt();
    }
}

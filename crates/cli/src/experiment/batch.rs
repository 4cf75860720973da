//! Many runs, several at a time.

use std::sync::atomic::{AtomicUsize, Ordering};

use csp_lab::{Ending, Measured, Record};
use csp_problem::spelling::counted;

use super::{Launcher, Trial};
use crate::Error;
use crate::run::Status;

impl Launcher<'_> {
    /// Checks each problem under each setting, so that a mistake comes out before any time is spent.
    pub(crate) fn rehearse<'t>(
        &self,
        title: &str,
        trials: impl Iterator<Item = &'t Trial>,
    ) -> Result<(), Error> {
        let mut firsts: Vec<&Trial> = trials.collect();
        firsts.dedup_by_key(|trial| (&trial.key.problem, &trial.key.varied));
        self.launch(&firsts, true, |at, result| {
            let key = &firsts[at].key;
            let varied: String =
                key.varied.iter().map(|varied| format!(", {} = {}", varied.key, varied.value)).collect();
            let refusal =
                || format!("{}\nNothing was run: {title} plans {}{varied}", result.message, key.problem);
            if result.outcome == Ending::Error { Err(Error::input(refusal())) } else { Ok(()) }
        })
    }

    /// Hands each record to `accept` as it comes, with its place in `trials`. An error calls off the rest.
    pub(crate) fn run_each(
        &self,
        trials: &[&Trial],
        mut accept: impl FnMut(usize, Record) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let machine = machine();
        self.launch(trials, false, |at, result| {
            accept(at, Record::new(trials[at].key.clone(), trials[at].time_limit, result, &machine))
        })
    }

    fn launch(
        &self,
        trials: &[&Trial],
        is_rehearsal: bool,
        mut accept: impl FnMut(usize, Measured) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (control, next, (sender, results)) =
            (self.control, &AtomicUsize::new(0), std::sync::mpsc::channel());
        let noun = Some(if is_rehearsal { "settings checked" } else { "runs" });
        let show = |done| {
            control.publish(Status { puzzles: Some((done, trials.len().max(1))), noun, ..Status::default() })
        };
        std::thread::scope(|scope| {
            for sender in vec![sender; self.threads.min(trials.len())] {
                scope.spawn(move || {
                    while !control.cancel.is_cancelled()
                        && let at = next.fetch_add(1, Ordering::Relaxed)
                        && let Some(trial) = trials.get(at)
                    {
                        _ = sender.send((at, self.run(trial, is_rehearsal)));
                    }
                });
            }
            show(0);
            let accepted = results.iter().zip(1..).try_for_each(|((at, result), done)| {
                show(done);
                result?.map_or(Ok(()), |result| accept(at, result))
            });
            accepted.inspect_err(|_| control.cancel())
        })
    }
}

fn machine() -> String {
    use std::env::consts::{ARCH, OS};
    let cores = counted(std::thread::available_parallelism().map_or(1, usize::from), "core");
    let facts = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = facts.lines().filter_map(|line| line.strip_prefix("model name")?.split_once(':')).next();
    format!("{}{cores}, {ARCH} {OS}", model.map(|(_, name)| format!("{}, ", name.trim())).unwrap_or_default())
}

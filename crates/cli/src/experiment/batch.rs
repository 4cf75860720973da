//! Many runs, several at a time.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use csp_files::Progress;
use csp_lab::{Ending, Measured, Record};
use csp_problem::spelling::counted;

use super::process::CLASH;
use super::{Launcher, Trial};
use crate::Error;

/// What checking some runs found, short of a mistake.
pub(crate) struct Rehearsal {
    pub(crate) warnings: BTreeSet<String>,
    /// An error if the settings of every one of them clash, so that nothing would come of running them.
    pub(crate) any_can_run: Result<(), Error>,
}

impl Launcher<'_> {
    /// Checks each problem under each setting, so that a mistake comes out before any time is spent. Settings that only
    /// can't run together are none: their runs will say so.
    pub(crate) fn rehearse<'t>(
        &self,
        title: &str,
        trials: impl Iterator<Item = &'t Trial>,
    ) -> Result<Rehearsal, Error> {
        let (mut firsts, mut warnings): (Vec<&Trial>, _) = (trials.collect(), BTreeSet::new());
        firsts.dedup_by_key(|trial| (&trial.key.problem, &trial.key.named, &trial.key.varied));
        let mut clashes = Vec::new();
        self.launch(&firsts, true, |at, result| {
            let key = &firsts[at].key;
            warnings.extend(result.warnings.iter().map(|warning| format!("{}: {warning}", key.problem)));
            if result.outcome != Ending::Error {
                return Ok(());
            }
            let named = key.named.iter().map(|name| format!(", the setting {name}"));
            let varied: String = named
                .chain(key.varied.iter().map(|varied| format!(", {} = {}", varied.key, varied.value)))
                .collect();
            let refusal = Error::input(format!(
                "{}\nNothing was run: {title} plans {}{varied}",
                result.message, key.problem
            ));
            if result.status != CLASH {
                return Err(refusal);
            }
            clashes.push(refusal);
            Ok(())
        })?;
        let any_can_run =
            clashes.first().filter(|_| clashes.len() == firsts.len()).cloned().map_or(Ok(()), Err);
        Ok(Rehearsal { warnings, any_can_run })
    }

    /// Hands each record to `accept` as it comes, with its place in `trials`. An error calls off the rest. A run that
    /// was killed from outside is tried again after the others, and its second record replaces the first.
    pub(crate) fn run_each(
        &self,
        trials: &[&Trial],
        mut accept: impl FnMut(usize, Record) -> Result<(), Error> + Send,
    ) -> Result<(), Error> {
        let (machine, mut places) = (machine(), Vec::from_iter(0..trials.len()));
        for _attempt in 0..2 {
            let round = std::mem::take(&mut places);
            self.launch(
                &round.iter().map(|&place| trials[place]).collect::<Vec<_>>(),
                false,
                |at, result| {
                    let (place, trial) = (round[at], trials[round[at]]);
                    places.extend(result.was_killed().then_some(place));
                    accept(
                        place,
                        Record::new(
                            trial.key.clone(),
                            trial.time_limit,
                            trial.setup.clone(),
                            result,
                            &machine,
                        ),
                    )
                },
            )?;
        }
        Ok(())
    }

    fn launch(
        &self,
        trials: &[&Trial],
        is_rehearsal: bool,
        accept: impl FnMut(usize, Measured) -> Result<(), Error> + Send,
    ) -> Result<(), Error> {
        let (control, noun) = (self.control, Some(if is_rehearsal { "settings checked" } else { "runs" }));
        let show = |done| {
            control.publish(Progress {
                puzzles: Some((done, trials.len().max(1))),
                noun,
                ..Progress::default()
            })
        };
        // Each result is stored at once: in order, it might wait for hours behind a slow run.
        let shared = Mutex::new((accept, 0));
        let run = |(at, trial): (usize, &&Trial)| {
            let Some(result) = self.run(trial, is_rehearsal)? else { return Ok(()) };
            let (accept, done) = &mut *shared.lock().unwrap_or_else(PoisonError::into_inner);
            *done += 1;
            show(*done);
            accept(at, result)
        };
        show(0);
        let wanted = trials.iter().enumerate().take_while(|_| !control.is_cancelled());
        let widest = trials.iter().map(|trial| trial.threads()).max().unwrap_or(1).max(1);
        let at_a_time = self.threads.map_or_else(|| (csp_threads::cores() / widest).max(1), usize::from);
        let pool = csp_threads::Pool::new(at_a_time.min(trials.len()));
        pool.for_each(wanted, |task| run(task).inspect_err(|_| control.cancel()))
    }
}

fn machine() -> String {
    use std::env::consts::{ARCH, OS};
    let cores = counted(csp_threads::cores(), "core");
    let facts = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = facts.lines().filter_map(|line| line.strip_prefix("model name")?.split_once(':')).next();
    format!("{}{cores}, {ARCH} {OS}", model.map(|(_, name)| format!("{}, ", name.trim())).unwrap_or_default())
}

//! Cuts a count or an experiment into shares of similar size.
//!
//! Each share is written out in full, so nothing here is part of a stored format.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use csp_files::name_by_content;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg;

use super::folder::PROBLEM;
use super::{Runs, Share, Work};
use crate::experiment::{Plan, Trial};
use crate::{Control, Document, Error, Job, Registry};

pub(crate) const MOST_UNITS: usize = 100_000;

pub(crate) struct Cut {
    pub(super) work: Work,
    /// The text of each file that the shares need, by its name.
    pub(super) inputs: BTreeMap<String, String>,
    pub(super) shares: Vec<Share>,
    pub(crate) warnings: Vec<String>,
}

/// An endless order of units: each once in every round. Shuffled, it keeps in step with no pattern in what is dealt.
fn dealer(units: usize) -> impl Iterator<Item = usize> {
    let mut random = Pcg64Mcg::seed_from_u64(0);
    std::iter::repeat_with(move || {
        let mut round: Vec<usize> = (0..units).collect();
        round.shuffle(&mut random);
        round
    })
    .flatten()
}

impl Cut {
    /// Unless the count `is_asked` for, a problem with an objective is refused.
    pub(crate) fn count(
        registry: &Registry,
        document: Document,
        is_asked: bool,
        units: usize,
        control: &Control,
    ) -> Result<Self, Error> {
        let (job, portable) = Job::portable(registry, document)?;
        let mut warnings = job.warnings().to_vec();
        let (shares, reports) = job.cut(units, dealer(units), control)?;
        if !is_asked && reports.iter().any(|report| report.is_maximized.is_some()) {
            return Err(Error::input("only a count can be split, and this problem has an objective")
                .hint("add --count to ignore it"));
        }
        let errors = reports.iter().filter_map(|report| report.error.as_ref());
        warnings.extend(errors.map(|error| format!("left out: {}", error.brief())));
        let work = Work::Count { problem: portable.identity()? };
        let problem = portable.to_toml()?;
        let mut inputs = portable.files;
        inputs.insert(PROBLEM.to_owned(), problem);
        Ok(Self { work, inputs, shares: shares.into_iter().map(Share::Count).collect(), warnings })
    }

    pub(crate) fn experiment(registry: &Registry, plan: &Plan, units: usize) -> Result<Self, Error> {
        let (mut inputs, mut instances) = (BTreeMap::new(), HashMap::new());
        let mut shares = vec![(Runs::default(), BTreeSet::new()); units];
        for ((place, trial), unit) in plan.trials.iter().enumerate().zip(dealer(units)) {
            let varied = trial.key.varied.iter().filter(|varied| !varied.is_setting);
            let instance = (&trial.key.problem, varied.collect::<Vec<_>>());
            if !instances.contains_key(&instance) {
                let (_, portable) = Job::portable(
                    registry,
                    trial.without_settings(registry).document(registry, &plan.folder)?,
                )?;
                let problem = portable.to_toml()?;
                let name = name_by_content(&problem, Path::new(PROBLEM));
                instances
                    .insert(instance.clone(), (name.clone(), Vec::from_iter(portable.files.keys().cloned())));
                inputs.extend(portable.files.into_iter().chain([(name, problem)]));
            }
            let ((runs, needed), (copy, files)) = (&mut shares[unit], &instances[&instance]);
            needed.extend(files.iter().chain([copy]).cloned());
            runs.left.push((place, Trial::on_copy(trial, copy, registry)));
        }
        let share =
            |(runs, needed)| Share::Runs(Runs { inputs: Vec::from_iter::<BTreeSet<_>>(needed), ..runs });
        let work = Work::Experiment { title: plan.title.clone(), runs: plan.trials.len() };
        Ok(Self { work, inputs, shares: shares.into_iter().map(share).collect(), warnings: Vec::new() })
    }

    /// How many units have nothing to do.
    pub(crate) fn empty_units(&self) -> usize {
        self.shares.iter().filter(|share| share.left() == 0).count()
    }
}

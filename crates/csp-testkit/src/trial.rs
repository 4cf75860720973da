//! Searches one case, and holds each step against the solutions that brute force found.

use std::collections::BTreeSet;

use csp_core::Probe;
use csp_core::{Atom, IntVar, ModelError, Solution, Strength};
use rand::Rng;

use crate::case::{Case, assignments};
use crate::consistency::unsupported;
use crate::{Fault, FaultKind};

const STEPS_OF_A_WALK: usize = 30;
/// A constraint's own variables may be free to take billions of values, as under a condition that is off.
const MOST_COMPLETIONS: usize = 16;

pub(crate) struct Trial<'a> {
    case: &'a Case,
    strength: Option<Strength>,
    claim: Option<Strength>,
    solutions: BTreeSet<Solution>,
    decisions: Vec<Atom>,
}

impl<'a> Trial<'a> {
    pub(crate) fn new(
        case: &'a Case,
        strength: Option<Strength>,
        claim: Option<Strength>,
    ) -> Result<Self, Fault> {
        let model = &case.model;
        let mut trial = Self { case, strength, claim, solutions: BTreeSet::new(), decisions: Vec::new() };
        if let Err(error) = model.check() {
            return if trial.is_excused(&error) {
                Ok(trial)
            } else {
                Err(trial.fault(FaultKind::Refused, error.to_string()))
            };
        }
        let candidates = assignments(model.vars().map(|x| model.domain(x).values().collect()));
        trial.solutions = candidates
            .into_iter()
            .map(Solution::from_iter)
            .filter(|candidate| model.accepts(candidate))
            .collect();
        Ok(trial)
    }

    /// Refusing extreme values is a clear answer, not a fault.
    fn is_excused(&self, error: &ModelError) -> bool {
        self.case.has_extremes && matches!(error, ModelError::Overflow | ModelError::ValueOutOfRange)
    }

    fn fault(&self, kind: FaultKind, what: String) -> Fault {
        let Case { model, arguments, .. } = self.case;
        let domains: Vec<_> =
            model.vars().map(|x| (x, model.domain(x).values().collect::<Vec<_>>())).collect();
        let Self { strength, decisions, .. } = self;
        Fault {
            kind,
            details: format!(
                "{what}\n  arguments: {arguments:?}\n  domains: {domains:?}\n  strength: {strength:?}\n  decisions: {decisions:?}"
            ),
        }
    }

    pub(crate) fn run(mut self, random: &mut impl Rng) -> Result<(), Fault> {
        self.check_partial_assignments(random)?;
        for start in [Probe::new, Probe::recording] {
            let mut probe = match start(&self.case.model, self.strength) {
                Err(error) if self.is_excused(&error) => return Ok(()),
                other => other.map_err(|error| self.fault(FaultKind::Refused, error.to_string()))?,
            };
            let mut leaves = Vec::new();
            collect_leaves(&mut probe, self.case.model.vars().len(), usize::MAX, &mut leaves);
            let found: BTreeSet<Solution> =
                leaves.iter().map(|leaf| leaf.values(self.case.model.vars()).into_iter().collect()).collect();
            for (kind, mut missing) in [
                (FaultKind::LostSolution, self.solutions.difference(&found)),
                (FaultKind::InventedSolution, found.difference(&self.solutions)),
            ] {
                missing.next().map_or(Ok(()), |solution| {
                    Err(self.fault(kind, format!("{:?}", solution.values(&self.case.arguments))))
                })?;
            }
            self.walk(&mut probe, &leaves, random)?;
        }
        Ok(())
    }

    fn check_partial_assignments(&self, random: &mut impl Rng) -> Result<(), Fault> {
        let model = &self.case.model;
        for (solution, id) in
            self.solutions.iter().flat_map(|solution| model.constraints().map(move |id| (solution, id)))
        {
            let partial: Vec<_> = solution
                .values(model.scope(id))
                .into_iter()
                .map(|value| random.random_bool(0.7).then_some(value))
                .collect();
            if model.constraint(id).is_broken(&partial) {
                return Err(self.fault(
                    FaultKind::LostSolution,
                    format!("is_broken rejects {partial:?}, which has a completion"),
                ));
            }
        }
        Ok(())
    }

    /// Makes and takes back random decisions. `leaves` are the solutions, with the constraint's own variables too.
    fn walk(&mut self, probe: &mut Probe, leaves: &[Solution], random: &mut impl Rng) -> Result<(), Fault> {
        for _ in 0..STEPS_OF_A_WALK {
            self.check_node(probe, leaves)?;
            let open: Vec<IntVar> = probe.vars().filter(|&x| !probe.is_fixed(x)).collect();
            if probe.status().is_err() || open.is_empty() || random.random_bool(0.1) {
                self.back_up(probe, random.random_range(0..=self.decisions.len().saturating_sub(1)));
                continue;
            }
            let x = open[random.random_range(0..open.len())];
            let value = probe.nth_value(x, random.random_range(0..probe.size(x))).unwrap_or_default();
            let atom =
                [x.equals(value), x.differs(value), x.differs(value), x.at_most(value), x.at_least(value)]
                    [random.random_range(0..5)];
            self.decisions.push(atom);
            _ = probe.decide(atom);
        }
        self.back_up(probe, 0);
        Ok(())
    }

    fn back_up(&mut self, probe: &mut Probe, depth: usize) {
        self.decisions.drain(depth..).for_each(|_| probe.undo());
    }

    fn check_node(&self, probe: &mut Probe, leaves: &[Solution]) -> Result<(), Fault> {
        let satisfying =
            |atoms: &[Atom]| leaves.iter().find(|leaf| atoms.iter().all(|&atom| leaf.holds(atom)));
        let status = probe.status();
        let is_lost =
            |leaf: &&Solution| status.is_err() || probe.vars().any(|x| !probe.contains(x, leaf.value(x)));
        if let Some(lost) =
            leaves.iter().filter(|leaf| self.decisions.iter().all(|&atom| leaf.holds(atom))).find(is_lost)
        {
            return Err(
                self.fault(FaultKind::LostSolution, format!("{:?}", lost.values(&self.case.arguments)))
            );
        }
        for inference in probe.inferences() {
            if !inference.reason_held
                || satisfying(&[&inference.reason[..], &[!inference.atom]].concat()).is_some()
            {
                return Err(self.fault(FaultKind::FalseReason, format!("{inference:?}")));
            }
        }
        match status {
            Err(failure)
                if probe.is_recording()
                    && (satisfying(&failure.reason).is_some()
                        || !failure.reason.iter().all(|&atom| probe.holds(atom))) =>
            {
                Err(self.fault(FaultKind::FalseReason, format!("{failure:?}")))
            }
            Err(_) => Ok(()),
            Ok(()) => match self.claim.and_then(|claim| unsupported(&self.case.model, probe, claim)) {
                Some(atom) => Err(self.fault(FaultKind::TooWeak, format!("{atom:?} has no support"))),
                None => Ok(()),
            },
        }
    }
}

/// The solutions below the probe's node. Once the first `own` variables are fixed, it stops at `most` leaves.
fn collect_leaves(probe: &mut Probe, own: usize, mut most: usize, leaves: &mut Vec<Solution>) {
    if probe.status().is_err() || leaves.len() >= most {
        return;
    }
    let Some((position, x)) = probe.vars().enumerate().find(|&(_, x)| !probe.is_fixed(x)) else {
        return leaves.push(probe.vars().map(|x| probe.min(x)).collect());
    };
    if position >= own {
        most = most.min(leaves.len() + MOST_COMPLETIONS);
    }
    let half = x.at_most((probe.min(x) + probe.max(x)).div_euclid(2));
    for branch in [half, !half] {
        _ = probe.decide(branch);
        collect_leaves(probe, own, most, leaves);
        probe.undo();
    }
}

//! Neighbourhoods of any model. Each keeps the values of most *choices*: the variables that no constraint defines.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rand::Rng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand_pcg::Pcg64Mcg;
use rustc_hash::FxHashMap;

use super::{Kind, part_of};
use crate::model::Definitions;
use crate::search::Plan;
use crate::{Atom, ConstraintId, IntVar, Model, Solution};

pub(super) struct Choices {
    model: Model,
    definitions: Definitions,
    pub(super) vars: Vec<IntVar>,
    pub(super) are_mostly_switches: bool,
    pub(super) cost_terms: Vec<(f64, IntVar)>,
    /// By variable: whether it is one of `vars`; and if it is a term of the cost with several values, that term.
    is_choice: Vec<bool>,
    as_cost: FxHashMap<usize, IntVar>,
    /// Constraints of one kind and length, in the model's order.
    families: Vec<Vec<ConstraintId>>,
}

/// The variables that have been reached, and how many more choices are to be.
struct Freed {
    is_free: Vec<bool>,
    wanted: usize,
}

impl Choices {
    pub(super) fn new(model: &Model, plan: &Plan) -> Self {
        let (definitions, size) = (Definitions::new(model), |x: IntVar| model.0.domains[x.index()].len());
        let mut is_choice = vec![false; model.0.domains.len()];
        let cost = model.objective().map(|objective| objective.var().index());
        let stages =
            plan.stages.iter().take(if plan.has_own_order { plan.decision_stages } else { usize::MAX });
        let mut vars: Vec<IntVar> = stages.flat_map(|stage| stage.vars.iter().copied()).collect();
        vars.retain(|&x| {
            size(x) > 1 && Some(x.index()) != cost && !std::mem::replace(&mut is_choice[x.index()], true)
        });
        let is_defined = |x: &IntVar| definitions.of(x.index()).is_some();
        // An order that names little else than defined variables knows better than the definitions do.
        if !plan.has_own_order || 4 * vars.iter().filter(|x| !is_defined(x)).count() >= vars.len() {
            vars.extract_if(.., |x| is_defined(x)).for_each(|x| is_choice[x.index()] = false);
        }
        let cost_terms = model.open_cost_terms(&definitions);
        let mut families = FxHashMap::<_, Vec<_>>::default();
        for id in model.constraints().filter(|&id| model.scope(id).len() > 2) {
            families.entry((model.constraint(id).name(), model.scope(id).len())).or_default().push(id);
        }
        let mut families: Vec<_> = families.into_values().filter(|family| family.len() > 2).collect();
        families.sort_unstable();
        Self {
            are_mostly_switches: 2 * vars.iter().filter(|&&x| size(x) == 2).count() > vars.len(),
            as_cost: cost_terms
                .iter()
                .filter(|term| size(term.1) > 2)
                .map(|term| (term.1.index(), term.1))
                .collect(),
            model: model.clone(),
            definitions,
            vars,
            cost_terms,
            is_choice,
            families,
        }
    }

    pub(super) fn keep(
        &self,
        kind: Kind,
        share: f64,
        solution: &Solution,
        random: &mut Pcg64Mcg,
    ) -> Vec<Atom> {
        let mut vars = self.vars.clone();
        if kind == Kind::Chosen {
            vars.retain(|&x| solution.value(x) > *self.model.bounds(x).start());
        }
        let mut freed =
            Freed { is_free: vec![false; self.is_choice.len()], wanted: part_of(vars.len(), share) };
        match kind {
            Kind::NearCost | Kind::Linked => self.spread(kind, solution, &mut freed, random),
            Kind::Family => self.free_family(&mut freed, random),
            _ => {}
        }
        if !matches!(kind, Kind::Adjacent | Kind::Outermost) && freed.wanted > 0 {
            vars.shuffle(random);
        }
        let salt = random.random::<i64>() | 1;
        match kind {
            Kind::Window => vars.sort_by_key(|&x| solution.value(x)),
            Kind::SameValues => vars.sort_by_key(|&x| (solution.value(x) ^ salt).wrapping_mul(salt)),
            Kind::Outermost if random.random() => vars.reverse(),
            _ => {}
        }
        let first = if matches!(kind, Kind::SameValues | Kind::Outermost) {
            0
        } else {
            random.random_range(0..vars.len().max(1))
        };
        vars[first..].iter().chain(&vars[..first]).for_each(|x| _ = self.reach(x.index(), &mut freed));
        let kept = vars.into_iter().filter(|x| !freed.is_free[x.index()]);
        // A term of the cost may always get better.
        let fact = |x: IntVar| match self.as_cost.get(&x.index()) {
            Some(&term) => term.at_most(solution.value(term)),
            None => x.equals(solution.value(x)),
        };
        kept.map(fact).collect()
    }

    /// Returns whether `var` is newly reached.
    fn reach(&self, var: usize, freed: &mut Freed) -> bool {
        let is_new = freed.wanted > 0 && !std::mem::replace(&mut freed.is_free[var], true);
        freed.wanted -= usize::from(is_new && self.is_choice[var]);
        is_new
    }

    /// Grows from a variable along the constraint graph. A longer constraint is a looser link, so its variables are further.
    fn spread(&self, kind: Kind, solution: &Solution, freed: &mut Freed, random: &mut Pcg64Mcg) {
        let excess = |&(weight, x): &(f64, IntVar)| {
            weight * (solution.value(x) - self.model.bounds(x).start()).max(0) as f64
        };
        let costly =
            (kind == Kind::NearCost).then(|| self.cost_terms.choose_weighted(random, excess).ok()).flatten();
        let Some(seed) = costly.map(|term| term.1).or_else(|| self.vars.choose(random).copied()) else {
            return;
        };
        let mut is_crossed = vec![false; self.model.constraints().len()];
        let mut nearest = BinaryHeap::from([(Reverse(0u64), seed.index() as u32)]);
        while let Some((Reverse(distance), var)) = nearest.pop().filter(|_| freed.wanted > 0) {
            if !self.reach(var as usize, freed) {
                continue;
            }
            for &id in self.model.constraints_on(IntVar::at(var as usize)) {
                if !std::mem::replace(&mut is_crossed[id.index()], true) {
                    let scope = self.model.distinct_scope(id);
                    let length = random.random_range(1..=16 * scope.len() as u64);
                    let open = scope.iter().filter(|&&other| !freed.is_free[other as usize]);
                    nearest.extend(
                        open.map(|&other| {
                            (Reverse(distance + length + random.random_range(0..length)), other)
                        }),
                    );
                }
            }
        }
    }

    /// Frees the choices under some constraints of one family: neighbours, or any.
    fn free_family(&self, freed: &mut Freed, random: &mut Pcg64Mcg) {
        let weight = |family: &Vec<ConstraintId>| {
            (family.len() as f64).sqrt() * self.model.scope(family[0]).len() as f64
        };
        let Ok(family) = self.families.choose_weighted(random, weight) else { return };
        let (are_neighbors, mut place) = (random.random(), random.random_range(0..family.len()));
        let mut due = Vec::new();
        for _ in 0..family.len() {
            place =
                if are_neighbors { (place + 1) % family.len() } else { random.random_range(0..family.len()) };
            due.push(family[place]);
            while let Some(id) = due.pop().filter(|_| freed.wanted > 0) {
                for var in self.model.distinct_scope(id).iter().map(|&var| var as usize) {
                    if self.reach(var, freed) && !self.is_choice[var] {
                        due.extend(self.definitions.of(var).filter(|&own| own != id));
                    }
                }
            }
        }
    }
}

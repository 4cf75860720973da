//! The orders of `plain` that build one good solution, as a person would, and then step aside.

use super::{Effort, Instance, Search, Started, Task, Turn};
use crate::engine::{Engine, Setup};
use crate::model::Definitions;
use crate::neighborhood::Tasks;
use crate::search::{Runner, Tree};
use crate::{Comparison, Form, IntVar, Model, ModelError, SmallestValue, Stage, Stats, Stop};

/// A dive ends after this many failures, and one for every few nodes.
const FIRST_FAILURES: u64 = 100;
/// A term that strains no budget counts as if it took this share of one.
const LEAST_LOAD: f64 = 1e-12;

/// The task that can start first.
pub(super) fn earliest(model: &Model) -> Stage {
    Stage::new(Tasks::new(model).starts).variable_order(SmallestValue::default())
}

/// The cheapest options, and then each other term of the cost at its best: those first that gain most for what they use
/// up, or that would lose most at their second best.
pub(super) fn cheapest(model: &Model) -> Stage {
    let mut terms = model.open_cost_terms(&Definitions::new(model));
    if terms.len() < 2 {
        return Stage::new(Vec::<IntVar>::new());
    }
    let mut prices = vec![0.0; model.0.domains.len()];
    terms.iter().for_each(|&(weight, x)| prices[x.index()] = weight * x.parts().0 as f64);
    let mut options = options(model, &prices);
    options.sort_by(|a, b| prices[a.index()].total_cmp(&prices[b.index()]));
    let loads = loads(model);
    for (weight, x) in &mut terms {
        let (values, least) = (model.domain(*x), *model.bounds(*x).start());
        let step = values.range_from(least + 1).map_or(0, |range| (least + 1).max(*range.start()) - least);
        let load = loads[x.index()][usize::from(x.parts().0 < 0)];
        *weight = if load > 0.0 { *weight / load } else { *weight * step as f64 / LEAST_LOAD };
    }
    terms.sort_by(|a, b| b.0.total_cmp(&a.0));
    // A stage tries the least value first, which for `-x` takes the option.
    Stage::new(options.into_iter().map(|x| -x).chain(terms.into_iter().map(|term| term.1)))
}

/// The Booleans of each rule "exactly so many of these" in which one has a price. Some must be paid for, and turning
/// down the dear ones first would leave rules with nothing but options that clash.
fn options(model: &Model, prices: &[f64]) -> Vec<IntVar> {
    let mut is_option = vec![false; prices.len()];
    for id in model.constraints() {
        if let Form::Linear { terms, comparison: Comparison::Equal, .. } = model.constraint(id).form()
            && terms.iter().all(|&(coefficient, x)| coefficient == terms[0].0 && model.domain(x).len() <= 2)
            && terms.iter().any(|term| prices[term.1.index()] != 0.0)
        {
            terms.iter().for_each(|term| is_option[term.1.index()] = true);
        }
    }
    model.vars().filter(|x| is_option[x.index()]).collect()
}

/// For each variable, the shares of all the budgets that a step down takes, and a step up.
fn loads(model: &Model) -> Vec<[f64; 2]> {
    let mut loads = vec![[0.0; 2]; model.0.domains.len()];
    for id in model.constraints() {
        if let Form::Linear { terms, comparison: Comparison::AtMost, constant } = model.constraint(id).form()
        {
            let least = |&(coefficient, x): &(i128, IntVar)| {
                let (min, max) = model.bounds(x).into_inner();
                coefficient as f64 * if coefficient > 0 { min } else { max } as f64
            };
            let budget = (constant as f64 - terms.iter().map(least).sum::<f64>()).max(1.0);
            for &(coefficient, x) in terms {
                loads[x.index()][usize::from(coefficient > 0)] += (coefficient as f64).abs() / budget;
            }
        }
    }
    loads
}

/// Searches with cheap propagators, and `first` before the model's own stages. It does nothing if that is empty.
pub(super) fn start(task: &Task, instance: &Instance, first: Stage) -> Result<Started, ModelError> {
    let mut dive = Dive { tree: None, spent: Stats::default() };
    if !first.vars.is_empty() {
        let mut plan = task.plan(instance);
        plan.put_first(first);
        let engine = Engine::new(&instance.model, Setup { is_hasty: true, ..instance.setup.clone() })?;
        dive.tree = Some(Tree::new(engine, plan, None, task.brief.exchange.clone()));
    }
    Ok(Started::Search(Box::new(dive)))
}

struct Dive {
    /// Dropped when the dive is over, since a large model's engine takes hundreds of megabytes.
    tree: Option<Tree>,
    spent: Stats,
}

impl Search for Dive {
    fn advance(&mut self, budget: Effort) -> Turn {
        let Stats { solutions, failures, nodes, .. } = self.spent;
        self.tree.take_if(|_| solutions > 0 || failures > nodes / 4 + FIRST_FAILURES);
        let Some(tree) = &mut self.tree else { return Turn::Stopped(Stop::NodeLimit) };
        tree.node_limit = nodes.saturating_add(budget.nodes);
        let turn = tree.search(budget.work);
        self.spent = Stats { work: tree.effort(), ..tree.stats() };
        turn
    }

    fn effort(&self) -> Option<Effort> {
        Some(Effort { work: self.spent.work, nodes: self.spent.nodes })
    }

    fn stats(&self) -> Stats {
        self.spent.clone()
    }
}

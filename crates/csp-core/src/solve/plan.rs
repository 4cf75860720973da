//! From the settings to the stages that a search branches by.

use std::collections::HashSet;

use super::{Method, Solver};
use crate::search::Plan;
use crate::{DomWdeg, IntVar, Model, Objective, Propagation, Query, SmallestDomain, Split, Stage};

/// Stages that cover every variable: the model's own, then the rest.
pub(super) fn plan(solver: &Solver, query: Query, method: Method) -> Plan {
    let (model, named) = (&solver.model, &solver.named);
    let mut stages = if named.names_an_order() { Vec::new() } else { solver.stages.clone() };
    let mut is_placed = vec![false; model.0.domains.len()];
    stages.iter().flat_map(|stage| &*stage.vars).for_each(|x| is_placed[x.index()] = true);
    let mut unplaced = |vars: &mut dyn Iterator<Item = IntVar>| -> Vec<IntVar> {
        vars.filter(|x| x.index() != 0 && !std::mem::replace(&mut is_placed[x.index()], true)).collect()
    };

    let is_decision: HashSet<usize> = solver.decisions.iter().map(|x| x.index()).collect();
    let foremost = named.branch_on.iter().flatten().filter(|x| is_decision.contains(&x.index()));
    let decisions = unplaced(&mut foremost.chain(&solver.decisions).copied());
    let mut chosen = unplaced(&mut named.branch_on.iter().flatten().copied());
    // Left to itself, the engine decides the objective last, from its good end.
    let cost =
        model.objective().filter(|_| query == Query::Best && !named.names_an_order()).map(Objective::cost);
    let last = Stage::new(unplaced(&mut cost.into_iter())).branching(Split);
    let outputs = unplaced(&mut model.outputs().into_iter().flatten().copied());
    let others = unplaced(&mut model.vars());
    let rest = |vars: Vec<IntVar>| match (&named.variable_order, method) {
        (Some(order), _) => Stage::new(vars).variable_order(order.clone()),
        (None, Method::Free) if stages.is_empty() => Stage::new(vars).variable_order(DomWdeg::default()),
        (None, _) if !stages.is_empty() || named.is_empty() && query == Query::Count => {
            Stage::new(vars).variable_order(SmallestDomain::default())
        }
        (None, _) => Stage::new(vars),
    };
    chosen.extend(outputs);
    let decisions = (!decisions.is_empty()).then(|| rest(decisions));
    let rest = if model.outputs().is_some() && method != Method::Free {
        vec![rest(chosen), rest(others)]
    } else {
        chosen.extend(others);
        // Ranking takes memory for each variable, and those in no constraint would come last anyway.
        let is_ranked = method == Method::Free && !named.names_an_order();
        let idle = if is_ranked { take_unconstrained(&mut chosen, model) } else { Vec::new() };
        vec![rest(chosen), Stage::new(idle)]
    };
    stages.extend(decisions.into_iter().chain(rest));
    for stage in &mut stages {
        named.value_order.iter().for_each(|order| stage.value_order = order.clone());
        named.branching.iter().for_each(|branching| stage.branching = branching.clone());
    }
    stages.push(last);

    let mut first_completing = stages.len();
    if let Some(outputs) = model.outputs().filter(|_| !query.seeks_one()) {
        // Branching on a hidden variable first would put one solution in two subtrees.
        let mut is_output = vec![false; model.0.domains.len()];
        outputs.iter().for_each(|x| is_output[x.index()] = true);
        let part = |stage: &Stage, wanted: bool| Stage {
            vars: stage.vars.iter().copied().filter(|x| is_output[x.index()] == wanted).collect(),
            ..stage.clone()
        };
        stages = [true, false]
            .iter()
            .flat_map(|&wanted| stages.iter().map(move |stage| part(stage, wanted)))
            .collect();
    } else if query == Query::Best {
        first_completing = usize::MAX;
    }
    let policy = named.propagation.clone().unwrap_or(Propagation::Usual.into());
    Plan {
        stages,
        first_completing,
        decision_stages: if named.names_an_order() { 1 } else { solver.stages.len().max(1) },
        has_own_order: named.names_an_order() || !solver.stages.is_empty(),
        has_value_order: named.value_order.is_some() || named.branching.is_some(),
        is_free_count: query == Query::Count
            && named.is_empty()
            && solver.stages.is_empty()
            && solver.presolve != Some(false)
            && solver.observer.is_none()
            && solver.node_limit.is_none(),
        policy,
        observer: solver.observer.clone(),
        seed: solver.seed,
    }
}

fn take_unconstrained(vars: &mut Vec<IntVar>, model: &Model) -> Vec<IntVar> {
    let mut is_constrained = vec![false; model.0.domains.len()];
    model.constraints().flat_map(|id| model.scope(id)).for_each(|x| is_constrained[x.index()] = true);
    let constrained = vars.extract_if(.., |x| is_constrained[x.index()]).collect();
    std::mem::replace(vars, constrained)
}

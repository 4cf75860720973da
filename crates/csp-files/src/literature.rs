//! The literature's heuristics and random instances, by name.

use csp_core::{
    DomWdeg, LargestDegree, LargestDomain, LargestValue, MaxRegret, MedianValue, SmallestValue, VariableOrder,
};
use csp_heuristics::{
    Activity, Adaptive, BestSolution, Brelaz, Cacd, ConflictHistory, DomDdeg, DomDeg, FailureRate, Frba,
    Impact, LeastConstraining, Lifo, SavedPhase, Vsids, Wdeg,
};
use serde::Deserialize;

use crate::Registry;
use crate::kinds::QueensCompletion;
use crate::kinds::random::{ModelB, ModelRb, Quasigroup};
use crate::run::WRAPPERS;

#[derive(Deserialize)]
struct Decay {
    decay: Option<f64>,
}

#[derive(Deserialize)]
struct Step {
    step: Option<f64>,
}

#[derive(Deserialize)]
struct Window {
    window: Option<u64>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Weights {
    #[default]
    Unit,
    Cacd,
}

#[derive(Deserialize)]
struct Weighting {
    #[serde(default)]
    weights: Weights,
}

fn weighted_degree(Weighting { weights }: Weighting) -> Result<Box<dyn VariableOrder>, String> {
    Ok(match weights {
        Weights::Unit => Wdeg::default().into(),
        Weights::Cacd => Cacd::default().into(),
    })
}

/// Makes a heuristic from a parameter that is a share, or its default.
fn with_share<H: Default>(name: &str, share: Option<f64>, make: fn(f64) -> H) -> Result<H, String> {
    match share {
        None => Ok(H::default()),
        Some(share) if share > 0.0 && share <= 1.0 => Ok(make(share)),
        Some(share) => Err(format!("the {name} must be above 0 and at most 1, not {share}")),
    }
}

pub(crate) fn register(registry: &mut Registry) {
    registry.kind(ModelB).kind(ModelRb).kind(Quasigroup).kind(QueensCompletion);
    registry
        .variable_orders
        .add("degree", "In the most constraints", LargestDegree::default())
        .add("dom-deg", "The fewest values for each constraint", DomDeg::default())
        .add(
            "dom-ddeg",
            "The same, counting constraints with another unassigned variable",
            DomDdeg::default(),
        )
        .add("brelaz", "The fewest values, then the most such constraints", Brelaz::default())
        .add_with(
            "wdeg",
            "The most failures of its constraints; weights = \"unit\", or \"cacd\"",
            weighted_degree,
        )
        .add(
            "frba-dom",
            "The highest rate and recency of failed assignments, for each value",
            Frba::default(),
        )
        .add("vsids", "Under learning, in the most recent learned clauses", Vsids::default())
        .add_with("chs", "Conflict history: recent failures weigh most; step = 0.1", |Step { step }| {
            with_share("step", step, ConflictHistory::new)
        })
        .add("failure-rate", "The fewest values for its share of failed assignments", FailureRate::default())
        .add("impact", "The least search space expected to be left", Impact::default())
        .add_with("activity", "The most often narrowed for each value; decay = 0.999", |Decay { decay }| {
            with_share("decay", decay, Activity::new)
        })
        .add("largest-domain", "The most values left", LargestDomain::default())
        .add("smallest", "The least minimum", SmallestValue::default())
        .add("largest", "The greatest maximum", LargestValue::default())
        .add("max-regret", "The widest gap between its two least values", MaxRegret::default());
    for (name, summary, wrap) in WRAPPERS {
        registry.variable_orders.add(name, summary, wrap(DomWdeg::default().into(), 1));
    }
    registry
        .value_orders
        .add("median", "Outwards from the median of the values left", MedianValue)
        .add("least-constraining", "The value that rules out the fewest others", LeastConstraining)
        .add("saved-phase", "The value that it last had, then from the least up", SavedPhase::default())
        .add("best-solution", "Its value in the best solution so far, then from the least up", BestSolution);
    registry.queues.add("lifo", "The propagator that woke last runs first", Lifo::default());
    registry.propagations.add_with(
        "adaptive",
        "For window = 4 nodes after a failure, tries each value of the failed constraint",
        |Window { window }| Ok(window.map_or_else(Adaptive::default, Adaptive::new)),
    );
}

/// The lines of `csp list` for what no catalog holds.
pub(crate) fn fixed_choices() -> [(&'static str, Vec<(&'static str, &'static str)>); 3] {
    let strategies = vec![
        ("depth-first", "Each branch in turn, to the bottom"),
        ("limited-discrepancy", "The paths that stray from the first branch 0, 1, 2, ... times"),
        ("min-conflicts", "Local search: moves a variable in conflict to its least conflicting value"),
    ];
    let backjumping = vec![
        ("none", "Goes back to the last choice"),
        ("conflict-directed", "Goes back to the last choice that is to blame"),
    ];
    [
        ("strategy", strategies),
        ("backjumping", backjumping),
        ("feature", csp_heuristics::Formula::features().collect()),
    ]
}

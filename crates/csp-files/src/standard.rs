//! The built-in kinds and heuristics, by name.

use std::num::NonZeroU64;

use csp_core::workers::{Cores, Learning, LinearRelaxation, Local, Neighborhoods, Plain, Worker};
use csp_core::{
    Binary, CheapestFirst, DWay, DomWdeg, Fifo, Geometric, InputOrder, Luby, MaxValue, MiddleValue, MinValue,
    NoRestarts, Propagation, QualityDriven, RandomOrder, RandomValue, SmallestDomain, Split,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Catalog, Registry, kinds};

#[derive(Deserialize)]
struct LubyParameters {
    base: Option<NonZeroU64>,
}

#[derive(Deserialize)]
struct GeometricParameters {
    base: Option<NonZeroU64>,
    factor: Option<f64>,
}

fn first_run(base: Option<NonZeroU64>) -> u64 {
    base.map_or(100, u64::from)
}

impl Registry {
    /// All that comes with csp.
    pub fn standard() -> Self {
        let mut registry = Self::empty();
        registry.kind(kinds::NQueens);
        registry.kind(kinds::SudokuKind);
        registry.kind(kinds::RegionQueensKind);
        registry.kind(kinds::ColoringKind);
        registry.kind(kinds::NonogramKind);
        registry.kind(kinds::Model {});
        registry.kind(kinds::Flat);
        registry.kind(kinds::Xcsp3);
        registry.constraints = csp_lang::Library::standard();
        registry
            .variable_orders
            .add("input", "The first unassigned variable", InputOrder)
            .add("dom", "The fewest values left", SmallestDomain::default())
            .add("dom-wdeg", "The fewest values for the failures of its constraints", DomWdeg::default())
            .add("random", "Any unassigned variable", RandomOrder);
        registry
            .value_orders
            .add("min", "From the least value up", MinValue)
            .add("max", "From the greatest value down", MaxValue)
            .add("middle", "Outwards from the middle of the bounds", MiddleValue)
            .add("random", "In random order", RandomValue);
        registry
            .branchings
            .add("binary", "x == v, then x != v", Binary)
            .add("d-way", "A branch for each value", DWay::default())
            .add("split", "The two halves of the domain", Split);
        registry
            .propagations
            .add(
                "none",
                "Prunes nothing; fails when assigned variables break a constraint",
                Propagation::None,
            )
            .add(
                "forward-checking",
                "One pass from the variable just branched on",
                Propagation::ForwardChecking,
            )
            .add("value", "Prunes from every variable with one value left", Propagation::Value)
            .add("bounds", "Bounds consistency", Propagation::Bounds)
            .add("domain", "Domain consistency", Propagation::Domain)
            .add("singleton", "Domain consistency, and tries each value", Propagation::Singleton);
        registry
            .queues
            .add("cheapest-first", "Cheap propagators run before costly ones", CheapestFirst::default())
            .add("fifo", "Propagators run in the order in which they woke", Fifo::default());
        registry
            .restarts
            .add("none", "Never restarts", NoRestarts)
            .add_with(
                "luby",
                "After 1, 1, 2, 1, 1, 2, 4, ... times base = 100 failures",
                |LubyParameters { base }| Ok(Luby::new(first_run(base))),
            )
            .add_with("geometric", "After base = 100 failures, growing by factor = 1.5", geometric)
            .add("quality", "When recent learned clauses are worse than usual", QualityDriven::default());
        let workers = &mut registry.workers;
        add_worker::<Plain>(workers, "plain", "Depth-first search without learning");
        add_worker::<Learning>(workers, "learning", "Conflict-driven clause learning");
        add_worker::<Neighborhoods>(workers, "neighborhoods", "Searches near the best solution");
        add_worker::<LinearRelaxation>(workers, "linear", "Learning with a linear relaxation");
        add_worker::<Cores>(workers, "cores", "Core-guided search, which raises the bound");
        add_worker::<Local>(workers, "local", "Local search on weighted violations");
        crate::literature::register(&mut registry);
        registry
    }
}

/// Adds a worker whose fields are its parameters. Its summary shows their defaults.
fn add_worker<W>(workers: &mut Catalog<Box<dyn Worker>>, name: &str, summary: &str)
where
    W: Worker + Default + Serialize + DeserializeOwned,
{
    let defaults = toml::Table::try_from(W::default()).unwrap_or_default();
    let defaults: Vec<String> = defaults.iter().map(|(key, value)| format!("{key} = {value}")).collect();
    workers.add_with(name, &format!("{summary}; {}", defaults.join(", ")), |worker: W| Ok(worker));
}

fn geometric(GeometricParameters { base, factor }: GeometricParameters) -> Result<Geometric, String> {
    match factor.unwrap_or(1.5) {
        factor if factor >= 1.0 => Ok(Geometric::new(first_run(base), factor)),
        factor => Err(format!("the factor of geometric restarts must be at least 1, not {factor}")),
    }
}

//! Random models from every constraint, under random settings, against brute force.
//!
//! `CSP_FUZZ_SECONDS` keeps it going for that long, and `CSP_FUZZ_SEED` is the first seed.

mod forms;
mod generator;
mod stopping;

use std::collections::BTreeSet;
use std::panic::catch_unwind;
use std::sync::mpsc::channel;
use std::time::{Duration, Instant};

use csp_core::workers::{Cores, LinearRelaxation, Local, Neighborhoods};
use csp_core::*;
use generator::{Generator, brute_force};

/// Divides the count, and stops and resumes each part again and again.
fn count_in_fits(solver: &Solver, parts: usize) -> u128 {
    let (mut left, mut total) = (solver.divide(parts).unwrap(), 0);
    for nodes in 1.. {
        let Some(part) = left.pop() else { break };
        let outcome = solver.clone().within([part]).node_limit(nodes * nodes).count().unwrap();
        total += outcome.count;
        left.extend(outcome.remaining.unwrap());
    }
    total
}

fn check_one_model(seed: u64) {
    let mut generator = Generator::new(seed);
    let (cost, solutions) = generator.finish(40);
    let shown = if generator.below(3) == 0 { generator.list(3) } else { generator.vars.clone() };
    if shown != generator.vars {
        generator.model.set_outputs(&shown);
    }
    let model = generator.model.clone();
    let maximizes = matches!(model.objective(), Some(Objective::Maximize(_)));
    let optimum = solutions.iter().map(|solution| solution.value(cost)).min();
    let project = |solution: &Solution| solution.values(&shown);
    let assert_lists = |found: Solutions, expected: BTreeSet<Vec<i64>>| {
        let mut found: Vec<_> = found
            .inspect(|solution| assert!(model.accepts(solution)))
            .map(|solution| project(&solution))
            .collect();
        found.sort();
        assert_eq!(found, Vec::from_iter(expected));
    };

    let all: BTreeSet<_> = solutions.iter().map(project).collect();
    assert_eq!(generator.solver().count().unwrap().count, all.len() as u128);
    let divisible = std::iter::repeat_with(|| generator.solver()).find(|solver| solver.divide(1).is_ok());
    assert_eq!(count_in_fits(&divisible.unwrap(), 1 + generator.below(9)), all.len() as u128);
    assert_lists(generator.solver().solutions().unwrap(), all);
    let list = |presolves| {
        Vec::from_iter(Solver::new(&model).presolve(presolves).solutions().unwrap().map(|s| project(&s)))
    };
    assert_eq!(list(true), list(false));
    let optima =
        solutions.iter().filter(|solution| Some(solution.value(cost)) == optimum).map(project).collect();
    assert_lists(generator.solver().optima().unwrap(), optima);
    let first = generator.solver().first().unwrap();
    let accepted = first.solution.as_ref().map(|solution| model.accepts(solution));
    assert_eq!(accepted, optimum.map(|_| true), "{first:?}");
    let free = Solver::new(&model).audit(true).presolve(generator.below(2) == 0).workers(generator.workers());
    let neighborhoods = Solver::new(&model).neighborhood_search(true).restarts(Luby::new(1)).audit(true);
    for solver in [generator.solver(), free.threads([1, 2, 8][generator.below(3)]), neighborhoods] {
        let best = solver.best().unwrap();
        assert_eq!((best.complete, best.solution.map(|solution| solution.value(cost))), (true, optimum));
    }

    // Alone, the workers that prove nothing can't hide behind a prover that ends first.
    let seekers = Solver::new(&model).workers([Local::default().into(), Neighborhoods::default().into()]);
    let sought = seekers.audit(true).presolve(generator.below(2) == 0).node_limit(600).best().unwrap();
    let found = sought.solution.map(|solution| solution.value(cost));
    assert!(
        found.is_none_or(|cost| optimum.is_some_and(|optimum| optimum <= cost))
            && (!sought.complete || found == optimum)
    );

    // A checkpoint keeps this bound, and later calls rely on it.
    let relaxed = Solver::new(&model)
        .audit(true)
        .workers([LinearRelaxation::default().into(), Cores::default().into()]);
    let solver =
        if generator.below(2) == 0 { relaxed.presolve(generator.below(2) == 0) } else { generator.solver() };
    let stopped = solver.node_limit(generator.below(12) as u64).best().unwrap();
    if let Some((bound, optimum)) = stopped.bound.zip(optimum) {
        assert!(if maximizes { -bound } else { bound } <= optimum);
    }

    let mut search = Solver::new(&model).audit(generator.below(2) == 0).incremental().unwrap();
    let is_possible =
        |atoms: &[Atom]| solutions.iter().any(|solution| atoms.iter().all(|&atom| solution.holds(atom)));
    for length in [3, 6, 0, 2, 4] {
        let assumptions = generator.atoms(length);
        match search.solve(&assumptions).unwrap() {
            Answer::Satisfiable(solution) => {
                assert!(model.accepts(&solution) && assumptions.iter().all(|&atom| solution.holds(atom)))
            }
            Answer::Unsatisfiable(core) => {
                assert!(!is_possible(&core) && core.iter().all(|atom| assumptions.contains(atom)))
            }
            Answer::Unknown(stop) => panic!("stopped by {stop:?}"),
        }
    }
}

/// A model takes milliseconds, so one that outlasts the patience will never end, and its seed would be lost.
fn check_or_name_seed(seed: u64) {
    const PATIENCE: Duration = Duration::from_secs(120);
    let (sender, ended) = channel();
    std::thread::spawn(move || {
        check_one_model(seed);
        sender.send(())
    });
    ended.recv_timeout(PATIENCE).unwrap_or_else(|fault| panic!("seed {seed}: {fault}"));
}

#[test]
fn every_setting_agrees_with_brute_force() {
    let setting = |name| std::env::var(name).ok().map(|text| text.parse::<u64>().unwrap());
    let (first, seconds, started) =
        (setting("CSP_FUZZ_SEED").unwrap_or(0), setting("CSP_FUZZ_SECONDS"), Instant::now());
    let seeds = (first..).take_while(|seed| {
        seconds.map_or(seed - first < 400, |seconds| started.elapsed().as_secs() < seconds)
    });
    let count = seeds.inspect(|&seed| check_or_name_seed(seed)).count();
    println!("{count} models");
}

/// Backjumping, discrepancy search and min-conflicts have loops of their own.
fn check_strategies(seed: u64) {
    let mut generator = Generator::new(seed);
    (0..3 + generator.below(20)).for_each(|_| generator.add_constraint());
    let shown = if generator.below(3) == 0 { generator.list(3) } else { generator.vars.clone() };
    let cost = generator.var();
    generator.model.set_outputs(&shown);
    generator.model.minimize(cost);
    let (model, solutions) = (generator.model.clone(), brute_force(&generator.model));
    let count = solutions.iter().map(|solution| solution.values(&shown)).collect::<BTreeSet<_>>().len();
    let optimum = solutions.iter().map(|solution| solution.value(cost)).min();
    use Propagation as P;
    for level in [P::None, P::ForwardChecking, P::Value, P::Usual, P::Bounds, P::Domain, P::Singleton] {
        let branchings: [Box<dyn Branching>; 3] = [Binary.into(), Split.into(), DWay::default().into()];
        let (jumps, strategy) = match generator.below(4) {
            0 => (generator.below(2) == 0, Strategy::LimitedDiscrepancy),
            _ => (true, Strategy::DepthFirst),
        };
        let solver = Solver::new(&model).propagation(level).branching(branchings[generator.below(3)].clone());
        let solver = solver.backjumping(jumps).strategy(strategy).branch_on(generator.list(4));
        assert_eq!(solver.count().unwrap().count, count as u128, "{level:?}");
        let best = solver.variable_order(DomWdeg::default()).value_order(RandomValue).best().unwrap();
        assert_eq!((best.complete, best.objective), (true, optimum), "{level:?}");
    }
    let local = Solver::new(&model).strategy(Strategy::MinConflicts).node_limit(200).first().unwrap();
    assert!(local.solution.is_none_or(|solution| model.accepts(&solution)) && !(local.complete && count > 0));
}

#[test]
fn every_strategy_agrees_with_brute_force() {
    let rounds = std::env::var("CSP_ROUNDS").map_or(300, |text| text.parse().unwrap());
    (0..rounds).for_each(|seed| assert!(catch_unwind(|| check_strategies(seed)).is_ok(), "seed {seed}"));
}

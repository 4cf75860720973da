//! Random models from every constraint, under random settings, against brute force.
//!
//! `CSP_FUZZ_SECONDS` keeps it going for that long, and `CSP_FUZZ_SEED` is the first seed.

use std::collections::BTreeSet;
use std::panic::catch_unwind;
use std::sync::mpsc::channel;
use std::time::{Duration, Instant};

use csp_constraints::*;
use csp_core::*;
use rand::seq::{IndexedMutRandom, IndexedRandom, SliceRandom};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

struct Generator {
    random: Pcg64Mcg,
    model: Model,
    vars: Vec<IntVar>,
    /// An assignment that most constraints are made to accept, so that models are tight yet often solvable.
    planted: Solution,
}

impl Generator {
    fn new(seed: u64) -> Self {
        let (mut random, mut model) = (Pcg64Mcg::seed_from_u64(seed), Model::new());
        let (mut vars, mut space, largest) = (Vec::new(), 1, [2, 4, 6][random.random_range(0..3)]);
        while space < 1500 && vars.len() < 12 {
            let mut values: Vec<i64> = (0..random.random_range(2..=largest)).collect();
            if random.random_bool(0.3) {
                *values.choose_mut(&mut random).unwrap() =
                    *[-2, -1, 7, 100, 1 << 20].choose(&mut random).unwrap();
            }
            space *= values.len();
            vars.push(model.int_var(&values[..]));
        }
        let planted = vars
            .iter()
            .map(|&x| *model.domain(x).values().collect::<Vec<_>>().choose(&mut random).unwrap())
            .collect();
        Self { random, model, vars, planted }
    }

    fn below(&mut self, end: usize) -> usize {
        self.random.random_range(0..end)
    }

    fn small(&mut self) -> i64 {
        self.random.random_range(0..4)
    }

    fn var(&mut self) -> IntVar {
        let x = *self.vars.choose(&mut self.random).unwrap();
        [x, x, x, x, x, x + 1, x - 1, 2 - x, self.small().into()][self.below(9)]
    }

    fn list(&mut self, length: usize) -> Vec<IntVar> {
        let mut vars: Vec<IntVar> =
            self.vars.iter().copied().cycle().take(length.max(self.vars.len())).collect();
        vars.shuffle(&mut self.random);
        vars[..length].iter().map(|&x| if self.below(6) == 0 { self.var() } else { x }).collect()
    }

    fn constants(&mut self, length: usize) -> Vec<i64> {
        (0..length).map(|_| self.small()).collect()
    }

    fn atom(&mut self) -> Atom {
        let (x, value) = (self.var(), self.small());
        [x.equals(value), x.differs(value), x.at_least(value), x.at_most(value)][self.below(4)]
    }

    fn atoms(&mut self, length: usize) -> Vec<Atom> {
        (0..length).map(|_| self.atom()).collect()
    }

    fn comparison(&mut self) -> Linear {
        let length = [2, 2, 3, 4, 10][self.below(5)];
        let terms: Vec<_> =
            self.list(length).into_iter().map(|x| ([1, -1, 1, -1, 2, -3][self.below(6)], x)).collect();
        let near = terms.iter().map(|&(coefficient, x)| coefficient * self.planted.value(x)).sum::<i64>()
            + self.small() / 3;
        let sum = Sum::weighted(terms);
        [Sum::equal_to, Sum::differs_from, Sum::no_more_than, Sum::no_more_than][self.below(4)](sum, near)
    }

    /// Posts `constraint`, perhaps under a condition.
    fn offer(&mut self, constraint: impl Constraint) {
        let (condition, holds) =
            (self.atom(), constraint.is_satisfied(&self.planted.values(constraint.scope())));
        let matching = if self.planted.holds(condition) == holds { condition } else { !condition };
        match self.below(30) {
            0..3 => self.model.post(reify(matching, constraint)),
            3..6 => self.model.post(implies(matching, constraint)),
            6..10 if holds => self.model.post(with_strength(Strength::Domain, constraint)),
            10..13 if holds => self.model.post(with_strength(Strength::Bounds, constraint)),
            roll if holds || roll == 13 => self.model.post(constraint),
            _ => return,
        };
    }

    fn add_constraint(&mut self) {
        let ([x, y, z], length) = ([(); 3].map(|()| self.var()), 2 + self.below(4));
        let (vars, others, constants, atoms) =
            (self.list(length), self.list(length), self.constants(length), self.atoms(length));
        match self.below(32) {
            0 => self.offer(NotEqual::new(x, y)),
            1 => self.offer(Predicate::new([x, y, z], |v| (v[0] + 2 * v[1] + v[2]) % 3 != 0)),
            2 => self.offer(times(x, y, z)),
            3 => self.offer(divide(x, y, z)),
            4 => self.offer(remainder(x, y, z)),
            5 => self.offer(power(x, y, z)),
            6 => self.offer(abs(x, y)),
            7 => self.offer(maximum(vars, z)),
            8 => self.offer(minimum(vars, z)),
            9 => self.offer(element(vars, x, z)),
            10 => self.offer(element(constants, x, z)),
            11 => self.offer(member(x, ValueSet::from(&constants[..]))),
            12 => self.offer(clause(atoms)),
            13 => self.offer(parity(atoms)),
            14 => self.offer(all_different(vars)),
            15 => {
                let mut rows: Vec<_> = (0..40).map(|_| self.constants(length)).collect();
                rows.push(self.planted.values(&vars));
                self.offer(table(vars, rows));
            }
            16 => {
                let transitions: Vec<_> = (0..4)
                    .flat_map(|state| (0..5).map(move |symbol| (state, symbol)))
                    .map(|(from, symbol)| (from, symbol, self.below(5)))
                    .collect();
                self.offer(regular(vars, Automaton::new(0, [0, 2], transitions)));
            }
            17 => self.offer(circuit(vars)),
            18 => self.offer(inverse(vars[..2].to_vec(), others[..2].to_vec())),
            19 => self.offer(cumulative(vars, constants, others, z + 2)),
            20 => self.offer(cumulative(vars, others, constants, 3)),
            21 => self.offer(disjunctive(vars, others)),
            22 => self.offer(disjunctive_strict(vars, constants)),
            23 => self.offer(diffn(vars, others, constants, vec![2; length])),
            24 => self.offer(global_cardinality(vars, [0, 1], [x, y])),
            25 => self.offer(count(vars, x, y)),
            26 => self.offer(count_true(atoms, x)),
            27 => self.offer(lex_less(vars, others)),
            28 => self.offer(lex_less_equal(vars, others[1..].to_vec())),
            _ => {
                let comparison = self.comparison();
                self.offer(comparison);
            }
        }
    }

    fn solver(&mut self) -> Solver {
        let mut solver = Solver::new(&self.model)
            .seed(self.random.random())
            .threads(1 + self.below(3))
            .audit(self.below(2) == 0);
        if self.below(4) == 0 {
            let length = self.below(5);
            solver = solver
                .stages([Stage::new(self.list(length)).value_order(MaxValue)])
                .free_search(self.below(2) == 0);
        }
        if self.below(8) == 0 {
            return solver;
        }
        let learns = self.below(3) > 0;
        let orders: [Box<dyn VariableOrder>; 6] = [
            InputOrder.into(),
            SmallestDomain::default().into(),
            DomWdeg::default().into(),
            RandomOrder.into(),
            MaxRegret::default().into(),
            MostConstrained::default().into(),
        ];
        let values: [Box<dyn ValueOrder>; 5] =
            [MinValue.into(), MaxValue.into(), MiddleValue.into(), RandomValue.into(), MedianValue.into()];
        let branchings: [Box<dyn Branching>; 3] = [Binary.into(), Split.into(), DWay::default().into()];
        let restarts: [Box<dyn RestartPolicy>; 4] = [
            NoRestarts.into(),
            Luby::new(1).into(),
            Geometric::new(1, 1.2).into(),
            QualityDriven::default().into(),
        ];
        use Propagation as P;
        let levels = [P::Usual, P::Value, P::Bounds, P::Domain, P::Singleton, P::ForwardChecking, P::None];
        let level = self.below(if learns { 4 } else { 7 });
        solver = solver.learning(learns).propagation(levels[level]).restarts(restarts[self.below(4)].clone());
        if self.below(3) > 0 {
            solver = solver.variable_order(orders[self.below(6)].clone());
        }
        if self.below(3) > 0 {
            solver = solver
                .value_order(values[self.below(5)].clone())
                .branching(branchings[self.below(if learns { 2 } else { 3 })].clone());
        }
        if level < 5 && self.below(4) == 0 { solver.queue(Fifo::default()) } else { solver }
    }
}

fn brute_force(model: &Model) -> Vec<Solution> {
    let extend = |heads: Vec<Vec<i64>>, x| {
        heads
            .iter()
            .flat_map(|head| {
                model.domain(x).values().map(|value| [&head[..], &[value]].concat()).collect::<Vec<_>>()
            })
            .collect()
    };
    model
        .vars()
        .fold(vec![Vec::new()], extend)
        .into_iter()
        .map(Solution::from_iter)
        .filter(|solution| model.accepts(solution))
        .collect()
}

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
    (0..5 + generator.below(40)).for_each(|_| generator.add_constraint());
    let shown = if generator.below(3) == 0 { generator.list(3) } else { generator.vars.clone() };
    if shown != generator.vars {
        generator.model.set_outputs(&shown);
    }
    let (cost, maximizes) = (generator.var(), generator.below(2) == 0);
    generator.model.set_objective(Some(if maximizes {
        Objective::Maximize(-cost)
    } else {
        Objective::Minimize(cost)
    }));
    let model = generator.model.clone();
    let solutions = brute_force(&model);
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
    let optima =
        solutions.iter().filter(|solution| Some(solution.value(cost)) == optimum).map(project).collect();
    assert_lists(generator.solver().optima().unwrap(), optima);
    let first = generator.solver().first().unwrap();
    assert_eq!(first.solution.map(|solution| model.accepts(&solution)), optimum.map(|_| true));
    for solver in
        [generator.solver(), Solver::new(&model).neighborhood_search(true).restarts(Luby::new(1)).audit(true)]
    {
        let best = solver.best().unwrap();
        assert_eq!((best.complete, best.solution.map(|solution| solution.value(cost))), (true, optimum));
    }

    // A checkpoint keeps this bound, and later calls rely on it.
    let stopped = generator.solver().node_limit(generator.below(12) as u64).best().unwrap();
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

//! Random models, random settings, and brute force.

use csp_constraints::*;
use csp_core::workers::*;
use csp_core::*;
use rand::seq::{IndexedMutRandom, IndexedRandom, SliceRandom};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

pub struct Generator {
    pub random: Pcg64Mcg,
    pub model: Model,
    pub vars: Vec<IntVar>,
    /// An assignment that most constraints are made to accept, so that models are tight yet often solvable.
    planted: Solution,
}

impl Generator {
    pub fn new(seed: u64) -> Self {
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

    pub fn below(&mut self, end: usize) -> usize {
        self.random.random_range(0..end)
    }

    fn small(&mut self) -> i64 {
        self.random.random_range(0..4)
    }

    pub fn var(&mut self) -> IntVar {
        let x = *self.vars.choose(&mut self.random).unwrap();
        [x, x, x, x, x, x + 1, x - 1, 2 - x, self.small().into()][self.below(9)]
    }

    pub fn list(&mut self, length: usize) -> Vec<IntVar> {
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

    pub fn atoms(&mut self, length: usize) -> Vec<Atom> {
        (0..length).map(|_| self.atom()).collect()
    }

    fn comparison(&mut self) -> Linear {
        let length = [2, 2, 3, 4, 10][self.below(5)];
        let large = [3, 3, 7, 1 << 35, 1 << 38][self.below(5)];
        let terms: Vec<_> = self
            .list(length)
            .into_iter()
            .map(|x| ([1, -1, 1, -1, 2, -large, large - 1][self.below(7)], x))
            .collect();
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

    pub fn add_constraint(&mut self) {
        let ([x, y, z], length) = ([(); 3].map(|()| self.var()), 2 + self.below(4));
        let (vars, others, constants, atoms) =
            (self.list(length), self.list(length), self.constants(length), self.atoms(length));
        match self.below(42) {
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
            29 | 30 => {
                // What presolve merges.
                let y = if self.below(2) == 0 { y } else { -y };
                self.offer((x - y).equal_to(self.planted.value(x) - self.planted.value(y)));
            }
            37 => {
                // A function of two keys, which local search computes.
                let entry = |a: i64, b: i64| {
                    if [a, b] == self.planted.values([x, y])[..] {
                        self.planted.value(z)
                    } else {
                        (a + 2 * b) % 3
                    }
                };
                let rows: Vec<_> = (0..6)
                    .flat_map(|a| (0..5).map(move |b| (a, b)))
                    .map(|(a, b)| [a, b, entry(a, b)])
                    .collect();
                self.offer(table([x, y, z], rows));
            }
            32 => self.offer(nvalue(x, vars)),
            33 => self.offer(value_precede_chain(vec![1, 0, 2], vars)),
            34 => self.offer(bin_packing_load([x, y, z], vars, constants)),
            35 => self.offer(optional_disjunctive(vars, constants, others)),
            36 => self.offer(optional_cumulative(vars, constants, vec![2; length], z + 2, others)),
            31 => {
                // What presolve gathers into an at-most-one set.
                let planted = self.planted.clone();
                let rivals: Vec<_> =
                    atoms.iter().map(|&atom| if planted.holds(atom) { !atom } else { atom }).collect();
                for (at, &one) in rivals.iter().enumerate() {
                    rivals[..at].iter().for_each(|&other| _ = self.model.post(clause([!one, !other])));
                }
            }
            _ => {
                let comparison = self.comparison();
                self.offer(comparison);
            }
        }
    }

    /// Any list, with any parameters, that has a worker able to prove something.
    pub fn workers(&mut self) -> Vec<Box<dyn Worker>> {
        let mut workers: Vec<_> = (0..self.below(4)).map(|_| self.worker(8)).collect();
        workers.push(self.worker(5));
        workers.shuffle(&mut self.random);
        workers
    }

    fn worker(&mut self, kinds: usize) -> Box<dyn Worker> {
        let (share, delay) = ([0.1, 1.0, 5.0][self.below(3)], [0.0, 0.0, 1.0, 3.0][self.below(4)]);
        let (mut plain, mut learning, mut neighborhoods, mut local) =
            (Plain::default(), Learning::default(), Neighborhoods::default(), Local::default());
        (plain.share, plain.delay, plain.order) =
            (share, delay, [PlainOrder::Model, PlainOrder::Other][self.below(2)]);
        (learning.share, learning.delay, learning.order) =
            (share, delay, [Order::Model, Order::Activity][self.below(2)]);
        (neighborhoods.share, neighborhoods.delay, local.share, local.delay) = (share, delay, share, delay);
        learning.longest_run = [2, 300][self.below(2)];
        (neighborhoods.conflicts, local.moves) = ([2, 50][self.below(2)], [5, 200][self.below(2)]);
        let (mut linear, mut cores) = (LinearRelaxation::default(), Cores::default());
        (linear.share, linear.delay, cores.share, cores.delay) = (share, delay, share, delay);
        let (mut soft, mut dive) = (neighborhoods.clone(), plain.clone());
        (soft.soft, dive.order) = (true, [PlainOrder::Earliest, PlainOrder::Cheapest][self.below(2)]);
        let provers = [plain.into(), learning.into(), soft.into(), linear.into(), cores.into()];
        let seekers = [local.into(), neighborhoods.into(), dive.into()];
        provers.into_iter().chain(seekers).nth(self.below(kinds)).unwrap()
    }

    /// Posts up to `most` constraints, gives the model an objective, and returns its cost and all the solutions.
    pub fn finish(&mut self, most: usize) -> (IntVar, Vec<Solution>) {
        let is_loose = self.below(5) == 0;
        let count = if is_loose { self.below(6) } else { 5 + self.below(most) };
        (0..count).for_each(|_| self.add_constraint());
        let (mut cost, mut solutions) = (self.var(), brute_force(&self.model));
        if self.below(2) == 0 {
            let has_subtotal = self.below(3) == 0;
            let mut terms = if has_subtotal { self.narrow_terms(2, 1) } else { self.narrow_terms(4, 3) };
            if has_subtotal {
                let parts = self.narrow_terms(2, 1);
                let subtotal = self.define_sum(&parts, &mut solutions);
                terms.push(([-2, -1, 1][self.below(3)], subtotal));
            }
            cost = self.define_sum(&terms, &mut solutions);
        }
        let objective =
            if self.below(2) == 0 { Objective::Maximize(-cost) } else { Objective::Minimize(cost) };
        self.model.set_objective(Some(objective));
        (cost, solutions)
    }

    /// The textbook modes try each value of a sum, so it stays narrow.
    fn narrow_terms(&mut self, most: usize, heaviest: i64) -> Vec<(i64, IntVar)> {
        let mut terms: Vec<_> = self
            .list(most)
            .into_iter()
            .map(|x| (self.random.random_range(-heaviest..=heaviest), x))
            .collect();
        terms.retain(|&(_, x)| self.model.domain(x).values().all(|value| value.abs() < 10));
        terms
    }

    /// A new variable for the sum of `terms` and a constant, which `solutions` gain. Its domain may rule some out.
    fn define_sum(&mut self, terms: &[(i64, IntVar)], solutions: &mut Vec<Solution>) -> IntVar {
        let constant = self.random.random_range(-2..=2);
        let ends = |&(weight, x): &(i64, IntVar)| {
            [self.model.bounds(x).start(), self.model.bounds(x).end()].map(|end| weight * end)
        };
        let [lowest, highest] = [i64::min, i64::max]
            .map(|pick| constant + terms.iter().map(ends).map(|[a, b]| pick(a, b)).sum::<i64>());
        let value = |solution: &Solution| {
            constant + terms.iter().map(|&(weight, x)| weight * solution.value(x)).sum::<i64>()
        };
        let least = [lowest, solutions.first().map_or(lowest, value) - 2][self.below(2)];
        let earlier: Vec<IntVar> = self.model.vars().collect();
        let sum = self.model.int_var(least..=highest);
        self.model.post((Sum::weighted(terms.to_vec()) + constant).equal_to(sum));
        solutions.retain(|solution| value(solution) >= least);
        let extended =
            |solution: &Solution| solution.values(&earlier).into_iter().chain([value(solution)]).collect();
        *solutions = solutions.iter().map(extended).collect();
        sum
    }

    pub fn solver(&mut self) -> Solver {
        let mut solver = Solver::new(&self.model)
            .seed(self.random.random())
            .threads([1, 1, 2, 3, 8][self.below(5)])
            .audit(self.below(2) == 0);
        if self.below(6) == 0 {
            solver = solver.hint(self.list(4).into_iter().zip(self.constants(4)));
        }
        if self.below(3) > 0 {
            solver = solver.presolve(self.below(3) > 0);
        }
        if self.below(4) == 0 {
            let length = self.below(5);
            solver = solver
                .stages([Stage::new(self.list(length)).value_order(MaxValue)])
                .free_search(self.below(2) == 0);
        }
        match self.below(8) {
            0 => return solver,
            1 | 2 => return solver.workers(self.workers()),
            _ => {}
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
        if learns && self.below(4) == 0 {
            solver = solver.method(Method::Free);
        }
        // The textbook modes' trees are too large to record at every few failures, so they take the first or the third.
        let policy = self.below(4);
        let policy = if level >= 5 { policy - policy % 2 } else { policy };
        solver = solver.learning(learns).propagation(levels[level]).restarts(restarts[policy].clone());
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

pub fn brute_force(model: &Model) -> Vec<Solution> {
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

//! Random expressions against a direct evaluator, and interval arithmetic against its values.

use csp_constraints::{Compare, all_different, maximum, times};
use csp_core::{Model, ModelError, Predicate, Solver, Sum};
use csp_expr::{Bool, Int, Interval, IntoInt, Modeler, Unbounded};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

/// An expression, and its value at each point; `None` is undefined.
type Number<'m> = (Int<'m>, Vec<Option<i64>>);
type Truth<'m> = (Bool<'m>, Vec<bool>);

const DOMAINS: [&[i64]; 3] = [&[-2, -1, 0, 1, 2], &[-1, 0, 1, 3], &[0, 1, 2]];

fn points() -> Vec<Vec<i64>> {
    let extend = |points: Vec<Vec<i64>>, domain: &&[i64]| {
        points
            .iter()
            .flat_map(|point| domain.iter().map(move |&value| [&point[..], &[value]].concat()))
            .collect()
    };
    DOMAINS.iter().fold(vec![Vec::new()], extend)
}

/// Makes expressions from those that it made before, so that many are used twice.
struct Maker<'m> {
    m: &'m Modeler,
    rng: Pcg64,
    numbers: Vec<Number<'m>>,
    truths: Vec<Truth<'m>>,
}

impl<'m> Maker<'m> {
    fn new(m: &'m Modeler, seed: u64) -> Self {
        let variable =
            |at: usize| (m.int(DOMAINS[at]), points().iter().map(|point| Some(point[at])).collect());
        let constant = |value: i64| (value.into_int(m), vec![Some(value); points().len()]);
        let numbers = (0..3).map(variable).chain([-2, 0, 1].map(constant)).collect();
        let mut maker = Self { m, rng: Pcg64::seed_from_u64(seed), numbers, truths: Vec::new() };
        for _ in 0..2 + seed % 6 {
            let (truth, number) = (maker.comparison(), maker.number());
            maker.truths.push(truth);
            maker.numbers.extend(number.1.iter().flatten().all(|value| value.abs() < 50).then_some(number));
            let truth = maker.connective();
            maker.truths.push(truth);
        }
        maker
    }

    fn numbers(&mut self) -> [Number<'m>; 3] {
        [(); 3].map(|()| self.numbers[self.rng.random_range(0..self.numbers.len())].clone())
    }

    fn truth(&mut self) -> Truth<'m> {
        match self.truths.len() {
            0 => self.comparison(),
            known => self.truths[self.rng.random_range(known / 2..known)].clone(),
        }
    }

    fn number(&mut self) -> Number<'m> {
        let (m, [(a, us), (b, vs), (c, ws)], (p, ps)) = (self.m, self.numbers(), self.truth());
        let at_each = |value: &dyn Fn(usize) -> Option<i64>| (0..us.len()).map(value).collect();
        let of_two = |value: fn(i64, i64) -> Option<i64>| at_each(&|at| value(us[at]?, vs[at]?));
        let of_three =
            |value: fn(i64, i64, i64) -> Option<i64>| at_each(&|at| value(us[at]?, vs[at]?, ws[at]?));
        match self.rng.random_range(0..13) {
            0 => (a + b, of_two(|u, v| Some(u + v))),
            1 => (3 - a * 2 - -b, of_two(|u, v| Some(3 - 2 * u + v))),
            2 => (a * b, of_two(|u, v| Some(u * v))),
            3 => (a / b, of_two(i64::checked_div)),
            4 => (a % b, of_two(i64::checked_rem)),
            5 => ((a - b).abs(), of_two(|u, v| Some((u - v).abs()))),
            6 => ((a % 3).pow(b % 3), of_two(|u, v| Some((u % 3).pow((v % 3).try_into().ok()?)))),
            7 => (m.min([a, b]), of_two(|u, v| Some(u.min(v)))),
            8 => (m.max([a, b]), of_two(|u, v| Some(u.max(v)))),
            9 => (m.count([a, b], c), of_three(|u, v, w| Some(i64::from(u == w) + i64::from(v == w)))),
            10 => (m.element([a, b], c), of_three(|u, v, w| [u, v].get(usize::try_from(w).ok()?).copied())),
            11 => (p.if_else(a, b), at_each(&|at| if ps[at] { us[at] } else { vs[at] })),
            _ => (2 * p + a, at_each(&|at| Some(2 * i64::from(ps[at]) + us[at]?))),
        }
    }

    fn comparison(&mut self) -> Truth<'m> {
        let (m, [(a, us), (b, vs), _]) = (self.m, self.numbers());
        let (truth, holds): (_, fn(i64, i64) -> bool) = match self.rng.random_range(0..9) {
            0 => (a.equal_to(b), |u, v| u == v),
            1 => (a.differs_from(b), |u, v| u != v),
            2 => (a.less_than(b), |u, v| u < v),
            3 => (a.no_more_than(b), |u, v| u <= v),
            4 => (a.greater_than(b), |u, v| u > v),
            5 => (a.no_less_than(b), |u, v| u >= v),
            6 => ((a + b).is_in([-1, 0, 2]), |u, v| [-1, 0, 2].contains(&(u + v))),
            7 => (m.holds([a, b, a + b], all_different), |u, v| u != v && u != 0 && v != 0),
            _ => (m.holds([a, b], |vars| Predicate::new(vars, |v| (v[0] - v[1]) % 2 == 0)), |u, v| {
                (u - v) % 2 == 0
            }),
        };
        (truth, us.iter().zip(vs).map(|(u, v)| u.zip(v).is_some_and(|(u, v)| holds(u, v))).collect())
    }

    fn connective(&mut self) -> Truth<'m> {
        let ((p, ps), (q, qs)) = (self.truth(), self.truth());
        let (truth, holds): (_, fn(bool, bool) -> bool) = match self.rng.random_range(0..6) {
            0 => (p & q, |p, q| p && q),
            1 => (p | q, |p, q| p || q),
            2 => (p ^ q, |p, q| p != q),
            3 => (p.implies(q), |p, q| !p || q),
            4 => (p.iff(q), |p, q| p == q),
            _ => (!p, |p, _| !p),
        };
        (truth, ps.into_iter().zip(qs).map(|(p, q)| holds(p, q)).collect())
    }
}

#[test]
fn a_condition_has_exactly_the_solutions_that_evaluating_it_gives() {
    let mut partial = 0;
    for seed in 0..1500 {
        let m = Modeler::new();
        let mut maker = Maker::new(&m, seed);
        let (condition, truths) = maker.connective();
        m.require(condition);
        let expected: Vec<_> =
            points().into_iter().zip(&truths).filter(|pair| *pair.1).map(|pair| pair.0).collect();
        partial += usize::from(!expected.is_empty() && expected.len() < truths.len());
        let mut model = m.model().unwrap();
        let solutions = Solver::new(&model).learning(seed % 2 == 0).solutions().unwrap();
        let mut found: Vec<_> = solutions.map(|solution| solution.values(model.outputs().unwrap())).collect();
        found.sort();
        assert_eq!(found, expected, "seed {seed}");
        // A helper with two values would show as a solution too many.
        model.set_outputs(model.vars());
        assert_eq!(Solver::new(&model).count().unwrap().count, expected.len() as u128, "seed {seed}");
    }
    assert!(partial > 600, "many conditions should be neither always true nor always false: {partial}");
}

#[test]
fn an_objective_reaches_the_greatest_value_at_which_it_is_defined() {
    for seed in 0..700 {
        let m = Modeler::new();
        let (objective, values) = Maker::new(&m, seed).number();
        m.maximize(objective);
        let best = Solver::new(&m.model().unwrap()).best().unwrap().objective;
        assert_eq!(best, values.into_iter().flatten().max(), "seed {seed}");
    }
}

#[test]
fn what_is_written_twice_gets_one_helper() {
    let m = Modeler::new();
    let (x, y) = (m.int(0..=5), m.int(-1..=5));
    let write = || (x * y + x / y).less_than(x + y) | (x + y).abs().is_in([1, 3, 5]) & x.differs_from(y);
    let (first, size) = (write().atom(), m.model().unwrap().constraints().len());
    assert_eq!((write().atom(), m.model().unwrap().constraints().len()), (first, size));
}

#[test]
fn long_chains_need_no_deep_stack_and_flat_ones_no_helper() {
    let m = Modeler::new();
    let xs = m.ints(50_000, 0..=2);
    m.require(xs.iter().fold(xs[0], |total, x| total + x).equal_to(1));
    m.require(xs.iter().fold(xs[0].equal_to(1), |any, x| any | x.equal_to(2)));
    m.require((0..50).fold(xs[0], |x, _| x + x).greater_than(xs[1]));
    assert_eq!(m.model().unwrap().constraints().len(), 3);
    m.require(xs.iter().fold(xs[0].equal_to(1), |nested, x| (nested | x.equal_to(2)) & x.differs_from(1)));
    assert!(m.model().unwrap().vars().len() <= 3 * xs.len());
}

#[test]
fn a_mistake_is_returned_with_the_model() {
    let (m, other) = (Modeler::new(), Modeler::new());
    let x = m.int(0..=1 << 40);
    other.require(x.equal_to(1));
    assert_eq!(other.model().err(), Some(ModelError::ForeignVariable));
    m.require((x * x).equal_to(4));
    assert_eq!(m.model().err(), Some(ModelError::Overflow));
}

#[test]
fn an_interval_holds_every_result() {
    let ends = [None, Some(-3), Some(-1), Some(0), Some(1), Some(4)];
    let intervals = || {
        let side = |end: Option<i128>, side: fn(i128) -> Interval| end.map_or(Interval::ALL, side);
        let pairs = ends.into_iter().flat_map(|low| ends.map(|high| (low, high)));
        pairs
            .map(move |(low, high)| side(low, Interval::at_least).intersection(side(high, Interval::at_most)))
    };
    let values = |interval: Interval| {
        (-5..=5).chain([-1 << 30, 1 << 30]).filter(move |&value| interval.contains(value))
    };
    for (a, b) in intervals().flat_map(|a| intervals().map(move |b| (a, b))) {
        for (u, v) in values(a).flat_map(|u| values(b).map(move |v| (u, v))) {
            let results = [
                (a * b, Some(u * v)),
                (a.quotient(b), u.checked_div(v)),
                (a.remainder(b), u.checked_rem(v)),
                (a.power(b), v.try_into().ok().and_then(|v| u.checked_pow(v))),
                (a.abs(), Some(u.abs())),
                (Interval::maximum([a, b]), Some(u.max(v))),
                (Interval::sum(7, [(2, a), (-3, b)]), Some(7 + 2 * u - 3 * v)),
            ];
            assert!(
                results.iter().all(|(bounds, result)| result.is_none_or(|result| bounds.contains(result))),
                "{u} {v} {results:?}"
            );
        }
    }
}

#[test]
fn inferred_bounds_keep_every_solution() {
    let mut bounded = 0;
    for seed in 0..1500 {
        let (mut rng, mut model, mut unbounded) =
            (Pcg64::seed_from_u64(seed), Model::new(), Unbounded::default());
        let vars =
            [i64::MIN..=i64::MAX, -2..=i64::MAX, -3..=3].map(|values| unbounded.int_var(&mut model, values));
        for _ in 0..rng.random_range(1..4) {
            let [x, y, z] = [(); 3].map(|()| vars[rng.random_range(0..3)] + rng.random_range(-1..=1));
            let sum = Sum::weighted([x, y].map(|x| (rng.random_range(-3..=3), x)));
            match rng.random_range(0..7) {
                0 => model.post(sum.no_more_than(z)),
                1 => model.post(sum.equal_to(z)),
                2 => model.post(times(x, y, z)),
                3 => model.post(maximum([x, -y], z)),
                4 => model.post(csp_constraints::divide(x, y, z)),
                5 => model.post(csp_constraints::remainder(x, y, z)),
                _ => model.post(csp_constraints::element([x, 4.into()], y, z)),
            };
        }
        let mut tight = model.clone();
        bounded += usize::from(unbounded.tighten(&mut tight).is_none());
        let values = (-12..=12).flat_map(|a| (-2..=12).flat_map(move |b| (-3..=3).map(move |c| [a, b, c])));
        for solution in values.map(csp_core::Solution::from_iter).filter(|solution| model.accepts(solution)) {
            assert!(tight.accepts(&solution), "seed {seed}: {solution:?}");
        }
    }
    assert!(bounded > 200, "{bounded}");
}

//! Random instances. A seed gives the same instance on every machine.

use std::collections::HashSet;
use std::fmt::Display;
use std::ops::RangeInclusive;

use csp_constraints::{all_different, table};
use csp_core::ModelError;
use csp_problem::{Problem, Puzzle};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;
use serde::Deserialize;

use crate::{Error, Input, Kind};

/// The most pairs of values in all the tables of a binary instance.
const MOST_PAIRS: f64 = 2e7;

pub(super) fn generator(seed: Option<u64>, input: &Input) -> Pcg64Mcg {
    // The search draws from the same seed, and must not see the same numbers.
    Pcg64Mcg::seed_from_u64(!seed.unwrap_or_else(|| input.seed()))
}

pub(super) fn within<T: PartialOrd + Display>(
    input: &Input,
    key: &str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<T, Error> {
    let message = format!("problem.{key} must be from {} to {}, not {value}", range.start(), range.end());
    if range.contains(&value) { Ok(value) } else { Err(input.error(&*format!("problem.{key}"), message)) }
}

/// The nearest whole number to a share of `total`; a half goes up.
fn share_of(share: f64, total: usize) -> usize {
    (share * total as f64 + 1e-9).round() as usize
}

/// `count` different numbers below `end`, in order, by Floyd's method.
fn sample(random: &mut Pcg64Mcg, end: usize, count: usize) -> Vec<usize> {
    let mut chosen = HashSet::new();
    for last in end - count..end {
        _ = chosen.insert(random.random_range(0..=last as u64) as usize) || chosen.insert(last);
    }
    let mut chosen: Vec<usize> = chosen.into_iter().collect();
    chosen.sort_unstable();
    chosen
}

/// Constraints on pairs of variables, each with the pairs of values that it forbids, as `first * values + second`.
pub(crate) struct Binary {
    variables: usize,
    values: usize,
    constraints: Vec<([usize; 2], Vec<usize>)>,
}

impl Binary {
    fn empty(input: &Input, variables: usize, values: usize, constraints: usize) -> Result<Self, Error> {
        if constraints as f64 * (values as f64).powi(2).max(16.0) > MOST_PAIRS {
            let message =
                format!("{constraints} constraints over {values} values would hold too many pairs of values");
            return Err(input
                .error("problem", message)
                .hint("the most is 20 million; use fewer variables or values"));
        }
        Ok(Self { variables, values, constraints: Vec::new() })
    }
}

impl Puzzle for Binary {
    fn state(&self, problem: &mut Problem) -> Result<(), ModelError> {
        let (x, values) = (problem.array("x", &[self.variables], 0..=self.values as i64 - 1)?, self.values);
        problem.constant("n", self.variables as i64);
        for ([a, b], forbidden) in &self.constraints {
            let allowed = (0..values * values).filter(|pair| forbidden.binary_search(pair).is_err());
            let rows = allowed.map(|pair| [(pair / values) as i64, (pair % values) as i64]);
            problem.rule(|| format!("the constraint on x[{a}] and x[{b}]"), table([x[*a], x[*b]], rows));
        }
        Ok(())
    }
}

pub(crate) struct ModelB;

#[derive(Deserialize)]
pub(crate) struct ModelBKeys {
    variables: usize,
    values: usize,
    density: f64,
    tightness: f64,
    seed: Option<u64>,
}

impl Kind for ModelB {
    const NAME: &str = "random-binary";
    const SUMMARY: &str =
        "Model B: a share of the pairs of variables each forbid a share of the pairs of values";
    type Keys = ModelBKeys;
    type Puzzle = Binary;

    fn read(&self, keys: ModelBKeys, input: &Input) -> Result<Binary, Error> {
        let n = within(input, "variables", keys.variables, 1..=50_000)?;
        let (d, pairs) = (within(input, "values", keys.values, 1..=4000)?, n * (n - 1) / 2);
        let count = share_of(within(input, "density", keys.density, 0.0..=1.0)?, pairs);
        let forbidden = share_of(within(input, "tightness", keys.tightness, 0.0..=1.0)?, d * d);
        let (mut binary, mut random) = (Binary::empty(input, n, d, count)?, generator(keys.seed, input));
        // Pairs are numbered by their first variable, and `start` is the number of that variable's first pair.
        let (mut first, mut start) = (0, 0);
        for pair in sample(&mut random, pairs, count) {
            while pair >= start + n - 1 - first {
                (start, first) = (start + n - 1 - first, first + 1);
            }
            binary
                .constraints
                .push(([first, first + 1 + pair - start], sample(&mut random, d * d, forbidden)));
        }
        Ok(binary)
    }
}

/// Xu and Li, 2000.
pub(crate) struct ModelRb;

#[derive(Deserialize)]
pub(crate) struct ModelRbKeys {
    variables: usize,
    alpha: f64,
    r: f64,
    tightness: f64,
    #[serde(default)]
    forced: bool,
    seed: Option<u64>,
}

impl Kind for ModelRb {
    const NAME: &str = "random-rb";
    const SUMMARY: &str = "Model RB: n variables, n^alpha values and r n ln n binary constraints";
    type Keys = ModelRbKeys;
    type Puzzle = Binary;

    fn read(&self, keys: ModelRbKeys, input: &Input) -> Result<Binary, Error> {
        let n = within(input, "variables", keys.variables, 2..=50_000)?;
        let d = (n as f64).powf(within(input, "alpha", keys.alpha, 0.0..=2.0)?).round() as usize;
        let count = ((within(input, "r", keys.r, 0.0..=1000.0)? * n as f64 * (n as f64).ln()).round()
            as usize)
            .max(1);
        let (mut binary, mut random) = (Binary::empty(input, n, d, count)?, generator(keys.seed, input));
        let forbidden = share_of(within(input, "tightness", keys.tightness, 0.0..=1.0)?, d * d);
        let forbiddable = d * d - usize::from(keys.forced);
        if forbidden > forbiddable {
            return Err(
                input.error("problem.tightness", "this forbids every pair, so no solution can be forced")
            );
        }
        let planted: Vec<usize> = (0..n).map(|_| random.random_range(0..d as u64) as usize).collect();
        for _ in 0..count {
            let scope = sample(&mut random, n, 2);
            let spared = if keys.forced { planted[scope[0]] * d + planted[scope[1]] } else { usize::MAX };
            let pairs = sample(&mut random, forbiddable, forbidden).into_iter();
            binary
                .constraints
                .push(([scope[0], scope[1]], pairs.map(|pair| pair + usize::from(pair >= spared)).collect()));
        }
        Ok(binary)
    }
}

/// Achlioptas, Gomes, Kautz and Selman, 2000.
pub(crate) struct Quasigroup;

#[derive(Deserialize)]
pub(crate) struct QuasigroupKeys {
    n: usize,
    holes: usize,
    seed: Option<u64>,
}

pub(crate) struct PartialSquare {
    n: usize,
    cells: Vec<Option<usize>>,
}

/// A Latin square, close to uniform, by the random walk of Jacobson and Matthews (1996).
fn latin_square(n: usize, random: &mut Pcg64Mcg) -> Vec<usize> {
    // 1 where a row and column hold a symbol. In mid-walk, one entry may be -1.
    let at = |[row, column, symbol]: [usize; 3]| (row * n + column) * n + symbol;
    let mut cube = vec![0i8; n * n * n];
    (0..n * n).for_each(|cell| cube[cell * n + (cell / n + cell % n) % n] = 1);
    // Every move flips the only two squares of order 2, so the walk's length must vary.
    let (mut improper, mut moves) =
        (None, if n > 1 { n * n * n + usize::from(random.random::<bool>()) } else { 0 });
    while moves > 0 || improper.is_some() {
        let from = improper.unwrap_or_else(|| {
            let mut points =
                std::iter::repeat_with(|| [(); 3].map(|()| random.random_range(0..n as u32) as usize));
            points.find(|&point| cube[at(point)] == 0).unwrap_or_default()
        });
        let to = [0, 1, 2].map(|axis| {
            let along = |place| std::array::from_fn(|other| if other == axis { place } else { from[other] });
            let mut ones = (0..n).filter(|&place| cube[at(along(place))] == 1);
            ones.nth(usize::from(improper.is_some() && random.random())).unwrap_or_default()
        });
        for corner in 0..8u8 {
            let point =
                std::array::from_fn(|axis| if corner >> axis & 1 == 1 { to[axis] } else { from[axis] });
            cube[at(point)] += if corner.count_ones() % 2 == 0 { 1 } else { -1 };
        }
        (improper, moves) = ((cube[at(to)] < 0).then_some(to), moves.saturating_sub(1));
    }
    cube.chunks(n).filter_map(|symbols| symbols.iter().position(|&entry| entry == 1)).collect()
}

impl Kind for Quasigroup {
    const NAME: &str = "random-quasigroup";
    const SUMMARY: &str = "A random Latin square of order n, with holes to fill";
    type Keys = QuasigroupKeys;
    type Puzzle = PartialSquare;

    fn read(&self, keys: QuasigroupKeys, input: &Input) -> Result<PartialSquare, Error> {
        let (n, mut random) = (within(input, "n", keys.n, 1..=100)?, generator(keys.seed, input));
        let holes = within(input, "holes", keys.holes, 0..=n * n)?;
        let mut cells: Vec<_> = latin_square(n, &mut random).into_iter().map(Some).collect();
        sample(&mut random, n * n, holes).into_iter().for_each(|hole| cells[hole] = None);
        Ok(PartialSquare { n, cells })
    }
}

impl Puzzle for PartialSquare {
    fn state(&self, problem: &mut Problem) -> Result<(), ModelError> {
        let (n, grid) = (self.n, problem.array("grid", &[self.n; 2], 0..=self.n as i64 - 1)?);
        problem.constant("n", n as i64);
        for line in 0..n {
            problem.law(|| format!("row {line}"), all_different(&grid[line * n..][..n]));
            problem.law(|| format!("column {line}"), all_different(grid[line..].iter().step_by(n)));
        }
        for (cell, given) in self.cells.iter().enumerate().filter_map(|(cell, given)| Some((cell, (*given)?)))
        {
            let name = || format!("the {given} at row {}, column {}", cell / n, cell % n);
            problem.rule(name, grid[cell].equals(given as i64));
        }
        Ok(())
    }
}

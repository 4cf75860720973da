//! Random programs that change as they would in a search. Each answer is checked by its certificate, and by HiGHS.

use std::io::Write;
use std::process::{Command, Stdio};

use csp_simplex::{Simplex, Status};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

#[derive(Clone)]
struct Program {
    /// Cost, lower bound and upper bound.
    columns: Vec<[f64; 3]>,
    matrix: Vec<Vec<f64>>,
    sides: Vec<[f64; 2]>,
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

impl Program {
    /// What `multipliers` prove about `weight` times the cost: nothing that satisfies the rows is below this.
    fn proved_bound(&self, weight: f64, multipliers: &[f64]) -> f64 {
        let multipliers: Vec<f64> = multipliers
            .iter()
            .zip(&self.sides)
            .map(|(&y, sides)| if sides[usize::from(y < 0.0)].is_finite() { y } else { 0.0 })
            .collect();
        let from_rows = multipliers
            .iter()
            .zip(&self.sides)
            .filter(|pair| *pair.0 != 0.0)
            .map(|(&y, sides)| y * sides[usize::from(y < 0.0)]);
        let from_columns = self.columns.iter().enumerate().map(|(at, [cost, lower, upper])| {
            let reduced =
                weight * cost - self.matrix.iter().zip(&multipliers).map(|(row, y)| y * row[at]).sum::<f64>();
            (reduced * lower).min(reduced * upper)
        });
        from_rows.chain(from_columns).sum()
    }

    /// The least cost, once the solver's answer has been checked.
    fn check(&self, simplex: &mut Simplex) -> Option<f64> {
        let status = std::iter::repeat_with(|| simplex.solve(2000, f64::INFINITY))
            .take(10_000)
            .find(|&status| status != Status::Unfinished);
        let multipliers = simplex.multipliers();
        if status.unwrap() == Status::Infeasible {
            assert!(self.proved_bound(0.0, &multipliers) > 0.0);
            return None;
        }
        let (values, within) = (simplex.values(), |value: f64, lower: f64, upper: f64| {
            lower - 1e-4 <= value && value <= upper + 1e-4
        });
        assert!(self.columns.iter().zip(values).all(|(column, &value)| within(value, column[1], column[2])));
        assert!(self.matrix.iter().zip(&self.sides).all(|(row, sides)| within(
            dot(row, values),
            sides[0],
            sides[1]
        )));
        let cost = dot(&self.columns.iter().map(|column| column[0]).collect::<Vec<_>>(), values);
        assert!((cost - self.proved_bound(1.0, &multipliers)).abs() < 1e-3);
        Some(cost)
    }
}

/// Each state of one changing program, with its least cost.
fn history(seed: u64) -> Vec<(Program, Option<f64>)> {
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    let (width, density, largest) =
        (random.random_range(2..60), random.random_range(0.05..0.6), [1, 9][seed as usize % 2]);
    let columns: Vec<_> = (0..width)
        .map(|_| [random.random_range(-5..=5).into(), 0.0, random.random_range(1..4).into()])
        .collect();
    let planted: Vec<f64> =
        columns.iter().map(|column| random.random_range(0..=column[2] as i32).into()).collect();
    let mut simplex = Simplex::new(columns.iter().map(|&[cost, lower, upper]| (cost, lower, upper)));
    let (mut program, mut states) =
        (Program { columns: columns.clone(), matrix: Vec::new(), sides: Vec::new() }, Vec::new());
    for step in 0..20 {
        if step % 7 == 6 {
            let is_kept: Vec<bool> =
                (0..program.matrix.len()).map(|row| !simplex.is_loose(row) || random.random()).collect();
            simplex.retain_rows(&is_kept);
            let kept = || (0..is_kept.len()).filter(|&row| is_kept[row]);
            (program.matrix, program.sides) =
                kept().map(|row| (program.matrix[row].clone(), program.sides[row])).unzip();
        }
        for _ in 0..if step % 3 == 0 { 1 + width / 6 } else { 0 } {
            let row: Vec<f64> = (0..width)
                .map(|_| {
                    if random.random_bool(density) {
                        random.random_range(-largest..=largest).into()
                    } else {
                        0.0
                    }
                })
                .collect();
            let sum = dot(&row, &planted);
            let sides =
                [[sum, sum], [sum - 1.0, f64::INFINITY], [f64::NEG_INFINITY, sum], [sum - 2.0, sum + 1.0]]
                    [random.random_range(0..4)];
            simplex.add_row(
                row.iter().copied().enumerate().filter(|entry| entry.1 != 0.0),
                sides[0],
                sides[1],
            );
            program.matrix.push(row);
            program.sides.push(sides);
        }
        for (at, column) in program.columns.iter_mut().enumerate() {
            let fixed = f64::from(random.random_range(0..2));
            *column = match random.random_range(0..40) {
                0 => [column[0], fixed, fixed],
                1..12 => columns[at],
                _ => *column,
            };
            simplex.set_bounds(at, column[1], column[2]);
        }
        states.push((program.clone(), program.check(&mut simplex)));
    }
    states
}

#[test]
fn each_answer_has_its_certificate() {
    let answers: Vec<_> = (0..300).flat_map(history).map(|(_, cost)| cost.is_some()).collect();
    assert!(
        answers.iter().filter(|&&is_feasible| is_feasible).count() > 1000
            && answers.iter().filter(|&&is_feasible| !is_feasible).count() > 500
    );
}

#[test]
#[ignore = "needs SciPy"]
fn highs_agrees() {
    let states: Vec<_> =
        (0..15).flat_map(history).filter(|(program, _)| !program.matrix.is_empty()).collect();
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/highs.py");
    let mut python =
        Command::new("python3").arg(script).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = python.stdin.take().unwrap();
    for (Program { columns, matrix, sides }, _) in &states {
        writeln!(input, "[{columns:?}, {matrix:?}, {sides:?}]").unwrap();
    }
    drop(input);
    let answers = String::from_utf8(python.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(answers.lines().count(), states.len());
    for ((_, cost), theirs) in states.iter().zip(answers.lines().map(|line| line.parse::<f64>().ok())) {
        assert!(
            cost.zip(theirs)
                .map_or(cost.is_none() && theirs.is_none(), |(ours, theirs)| (ours - theirs).abs() < 1e-3)
        );
    }
}

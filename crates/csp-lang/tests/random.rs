//! Random expressions against a direct evaluator, and their explanations against brute force.

use std::collections::BTreeSet;

use csp_core::{Propagation, Solver, Verdict};
use csp_lang::{Compiler, Library};
use csp_problem::{Problem, explain};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

/// The values of `x[0]`, `x[1]`, `y` and `b`.
type Point = [i64; 4];
const RAGGED: [&[i64]; 3] = [&[2, -1, 0], &[1], &[0, 3]];

fn points() -> Vec<Point> {
    let pairs = (-2..=2).flat_map(|a| (-2..=2).map(move |b| (a, b)));
    pairs
        .flat_map(|(a, b)| [-1, 0, 1, 3].into_iter().flat_map(move |y| [[a, b, y, 0], [a, b, y, 1]]))
        .collect()
}

/// An expression's text, how tightly its outermost operator binds, and its value at each point; `None` is undefined.
struct Term {
    text: String,
    binding: u8,
    values: Vec<Option<i64>>,
}

impl Term {
    /// Its text, in brackets only if the place needs them.
    fn at(&self, binding: u8) -> String {
        if self.binding < binding { format!("({})", self.text) } else { self.text.clone() }
    }
}

fn term(text: String, binding: u8, parts: &[&Term], value: impl Fn(&[i64], &Point) -> Option<i64>) -> Term {
    let at = |(index, point): (usize, &Point)| {
        value(&parts.iter().map(|part| part.values[index]).collect::<Option<Vec<_>>>()?, point)
    };
    Term { text, binding, values: points().iter().enumerate().map(at).collect() }
}

/// Like `term`, but false where anything in it is undefined.
fn test(text: String, binding: u8, parts: &[&Term], holds: impl Fn(&[i64]) -> bool) -> Term {
    let mut term = term(text, binding, parts, |v, _| Some(holds(v).into()));
    term.values.iter_mut().for_each(|value| *value = value.or(Some(0)));
    term
}

/// A number that is written with a variable, so that as a divisor or an index it is never an error.
fn varying(rng: &mut Pcg64, depth: u32) -> Term {
    let which = rng.random_range(0..4);
    let leaf = term(["x[0]", "x[1]", "y", "b"][which].into(), 9, &[], |_, point| Some(point[which]));
    if depth == 0 || rng.random() {
        return leaf;
    }
    let other = number(rng, depth - 1);
    term(format!("{} - {}", leaf.text, other.at(7)), 6, &[&leaf, &other], |v, _| Some(v[0] - v[1]))
}

fn number(rng: &mut Pcg64, depth: u32) -> Term {
    if depth == 0 {
        let constant = rng.random_range(-3..=4);
        return if rng.random_ratio(1, 3) {
            term(constant.to_string(), 8, &[], |_, _| Some(constant))
        } else {
            varying(rng, 0)
        };
    }
    let [a, b] = [rng.random_range(0..depth), rng.random_range(0..depth)].map(|depth| number(rng, depth));
    let (v, w) = (varying(rng, depth - 1), varying(rng, 0));
    let (s, t) = (&a.text, &b.text);
    let item = |list: &[i64], index: i64| list.get(usize::try_from(index).ok()?).copied();
    let row = |index: i64| RAGGED.get(usize::try_from(index).ok()?).copied();
    match rng.random_range(0..20) {
        0 => term(format!("{} + {}", a.at(6), b.at(7)), 6, &[&a, &b], |v, _| Some(v[0] + v[1])),
        1 => term(format!("{} - {}", a.at(6), b.at(7)), 6, &[&a, &b], |v, _| Some(v[0] - v[1])),
        2 => term(format!("{} * {}", a.at(7), b.at(8)), 7, &[&a, &b], |v, _| Some(v[0] * v[1])),
        3 => term(format!("{} / {}", a.at(7), v.at(8)), 7, &[&a, &v], |v, _| v[0].checked_div(v[1])),
        4 => term(format!("{} % {}", a.at(7), v.at(8)), 7, &[&a, &v], |v, _| v[0].checked_rem(v[1])),
        5 => term(format!("{} / -2 + {0} % 3", a.at(8)), 6, &[&a], |v, _| Some(v[0] / -2 + v[0] % 3)),
        6 => term(format!("-{}", a.at(8)), 8, &[&a], |v, _| Some(-v[0])),
        7 => term(format!("abs({s})"), 9, &[&a], |v, _| Some(v[0].abs())),
        8 => term(format!("min({s}, {t})"), 9, &[&a, &b], |v, _| Some(v[0].min(v[1]))),
        9 => term(format!("max([[{s}], x])"), 9, &[&a], |v, p| Some(v[0].max(p[0]).max(p[1]))),
        10 => {
            term(format!("[{s}, {t}, 2][{}]", v.text), 9, &[&a, &b, &v], |v, _| item(&[v[0], v[1], 2], v[2]))
        }
        11 => term(format!("ragged[{}][{}]", v.text, w.text), 9, &[&v, &w], |v, _| item(row(v[0])?, v[1])),
        12 => term(format!("ragged[{0}][1] + len(ragged[{0}])", v.text), 6, &[&v], |v, _| {
            Some(item(row(v[0])?, 1)? + row(v[0])?.len() as i64)
        }),
        13 => term(format!("count([x, {s}], {t})"), 9, &[&a, &b], |v, p| {
            Some([p[0], p[1], v[0]].iter().filter(|&&item| item == v[1]).count() as i64)
        }),
        14 => {
            term(format!("sum([i * {} for i in 0..3 if i != 2])", a.at(8)), 9, &[&a], |v, _| Some(4 * v[0]))
        }
        15 => term(format!("product([{s}, x])"), 9, &[&a], |v, p| Some(v[0] * p[0] * p[1])),
        16 => term(format!("sum([x, [y, {s}]][{}])", w.text), 9, &[&a, &w], |v, p| {
            item(&[p[0] + p[1], p[2] + v[0]], v[1])
        }),
        17 => term(format!("pow({}, y)", w.text), 9, &[&w], |v, p| Some(v[0].pow(p[2].try_into().ok()?))),
        _ => condition(rng, depth - 1),
    }
}

fn condition(rng: &mut Pcg64, depth: u32) -> Term {
    if depth == 0 || rng.random() {
        return relation(rng, depth);
    }
    let (p, q) = (condition(rng, depth - 1), condition(rng, depth - 1));
    match rng.random_range(0..7) {
        0 => test(format!("{} -> {}", p.at(1), q.at(0)), 0, &[&p, &q], |v| v[0] <= v[1]),
        1 => test(format!("{} or {}", p.at(1), q.at(2)), 1, &[&p, &q], |v| v[0] + v[1] > 0),
        2 => test(format!("{} and {}", p.at(2), q.at(3)), 2, &[&p, &q], |v| v[0] + v[1] == 2),
        3 => test(format!("not {}", p.at(3)), 3, &[&p], |v| v[0] == 0),
        4 => test(format!("all([{}, [{}]])", p.text, q.text), 9, &[&p, &q], |v| v[0] + v[1] == 2),
        5 => test(format!("any([{}, {}])", p.text, q.text), 9, &[&p, &q], |v| v[0] + v[1] > 0),
        _ => test(format!("differ({}, {})", p.text, q.text), 9, &[&p, &q], |v| v[0] != v[1]),
    }
}

fn relation(rng: &mut Pcg64, depth: u32) -> Term {
    let (a, b, c) = (number(rng, depth), number(rng, depth / 2), varying(rng, 0));
    let (s, t, u) = (a.at(6), b.at(6), &c.text);
    let sign = *["==", "!=", "<", "<=", ">", ">="].choose(rng).unwrap();
    let compare = |a: i64, b: i64| match sign {
        "!=" => a != b,
        _ => sign.contains(['<', '=', '>'][(a.cmp(&b) as i8 + 1) as usize]),
    };
    match rng.random_range(0..12) {
        0 => test(format!("{s} in [-1, 0, 2]"), 4, &[&a], |v| [-1, 0, 2].contains(&v[0])),
        1 => test(format!("{s} in {t}..{u}"), 4, &[&a, &b, &c], |v| (v[1]..=v[2]).contains(&v[0])),
        2 => test(format!("{s} in [{t}, {u}]"), 4, &[&a, &b, &c], |v| v[1..].contains(&v[0])),
        3 => test(format!("all_different([{s}, {t}, {u}])"), 9, &[&a, &b, &c], |v| {
            BTreeSet::from_iter(v).len() == 3
        }),
        4 => test(format!("table([{s}, {u}], [[0, 1], [2, 0], [1, 1]])"), 9, &[&a, &c], |v| {
            matches!(v, [0, 1] | [2, 0] | [1, 1])
        }),
        5 => test(format!("increasing([{s}, {t}, {u}])"), 9, &[&a, &b, &c], |v| v.is_sorted()),
        6 => test(format!("abs({s}) {sign} 2"), 4, &[&a], |v| compare(v[0].abs(), 2)),
        _ => test(format!("{s} {sign} {t}"), 4, &[&a, &b], |v| compare(v[0], v[1])),
    }
}

fn declare<'a>(library: &'a Library, problem: &'a mut Problem) -> Compiler<'a> {
    let mut compiler = Compiler::new(library, problem);
    compiler.parameter(&"ragged".into(), &format!("{RAGGED:?}").as_str().into()).unwrap();
    compiler.define(&"differ(p, q)".into(), &"p != q".into()).unwrap();
    compiler.variable(&"x".into(), &["2".into()], &"-2..2".into()).unwrap();
    compiler.variable(&"y".into(), &[], &"[-1..1, 3]".into()).unwrap();
    compiler.variable(&"b".into(), &[], &"bool".into()).unwrap();
    compiler
}

#[test]
fn a_rule_has_exactly_the_solutions_that_evaluating_it_gives() {
    let (library, mut partial) = (Library::standard(), 0);
    for seed in 0..3000 {
        let rule = condition(&mut Pcg64::seed_from_u64(seed), 1 + seed as u32 % 3);
        let mut problem = Problem::default();
        declare(&library, &mut problem).rule(None, &rule.text.as_str().into()).expect(&rule.text);
        let expected: Vec<Point> = points()
            .into_iter()
            .zip(&rule.values)
            .filter(|pair| *pair.1 == Some(1))
            .map(|pair| pair.0)
            .collect();
        partial += usize::from(!expected.is_empty() && expected.len() < rule.values.len());
        // Before the outputs are set, a helper with two values would show as a solution too many.
        assert_eq!(
            Solver::new(&problem.model).count().unwrap().count,
            expected.len() as u128,
            "{}",
            rule.text
        );
        let solver = match seed / 3 % 3 {
            0 => problem.solver(),
            1 => problem.solver().learning(true),
            _ => problem.solver().propagation(Propagation::Domain),
        };
        let mut found: Vec<_> =
            solver.solutions().unwrap().map(|solution| solution.values(problem.outputs())).collect();
        found.sort();
        assert_eq!(found, expected, "{}", rule.text);
    }
    assert!(partial > 1500, "most rules should be neither always true nor always false");
}

#[test]
fn an_objective_reaches_the_greatest_value_at_which_it_is_defined() {
    let library = Library::standard();
    for seed in 0..1000 {
        let objective = number(&mut Pcg64::seed_from_u64(seed), 3);
        let mut problem = Problem::default();
        declare(&library, &mut problem).maximize(&objective.text.as_str().into()).expect(&objective.text);
        let best = problem.solver().best().unwrap().objective;
        assert_eq!(best, objective.values.iter().flatten().max().copied(), "{}", objective.text);
    }
}

#[test]
fn an_explanation_has_no_solution_until_any_one_rule_is_dropped() {
    let (library, mut sizes, points) = (Library::standard(), BTreeSet::new(), points().len());
    for seed in 0..400 {
        let mut rng = Pcg64::seed_from_u64(seed);
        let is_loose = |rule: &Term| 3 * rule.values.iter().flatten().sum::<i64>() > points as i64;
        let rules: Vec<Term> =
            std::iter::repeat_with(|| condition(&mut rng, 2)).filter(is_loose).take(9).collect();
        let state = |problem: &mut Problem| {
            let mut compiler = declare(&library, problem);
            for (index, rule) in rules.iter().enumerate() {
                // Under `not not`, even an `all` is one rule.
                compiler
                    .rule(Some(&index.to_string()), &format!("not not ({})", rule.text).as_str().into())
                    .unwrap();
            }
            Ok::<(), csp_core::ModelError>(())
        };
        let explanation = explain(&Problem::default(), state, |solver| solver).unwrap();
        let can_hold = |subset: &[usize]| {
            (0..points).any(|at| subset.iter().all(|&rule| rules[rule].values[at] == Some(1)))
        };
        let conflict: Vec<usize> = explanation.conflict.iter().map(|name| name.parse().unwrap()).collect();
        assert_eq!(
            explanation.verdict == Verdict::Satisfiable,
            can_hold(&Vec::from_iter(0..rules.len())),
            "seed {seed}"
        );
        assert_eq!(explanation.verdict == Verdict::Satisfiable, can_hold(&conflict), "seed {seed}");
        for dropped in 0..conflict.len() {
            assert!(can_hold(&[&conflict[..dropped], &conflict[dropped + 1..]].concat()), "seed {seed}");
        }
        sizes.insert(conflict.len());
    }
    assert!([0, 2, 3, 4].iter().all(|size| sizes.contains(size)), "{sizes:?}");
}

//! Every constraint against its definition, through the test kit. `CSP_ROUNDS` sets the number of cases.

use csp_constraints::*;
use csp_core::{Atom, Constraint, IntVar, NotEqual, Predicate, Strength, Sum};
use csp_testkit::Check;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

fn check<C: Constraint>(check: Check, mut make: impl FnMut(&[IntVar], &mut Pcg64Mcg) -> C) {
    let rounds = std::env::var("CSP_ROUNDS").map_or(200, |rounds| rounds.parse().unwrap());
    let mut random = Pcg64Mcg::seed_from_u64(1);
    check.rounds(rounds).run(|x| make(x, &mut random)).unwrap();
}

fn atom(x: IntVar, random: &mut Pcg64Mcg) -> Atom {
    let value = random.random_range(-1..=2);
    [x.equals(value), x.differs(value), x.at_least(value), x.at_most(value)][random.random_range(0..4)]
}

fn atoms(vars: &[IntVar], random: &mut Pcg64Mcg) -> Vec<Atom> {
    vars.iter().map(|&x| atom(x, random)).collect()
}

fn sum(vars: &[IntVar], random: &mut Pcg64Mcg) -> Sum {
    let largest = [1, 1, 3, 7, 1 << 40][random.random_range(0..5)];
    let constant = random.random_range(-5..=5);
    Sum::weighted(
        vars.iter().map(|&x| (random.random_range(1..=largest) * if random.random() { 1 } else { -1 }, x)),
    ) + constant
}

fn comparison(vars: &[IntVar], random: &mut Pcg64Mcg) -> Linear {
    let sum = sum(vars, random);
    match random.random_range(0..4) {
        0 => sum.equal_to(0),
        1 => sum.differs_from(0),
        2 => sum.no_more_than(0),
        _ => sum.greater_than(0),
    }
}

#[test]
fn not_equal_and_closures() {
    check(Check::new(2).claims(Strength::Domain), |x, _| NotEqual::new(x[0], x[1]));
    for strength in [Strength::Value, Strength::Domain] {
        check(Check::new(3).claims(strength), |x, _| {
            Predicate::new(x.to_vec(), |v| (v[0] ^ v[1]) % 3 == v[2] % 3)
        });
    }
}

#[test]
fn linear_comparisons() {
    for arity in [0, 1, 2, 3, 5, 10] {
        let ranges = || Check::over(vec![if arity < 6 { -4..=4 } else { 0..=1 }; arity]);
        check(ranges().claims(Strength::Bounds), |x, random| sum(x, random).no_more_than(0));
        check(ranges().claims(Strength::Domain), |x, random| sum(x, random).differs_from(0));
        check(ranges().claims(Strength::Value), |x, random| sum(x, random).equal_to(0));
        check(ranges().claims(Strength::Bounds), |x, _| x.iter().sum::<Sum>().equal_to(3));
    }
}

#[test]
fn equations_reach_domain_strength_on_request() {
    for arity in 2..=4 {
        let small = |x: &[IntVar], random: &mut Pcg64Mcg| {
            Sum::weighted(x.iter().map(|&x| ([1, -1, 1, 2, -3][random.random_range(0..5)], x)))
        };
        check(Check::new(arity).claims(Strength::Domain).without_extremes(), |x, random| {
            small(x, random).equal_to(1)
        });
        check(Check::new(arity), |x, random| with_strength(Strength::Domain, small(x, random).equal_to(1)));
    }
}

#[test]
fn reified_comparisons() {
    for arity in [1, 2, 3, 3, 4, 10] {
        let ranges = || Check::over(vec![if arity < 6 { -3..=3 } else { 0..=1 }; arity]).seed(arity as u64);
        check(ranges(), |x, random| reify(atom(x[0], random), comparison(&x[1..], random)));
        check(ranges(), |x, random| implies(atom(x[0], random), comparison(&x[1..], random)));
    }
    check(Check::new(3), |x, random| reify(atom(x[0], random), x[1].equal_to(x[2])));
    check(Check::new(3), |x, random| reify(atom(x[0], random), x[1].less_than(x[2])));
}

#[test]
fn any_constraint_can_be_reified() {
    check(Check::new(4), |x, random| reify(atom(x[0], random), all_different(x[1..].to_vec())));
    check(Check::new(4), |x, random| implies(atom(x[0], random), divide(x[1], x[2], x[3])));
    check(Check::new(4), |x, random| implies(atom(x[0], random), maximum([x[1], x[2]], x[3])));
    check(Check::over(vec![0..=2; 5]), |x, random| {
        implies(atom(x[0], random), element([x[1], x[2], 1.into()], x[3], x[4]))
    });
    check(Check::over(vec![0..=2; 4]), |x, random| {
        implies(atom(x[0], random), element([2, 0, 2], x[1], x[2]))
    });
    check(Check::over(vec![0..=2; 4]), |x, random| {
        implies(atom(x[0], random), table([x[1], x[2], x[3]], rows(3, random)))
    });
    check(Check::over(vec![0..=2; 4]), |x, random| {
        implies(atom(x[0], random), regular([x[1], x[2], x[3]], automaton(3, random)))
    });
    check(Check::over(vec![0..=3; 5]), |x, random| implies(atom(x[0], random), circuit(x[1..].to_vec())));
    check(Check::over(vec![0..=2; 5]), |x, random| {
        implies(atom(x[0], random), implies(atom(x[1], random), count([x[2], x[3]], 1, x[4])))
    });
}

#[test]
fn clauses_parity_and_membership() {
    for arity in [0, 1, 3, 6] {
        let ranges = || Check::over(vec![-1..=2; arity]).claims(Strength::Domain);
        check(ranges(), |x, random| clause(atoms(x, random)));
        check(ranges(), |x, random| parity(atoms(x, random)));
    }
    check(Check::new(4), |x, random| reify(atom(x[0], random), clause(atoms(&x[1..], random))));
    check(Check::new(2), |x, random| reify(atom(x[0], random), atom(x[1], random)));
    let set = |random: &mut Pcg64Mcg| {
        (-4..=4).chain([64, 1 << 31]).filter(|_| random.random()).collect::<csp_core::ValueSet>()
    };
    check(Check::new(1).claims(Strength::Domain), |x, random| member(x[0], set(random)));
    check(Check::new(2), |x, random| reify(atom(x[0], random), member(x[1], set(random))));
}

#[test]
fn products_and_quotients() {
    for ranges in [[-4..=4, -4..=4, -9..=9], [0..=5, 0..=5, 0..=20]] {
        check(Check::over(ranges.clone()), |x, _| times(x[0], x[1], x[2]));
        check(Check::over(ranges.clone()), |x, _| divide(x[2], x[1], x[0]));
        check(Check::over(ranges.clone()), |x, _| remainder(x[2], x[1], x[0]));
        check(Check::over(ranges.clone()), |x, _| power(x[0], x[1], x[2]));
        check(Check::over(ranges), |x, random| power(x[0], random.random_range(-1..=4), x[2]));
    }
}

#[test]
fn extrema() {
    check(Check::new(2).claims(Strength::Bounds), |x, _| abs(x[0], x[1]));
    for arity in 2..=5 {
        check(Check::new(arity).claims(Strength::Bounds), |x, _| maximum(x[1..].to_vec(), x[0]));
        check(Check::new(arity).claims(Strength::Bounds), |x, _| minimum(x[1..].to_vec(), x[0]));
    }
}

#[test]
fn elements() {
    let constants = |random: &mut Pcg64Mcg| (0..6).map(|_| random.random_range(-2..=3)).collect::<Vec<i64>>();
    check(Check::over([-1..=6, -3..=3]).claims(Strength::Domain), |x, random| {
        element(constants(random), x[0], x[1])
    });
    check(Check::over(vec![0..=3; 5]).claims(Strength::Domain).without_extremes(), |x, _| {
        element(x[2..].to_vec(), x[0], x[1])
    });
    check(Check::over(vec![0..=4; 6]), |x, _| element(x[2..].to_vec(), x[0], x[1]));
    check(Check::new(2), |x, _| element(Vec::<IntVar>::new(), x[0], x[1]));
}

/// Such a look-up keeps its positions in several words.
#[test]
fn long_arrays_of_constants() {
    check(Check::over([-1..=140, 0..=99]).claims(Strength::Domain).without_extremes(), |x, random| {
        element((0..135).map(|_| random.random_range(0..100)).collect::<Vec<i64>>(), x[0], x[1])
    });
}

#[test]
fn all_different_at_each_strength() {
    check(Check::over(vec![3..=7; 5]).claims(Strength::Domain), |x, _| all_different(x.to_vec()));
    check(Check::over(vec![3..=7; 5]), |x, _| csp_constraints::permutation(x.to_vec()));
    for strength in [Strength::Value, Strength::Bounds, Strength::Domain] {
        for arity in [0, 3, 5, 7] {
            check(Check::over(vec![0..=arity as i64; arity]).claims(strength), |x, _| {
                all_different(x.to_vec())
            });
        }
        check(Check::over(vec![62..=66; 4]).claims(strength), |x, _| all_different(x.to_vec()));
    }
    // Enough variables for the propagator to replace the edges.
    check(Check::over(vec![-2..=3; 4]).claims(Strength::Value), |x, _| {
        all_different(x.iter().copied().chain((3..60).map(IntVar::constant)).collect::<Vec<_>>())
    });
}

#[test]
fn permutations() {
    for nodes in 0..=6 {
        check(Check::over(vec![0..=(nodes as i64 - 1).max(0); nodes]), |x, _| circuit(x.to_vec()));
    }
    check(Check::over(vec![0..=2; 6]).claims(Strength::Domain), |x, _| {
        inverse(x[..3].to_vec(), x[3..].to_vec())
    });
    check(Check::over(vec![0..=2; 3]), |x, _| inverse(x.to_vec(), x.to_vec()));
    check(Check::over(vec![0..=1; 3]), |x, _| inverse(x[..1].to_vec(), x[1..].to_vec()));
}

fn rows(arity: usize, random: &mut Pcg64Mcg) -> Vec<Vec<i64>> {
    let count = [0, 3, 20, 150][random.random_range(0..4)];
    (0..count).map(|_| (0..arity).map(|_| random.random_range(-1..=3)).collect()).collect()
}

fn automaton(states: usize, random: &mut Pcg64Mcg) -> Automaton {
    let moves = (0..states).flat_map(|state| [-1, 0, 1, 2, 3, 64].map(|symbol| (state, symbol)));
    let mut transitions: Vec<_> =
        moves.map(|(from, symbol)| (from, symbol, random.random_range(0..states))).collect();
    transitions.retain(|_| random.random_bool(0.75));
    Automaton::new(0, (0..states).filter(|_| random.random_bool(0.4)).collect::<Vec<_>>(), transitions)
}

#[test]
fn tables_and_automata() {
    for arity in [0, 1, 2, 4] {
        check(Check::over(vec![-1..=3; arity]).claims(Strength::Domain), |x, random| {
            table(x.to_vec(), rows(arity, random))
        });
        check(Check::over(vec![-1..=3; arity]).claims(Strength::Domain), |x, random| {
            regular(x.to_vec(), automaton(4, random))
        });
    }
    check(Check::over(vec![-1..=3; 5]).claims(Strength::Domain), |x, random| {
        regular(x.to_vec(), automaton(300, random))
    });
}

#[test]
fn counting() {
    check(Check::over(vec![-1..=3; 5]), |x, random| count_true(atoms(&x[1..], random), x[0]));
    check(Check::over(vec![0..=3; 5]), |x, _| count(x[2..].to_vec(), x[0], x[1]));
    check(Check::over(vec![0..=3; 5]).claims(Strength::Domain), |x, _| count(x[1..].to_vec(), 1, x[0]));
    for cover in [[0, 1, 2], [1, 1, 3]] {
        check(Check::over(vec![0..=2; 7]), |x, _| {
            global_cardinality(x[3..].to_vec(), cover, x[..3].to_vec())
        });
    }
}

#[test]
fn dictionary_order() {
    for (first, second) in [(0, 0), (0, 1), (1, 0), (3, 3), (2, 3), (3, 2), (4, 4)] {
        let ranges = || Check::over(vec![0..=2; first + second]).claims(Strength::Domain);
        check(ranges(), |x, _| lex_less(x[..first].to_vec(), x[first..].to_vec()));
        check(ranges(), |x, _| lex_less_equal(x[..first].to_vec(), x[first..].to_vec()));
    }
}

#[test]
fn scheduling() {
    let fixed = |count: usize, random: &mut Pcg64Mcg| {
        (0..count).map(|_| [0, 1, 1, 2, 2, 3, 4][random.random_range(0..7)]).collect::<Vec<i64>>()
    };
    let variable =
        |starts: usize, others: usize| Check::over([vec![0..=5; starts], vec![0..=3; others]].concat());
    check(variable(3, 7), |x, _| cumulative(x[..3].to_vec(), x[3..6].to_vec(), x[6..9].to_vec(), x[9]));
    check(variable(5, 0), |x, random| cumulative(x.to_vec(), fixed(5, random), fixed(5, random), 4));
    check(variable(0, 1), |x, _| cumulative([0; 0], [0; 0], [0; 0], x[0]));
    check(variable(3, 3), |x, _| disjunctive(x[..3].to_vec(), x[3..].to_vec()));
    check(variable(3, 3), |x, _| disjunctive_strict(x[..3].to_vec(), x[3..].to_vec()));
    check(Check::over(vec![0..=9; 5]), |x, random| disjunctive(x.to_vec(), fixed(5, random)));
    check(Check::over(vec![0..=7; 4]), |x, random| disjunctive_strict(x.to_vec(), fixed(4, random)));
    check(variable(0, 8), |x, _| diffn(x[..2].to_vec(), x[2..4].to_vec(), x[4..6].to_vec(), x[6..].to_vec()));
    check(variable(0, 6), |x, random| {
        diffn(x[..3].to_vec(), x[3..].to_vec(), fixed(3, random), fixed(3, random))
    });
}

/// Past a size these have no part for each pair. Constants make up the numbers.
#[test]
fn long_permutations_and_schedules() {
    let padded = |vars: &[IntVar], rest: &mut dyn Iterator<Item = i64>| -> Vec<IntVar> {
        vars.iter().copied().chain(rest.map(IntVar::constant)).collect()
    };
    let positions = |vars: &[IntVar]| padded(vars, &mut (3..260));
    let rounds = |ranges: Vec<_>| {
        Check::over(ranges).rounds(std::env::var("CSP_ROUNDS").map_or(200, |text| text.parse().unwrap()) / 20)
    };
    rounds(vec![0..=2; 6]).run(|x| inverse(positions(&x[..3]), positions(&x[3..]))).unwrap();
    rounds(vec![0..=2; 3]).run(|x| inverse(positions(x), positions(x))).unwrap();

    let (starts, sizes) = (
        |vars: &[IntVar]| padded(vars, &mut (20..170)),
        |vars: &[IntVar]| padded(vars, &mut [1; 150].into_iter()),
    );
    let tasks = || rounds([vec![0..=5; 3], vec![0..=3; 3]].concat());
    tasks().run(|x| disjunctive(starts(&x[..3]), sizes(&x[3..]))).unwrap();
    tasks().run(|x| disjunctive_strict(starts(&x[..3]), sizes(&x[3..]))).unwrap();
    rounds(vec![-1..=2; 8])
        .run(|x| diffn(starts(&x[..2]), starts(&x[2..4]), sizes(&x[4..6]), sizes(&x[6..])))
        .unwrap();
    let three = [1, 2, 2].map(IntVar::constant);
    rounds(vec![0..=3; 6])
        .run(|x| diffn(starts(&x[..3]), starts(&x[3..]), sizes(&three), sizes(&three)))
        .unwrap();
}

/// The definitions sort, to be quick on large schedules. Here they are spelt out.
#[test]
fn the_definitions_of_schedules_agree_with_a_look_at_every_pair() {
    let mut random = Pcg64Mcg::seed_from_u64(2);
    for _ in 0..20_000 {
        let [xs, ys, widths, heights] = [5, 4, 3, 3].map(|end| [(); 4].map(|()| random.random_range(0..end)));
        let holds = |rule: &dyn Constraint| {
            rule.is_satisfied(&Vec::from_iter(rule.scope().iter().map(|x| x.parts().2)))
        };
        let pairs = || (0..4).flat_map(|a| (0..a).map(move |b| (a, b)));
        let apart = |at: [i64; 4], size: [i64; 4], a: usize, b: usize| {
            at[a] + size[a] <= at[b] || at[b] + size[b] <= at[a]
        };
        assert_eq!(holds(&disjunctive_strict(xs, widths)), pairs().all(|(a, b)| apart(xs, widths, a, b)));
        assert_eq!(
            holds(&disjunctive(xs, widths)),
            pairs().all(|(a, b)| widths[a] * widths[b] == 0 || apart(xs, widths, a, b))
        );
        let rectangles = pairs().all(|(a, b)| apart(xs, widths, a, b) || apart(ys, heights, a, b));
        assert_eq!(holds(&diffn(xs, ys, widths, heights)), rectangles);
        let load = |time| {
            (0..4).filter(|&a| (xs[a]..xs[a] + widths[a]).contains(&time)).map(|a| heights[a]).sum::<i64>()
        };
        assert_eq!(holds(&cumulative(xs, widths, heights, 2)), (0..8).all(|time| load(time) <= 2));
    }
}

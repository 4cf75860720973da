//! A constraint's form says what its definition says.

use csp_constraints::*;
use csp_core::*;
use rand::seq::IteratorRandom;

use crate::generator::Generator;

/// Whether `form` holds, going by its fields alone.
fn holds(form: Form, solution: &Solution) -> Option<bool> {
    let check = |rule: &dyn Constraint| rule.is_satisfied(&solution.values(rule.scope()));
    let hits = |atoms: &[Atom]| atoms.iter().filter(|&&atom| solution.holds(atom)).count() as i64;
    Some(match form {
        Form::Clause(atoms) => hits(atoms) > 0,
        Form::AtMostOne(atoms) => hits(atoms) <= 1,
        Form::Parity(atoms) => hits(atoms) % 2 == 1,
        Form::CountTrue { atoms, total } => hits(atoms) == solution.value(total),
        Form::Member { x, values } => values.contains(solution.value(x)),
        Form::Linear { terms, comparison, constant } => {
            let sum: i128 =
                terms.iter().map(|&(coefficient, x)| coefficient * i128::from(solution.value(x))).sum();
            match comparison {
                Comparison::AtMost => sum <= constant,
                Comparison::Equal => sum == constant,
                Comparison::NotEqual => sum != constant,
            }
        }
        Form::Product { x, y, result } => check(&times(x, y, result)),
        Form::Quotient { dividend, divisor, result } => check(&divide(dividend, divisor, result)),
        Form::Remainder { dividend, divisor, result } => check(&remainder(dividend, divisor, result)),
        Form::Power { base, exponent, result } => check(&power(base, exponent, result)),
        Form::Maximum { vars, result } => check(&maximum(vars.to_vec(), result)),
        Form::Element { array, index, result } => check(&element(array.to_vec(), index, result)),
        Form::Table { vars, cells } => cells.chunks(vars.len()).any(|row| row == solution.values(vars)),
        Form::Regular { vars, start, accepting, transitions } => {
            check(&regular(vars.to_vec(), Automaton::new(start, accepting.to_vec(), transitions.to_vec())))
        }
        Form::AllDifferent(vars) => check(&all_different(vars.to_vec())),
        Form::Circuit(vars) => check(&circuit(vars.to_vec())),
        Form::Inverse { forward, backward } => check(&inverse(forward.to_vec(), backward.to_vec())),
        Form::Count { vars, value, total } => check(&count(vars.to_vec(), value, total)),
        Form::Cardinality { vars, cover, counts } => {
            check(&global_cardinality(vars.to_vec(), cover.to_vec(), counts.to_vec()))
        }
        Form::Lexicographic { first, second, is_strict } => {
            let (first, second) = (solution.values(first), solution.values(second));
            first < second || !is_strict && first == second
        }
        Form::Cumulative { starts, durations, demands, capacity } => {
            check(&cumulative(starts.to_vec(), durations.to_vec(), demands.to_vec(), capacity))
        }
        Form::Disjunctive { starts, durations, is_strict: false } => {
            check(&disjunctive(starts.to_vec(), durations.to_vec()))
        }
        Form::Disjunctive { starts, durations, .. } => {
            check(&disjunctive_strict(starts.to_vec(), durations.to_vec()))
        }
        Form::Rectangles { xs, ys, widths, heights } => {
            check(&diffn(xs.to_vec(), ys.to_vec(), widths.to_vec(), heights.to_vec()))
        }
        Form::ValueCount { vars, total } => check(&nvalue(total, vars.to_vec())),
        Form::FirstOccurrences { values, vars } => {
            check(&value_precede_chain(values.to_vec(), vars.to_vec()))
        }
        Form::Packing { loads, bins, sizes } => {
            check(&bin_packing_load(loads.to_vec(), bins.to_vec(), sizes.to_vec()))
        }
        Form::AmongPresent { present, tasks } => match (tasks.form(), present.to_vec()) {
            (Form::Disjunctive { starts, durations, .. }, present) => {
                check(&optional_disjunctive(starts.to_vec(), durations.to_vec(), present))
            }
            (Form::Cumulative { starts, durations, demands, capacity }, present) => {
                check(&optional_cumulative(
                    starts.to_vec(),
                    durations.to_vec(),
                    demands.to_vec(),
                    capacity,
                    present,
                ))
            }
            _ => return None,
        },
        Form::Conditional { condition, is_equivalence, constraint } => {
            let (is_on, holds) = (solution.holds(condition), holds(constraint.form(), solution)?);
            if is_equivalence { is_on == holds } else { !is_on || holds }
        }
        _ => return None,
    })
}

#[test]
fn every_constraint_of_the_library_has_a_form_that_agrees_with_its_definition() {
    for seed in 0..300 {
        let mut generator = Generator::new(seed);
        (0..40).for_each(|_| generator.add_constraint());
        let model = &generator.model;
        for _ in 0..20 {
            let any: Solution = model
                .vars()
                .map(|x| model.domain(x).values().choose(&mut generator.random).unwrap())
                .collect();
            for rule in model.constraints().map(|id| model.constraint(id)) {
                let expected =
                    (rule.name() != "Predicate").then(|| rule.is_satisfied(&any.values(rule.scope())));
                assert_eq!(holds(rule.form(), &any), expected, "seed {seed}: {}", rule.name());
            }
        }
    }
}

#[test]
fn the_objective_keeps_its_terms() {
    let mut model = Model::new();
    let (x, y, profit) = (model.int_var(0..=5), model.int_var(0..=5), model.int_var(-99..=99));
    let equation = model.post((3 * x - 2 * y + 7).equal_to(profit));
    model.maximize(profit + 1);
    let sum = model.objective_terms().unwrap();
    assert_eq!((sum.terms, sum.constant, sum.equation), (vec![(-3, x), (2, y)], -8, Some(equation)));
}

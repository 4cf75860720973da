//! How far some values are from satisfying a constraint that has no cells of its own.

use crate::{Constraint, Form};

/// The distance, which is 0 exactly if the constraint holds, and the work that it took. For a table or an automaton it is
/// the fewest values that must change. Their scopes are their variables, in order.
pub(super) fn measure(constraint: &dyn Constraint, values: &[i64]) -> (i64, u64) {
    let all = values.len() + 1;
    let (changes, work) = match constraint.form() {
        Form::Table { vars, cells } if vars.len() == values.len() => {
            let differences =
                |row: &[i64]| row.iter().zip(values).filter(|(cell, value)| cell != value).count();
            (cells.chunks(vars.len()).map(differences).min().unwrap_or(all), cells.len())
        }
        Form::Regular { vars, start, accepting, transitions } if vars.len() == values.len() => {
            let states = transitions.iter().fold(start, |last, &(from, _, to)| last.max(from).max(to)) + 1;
            let (mut now, mut next) = (vec![all; states], vec![all; states]);
            now[start] = 0;
            for &value in values {
                next.fill(all);
                for &(from, symbol, to) in transitions {
                    next[to] = next[to].min(now[from] + usize::from(symbol != value));
                }
                std::mem::swap(&mut now, &mut next);
            }
            let fewest = accepting.iter().filter_map(|&state| now.get(state).copied()).min();
            (fewest.unwrap_or(all), all * (2 * transitions.len() + states))
        }
        _ => (usize::from(!constraint.is_satisfied(values)), 20 * all),
    };
    (changes as i64, 20 + work as u64)
}

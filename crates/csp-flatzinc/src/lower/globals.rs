//! The global constraints that our MiniZinc library leaves whole.

use csp_constraints::with_strength;
use csp_constraints::{
    Automaton, all_different, bin_packing_load, circuit, connected, count, cumulative, diffn, disjunctive,
    disjunctive_strict, global_cardinality, inverse, lex_less, lex_less_equal, member, nvalue, regular,
    subcircuit, table, value_precede_chain,
};
use csp_core::{IntVar, Strength, ValueSet};
use csp_problem::spelling::excerpt;

use super::Lowering;
use super::arguments::Arguments;
use crate::Error;

fn shifted(vars: Vec<IntVar>, first: i64) -> Vec<IntVar> {
    vars.into_iter().map(|x| x - first).collect()
}

/// The symbols of an automaton: a set, or their number.
fn alphabet(a: &Arguments) -> Result<ValueSet, Error> {
    a.set(2).cloned().or_else(|_| Ok((1..=a.int(2)?).into()))
}

impl Lowering<'_> {
    /// Takes `N` arrays of variables, which are the first of `count` arguments.
    fn lists<const N: usize>(&mut self, a: &Arguments, count: usize) -> Result<[Vec<IntVar>; N], Error> {
        a.expect(count)?;
        let mut lists = [const { Vec::new() }; N];
        for (at, list) in lists.iter_mut().enumerate() {
            *list = self.vars(a, at)?;
        }
        Ok(lists)
    }

    pub(super) fn global(&mut self, a: &Arguments) -> Result<(), Error> {
        // Our own library's forms say where indices start; the standard ones start at 1.
        let is_own = a.name.starts_with("csp_");
        let first_index = |at: usize| if is_own { a.int(at) } else { Ok(1) };
        match a.global_name() {
            // Modellers tune their searches on Gecode, where this is the strength that they get.
            "all_different_int" => self
                .lists(a, 1)
                .and_then(|[vars]| self.state(a, with_strength(Strength::Bounds, all_different(vars)))),
            "table_int" | "table_bool" => self.table(a),
            "regular" | "regular_set" => self.regular(a),
            "circuit" => {
                let [successors] = self.lists(a, 1 + usize::from(is_own))?;
                self.state(a, circuit(shifted(successors, first_index(1)?)))
            }
            "subcircuit" => {
                let [successors] = self.lists(a, 1 + usize::from(is_own))?;
                self.state(a, subcircuit(shifted(successors, first_index(1)?)))
            }
            "connected" if is_own => {
                let ([nodes], ends) = (self.lists(a, 2)?, a.ints(1)?);
                let edge = |ends: &[i64]| {
                    [0, 1]
                        .map(|end| ends.get(end).and_then(|&node| node.try_into().ok()).unwrap_or(usize::MAX))
                };
                self.state(a, connected(nodes, ends.chunks(2).map(edge).collect()))
            }
            "inverse" => {
                let [forward, backward] = self.lists(a, if is_own { 4 } else { 2 })?;
                self.state(a, inverse(shifted(forward, first_index(3)?), shifted(backward, first_index(2)?)))
            }
            "cumulative" => {
                let ([starts, durations, demands], capacity) = (self.lists(a, 4)?, self.var(a, 3)?);
                self.state(a, cumulative(starts, durations, demands, capacity))
            }
            "disjunctive" => {
                self.lists(a, 2).and_then(|[starts, durations]| self.state(a, disjunctive(starts, durations)))
            }
            "disjunctive_strict" => self
                .lists(a, 2)
                .and_then(|[starts, durations]| self.state(a, disjunctive_strict(starts, durations))),
            "diffn" => self
                .lists(a, 4)
                .and_then(|[xs, ys, widths, heights]| self.state(a, diffn(xs, ys, widths, heights))),
            "lex_less_int" | "lex_less_bool" => {
                self.lists(a, 2).and_then(|[first, second]| self.state(a, lex_less(first, second)))
            }
            "lex_lesseq_int" | "lex_lesseq_bool" => {
                self.lists(a, 2).and_then(|[first, second]| self.state(a, lex_less_equal(first, second)))
            }
            "nvalue" => {
                a.expect(2)?;
                let (total, vars) = (self.var(a, 0)?, self.vars(a, 1)?);
                self.state(a, nvalue(total, vars))
            }
            "value_precede_chain_int" => {
                a.expect(2)?;
                let (values, vars) = (a.ints(0)?, self.vars(a, 1)?);
                self.state(a, value_precede_chain(values, vars))
            }
            "bin_packing_load" => {
                let [loads, bins] = self.lists(a, 3 + usize::from(is_own))?;
                self.state(a, bin_packing_load(loads, shifted(bins, first_index(3)?), a.ints(2)?))
            }
            "count_eq" => {
                let ([vars], value, total) = (self.lists(a, 3)?, self.var(a, 1)?, self.var(a, 2)?);
                self.state(a, count(vars, value, total))
            }
            "global_cardinality"
            | "global_cardinality_closed"
            | "global_cardinality_low_up"
            | "global_cardinality_low_up_closed"
                if a.condition.is_none() =>
            {
                self.cardinality(a)
            }
            name if name.contains("float") => Err(a.error(format!(
                "{} needs floats; csp solves models over integers and Booleans",
                excerpt(name)
            ))),
            _ => Err(a.error(format!(
                "unknown predicate {}; flatten the model with `minizinc --solver csp`",
                excerpt(a.name)
            ))),
        }
    }

    fn table(&mut self, a: &Arguments) -> Result<(), Error> {
        let ([vars], cells) = (self.lists(a, 2)?, a.ints(1)?);
        // With no variables, the flat array can't say whether there is a row. MiniZinc takes that as true.
        let rows: Vec<&[i64]> =
            if vars.is_empty() { vec![&cells] } else { cells.chunks(vars.len()).collect() };
        self.state(a, table(vars, rows))
    }

    fn regular(&mut self, a: &Arguments) -> Result<(), Error> {
        let ([vars], states, symbols, targets, start) =
            (self.lists(a, 6)?, a.int(1)?, alphabet(a)?, a.ints(3)?, a.int(4)?);
        let (alphabet, symbols): (Vec<i64>, _) =
            (symbols.values().take(targets.len()).collect(), i64::try_from(symbols.len()).unwrap_or(0));
        if states.checked_mul(symbols) != Some(targets.len() as i64)
            || symbols < 1
            || !(1..=states).contains(&start)
            || !targets.iter().all(|target| (0..=states).contains(target))
        {
            return Err(a.error("regular needs a transition for each state and symbol, to a state or to 0, and a start among its states"));
        }
        let transitions =
            targets.iter().zip(0..).filter(|entry| *entry.0 != 0).map(|(&to, at)| {
                ((at / symbols + 1) as usize, alphabet[(at % symbols) as usize], to as usize)
            });
        let accepting = a.set(5)?.intersection(&(1..=states).into());
        self.state(
            a,
            regular(
                vars,
                Automaton::new(start as usize, accepting.values().map(|state| state as usize), transitions),
            ),
        )
    }

    fn cardinality(&mut self, a: &Arguments) -> Result<(), Error> {
        let has_ranges = a.name.contains("low_up");
        let ([vars], cover) = (self.lists(a, 3 + usize::from(has_ranges))?, a.ints(1)?);
        let counts = if has_ranges {
            let (lows, highs) = (a.ints(2)?, a.ints(3)?);
            if lows.len() != highs.len() {
                return Err(a.error("global_cardinality needs as many lower as upper bounds"));
            }
            lows.into_iter()
                .zip(highs)
                .map(|(low, high)| self.model().int_var(low.max(0)..=high.min(vars.len() as i64)))
                .collect()
        } else {
            self.vars(a, 2)?
        };
        if a.name.ends_with("closed") {
            let covered = ValueSet::from(&cover[..]);
            vars.iter().for_each(|&x| self.post(member(x, covered.clone())));
        }
        self.state(a, global_cardinality(vars, cover, counts))
    }
}

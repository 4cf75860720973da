//! Constraints that are a language: `<regular>`, `<mdd>` and `<stretch>`.

use std::collections::BTreeSet;

use csp_constraints::{Automaton, regular};
use csp_core::{IntVar, ValueSet};
use rustc_hash::FxHashMap;

use super::same_length;
use crate::fault::{Fault, Result, ensure};
use crate::reader::Reader;
use crate::syntax::{Item, integer, tuples};
use crate::xml::Element;

/// From, symbol, to.
type Transition = (usize, i64, usize);

/// Numbers the states as their names come.
#[derive(Default)]
struct States<'a>(FxHashMap<&'a str, usize>);

impl<'a> States<'a> {
    fn number(&mut self, name: &'a str) -> usize {
        let next = self.0.len();
        *self.0.entry(name).or_insert(next)
    }
}

impl Reader {
    fn transitions<'a>(&mut self, element: &'a Element, states: &mut States<'a>) -> Result<Vec<Transition>> {
        let mut transitions = Vec::new();
        for tuple in tuples(element.needs("transitions")?.text()) {
            let tuple = tuple?;
            let [from, symbol, to] = tuple.split(',').map(str::trim).collect::<Vec<_>>()[..] else {
                return Err(Fault::new("a transition is (state,value,state)").at(tuple));
            };
            let symbol = self.variables.symbol(symbol).map_or_else(|| integer(symbol), Ok)?;
            transitions.push((states.number(from), symbol, states.number(to)));
        }
        self.spend(3 * transitions.len()).map(|()| transitions)
    }

    pub(super) fn regular(&mut self, element: &Element) -> Result<()> {
        let (vars, mut states) = (self.vars(element.needs("list")?)?, States::default());
        let transitions = self.transitions(element, &mut states)?;
        let mut numbers = |name| {
            element
                .needs(name)
                .map(|part| Vec::from_iter(part.text().split_whitespace().map(|state| states.number(state))))
        };
        let (starts, accepting) = (numbers("start")?, numbers("final")?);
        ensure(starts.len() == 1, "an automaton needs one start")?;
        self.accept(&vars, starts[0], accepting, transitions)
    }

    pub(super) fn mdd(&mut self, element: &Element) -> Result<()> {
        let vars = self.vars(element.needs("list")?)?;
        let transitions = self.transitions(element, &mut States::default())?;
        let (sources, targets): (BTreeSet<_>, BTreeSet<_>) =
            transitions.iter().map(|arc| (arc.0, arc.2)).unzip();
        let (roots, terminals): (Vec<_>, Vec<_>) = (
            sources.difference(&targets).copied().collect(),
            targets.difference(&sources).copied().collect(),
        );
        ensure(
            roots.len() == 1 && terminals.len() == 1,
            "a decision diagram needs one root and one terminal",
        )?;
        self.accept(&vars, roots[0], terminals, transitions)
    }

    /// A state for each value and each length of its run so far.
    pub(super) fn stretch(&mut self, element: &Element) -> Result<()> {
        let (vars, values) = (self.vars(element.needs("list")?)?, self.ints(element.needs("values")?)?);
        let widths =
            self.items(element.needs("widths")?)?.iter().map(Item::range).collect::<Result<Vec<_>>>()?;
        same_length(&values, &widths, "widths")?;
        let patterns = element.child("patterns").map(|pairs| self.int_rows(pairs)).transpose()?;
        let patterns = patterns.map(BTreeSet::from_iter);
        let may_follow =
            |a: i64, b: i64| a != b && patterns.as_ref().is_none_or(|pairs| pairs.contains(&vec![a, b]));
        self.spend_parts(values.len().saturating_mul(values.len()), vars.len())?;
        let state = |kind: usize, length: usize| kind * vars.len() + length;
        let (mut transitions, mut accepting) = (Vec::new(), vec![0]);
        for (kind, (&value, widths)) in values.iter().zip(&widths).enumerate() {
            transitions.push((0, value, state(kind, 1)));
            for length in (1..=vars.len()).take_while(|&length| length as i64 <= *widths.end()) {
                let here = state(kind, length);
                transitions.extend((length < vars.len()).then_some((here, value, here + 1)));
                if widths.contains(&(length as i64)) {
                    accepting.push(here);
                    let others = values.iter().enumerate().filter(|&(_, &next)| may_follow(value, next));
                    transitions.extend(others.map(|(other, &next)| (here, next, state(other, 1))));
                }
            }
        }
        self.accept(&vars, 0, accepting, transitions)
    }

    pub(super) fn int_rows(&mut self, element: &Element) -> Result<Vec<Vec<i64>>> {
        let row = |item: &Item| match item {
            Item::Tuple(row) => row.iter().map(Item::int).collect(),
            _ => Err(element.fault("tuples are expected here, such as (1,2)(3,4)")),
        };
        self.items(element)?.iter().map(row).collect()
    }

    /// An automaton with a choice of transitions gets a variable for each step's state, and a table for each step.
    fn accept(
        &mut self,
        vars: &[IntVar],
        start: usize,
        accepting: Vec<usize>,
        mut transitions: Vec<Transition>,
    ) -> Result<()> {
        transitions.sort_unstable();
        transitions.dedup();
        if transitions.windows(2).all(|pair| (pair[0].0, pair[0].1) != (pair[1].0, pair[1].1)) {
            return self.post(regular(vars.to_vec(), Automaton::new(start, accepting, transitions)));
        }
        self.spend(vars.len().saturating_mul(3 * transitions.len()))?;
        let (mut state, mut reached) = (IntVar::constant(start as i64), ValueSet::from([start as i64]));
        for &x in vars {
            let leaving = transitions.iter().filter(|arc| reached.contains(arc.0 as i64));
            let cells: Vec<i64> =
                leaving.flat_map(|&(from, symbol, to)| [from as i64, symbol, to as i64]).collect();
            reached = cells.chunks(3).map(|arc| arc[2]).collect();
            if reached.is_empty() {
                break;
            }
            let next = self.model().int_var(reached.clone());
            self.allow(&[std::mem::replace(&mut state, next), x, next], &cells)?;
        }
        let ends = reached.intersection(&accepting.iter().map(|&state| state as i64).collect());
        self.require(self.encoder.member(state, &ends))
    }
}

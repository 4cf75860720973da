//! A word that an automaton accepts, on the automaton unrolled into layers (Pesant, 2004). Reasons are minimal cuts
//! through that graph (Gange, Stuckey and Szymanek, 2011).

use std::ops::Range;
use std::sync::Arc;

use csp_core::{
    Atom, Builder, Cell, CellArray, Conflict, Constraint, Context, Event, Form, IntVar, Lazy, ModelError,
    Priority, Propagator, Rewrite, Status, Strength, Subscriptions, Why,
};

use super::state_clauses::{self, Transition, distinct};
use crate::{LONG_RUN, MOST_PAIRS, Vars, require};

/// The unrolled graph may have this many edges.
const MOST_EDGES: usize = 50_000_000;

/// A deterministic finite automaton over integers. States count from 0, and a missing transition rejects.
#[derive(Clone, Debug)]
pub struct Automaton {
    start: usize,
    accepting: Vec<usize>,
    /// Sorted.
    transitions: Vec<Transition>,
}

impl Automaton {
    /// Each transition is `(from, symbol, to)`.
    pub fn new(
        start: usize,
        accepting: impl IntoIterator<Item = usize>,
        transitions: impl IntoIterator<Item = (usize, i64, usize)>,
    ) -> Self {
        let mut transitions: Vec<_> = transitions.into_iter().collect();
        transitions.sort_unstable();
        transitions.dedup();
        Self { start, accepting: accepting.into_iter().collect(), transitions }
    }

    fn leaving(&self, state: usize) -> &[Transition] {
        let from = &self.transitions[self.transitions.partition_point(|transition| transition.0 < state)..];
        &from[..from.partition_point(|transition| transition.0 == state)]
    }

    fn step(&self, state: usize, symbol: i64) -> Option<usize> {
        self.leaving(state).iter().find(|transition| transition.1 == symbol).map(|transition| transition.2)
    }
}

/// `automaton` accepts the word that `vars` spell. It has domain strength.
///
/// ```
/// # use csp_constraints::*;
/// # use csp_core::*;
/// # let mut model = Model::new();
/// // No two 1s in a row: state 1 follows a 1, and has no way on with another.
/// let automaton = Automaton::new(0, [0, 1], [(0, 0, 0), (0, 1, 1), (1, 0, 0)]);
/// let bits = model.int_vars(4, 0..=1);
/// model.post(regular(&bits, automaton));
/// assert_eq!(Solver::new(&model).count()?.count, 8);
/// # Ok::<(), csp_core::ModelError>(())
/// ```
pub fn regular<X: Vars>(vars: X, automaton: Automaton) -> impl Constraint + use<X> {
    Regular { vars: vars.into_vars(), automaton }
}

struct Regular {
    vars: Vec<IntVar>,
    automaton: Automaton,
}

impl Regular {
    /// For each variable, the transitions that lie on some path from the start to an accepting state.
    fn unroll(&self, to: &Builder) -> Result<Vec<Vec<Transition>>, ModelError> {
        let (mut layers, mut states, mut edges) = (Vec::new(), vec![self.automaton.start], 0);
        for &x in &self.vars {
            if edges > MOST_PAIRS {
                to.check_limits()?;
            }
            let leaving = states.iter().flat_map(|&state| self.automaton.leaving(state));
            let layer: Vec<_> = leaving.copied().filter(|transition| to.contains(x, transition.1)).collect();
            states = distinct(layer.iter().map(|transition| transition.2));
            edges += layer.len();
            require(
                edges <= MOST_EDGES,
                "a regular constraint may unroll to at most 50 million transitions",
            )?;
            layers.push(layer);
        }
        states = distinct(self.automaton.accepting.iter().copied());
        for layer in layers.iter_mut().rev() {
            if edges > MOST_PAIRS {
                to.check_limits()?;
            }
            layer.retain(|transition| states.binary_search(&transition.2).is_ok());
            states = distinct(layer.iter().map(|transition| transition.0));
        }
        Ok(layers)
    }
}

impl Constraint for Regular {
    fn scope(&self) -> Vec<IntVar> {
        self.vars.clone()
    }

    fn is_satisfied(&self, values: &[i64]) -> bool {
        let end =
            values.iter().try_fold(self.automaton.start, |state, &symbol| self.automaton.step(state, symbol));
        end.is_some_and(|state| self.automaton.accepting.contains(&state))
    }

    fn validate(&self) -> Result<(), ModelError> {
        let is_ambiguous = self
            .automaton
            .transitions
            .windows(2)
            .any(|pair| (pair[0].0, pair[0].1) == (pair[1].0, pair[1].1));
        require(!is_ambiguous, "an automaton may have only one transition for each state and symbol")
    }

    fn post(&self, to: &mut Builder) -> Result<(), ModelError> {
        let unrolled = self.unroll(to)?;
        if unrolled.first().is_none_or(Vec::is_empty) {
            to.clause([(self.vars.is_empty() && self.is_satisfied(&[])).into()]);
            return Ok(());
        }
        if to.is_learning() && to.strength() != Some(Strength::Domain) && state_clauses::suits(&unrolled) {
            return state_clauses::post(&self.vars, &unrolled, to);
        }
        let (mut layers, mut sources, mut first_word) = (Vec::new(), vec![self.automaton.start], 0);
        let mut words = vec![1];
        for (&x, transitions) in self.vars.iter().zip(&unrolled) {
            if transitions.len() > LONG_RUN {
                to.check_limits()?;
            }
            let (symbols, targets) =
                (distinct(transitions.iter().map(|t| t.1)), distinct(transitions.iter().map(|t| t.2)));
            to.restrict(x, &symbols[..].into());
            let before = first_word..words.len();
            first_word = words.len();
            words.extend(targets.chunks(64).map(|chunk| (u64::MAX >> (64 - chunk.len())) as i64));
            let edge = |&(from, symbol, to): &Transition| Edge {
                from: sources.partition_point(|&state| state < from) as u32,
                symbol: symbols.partition_point(|&value| value < symbol) as u32,
                to: targets.partition_point(|&state| state < to) as u32,
            };
            let (edges, live) = (transitions.iter().map(edge).collect(), to.cell(transitions.len() as i64));
            layers.push(Layer { x, symbols, edges, live, before, after: first_word..words.len() });
            sources = targets;
        }
        let (is_dirty, scratch) = (vec![false; layers.len()], vec![0; 2 * words.len()]);
        let states = to.cells(words);
        to.add(Layered { layers, states, dirty: Vec::new(), is_dirty, sets: Default::default(), scratch });
        Ok(())
    }

    fn form(&self) -> Form<'_> {
        let Automaton { start, accepting, transitions } = &self.automaton;
        Form::Regular { vars: &self.vars, start: *start, accepting, transitions }
    }

    fn rewritten(&self, by: &Rewrite) -> Option<Arc<dyn Constraint>> {
        Some(Arc::new(regular(by.vars(&self.vars), self.automaton.clone())))
    }
}

/// Its ends and its symbol are numbered within its layer.
#[derive(Clone, Copy)]
struct Edge {
    from: u32,
    symbol: u32,
    to: u32,
}

struct Layer {
    x: IntVar,
    symbols: Vec<i64>,
    /// A sparse set: the first `live` are still on a path.
    edges: Vec<Edge>,
    live: Cell,
    /// The words of the sets of states on either side.
    before: Range<usize>,
    after: Range<usize>,
}

struct Layered {
    layers: Vec<Layer>,
    states: CellArray,
    dirty: Vec<usize>,
    is_dirty: Vec<bool>,
    /// For layers wider than a word: the sources, symbols and targets that are allowed, then those that are used.
    sets: [Vec<u64>; 6],
    scratch: Vec<u64>,
}

#[inline]
fn bit(set: &[u64], at: u32) -> u64 {
    set[if set.len() == 1 { 0 } else { at as usize / 64 }] >> (at % 64) & 1
}

#[inline]
fn add(set: &mut [u64], at: u32, value: u64) {
    set[if set.len() == 1 { 0 } else { at as usize / 64 }] |= value << (at % 64);
}

impl Layer {
    /// Drops the edges that are no longer allowed. Returns whether the states before, and after, have changed.
    #[inline(always)]
    fn filter(
        &mut self,
        cx: &mut impl Context,
        at: usize,
        states: CellArray,
        sets: [&mut [u64]; 6],
    ) -> Result<[bool; 2], Conflict> {
        let [sources, symbols, targets, used_sources, used_symbols, used_targets] = sets;
        sources
            .iter_mut()
            .zip(self.before.clone())
            .for_each(|(word, at)| *word = cx.get(states.at(at)) as u64);
        targets
            .iter_mut()
            .zip(self.after.clone())
            .for_each(|(word, at)| *word = cx.get(states.at(at)) as u64);
        match self.symbols[..] {
            [first, .., last] if last - first + 1 == self.symbols.len() as i64 && symbols.len() == 1 => {
                symbols[0] = cx.bits(self.x, first) & u64::MAX >> (63 - (last - first))
            }
            _ => self
                .symbols
                .iter()
                .zip(0..)
                .for_each(|(&value, at)| add(symbols, at, cx.contains(self.x, value).into())),
        }
        let (before, mut live) = (cx.get(self.live) as usize, 0);
        // Without a branch: which edges survive is close to random.
        for place in 0..before {
            let edge = self.edges[place];
            let survives = bit(sources, edge.from) & bit(symbols, edge.symbol) & bit(targets, edge.to);
            add(used_sources, edge.from, survives);
            add(used_symbols, edge.symbol, survives);
            add(used_targets, edge.to, survives);
            self.edges.swap(place, live);
            live += survives as usize;
        }
        cx.charge(20 + 4 * before);
        if live == before {
            return Ok([false; 2]);
        }
        cx.set(self.live, live as i64);
        if symbols != used_symbols {
            for (&value, symbol) in self
                .symbols
                .iter()
                .zip(0..)
                .filter(|&(_, symbol)| bit(symbols, symbol) > bit(used_symbols, symbol))
            {
                cx.remove(self.x, value, Lazy((at as u64) << 32 | u64::from(symbol)))?;
            }
        }
        let mut store = |words: Range<usize>, allowed: &[u64], used: &[u64]| {
            let has_changed = allowed != used;
            words
                .zip(used)
                .filter(|_| has_changed)
                .for_each(|(at, &word)| cx.set(states.at(at), word as i64));
            has_changed
        };
        Ok([
            store(self.before.clone(), sources, used_sources),
            store(self.after.clone(), targets, used_targets),
        ])
    }
}

impl Layered {
    fn mark(&mut self, at: usize) {
        if self.is_dirty.get_mut(at).is_some_and(|is_dirty| !std::mem::replace(is_dirty, true)) {
            self.dirty.push(at);
        }
    }

    fn filter(&mut self, cx: &mut impl Context, at: usize) -> Result<[bool; 2], Conflict> {
        let layer = &mut self.layers[at];
        let widths = [layer.before.len(), layer.symbols.len().div_ceil(64), layer.after.len()];
        if widths == [1; 3] {
            return layer.filter(
                cx,
                at,
                self.states,
                [&mut [0], &mut [0], &mut [0], &mut [0], &mut [0], &mut [0]],
            );
        }
        for (set, width) in self.sets.iter_mut().zip(widths.iter().cycle()) {
            set.clear();
            set.resize(*width, 0);
        }
        layer.filter(cx, at, self.states, self.sets.each_mut().map(|set| &mut set[..]))
    }
}

impl Propagator for Layered {
    fn subscribe(&self, to: &mut Subscriptions) {
        self.layers.iter().enumerate().for_each(|(at, layer)| to.watch_tagged(layer.x, Event::Domain, at));
    }

    fn propagate(&mut self, cx: &mut impl Context) -> Result<Status, Conflict> {
        self.dirty.drain(..).for_each(|at| self.is_dirty[at] = false);
        while let Some(at) = cx.next_changed() {
            self.mark(at);
        }
        while let Some(at) = self.dirty.pop() {
            self.is_dirty[at] = false;
            let [before, after] = self.filter(cx, at)?;
            if before {
                self.mark(at.wrapping_sub(1));
            }
            if after {
                self.mark(at + 1);
            }
        }
        Ok(Status::Fixpoint)
    }

    fn priority(&self) -> Priority {
        Priority::Quadratic
    }

    fn explain(&mut self, _: Atom, data: u64, why: &mut Why) {
        let (pruned, symbol) = ((data >> 32) as usize, data as u32);
        let edges = |at: usize| {
            self.layers[at].edges.iter().filter(move |edge| at != pruned || edge.symbol == symbol)
        };
        why.charge(self.layers.iter().map(|layer| 6 * layer.edges.len() + 10 * layer.symbols.len()).sum());
        let half = self.scratch.len() / 2;
        self.scratch.fill(0);
        let (finishing, reached) = self.scratch.split_at_mut(half);
        let is_gone = &mut self.sets[0];
        let load = |why: &Why, at: usize, is_gone: &mut Vec<u64>| {
            let layer = &self.layers[at];
            is_gone.clear();
            is_gone.extend(
                layer
                    .symbols
                    .iter()
                    .map(|&value| u64::from(at != pruned && why.holds(layer.x.differs(value)))),
            );
        };
        // Backward: the states from which the word could be finished, were the pruned value taken.
        self.layers.last().into_iter().for_each(|last| finishing[last.after.clone()].fill(u64::MAX));
        for (at, layer) in self.layers.iter().enumerate().rev() {
            load(why, at, is_gone);
            let (before, after) =
                finishing[layer.before.start..layer.after.end].split_at_mut(layer.before.len());
            edges(at).for_each(|edge| {
                add(before, edge.from, bit(after, edge.to) & !is_gone[edge.symbol as usize])
            });
        }
        // Forward: a removed value is needed only where it bars the way to such a state.
        reached[0] = 1;
        for (at, layer) in self.layers.iter().enumerate() {
            load(why, at, is_gone);
            let (before, after) =
                reached[layer.before.start..layer.after.end].split_at_mut(layer.before.len());
            for edge in edges(at)
                .filter(|edge| bit(before, edge.from) & bit(&finishing[layer.after.clone()], edge.to) == 1)
            {
                is_gone[edge.symbol as usize] |= 2;
            }
            let is_needed = |symbol: usize| is_gone[symbol] == 3;
            edges(at).for_each(|edge| {
                add(after, edge.to, bit(before, edge.from) & u64::from(!is_needed(edge.symbol as usize)))
            });
            let needed = (0..layer.symbols.len()).filter(|&symbol| is_needed(symbol));
            match why.min(layer.x) == why.max(layer.x) && needed.clone().count() > 1 {
                true => why.push_bounds(layer.x),
                false => why.extend(needed.map(|symbol| layer.x.differs(layer.symbols[symbol]))),
            }
        }
    }
}

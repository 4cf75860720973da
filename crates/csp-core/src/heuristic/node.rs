//! What a heuristic can see: the node of the search tree that the engine is at, and the events that led there.

use std::cell::RefCell;
use std::ops::Deref;

use rand::{RngCore, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::engine::{Engine, RemovalCauses};
use crate::{Atom, CellArray, ConstraintId, Deduction, Domains, IntVar, Model, Solution};

/// Something that happened in the search. The [`Node`] that comes with it shows the domains at that moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SearchEvent {
    /// The root has been propagated.
    Started,
    /// A branch is about to be taken.
    Branching(Atom),
    /// A branch was taken, and propagation found no conflict.
    Survived(Atom),
    /// A branch was refuted. At the root, and after a learned clause, the branch is [`Atom::TRUE`].
    #[non_exhaustive]
    Failed {
        /// The branch.
        branch: Atom,
        /// The constraint that failed, unless a nogood or the bound on the objective did.
        constraint: Option<ConstraintId>,
    },
    /// Conflict analysis has learned the [nogood](Node::nogood) of the last failure. The search has not yet jumped back.
    Learned,
    /// Every variable is assigned.
    Solution,
    /// The search is back at the root.
    Restarted,
}

/// Watches a search without steering it. A search with an observer runs on one thread.
///
/// ```
/// # use csp_core::*;
/// use std::sync::{Arc, Mutex};
///
/// struct Deepest(usize);
///
/// impl Observer for Deepest {
///     fn notify(&mut self, _: &SearchEvent, node: &Node) {
///         self.0 = self.0.max(node.depth());
///     }
/// }
///
/// let mut model = Model::new();
/// model.bool_vars(4);
/// let deepest = Arc::new(Mutex::new(Deepest(0)));
/// Solver::new(&model).observe(deepest.clone()).count()?;
/// assert_eq!(deepest.lock().unwrap().0, 4);
/// # Ok::<(), csp_core::ModelError>(())
/// ```
pub trait Observer: Send + 'static {
    /// Called for each event.
    fn notify(&mut self, event: &SearchEvent, node: &Node);

    /// Whether to call [`deduce`](Self::deduce), which makes the search slower but not different. It is asked at the
    /// start and after each event, and a `false` holds for the rest of that search.
    fn wants_deductions(&self) -> bool {
        false
    }

    /// Called before each event, for each thing that led to it, in order.
    fn deduce(&mut self, deduction: Deduction) {
        let _ = deduction;
    }
}

/// What the search keeps on behalf of its heuristics.
pub(crate) struct Notes {
    random: RefCell<Pcg64Mcg>,
    /// In the textbook modes, a cell for each variable: the level at which a branch gave it its value, or 0.
    pub(crate) branched: Option<CellArray>,
    /// Kept in the textbook modes, for backjumping.
    pub(crate) removal_causes: Option<RemovalCauses>,
    pub(crate) depth: usize,
    pub(crate) incumbent: Option<Solution>,
    pub(crate) nogood: Vec<Atom>,
    pub(crate) checks: u64,
    journal: Vec<u32>,
    /// Changes each time the journal starts over.
    edition: u64,
}

impl Notes {
    pub(crate) fn new(seed: u64) -> Self {
        let random = RefCell::new(Pcg64Mcg::seed_from_u64(seed));
        Self {
            random,
            branched: None,
            removal_causes: None,
            depth: 0,
            incumbent: None,
            nogood: Vec::new(),
            checks: 0,
            journal: Vec::new(),
            edition: 1,
        }
    }

    /// Adds to the journal every variable whose domain may differ from when this was last called.
    pub(crate) fn update_journal(&mut self, engine: &mut Engine) {
        let state = &mut engine.state;
        let level = state.level();
        let lowest = std::mem::replace(&mut state.domains.lowest_level, level as u32) as usize;
        // Changes at the root are on no trail, and being branched on is no change to a domain.
        if lowest == 0 || self.branched.is_some() || self.journal.len() > 8 * state.domains.all.len() {
            self.journal.clear();
            self.edition += 1;
        } else {
            self.journal.extend(&state.domains.restored);
            self.journal.extend(state.domains.narrowed_since(state.trail_start(lowest)));
        }
        state.work += state.domains.restored.len() as u64;
        state.domains.restored.clear();
    }
}

/// A heuristic's place in the record of changed domains. See [`Node::changes`].
#[derive(Clone, Debug, Default)]
pub struct Changes {
    edition: u64,
    read: usize,
}

/// The node that the search is at. It shows the domains (through [`Domains`]) and the model.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub(crate) engine: &'a Engine,
    pub(crate) notes: &'a Notes,
}

impl Deref for Node<'_> {
    type Target = Domains;
    #[inline]
    fn deref(&self) -> &Domains {
        &self.engine.state.domains
    }
}

impl<'a> Node<'a> {
    /// The model, with its constraints and their scopes.
    pub fn model(&self) -> &'a Model {
        &self.engine.model
    }

    /// The number of branches from the root to here.
    pub fn depth(&self) -> usize {
        self.notes.depth
    }

    /// Whether `x` needs no more branching. That is when it is fixed; but without propagation and under forward
    /// checking, it is when it has been given its value by a branch.
    #[inline]
    pub fn is_assigned(&self, x: IntVar) -> bool {
        match self.notes.branched {
            None => self.is_fixed(x),
            Some(cells) => self.engine.state.cells.get(cells.at(x.index())) != 0,
        }
    }

    /// Whether a variable with one value left still waits for its own branch.
    #[inline]
    pub fn is_textbook(&self) -> bool {
        self.notes.branched.is_some()
    }

    /// The variables that the last branch and its propagation narrowed.
    pub fn narrowed(&self) -> impl Iterator<Item = IntVar> + 'a {
        let state = &self.engine.state;
        state.domains.narrowed_since(state.trail_start(state.level())).map(|var| IntVar::at(var as usize))
    }

    /// For use while selecting: the variables whose domains may have changed, either way, since the last call with
    /// `place`. `None` means that any may have. This is how to avoid scanning a million variables at each node.
    pub fn changes(&self, place: &mut Changes) -> Option<impl ExactSizeIterator<Item = IntVar> + use<'a>> {
        let journal = &self.notes.journal;
        let was_kept = self.keeps_restored.replace(true);
        let last = std::mem::replace(place, Changes { edition: self.notes.edition, read: journal.len() });
        (was_kept && last.edition == self.notes.edition)
            .then(|| journal[last.read..].iter().map(|&var| IntVar::at(var as usize)))
    }

    /// The best solution so far, when optimising.
    pub fn best_solution(&self) -> Option<&'a Solution> {
        self.notes.incumbent.as_ref()
    }

    /// At [`SearchEvent::Learned`], the atoms that can't hold together. Some may be about variables that constraints made
    /// for their own use.
    pub fn nogood(&self) -> &'a [Atom] {
        &self.notes.nogood
    }

    /// Whether time is up, or the search was cancelled. A heuristic that may take long should ask now and then, and
    /// on `true` give any answer: the search ends at its next branch.
    pub fn should_stop(&self) -> bool {
        self.engine.is_due_to_stop()
    }

    /// A random number below `end`, or 0 if that is 0, from the search's seeded stream.
    pub fn random_below(&self, end: u64) -> u64 {
        ((u128::from(self.notes.random.borrow_mut().next_u64()) * u128::from(end)) >> 64) as u64
    }

    /// A random number in `0.0..1.0`, from the same stream.
    pub fn random_fraction(&self) -> f64 {
        self.random_below(1 << 53) as f64 / (1u64 << 53) as f64
    }
}

impl std::fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Node").field("depth", &self.depth()).finish_non_exhaustive()
    }
}

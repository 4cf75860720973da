//! Reasons: the true atoms that, with the constraint, imply an inference. Plain search never builds one.

use crate::state::{Cause, ImplicationGraph, State};
use crate::variable::Side;
use crate::{Atom, Domains, IntVar};

mod sealed {
    pub struct Stored(pub(crate) super::Cause);

    pub struct Destination<'a> {
        pub(crate) state: &'a mut super::State,
        pub(crate) propagator: u32,
    }

    pub trait Store {
        fn store(self, to: Destination) -> Stored;
    }
}
pub(super) use sealed::Destination;
use sealed::{Store, Stored};

/// Why an inference holds: an array or slice of atoms, [`because`], [`Lazy`] or [`Unexplained`].
///
/// Each atom must be true already, and with the constraint they must imply the inference. No other type can be one.
///
/// ```
/// use csp_core::{Conflict, Context, IntVar, because};
///
/// /// `total` is at least the sum of the parts' minimums.
/// fn raise(total: IntVar, parts: &[IntVar], cx: &mut impl Context) -> Result<(), Conflict> {
///     let least = parts.iter().map(|&x| cx.min(x)).sum();
///     cx.set_min(total, least, because(|why| parts.iter().for_each(|&x| why.push_min(x))))
/// }
/// ```
pub trait Reason: Store {}

impl Reason for &[Atom] {}
impl<const N: usize> Reason for [Atom; N] {}
impl<F: FnOnce(&mut Why)> Reason for Because<F> {}
impl Reason for Lazy {}
impl Reason for Unexplained {}

impl Store for &[Atom] {
    #[inline]
    fn store(self, Destination { state, propagator }: Destination) -> Stored {
        let start = state.graph.reasons.len() as u32;
        state.graph.reasons.extend_from_slice(self);
        Stored(Cause::Atoms { propagator, start, end: start + self.len() as u32 })
    }
}

impl<const N: usize> Store for [Atom; N] {
    #[inline]
    fn store(self, to: Destination) -> Stored {
        self.as_slice().store(to)
    }
}

/// A reason that a closure builds. See [`because`].
#[derive(Clone, Copy, Debug)]
pub struct Because<F>(F);

/// A reason that a closure builds, just before the inference and only when learning.
#[inline]
pub fn because<F: FnOnce(&mut Why)>(build: F) -> Because<F> {
    Because(build)
}

impl<F: FnOnce(&mut Why)> Store for Because<F> {
    #[inline]
    fn store(self, Destination { state, propagator }: Destination) -> Stored {
        let mut atoms = std::mem::take(&mut state.graph.reasons);
        let start = atoms.len() as u32;
        let mut why = Why::new(state, usize::MAX, &mut atoms);
        (self.0)(&mut why);
        let blames_scope = why.blames_scope;
        let end = atoms.len() as u32;
        state.graph.reasons = atoms;
        Stored(if blames_scope {
            Cause::Unexplained { propagator }
        } else {
            Cause::Atoms { propagator, start, end }
        })
    }
}

/// A reason that [`Propagator::explain`](crate::Propagator::explain) builds from this number, if a conflict needs it.
/// Best for long reasons. A failure's lazy reason is asked about [`Atom::FALSE`].
#[derive(Clone, Copy, Debug)]
pub struct Lazy(pub u64);

impl Store for Lazy {
    #[inline]
    fn store(self, to: Destination) -> Stored {
        Stored(Cause::Lazy { propagator: to.propagator, data: self.0 })
    }
}

/// No reason: learning blames the constraint's domains as they were at the inference.
#[derive(Clone, Copy, Debug)]
pub struct Unexplained;

impl Store for Unexplained {
    #[inline]
    fn store(self, to: Destination) -> Stored {
        Stored(Cause::Unexplained { propagator: to.propagator })
    }
}

/// Collects a reason. It shows the domains as they were just before the inference.
#[derive(Debug)]
pub struct Why<'a> {
    domains: &'a Domains,
    graph: &'a ImplicationGraph,
    position: usize,
    atoms: &'a mut Vec<Atom>,
    pub(crate) blames_scope: bool,
    pub(crate) work: u64,
}

impl<'a> Why<'a> {
    #[inline]
    pub(crate) fn new(state: &'a State, position: usize, atoms: &'a mut Vec<Atom>) -> Self {
        Self { domains: &state.domains, graph: &state.graph, position, atoms, blames_scope: false, work: 0 }
    }

    #[inline]
    fn is_present(&self) -> bool {
        self.position >= self.graph.entries.len()
    }

    /// The least value that `x` had.
    #[inline]
    pub fn min(&self, x: IntVar) -> i64 {
        match self.is_present() {
            true => self.domains.min(x),
            false => self.graph.lower_before(x.side, self.position, self.domains) + x.offset,
        }
    }

    /// The greatest value that `x` had.
    #[inline]
    pub fn max(&self, x: IntVar) -> i64 {
        -self.min(-x)
    }

    /// The least value that `x` had before any decision. A bound that weak costs a reason nothing.
    #[inline]
    pub fn root_min(&self, x: IntVar) -> i64 {
        self.graph.root_lower(x.side) + x.offset
    }

    /// Whether `atom` held.
    #[inline]
    pub fn holds(&self, atom: Atom) -> bool {
        self.domains.holds(atom)
            && (self.is_present()
                || self.graph.position(atom, self.domains).is_none_or(|at| at < self.position))
    }

    /// Whether an atom that held did so before any decision.
    #[inline]
    pub(crate) fn held_at_root(&self, atom: Atom) -> bool {
        self.graph.position(atom, self.domains).is_none()
    }

    /// Adds an atom that held.
    #[inline]
    pub fn push(&mut self, atom: Atom) {
        self.atoms.push(atom);
    }

    /// Adds the lower bound of `x`.
    #[inline]
    pub fn push_min(&mut self, x: IntVar) {
        self.push(x.at_least(self.min(x)));
    }

    /// Adds the upper bound of `x`.
    #[inline]
    pub fn push_max(&mut self, x: IntVar) {
        self.push_min(-x);
    }

    /// Adds both bounds of `x`.
    pub fn push_bounds(&mut self, x: IntVar) {
        match (self.min(x), self.max(x)) {
            (min, max) if min == max => self.push(x.equals(min)),
            (min, max) => self.atoms.extend([x.at_least(min), x.at_most(max)]),
        }
    }

    /// Adds the bounds of `x` and the holes between them.
    pub fn push_domain(&mut self, x: IntVar) {
        let plain = IntVar { side: Side::positive(x.index()), offset: 0 };
        let inside = self.min(plain)..self.max(plain);
        self.push_bounds(plain);
        if !inside.is_empty() {
            let holes = self.graph.removals_before(x.index(), self.position);
            self.atoms.extend(holes.filter(|hole| inside.contains(&hole.value)));
        }
    }

    /// Counts the `steps` of a lazy reason. One that counts none is charged for a pass over the propagator's variables.
    pub fn charge(&mut self, steps: usize) {
        self.work += steps as u64;
    }

    /// Gives up on a precise reason, as [`Unexplained`] does.
    pub fn blame_scope(&mut self) {
        self.blames_scope = true;
    }
}

impl Extend<Atom> for Why<'_> {
    #[inline]
    fn extend<I: IntoIterator<Item = Atom>>(&mut self, atoms: I) {
        self.atoms.extend(atoms);
    }
}

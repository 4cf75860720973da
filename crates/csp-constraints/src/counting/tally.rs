//! How many of some atoms hold, at domain strength. A run costs as much as what changed.

use csp_core::{
    Atom, Builder, Cell, Conflict, Context, Event, IntVar, Lazy, Propagator, Status, Subscriptions, Why,
};

pub(super) fn post(atoms: impl Iterator<Item = Atom>, total: IntVar, to: &mut Builder) {
    let atoms: Vec<Atom> = atoms.filter(|&atom| !to.holds(!atom)).collect();
    let (order, place) = ((0..atoms.len()).collect(), (0..atoms.len()).collect());
    let (open, hits) = (to.cell(atoms.len() as i64), to.cell(0));
    to.add(Tally { is_hit: vec![false; atoms.len()], atoms, total, order, place, open, hits });
}

struct Tally {
    atoms: Vec<Atom>,
    total: IntVar,
    /// A sparse set: the first `open` of `order` are the atoms not yet counted, and `place` is its inverse.
    order: Vec<usize>,
    place: Vec<usize>,
    /// For each atom that has been counted, whether it holds.
    is_hit: Vec<bool>,
    open: Cell,
    hits: Cell,
}

/// A lazy reason's data is the number of open atoms, with two flags: it rests on the atoms that don't hold, rather
/// than those that do; and on the total too.
const MISSES: u64 = 1 << 32;
const FORCED: u64 = 1 << 33;

impl Propagator for Tally {
    fn subscribe(&self, to: &mut Subscriptions) {
        to.watch(self.total, Event::Bounds);
        for (at, &atom) in self.atoms.iter().enumerate() {
            to.watch_atom_tagged(atom, 2 * at + 1);
            to.watch_atom_tagged(!atom, 2 * at);
        }
    }

    fn propagate(&mut self, cx: &mut impl Context) -> Result<Status, Conflict> {
        let (mut open, mut hits) = (cx.get(self.open) as usize, cx.get(self.hits));
        while let Some(tag) = cx.next_changed() {
            let (at, is_hit, place) = (tag / 2, tag % 2 == 1, self.place[tag / 2]);
            cx.charge(8);
            if place < open && cx.holds(if is_hit { self.atoms[at] } else { !self.atoms[at] }) {
                (open, hits) = (open - 1, hits + i64::from(is_hit));
                self.order.swap(place, open);
                self.is_hit[at] = is_hit;
                (self.place[self.order[place]], self.place[at]) = (place, open);
            }
        }
        cx.set(self.open, open as i64);
        cx.set(self.hits, hits);
        cx.set_min(self.total, hits, Lazy(open as u64))?;
        cx.set_max(self.total, hits + open as i64, Lazy(open as u64 | MISSES))?;
        let (is_full, is_starved) = (cx.max(self.total) == hits, cx.min(self.total) == hits + open as i64);
        if !is_full && !is_starved {
            return Ok(Status::Again);
        }
        for atom in self.order[..open].iter().map(|&at| self.atoms[at]) {
            cx.infer(
                if is_full { !atom } else { atom },
                Lazy(open as u64 | FORCED | if is_full { 0 } else { MISSES }),
            )?;
        }
        Ok(Status::Entailed)
    }

    fn explain(&mut self, inferred: Atom, data: u64, why: &mut Why) {
        // Counting the misses is the same constraint, mirrored.
        let (total, flips) = if data & MISSES == 0 {
            (self.total, false)
        } else {
            (self.atoms.len() as i64 - self.total, true)
        };
        let needed = if data & FORCED == 0 { inferred.value_for(total) } else { why.max(total) };
        why.extend((data & FORCED != 0).then(|| total.at_most(needed)));
        // The atoms counted by then are still at the end of the order, the earliest last.
        let counted = self.order[data as u32 as usize..].iter().rev().filter(|&&at| self.is_hit[at] != flips);
        why.extend(
            counted.take(needed as usize).map(|&at| if flips { !self.atoms[at] } else { self.atoms[at] }),
        );
    }
}

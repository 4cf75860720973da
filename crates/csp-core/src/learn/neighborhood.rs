//! Large neighbourhood search (Shaw, 1998): keep most of the best solution, and search the rest for a while.
//!
//! The kept values are ordinary decisions, so whatever is learned under them stays true.

use crate::{Atom, IntVar, Node, Solution};

#[derive(Debug)]
pub(super) struct Neighborhoods {
    /// The share of the variables that is set free.
    freed: f64,
}

impl Default for Neighborhoods {
    fn default() -> Self {
        Self { freed: 0.3 }
    }
}

impl Neighborhoods {
    /// Grows the next neighbourhood if the last was searched to its end, and shrinks it if not.
    pub(super) fn adapt(&mut self, was_exhausted: bool) {
        self.freed = (self.freed * if was_exhausted { 1.08 } else { 0.92 }).clamp(0.01, 0.95);
    }

    /// The atoms that keep part of `best`. What is freed is related in one of three ways: not at all, by place in
    /// the model, or by value, which in a schedule is a window of time.
    pub(super) fn pick(&self, vars: &[IntVar], best: &Solution, node: &Node) -> Vec<Atom> {
        let mut kept: Vec<IntVar> = vars.iter().copied().filter(|&x| !node.is_fixed(x)).collect();
        let shuffle = |vars: &mut [IntVar]| {
            (1..vars.len()).for_each(|at| vars.swap(at, node.random_below(at as u64 + 1) as usize))
        };
        match node.random_below(3) {
            0 => {}
            1 => shuffle(&mut kept),
            _ => {
                shuffle(&mut kept);
                kept.sort_by_key(|&x| best.value(x));
            }
        }
        let first_freed = node.random_below(kept.len() as u64) as usize;
        kept.rotate_left(first_freed);
        kept.drain(..(self.freed * kept.len() as f64).ceil() as usize);
        shuffle(&mut kept);
        kept.into_iter().map(|x| x.equals(best.value(x))).collect()
    }
}

//! Counts the ways to choose *options* so that each required *item* is covered once, and each other item at most once
//! (Knuth, 2000). Tilings are of this kind.
//!
//! Plain search hands over each subtree that is small enough, so threads and checkpoints work as for any count.

use crate::groups::Groups;
use crate::{Atom, Domains};

/// A subtree that takes more work than this, some tens of milliseconds, goes back to plain search to be cut up.
const MOST_WORK: u64 = 1 << 25;

pub(crate) struct ExactCover {
    /// For each option: the fact that it is chosen, its items, and a bit for each of those, modulo 128.
    options: Vec<Atom>,
    items_of: Groups<u32>,
    masks: Vec<u128>,
    /// The required items come first.
    required: usize,
    is_covered: Vec<bool>,
    /// For each item, how many open options it has.
    offers: Vec<u32>,
    /// The open options at each depth, end to end.
    open: Vec<u32>,
    /// With this many open options or more, a subtree is likely to be too large.
    too_many: usize,
    pub(super) work: u64,
    pub(super) nodes: u64,
}

impl ExactCover {
    /// Each option must have a required item.
    pub(crate) fn new(options: Vec<Atom>, items_of: Groups<u32>, required: usize, items: usize) -> Self {
        let mask = |option: usize| items_of.get(option).iter().fold(0, |mask, item| mask | 1 << (item % 128));
        Self {
            masks: (0..options.len()).map(mask).collect(),
            options,
            items_of,
            required,
            is_covered: vec![false; items],
            offers: vec![0; items],
            open: Vec::new(),
            too_many: usize::MAX,
            work: 0,
            nodes: 0,
        }
    }

    /// The solutions within `domains`, which propagation has settled; or if that takes too long, a fact to branch on.
    pub(super) fn count(&mut self, domains: &Domains) -> Result<u64, Atom> {
        (self.work, self.nodes) = (2 * self.options.len() as u64, 0);
        self.is_covered.fill(false);
        self.open.clear();
        for option in 0..self.options.len() {
            if domains.holds(self.options[option]) {
                self.cover(option, true);
            } else if !domains.holds(!self.options[option]) {
                self.open.push(option as u32);
            }
        }
        let Some((item, _)) = self.scarcest_item(0) else { return Ok(1) };
        let (open, mut offered) = (self.open.len(), self.open.iter().map(|&option| option as usize));
        let Some(first) = offered.find(|&option| self.items_of.get(option).contains(&item)) else {
            return Ok(0);
        };
        if open < self.too_many {
            match self.count_from(0) {
                Some(count) => return Ok(count),
                None => self.too_many = open - open / 8,
            }
        }
        Err(self.options[first])
    }

    fn cover(&mut self, option: usize, is_covered: bool) {
        self.items_of.get(option).iter().for_each(|&item| self.is_covered[item as usize] = is_covered);
    }

    /// The required item that is still to be covered and has the fewest of `open[first..]`, with their number.
    fn scarcest_item(&mut self, first: usize) -> Option<(u32, u32)> {
        self.offers.fill(0);
        for &option in &self.open[first..] {
            let items = self.items_of.get(option as usize);
            items.iter().for_each(|&item| self.offers[item as usize] += 1);
            self.work += items.len() as u64;
        }
        self.work += self.offers.len() as u64;
        let uncovered = (0..self.required).filter(|&item| !self.is_covered[item]);
        uncovered.map(|item| (item as u32, self.offers[item])).min_by_key(|&(_, offers)| offers)
    }

    fn count_from(&mut self, first: usize) -> Option<u64> {
        self.nodes += 1;
        let (item, end) = match self.scarcest_item(first) {
            None => return Some(1),
            Some((_, 0)) => return Some(0),
            Some((item, _)) => (item, self.open.len()),
        };
        let mut count = 0;
        for place in first..end {
            let option = self.open[place] as usize;
            if self.masks[option] >> (item % 128) & 1 == 1 && self.items_of.get(option).contains(&item) {
                self.work = Some(self.work + (end - first) as u64).filter(|&work| work <= MOST_WORK)?;
                self.cover(option, true);
                self.keep_compatible(option, first);
                count += self.count_from(end)?;
                self.open.truncate(end);
                self.cover(option, false);
            }
        }
        Some(count)
    }

    /// Appends those of `open[first..]` that share no item with `option`, which has just been chosen.
    fn keep_compatible(&mut self, option: usize, first: usize) {
        let (end, mask, are_masks_exact) = (self.open.len(), self.masks[option], self.offers.len() <= 128);
        self.open.resize(2 * end - first, 0);
        let mut kept = end;
        for place in first..end {
            let other = self.open[place];
            let is_apart =
                || self.items_of.get(other as usize).iter().all(|&item| !self.is_covered[item as usize]);
            let stays = (self.masks[other as usize] & mask == 0) | (!are_masks_exact && is_apart());
            self.open[kept] = other;
            kept += usize::from(stays);
        }
        self.open.truncate(kept);
    }
}

//! `array[index] == result` at domain strength, where the array holds constants.
//!
//! In a tour, each step takes one position from every look-up. So while only the index changes, a run reads just the
//! positions that it has lost.

use std::ops::Range;

use csp_core::{
    Atom, Builder, Cell, CellArray, Conflict, Context, Event, IntVar, Lazy, Propagator, Status,
    Subscriptions, Why, because,
};

use crate::supports::excluded;

/// `entries` are the values that the index can reach, each with its position, by increasing position.
pub(super) fn post(mut entries: Vec<(i64, i64)>, index: IntVar, result: IntVar, to: &mut Builder) {
    to.restrict(result, &entries.iter().map(|entry| entry.0).collect());
    let (Some(&(_, first)), Some(&(_, last))) = (entries.first(), entries.last()) else { return };
    entries.sort_unstable();
    let (mut groups, mut group_at) = (Vec::new(), vec![0; (last - first + 1) as usize]);
    let (mut seen, mut end) = (vec![0; group_at.len().div_ceil(64)], 0);
    for run in entries.chunk_by(|a, b| a.0 == b.0) {
        for offset in run.iter().map(|entry| (entry.1 - first) as usize) {
            group_at[offset] = groups.len() as u32;
            seen[offset / 64] |= 1 << (offset % 64);
        }
        let (start, place) = (end, groups.len() as u32);
        end += run.len() as u32;
        groups.push(Group { value: run[0].0, members: start..end, support: run[0].1 as u32, place });
    }
    let (live, result_size, seen) = (to.cell(groups.len() as i64), to.cell(UNKNOWN), to.cells(seen));
    to.add(Lookup {
        positions: entries.iter().map(|entry| entry.1 as u32).collect(),
        order: (0..groups.len() as u32).collect(),
        groups,
        live,
        first,
        group_at,
        seen,
        result_size,
        index,
        result,
    });
}

/// The positions that hold one value.
struct Group {
    value: i64,
    /// Its part of `positions`.
    members: Range<u32>,
    /// The position that was last seen in the index's domain.
    support: u32,
    /// Where it is in `order`.
    place: u32,
}

struct Lookup {
    /// Both by increasing value.
    groups: Vec<Group>,
    positions: Vec<u32>,
    /// A sparse set: the first `live` are the groups whose value is left.
    order: Vec<u32>,
    live: Cell,
    /// For each position from `first` on: its group, and a bit that tells whether the index had it in the last run.
    first: i64,
    group_at: Vec<u32>,
    seen: CellArray,
    /// After the last run. Domains only shrink, so the same size means the same values.
    result_size: Cell,
    index: IntVar,
    result: IntVar,
}

const UNKNOWN: i64 = -1;
/// A lazy reason's data is the group that was removed, or one of these.
const RAISED: u64 = u64::MAX;
const LOWERED: u64 = u64::MAX - 1;

impl Lookup {
    fn members(&self, group: &Group) -> impl Iterator<Item = i64> {
        self.positions[group.members.start as usize..group.members.end as usize].iter().map(|&at| at.into())
    }

    #[inline(always)]
    fn is_supported(&mut self, cx: &impl Context, group: usize) -> bool {
        let own = &self.groups[group];
        if cx.contains(self.index, own.support.into()) {
            return true;
        }
        let support = self.members(own).find(|&at| cx.contains(self.index, at));
        support.inspect(|&at| self.groups[group].support = at as u32).is_some()
    }

    #[inline(always)]
    fn drop_group(&mut self, group: usize, live: &mut usize) {
        *live -= 1;
        let (place, last) = (self.groups[group].place, self.order[*live]);
        self.order.swap(place as usize, *live);
        self.groups[last as usize].place = place;
        self.groups[group].place = *live as u32;
    }

    /// Drops the groups whose last position has gone since the last run.
    fn follow_index(&mut self, cx: &mut impl Context, live: &mut usize) {
        for word in 0..self.group_at.len().div_ceil(64) {
            let seen = cx.get(self.seen.at(word)) as u64;
            let mut lost = seen & !cx.bits(self.index, self.first + 64 * word as i64);
            cx.charge(4 + 4 * lost.count_ones() as usize);
            if lost != 0 {
                cx.set(self.seen.at(word), (seen ^ lost) as i64);
            }
            while lost != 0 {
                let group = self.group_at[64 * word + lost.trailing_zeros() as usize] as usize;
                lost &= lost - 1;
                if (self.groups[group].place as usize) < *live && !self.is_supported(cx, group) {
                    self.drop_group(group, live);
                }
            }
        }
    }

    /// Drops the groups whose value or last position has gone, and their positions with them.
    fn check_all(&mut self, cx: &mut impl Context, live: &mut usize) -> Result<(), Conflict> {
        cx.charge(4 * *live);
        for place in (0..*live).rev() {
            let group = self.order[place] as usize;
            let (result, value) = (self.result, self.groups[group].value);
            if !cx.contains(result, value) {
                let reason = because(|why: &mut Why| why.push(excluded(why, result, value)));
                self.members(&self.groups[group]).try_for_each(|at| cx.remove(self.index, at, reason))?;
            } else if self.is_supported(cx, group) {
                continue;
            }
            self.drop_group(group, live);
        }
        Ok(())
    }

    /// The least and the greatest value of the live groups, which are from `min` to `max`. With none, they cross.
    fn bounds(&self, live: usize, min: i64, max: i64) -> (i64, i64) {
        let from = &self.groups[self.groups.partition_point(|group| group.value < min)..];
        let within = &from[..from.partition_point(|group| group.value <= max)];
        let values = within.iter().filter(|group| (group.place as usize) < live).map(|group| group.value);
        (values.clone().next().unwrap_or(i64::MAX), values.clone().next_back().unwrap_or(-i64::MAX))
    }
}

impl Propagator for Lookup {
    fn subscribe(&self, to: &mut Subscriptions) {
        to.watch_all(&[self.index, self.result], Event::Domain);
    }

    fn propagate(&mut self, cx: &mut impl Context) -> Result<Status, Conflict> {
        let (index, result, before) = (self.index, self.result, cx.get(self.live) as usize);
        let (mut live, min, max) = (before, cx.min(result), cx.max(result));
        if cx.size(result) as i64 == cx.get(self.result_size) && index.index() != result.index() {
            self.follow_index(cx, &mut live);
        } else {
            self.check_all(cx, &mut live)?;
        }
        cx.set(self.live, live as i64);
        if let Some(at) = cx.value(index).filter(|_| live == 1) {
            let value = self.groups[self.order[0] as usize].value;
            return cx.fix(result, value, [index.equals(at)]).map(|()| Status::Entailed);
        } else if live < before {
            let (least, greatest) = self.bounds(live, min, max);
            cx.set_min(result, least, Lazy(RAISED))?;
            cx.set_max(result, greatest, Lazy(LOWERED))?;
        }
        for &group in &self.order[live..before] {
            cx.remove(result, self.groups[group as usize].value, Lazy(group.into()))?;
        }
        cx.set(self.result_size, cx.size(result) as i64);
        Ok(Status::Fixpoint)
    }

    fn explain(&mut self, atom: Atom, data: u64, why: &mut Why) {
        let value = atom.value_for(self.result);
        let gone = match data {
            RAISED => &self.groups[..self.groups.partition_point(|group| group.value < value)],
            LOWERED => &self.groups[self.groups.partition_point(|group| group.value <= value)..],
            group => &self.groups[group as usize..][..1],
        };
        why.extend(gone.iter().flat_map(|group| self.members(group)).map(|at| self.index.differs(at)));
    }
}

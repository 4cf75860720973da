//! `array[index] == result` at domain strength, where the array holds constants.

use csp_core::{
    Atom, Builder, Cell, Conflict, Context, Event, IntVar, Lazy, Propagator, Status, Subscriptions, Why,
    because,
};

use crate::supports::excluded;

/// `entries` are the values that the index can reach, each with its position.
pub(super) fn post(mut entries: Vec<(i64, i64)>, index: IntVar, result: IntVar, to: &mut Builder) {
    to.restrict(result, &entries.iter().map(|entry| entry.0).collect());
    entries.sort_unstable();
    let groups: Vec<Group> = entries
        .chunk_by(|a, b| a.0 == b.0)
        .map(|run| Group {
            value: run[0].0,
            positions: run.iter().map(|entry| entry.1).collect(),
            support: run[0].1,
        })
        .collect();
    let (live, order) = (to.cell(groups.len() as i64), (0..groups.len()).collect());
    to.add(Lookup { groups, order, live, index, result });
}

/// The positions that hold one value.
struct Group {
    value: i64,
    positions: Vec<i64>,
    /// The position that was last seen in the index's domain.
    support: i64,
}

struct Lookup {
    /// By increasing value.
    groups: Vec<Group>,
    /// A sparse set: the first `live` are the groups whose value is left.
    order: Vec<usize>,
    live: Cell,
    index: IntVar,
    result: IntVar,
}

/// A lazy reason's data is the group that was removed, or one of these.
const RAISED: u64 = u64::MAX;
const LOWERED: u64 = u64::MAX - 1;

impl Propagator for Lookup {
    fn subscribe(&self, to: &mut Subscriptions) {
        to.watch_all(&[self.index, self.result], Event::Domain);
    }

    fn propagate(&mut self, cx: &mut impl Context) -> Result<Status, Conflict> {
        let (index, result, before) = (self.index, self.result, cx.get(self.live) as usize);
        let (mut live, mut least, mut greatest) = (before, i64::MAX, -i64::MAX);
        cx.charge(4 * live);
        for place in (0..before).rev() {
            let Group { value, positions, support } = &mut self.groups[self.order[place]];
            if !cx.contains(result, *value) {
                let reason = because(|why: &mut Why| why.push(excluded(why, result, *value)));
                positions.iter().try_for_each(|&at| cx.remove(index, at, reason))?;
            } else if cx.contains(index, *support)
                || positions
                    .iter()
                    .find(|&&at| cx.contains(index, at))
                    .inspect(|&&at| *support = at)
                    .is_some()
            {
                (least, greatest) = (least.min(*value), greatest.max(*value));
                continue;
            }
            live -= 1;
            self.order.swap(place, live);
        }
        cx.set(self.live, live as i64);
        if let Some(at) = cx.value(index).filter(|_| live == 1) {
            return cx.fix(result, least, [index.equals(at)]).map(|()| Status::Entailed);
        }
        cx.set_min(result, least, Lazy(RAISED))?;
        cx.set_max(result, greatest, Lazy(LOWERED))?;
        self.order[live..before]
            .iter()
            .try_for_each(|&group| cx.remove(result, self.groups[group].value, Lazy(group as u64)))?;
        Ok(Status::Fixpoint)
    }

    fn explain(&mut self, atom: Atom, data: u64, why: &mut Why) {
        let value = atom.value_for(self.result);
        let gone = match data {
            RAISED => &self.groups[..self.groups.partition_point(|group| group.value < value)],
            LOWERED => &self.groups[self.groups.partition_point(|group| group.value <= value)..],
            group => &self.groups[group as usize..][..1],
        };
        why.extend(gone.iter().flat_map(|group| &group.positions).map(|&at| self.index.differs(at)));
    }
}

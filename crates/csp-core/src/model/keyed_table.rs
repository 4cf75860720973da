//! A table whose other columns decide its last, such as the distance between two places, as one array.

use crate::{IntVar, Model};

/// The array may be this many times as long as the table.
const SPARSEST: usize = 4;

#[derive(Debug)]
pub(crate) struct KeyedTable {
    /// For each column but the last: its least value, and how far each step from that moves in `entries`.
    axes: Vec<(i64, usize)>,
    /// `None` where no row has that key and a last value that its variable allows.
    pub(crate) entries: Vec<Option<i64>>,
}

impl KeyedTable {
    /// `None` if two rows share a key, or most keys have none.
    pub(crate) fn new(vars: &[IntVar], cells: &[i64], model: &Model) -> Option<Self> {
        let (&last, keys) = vars.split_last().filter(|(_, keys)| !keys.is_empty())?;
        let (mut axes, mut length) = (Vec::new(), 1usize);
        for (min, max) in keys.iter().map(|&x| model.bounds(x).into_inner()) {
            axes.push((min, length));
            length = length.checked_mul(usize::try_from(max - min + 1).ok()?)?;
        }
        let is_dense = length <= SPARSEST * (cells.len() / vars.len());
        let (mut table, allowed) =
            (is_dense.then(|| Self { axes, entries: vec![None; length] })?, model.domain(last));
        for row in cells.chunks(vars.len()) {
            let is_live = keys.iter().zip(row).all(|(&x, value)| model.bounds(x).contains(value));
            if is_live && allowed.contains(row[keys.len()]) {
                let place = table.place(row.iter().copied());
                if table.entries[place].replace(row[keys.len()]).is_some_and(|old| old != row[keys.len()]) {
                    return None;
                }
            }
        }
        Some(table)
    }

    /// Where the entry of a key is, whose values are within their variables' bounds.
    #[inline]
    pub(crate) fn place(&self, key: impl Iterator<Item = i64>) -> usize {
        self.axes.iter().zip(key).map(|(&(min, stride), value)| (value - min) as usize * stride).sum()
    }
}

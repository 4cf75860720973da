//! Numbers that backtracking restores, for state that a propagator keeps between runs.

/// A number that backtracking restores. Make it with [`Builder::cell`](crate::Builder::cell).
#[derive(Clone, Copy, Debug)]
pub struct Cell(u32);

/// A row of [`Cell`]s. Make it with [`Builder::cells`](crate::Builder::cells).
#[derive(Clone, Copy, Debug)]
pub struct CellArray {
    first: u32,
    len: u32,
}

impl CellArray {
    /// The cell at `index`, which is below the row's length.
    #[inline]
    pub fn at(self, index: usize) -> Cell {
        debug_assert!(index < self.len as usize);
        Cell(self.first + index as u32)
    }
}

#[derive(Clone, Copy, Debug)]
struct Slot {
    value: i64,
    saved_at: u32,
}

#[derive(Debug, Default)]
pub(crate) struct Cells {
    slots: Vec<Slot>,
    trail: Vec<(Cell, Slot)>,
}

impl Cells {
    pub(crate) fn add(&mut self, values: impl IntoIterator<Item = i64>) -> CellArray {
        let first = self.slots.len() as u32;
        self.slots.extend(values.into_iter().map(|value| Slot { value, saved_at: 0 }));
        CellArray { first, len: self.slots.len() as u32 - first }
    }

    #[inline]
    pub(crate) fn get(&self, cell: Cell) -> i64 {
        self.slots[cell.0 as usize].value
    }

    #[inline]
    pub(crate) fn set(&mut self, cell: Cell, value: i64, level: u32) {
        let slot = &mut self.slots[cell.0 as usize];
        crate::branchless::push_if(&mut self.trail, (cell, *slot), slot.saved_at != level);
        *slot = Slot { value, saved_at: level };
    }

    #[inline]
    pub(super) fn trail_len(&self) -> u32 {
        self.trail.len() as u32
    }

    #[inline]
    pub(super) fn undo(&mut self, trail_len: u32) {
        for &(cell, slot) in self.trail[trail_len as usize..].iter().rev() {
            self.slots[cell.0 as usize] = slot;
        }
        self.trail.truncate(trail_len as usize);
    }
}

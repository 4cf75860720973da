//! The count, from the halves of each colour.
//!
//! Let `W(R, C)` count the halves on white squares that fill exactly the rows `R` and the columns `C`, and `B` those
//! on black squares. Any white half and any black half on the other rows and columns make a solution, so
//!
//! ```text
//! solutions = sum over R and C of W(R, C) * B(the other rows, the other columns)
//! ```
//!
//! On a white square, the row and the column are both even or both odd. If white fills k odd rows, it fills k odd
//! columns, and black's even rows must fill the other odd columns. That leaves white k even rows and k even columns,
//! or k + 1 on an odd board. Sets of any other sizes add nothing.
//!
//! For one `R`, the sum over `C` is the dot product of two tables, each with a cell for every choice of even
//! columns and odd columns.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

use super::join::Join;
use super::parts::{Parts, Rows};
use super::plan::{Batch, Plan};
use super::symmetries::{EVEN, Layer, ODD, Term, complement, lines};
use super::table::{self, Shape, Table};
use super::tree::{Seedling, Tree};
use crate::simd::EightLanes;
use crate::stop::{Stop, Stopped};

/// A colour is the parity of row + column.
const WHITE: usize = 0;
const BLACK: usize = 1;

/// One colour's view of a batch. Black takes the complement of each set, so both tables have the same cells.
struct Color<'a> {
    color: usize,
    open: &'a [u32],
    layer: &'a Layer,
    batch: &'a Batch,
}

impl<'a> Color<'a> {
    fn both(plan: &'a Plan, batch: &'a Batch) -> [Self; 2] {
        [WHITE, BLACK].map(|color| Self { color, open: &plan.open, layer: &plan.layers[batch.layer], batch })
    }

    fn own(&self, white_set: u32, parity: usize) -> u32 {
        if self.color == WHITE { white_set } else { complement(white_set, lines(self.open.len(), parity)) }
    }

    fn rows(&self, parity: usize, place: usize) -> Rows<'a> {
        Rows::new(self.open, parity, self.own(self.layer.rows[parity][place], parity), parity ^ self.color)
    }

    /// The sets of columns that rows of this parity may fill, in a term with these even rows.
    fn columns(&self, row_parity: usize, even_rows: usize) -> Vec<u32> {
        let parity = row_parity ^ self.color;
        let sets = &self.layer.columns[parity][..self.layer.columns_with(even_rows)[parity]];
        sets.iter().map(|&set| self.own(set, parity)).collect()
    }

    /// A sheet for each set of even rows. Down it go their columns, and across it those of the odd rows.
    fn shape(&self) -> Shape {
        let sets = self.layer.columns_with(self.batch.last());
        Shape::new(self.batch.even_rows.len(), sets[EVEN ^ self.color], sets[ODD ^ self.color])
    }

    /// Every part in the batch's even rows, each with the line of the table that counts its halves.
    fn tree<L: EightLanes>(&self, lanes: L, parts: &mut Parts<L>, stop: Stop) -> Result<Tree, Stopped> {
        let (shape, mut seedling) = (self.shape(), Seedling::new(self.open.len()));
        for (sheet, &even_rows) in self.batch.even_rows.iter().enumerate() {
            parts.list(&self.rows(EVEN, even_rows), &self.columns(EVEN, even_rows), stop)?;
            seedling.add(lanes, parts, |columns| shape.line(sheet, columns), stop)?;
        }
        seedling.grow(lanes, stop)
    }
}

/// A batch's white tree and black tree, once a thread has grown them.
type Trees = OnceLock<Result<[Tree; 2], Stopped>>;

/// The trees that some thread is using, by batch.
#[derive(Default)]
pub(crate) struct SharedTrees(Mutex<HashMap<usize, Weak<Trees>>>);

impl SharedTrees {
    fn of(&self, batch: usize) -> Arc<Trees> {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        all.retain(|_, trees| trees.strong_count() > 0);
        let trees = all.get(&batch).and_then(Weak::upgrade).unwrap_or_default();
        all.insert(batch, Arc::downgrade(&trees));
        trees
    }
}

/// One thread's buffers.
pub(crate) struct Counter<'a, L: EightLanes> {
    lanes: L,
    plan: &'a Plan,
    stop: Stop<'a>,
    shared: &'a SharedTrees,
    /// The batch of the last piece.
    current: Option<(usize, Arc<Trees>)>,
    parts: Parts<L>,
    join: Join<L>,
    tables: [Table; 2],
}

impl<'a, L: EightLanes> Counter<'a, L> {
    pub(crate) fn new(lanes: L, plan: &'a Plan, shared: &'a SharedTrees, stop: Stop<'a>) -> Self {
        let (parts, join) = (Parts::new(lanes), Join::new(lanes));
        Self { lanes, plan, stop, shared, current: None, parts, join, tables: Default::default() }
    }

    /// The solutions that a piece stands for, in [`UNIT`](super::UNIT)s.
    pub(crate) fn count(&mut self, piece: u64) -> Result<u128, Stopped> {
        let Self { lanes, plan, stop, .. } = *self;
        let index = plan.batch_of(piece);
        let batch = &plan.batches[index];
        let (layer, odd_rows) = (&plan.layers[batch.layer], (piece - batch.pieces.start) as usize);
        let colors = Color::both(plan, batch);

        self.current.take_if(|(current, _)| *current != index);
        let (_, trees) = self.current.get_or_insert_with(|| (index, self.shared.of(index)));
        let mut grow = |color: usize| colors[color].tree(lanes, &mut self.parts, stop);
        let trees = trees.get_or_init(|| Ok([grow(WHITE)?, grow(BLACK)?])).as_ref().map_err(|_| Stopped)?;

        for ((color, tree), table) in colors.iter().zip(trees).zip(&mut self.tables) {
            let rows = color.rows(ODD, odd_rows);
            self.parts.list(&rows, &color.columns(ODD, batch.last()), stop)?;
            table.clear(color.shape());
            self.join.count_halves(tree, &rows, &self.parts, table, stop)?;
        }

        let weight = |sheet: usize, even_columns, odd_columns| {
            layer.weight(Term { even_rows: batch.even_rows[sheet], even_columns, odd_rows, odd_columns })
        };
        let ties = |sheet: usize| layer.tied_odd_columns(batch.even_rows[sheet]);
        let [white, black] = &mut self.tables;
        Ok(table::dot_product(lanes, white, black, weight, ties))
    }

    /// Whether a counter wrapped in the last piece.
    #[cfg(test)]
    pub(super) fn has_wrapped(&self) -> bool {
        self.tables.iter().any(|table| !table.wraps.is_empty())
    }
}

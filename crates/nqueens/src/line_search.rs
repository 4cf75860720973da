//! Complete search for boards with few open squares, or few free rows.
//!
//! Every row and every column needs a queen, so both are *lines* to branch on. The next line is the one with
//! the fewest open squares for its weight, and a line gains weight each time that it is left with none
//! (dom/wdeg: Boussemart, Hemery, Lecoutre and Sais).

use std::ops::ControlFlow::{self, Break, Continue};

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::Square;
use crate::bits::ones;
use crate::residue::Residue;
use crate::stop::{Stop, Stopped};
use crate::symmetry::Group;

const MAX: usize = Residue::MAX_ROWS;

/// A list of at most this many boards is found in any order, and sorted.
pub(crate) const MOST_TO_SORT: usize = 512;

/// For each free row, an index into the free columns.
pub(crate) type Choices = [u8; MAX];

/// The lines that still need a queen. Rows are numbered from 0, and columns from [`MAX`].
#[derive(Clone)]
struct Lines {
    len: usize,
    ids: [u8; 2 * MAX],
    open: [u64; 2 * MAX],
}

enum Halt {
    Stopped,
    OutOfNodes,
    Enough,
}

/// One thread's state.
pub(crate) struct LineSearch {
    size: usize,
    /// For each square that has been tried, the squares of each line that a queen on it leaves.
    leaves: Vec<Option<Box<[u64; 2 * MAX]>>>,
    weights: [f32; 2 * MAX],
    /// One over each weight.
    lightness: [f32; 2 * MAX],
    choices: Choices,
    nodes: u64,
    node_limit: u64,
    /// Without it, squares are tried in order.
    random: Option<Pcg64Mcg>,
}

struct Run<'a, Visit> {
    residue: &'a Residue,
    stop: Stop<'a>,
    visit: Visit,
}

impl LineSearch {
    pub(crate) fn new(residue: &Residue) -> Self {
        let size = residue.rows.len();
        Self {
            size,
            leaves: vec![None; size * size],
            weights: [1.0; 2 * MAX],
            lightness: [1.0; 2 * MAX],
            choices: [0; MAX],
            nodes: 0,
            node_limit: u64::MAX,
            random: None,
        }
    }

    /// Any solution.
    pub(crate) fn first(residue: &Residue, seed: u64, stop: Stop) -> Result<Option<Vec<u32>>, Stopped> {
        let mut search = Self { random: Some(Pcg64Mcg::seed_from_u64(seed)), ..Self::new(residue) };
        let found = search.collect(residue, &residue.open, 1, u64::MAX, stop)?;
        Ok(found.unwrap_or_default().first().map(|choices| residue.board(choices)))
    }

    /// Every solution within `open`, or any `enough` of them; `None` if the node count reaches `node_limit` first.
    /// Restarts keep an unlucky early choice from costing more than a constant factor.
    fn collect(
        &mut self,
        residue: &Residue,
        open: &[u64],
        enough: usize,
        node_limit: u64,
        stop: Stop,
    ) -> Result<Option<Vec<Choices>>, Stopped> {
        let mut allowance = 256 * enough as u64;
        while self.nodes < node_limit {
            self.node_limit = node_limit.min(self.nodes.saturating_add(allowance));
            let mut found = Vec::new();
            let visit = |choices: &Choices| {
                found.push(*choices);
                if found.len() < enough { Continue(()) } else { Break(()) }
            };
            match self.run(open, Run { residue, stop, visit }) {
                Continue(()) | Break(Halt::Enough) => return Ok(Some(found)),
                Break(Halt::Stopped) => return Err(Stopped),
                Break(Halt::OutOfNodes) => allowance = allowance.saturating_mul(3),
            }
        }
        Ok(None)
    }

    /// Visits the solutions within `open`, in no set order.
    pub(crate) fn for_each(
        &mut self,
        residue: &Residue,
        open: &[u64],
        stop: Stop,
        mut visit: impl FnMut(&Choices),
    ) -> Result<(), Stopped> {
        let visit = |choices: &Choices| {
            visit(choices);
            Continue(())
        };
        if self.run(open, Run { residue, stop, visit }).is_continue() { Ok(()) } else { Err(Stopped) }
    }

    fn run(
        &mut self,
        open: &[u64],
        mut run: Run<impl FnMut(&Choices) -> ControlFlow<()>>,
    ) -> ControlFlow<Halt> {
        let size = self.size;
        let mut root = Lines { len: 2 * size, ids: [0; 2 * MAX], open: [0; 2 * MAX] };
        for (row, &squares) in open.iter().enumerate() {
            (root.ids[row], root.ids[size + row], root.open[row]) = (row as u8, (MAX + row) as u8, squares);
            ones(squares).for_each(|column| root.open[size + column] |= 1 << row);
        }
        let tightest = (0..root.len).min_by_key(|&at| root.open[at].count_ones()).unwrap_or(0);
        self.branch(&mut vec![root; size + 1], tightest, &mut run)
    }

    /// Tries each square of the line at `at` in `levels[0]`.
    fn branch(
        &mut self,
        levels: &mut [Lines],
        at: usize,
        run: &mut Run<impl FnMut(&Choices) -> ControlFlow<()>>,
    ) -> ControlFlow<Halt> {
        let (lines, deeper) = levels.split_first_mut().expect("a level for each row, and one more");
        if lines.len == 0 {
            return (run.visit)(&self.choices).map_break(|()| Halt::Enough);
        }
        let line = usize::from(lines.ids[at]);
        let turn = self.random.as_mut().map_or(0, |random| random.random_range(0..self.size as u32));
        for crossing in ones(lines.open[at].rotate_right(turn)).map(|bit| (bit + turn as usize) % MAX) {
            self.nodes += 1;
            if self.nodes.is_multiple_of(1024) && run.stop.check().is_err() {
                return Break(Halt::Stopped);
            }
            if self.nodes > self.node_limit {
                return Break(Halt::OutOfNodes);
            }
            let (row, column) = if line < MAX { (line, crossing) } else { (crossing, line - MAX) };
            self.choices[row] = column as u8;
            if let Some(next) = self.place(run.residue, row, column, lines, &mut deeper[0]) {
                self.branch(deeper, next, run)?;
            }
        }
        Continue(())
    }

    /// Fills `after`, and returns the position of the line to branch on; `None` if a line has no square left.
    fn place(
        &mut self,
        residue: &Residue,
        row: usize,
        column: usize,
        before: &Lines,
        after: &mut Lines,
    ) -> Option<usize> {
        let leaves =
            self.leaves[row * self.size + column].get_or_insert_with(|| leaves(residue, row, column));
        let (mut len, mut best) = (0, u32::MAX);
        for (&id, &open) in before.ids[..before.len].iter().zip(&before.open) {
            let line = usize::from(id) % (2 * MAX);
            if line == row || line == MAX + column {
                continue;
            }
            let open = open & leaves[line];
            if open == 0 {
                self.weights[line] += 1.0;
                self.lightness[line] = self.weights[line].recip();
                return None;
            }
            // Zero for a forced square. Positive floats compare as their bits do, and the lowest hold the position.
            let score = (open.count_ones() - 1) as f32 * self.lightness[line];
            best = best.min(score.to_bits() & !127 | len as u32);
            (after.ids[len], after.open[len]) = (id, open);
            len += 1;
        }
        after.len = len;
        Some(best as usize & 127)
    }
}

fn leaves(residue: &Residue, row: usize, column: usize) -> Box<[u64; 2 * MAX]> {
    let queen = Square { row: residue.rows[row], column: residue.columns[column] };
    let mut leaves = Box::new([!(1u64 << column); 2 * MAX]);
    leaves[MAX..].fill(!(1 << row));
    for (other_row, &other) in residue.rows.iter().enumerate() {
        let reach = residue.variant.reach(residue.n, other.abs_diff(queen.row) as usize);
        let attacked = reach.map(|across| [queen.column + across, queen.column.wrapping_sub(across)]);
        for other_column in attacked.iter().flatten().filter_map(|c| residue.columns.binary_search(c).ok()) {
            leaves[other_row] &= !(1 << other_column);
            leaves[MAX + other_column] &= !(1 << other_row);
        }
    }
    leaves
}

/// Solutions in lexicographic order: a subtree with few is searched freely and sorted, and any other is split
/// on its first row.
///
/// Past about 33 free rows, the first board in that order can take years to find. So if a fixed effort does not
/// find it, the list starts at another solution, and works outwards.
pub(crate) struct InOrder {
    residue: Residue,
    group: Group,
    search: LineSearch,
    /// The choices for the first rows of each subtree to come, last first.
    subtrees: Vec<Vec<u8>>,
    ready: Vec<Choices>,
    /// When to give up the order, and where to start then.
    node_limit: u64,
    fallback: Vec<u8>,
    pub is_lexicographic: bool,
}

impl InOrder {
    const MOST_ROWS_ALWAYS_IN_ORDER: usize = 32;
    const NODES_FOR_THE_FIRST: u64 = 10_000_000;

    pub(crate) fn new(residue: Residue, group: Group) -> Self {
        let search = LineSearch { random: Some(Pcg64Mcg::seed_from_u64(0)), ..LineSearch::new(&residue) };
        let subtrees = vec![Vec::new()];
        Self {
            residue,
            group,
            search,
            subtrees,
            ready: Vec::new(),
            node_limit: u64::MAX,
            fallback: Vec::new(),
            is_lexicographic: true,
        }
    }

    pub(crate) fn next(&mut self, stop: Stop) -> Result<Option<Vec<u32>>, Stopped> {
        while self.ready.is_empty() {
            stop.check()?;
            let Some(prefix) = self.subtrees.pop() else { return Ok(None) };
            let mut open = self.residue.open.clone();
            open.iter_mut().zip(&prefix).for_each(|(squares, &choice)| *squares = 1 << choice);
            match self.search.collect(&self.residue, &open, MOST_TO_SORT + 1, self.node_limit, stop)? {
                Some(mut found) if found.len() <= MOST_TO_SORT => {
                    found.sort_unstable_by(|a, b| b.cmp(a));
                    self.ready = found;
                }
                Some(found) => {
                    if prefix.is_empty() && open.len() > Self::MOST_ROWS_ALWAYS_IN_ORDER {
                        self.fallback =
                            self.residue.choices(&self.group.least(self.residue.board(&found[0])));
                        self.node_limit = self.search.nodes + Self::NODES_FOR_THE_FIRST;
                    }
                    self.split(&prefix, open[prefix.len()]);
                }
                None => self.give_up_order(),
            }
        }
        self.node_limit = u64::MAX;
        Ok(self.ready.pop().map(|choices| self.residue.board(&choices)))
    }

    fn split(&mut self, prefix: &[u8], choices: u64) {
        let start = self.subtrees.len();
        self.subtrees.extend(ones(choices).map(|choice| [prefix, &[choice as u8]].concat()));
        self.subtrees[start..].reverse();
    }

    fn give_up_order(&mut self) {
        let path = std::mem::take(&mut self.fallback);
        self.subtrees.clear();
        for (row, choice) in path.iter().enumerate() {
            self.split(&path[..row], self.residue.open[row] & !(1 << choice));
        }
        self.subtrees.push(path);
        (self.node_limit, self.is_lexicographic) = (u64::MAX, false);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn in_order(n: usize) -> InOrder {
        let question = crate::Question::new(n).unwrap();
        InOrder::new(Residue::new(&question).unwrap(), Group::of(&question))
    }

    fn rest(mut in_order: InOrder) -> Vec<Vec<u32>> {
        std::iter::from_fn(|| in_order.next(Stop::NEVER).unwrap()).collect()
    }

    #[test]
    fn a_list_too_long_to_sort_at_once_keeps_its_order() {
        assert!(rest(in_order(12)).into_iter().eq(crate::boards(12).unwrap().map(Vec::from)));
    }

    #[test]
    fn a_list_out_of_order_still_has_each_board_once() {
        let (all, mut list) = (rest(in_order(11)), in_order(11));
        list.fallback = list.residue.choices(&all[1000]);
        list.give_up_order();
        let mut boards = rest(list);
        assert_eq!(boards[0], all[1000]);
        boards.sort();
        assert_eq!(boards, all);
    }
}

//! Row-by-row search that takes a step in every lane of a vector at once, without branches.
//!
//! Each row has a pool of partial boards. A step gives each of a batch its lowest untried square; the children
//! that survive a look-ahead are packed into the next row's pool, and the parents with squares left are packed
//! back. Deeper pools go first, which bounds memory. Solutions come out of order, so listing sorts small subtrees.

use crate::Variant;
use crate::bits::low_bits;
use crate::simd::{Kernel, Lanes, Portable, Simd};
use crate::stop::{Stop, Stopped};

/// A row is one 32-bit word.
pub(crate) const MAX_N: usize = 32;
/// The rows that a listed subtree covers: six columns of five bits fit in each of two words.
const TAIL_ROWS: usize = 12;
const BATCH: usize = 192;
/// A pool is below a batch when its parent adds one, and stores overrun by a vector.
const POOL: usize = 2 * BATCH + 16;
/// How many rows beyond the next are tested for having a square left.
const LOOK_AHEAD: usize = 5;

// A partial board's fields. Each is a mask over the squares of its next row, except for the paths.
const UNTRIED: usize = 0;
const FREE_COLUMNS: usize = 1;
const LEFT: usize = 2;
const RIGHT: usize = 3;
/// Superqueens only: the last row's queen.
const PREVIOUS: usize = 4;
/// Listing only: the columns of the tail's first six rows, and of the others.
const EARLY_PATH: usize = 5;
const LATE_PATH: usize = 6;
const FIELDS: usize = 7;

const CLASSIC: u8 = Variant::Classic as u8;
const TOROIDAL: u8 = Variant::Toroidal as u8;
const SUPERQUEENS: u8 = Variant::Superqueens as u8;

/// A board of at most [`MAX_N`]: the squares that each row may use.
#[derive(Clone)]
pub(crate) struct Grid {
    pub n: usize,
    pub variant: Variant,
    pub open: [u32; MAX_N],
}

type Node = [u32; FIELDS];

impl Grid {
    fn root(&self) -> Node {
        [self.open[0], low_bits(self.n) as u32, 0, 0, 0, 0, 0]
    }

    fn tail_start(&self) -> usize {
        self.n.saturating_sub(TAIL_ROWS)
    }

    /// The children of the nodes of `row` by their lowest untried squares, and a vector that is zero for the dead.
    #[inline(always)]
    fn children<L: Lanes, const VARIANT: u8>(
        &self,
        l: L,
        row: usize,
        nodes: &mut [L::Narrow; FIELDS],
        look_ahead: usize,
    ) -> ([L::Narrow; FIELDS], L::Narrow) {
        let rest = l.and32(nodes[UNTRIED], l.sub32(nodes[UNTRIED], l.splat32(1)));
        let queen = l.and_not32(nodes[UNTRIED], rest);
        nodes[UNTRIED] = rest;

        let mut child = *nodes;
        let columns = l.and_not32(nodes[FREE_COLUMNS], queen);
        let mut attacks =
            self.descend::<L, VARIANT>(l, [l.or32(nodes[LEFT], queen), l.or32(nodes[RIGHT], queen)]);
        let mut untried = self.unattacked(l, row + 1, columns, attacks);
        if VARIANT == SUPERQUEENS {
            let near = l.or32(l.shl32(queen, 2), l.shr32(queen, 2));
            let far = l.or32(l.shl32(nodes[PREVIOUS], 1), l.shr32(nodes[PREVIOUS], 1));
            untried = l.and_not32(untried, l.or32(near, far));
        }
        (child[UNTRIED], child[FREE_COLUMNS], child[PREVIOUS]) = (untried, columns, queen);
        [child[LEFT], child[RIGHT]] = attacks;

        let (mut alive, mut usable) = (l.min32(queen, untried), untried);
        let end = self.n.min(row + 2 + look_ahead);
        for later in row + 2..end {
            attacks = self.descend::<L, VARIANT>(l, attacks);
            let squares = self.unattacked(l, later, columns, attacks);
            (alive, usable) = (l.min32(alive, squares), l.or32(usable, squares));
        }
        if end == self.n {
            alive = l.where_zero32(l.and_not32(columns, usable), alive);
        }
        (child, alive)
    }

    /// Moves the attacks along both diagonals down a row.
    #[inline(always)]
    fn descend<L: Lanes, const VARIANT: u8>(&self, l: L, [left, right]: [L::Narrow; 2]) -> [L::Narrow; 2] {
        let moved = [l.shl32(left, 1), l.shr32(right, 1)];
        if VARIANT != TOROIDAL {
            return moved;
        }
        let (last, board) = (self.n as u32 - 1, l.splat32(u32::MAX >> (32 - self.n)));
        [
            l.and32(board, l.or32(moved[0], l.shr32(left, last))),
            l.and32(board, l.or32(moved[1], l.shl32(right, last))),
        ]
    }

    #[inline(always)]
    fn unattacked<L: Lanes>(
        &self,
        l: L,
        row: usize,
        columns: L::Narrow,
        attacks: [L::Narrow; 2],
    ) -> L::Narrow {
        l.and_not32(l.and32(columns, l.splat32(self.open[row % MAX_N])), l.or32(attacks[0], attacks[1]))
    }

    /// [`Grid::children`] for one node.
    fn child(&self, row: usize, node: &mut Node) -> (usize, Option<Node>) {
        let (l, mut nodes) = (Portable::<1, 1>, node.map(|field| [field]));
        let (child, [alive]) = match self.variant {
            Variant::Classic => self.children::<_, CLASSIC>(l, row, &mut nodes, MAX_N),
            Variant::Toroidal => self.children::<_, TOROIDAL>(l, row, &mut nodes, MAX_N),
            Variant::Superqueens => self.children::<_, SUPERQUEENS>(l, row, &mut nodes, MAX_N),
        };
        node[UNTRIED] = nodes[UNTRIED][0];
        (child[PREVIOUS][0].ilog2() as usize, (alive != 0).then(|| child.map(|[field]| field)))
    }
}

/// The queens above the tail.
pub(crate) struct Prefix {
    columns: [u8; MAX_N - TAIL_ROWS],
    node: Node,
}

/// Every prefix, in lexicographic order, a few at a time.
pub(crate) struct Prefixes {
    grid: Grid,
    stack: Vec<Node>,
    columns: [u8; MAX_N - TAIL_ROWS],
}

impl Prefixes {
    pub(crate) fn new(grid: Grid) -> Self {
        Self { stack: vec![grid.root()], grid, columns: Default::default() }
    }
}

impl Iterator for Prefixes {
    type Item = Vec<Prefix>;

    /// A thousand or so solutions' worth; or none, after a long search, so that the caller may stop.
    fn next(&mut self) -> Option<Vec<Prefix>> {
        self.stack.last()?;
        let mut prefixes = Vec::new();
        let wanted = 1 << self.grid.n.saturating_sub(16).min(10);
        for _ in 0..1 << 16 {
            let Some(row) = self.stack.len().checked_sub(1).filter(|_| prefixes.len() < wanted) else {
                break;
            };
            if row == self.grid.tail_start() {
                prefixes.extend(self.stack.pop().map(|node| Prefix { columns: self.columns, node }));
            } else if self.stack[row][UNTRIED] == 0 {
                self.stack.pop();
            } else if let (column, Some(child)) = self.grid.child(row, &mut self.stack[row]) {
                self.columns[row] = column as u8;
                self.stack.push(child);
            }
        }
        Some(prefixes)
    }
}

#[derive(Clone)]
#[repr(C, align(64))]
struct Pool {
    fields: [[u32; POOL]; FIELDS],
    len: usize,
}

/// One thread's buffers.
pub(crate) struct VectorSearch {
    simd: Simd,
    pools: Vec<Pool>,
    paths: Vec<u64>,
}

impl VectorSearch {
    pub(crate) fn new(simd: Simd, n: usize) -> Self {
        Self { simd, pools: vec![Pool { fields: [[0; POOL]; FIELDS], len: 0 }; n], paths: Vec::new() }
    }

    pub(crate) fn count(&mut self, grid: &Grid, stop: Stop) -> Result<u128, Stopped> {
        self.simd.run(Subtree::<false> { search: self, grid, row: 0, node: grid.root(), stop })
    }

    /// Visits the solutions that start with `prefix`, in lexicographic order.
    #[inline]
    pub(crate) fn list(&mut self, grid: &Grid, prefix: &Prefix, mut visit: impl FnMut(&[u32])) {
        let row = grid.tail_start();
        self.paths.clear();
        let subtree = Subtree::<true> { search: self, grid, row, node: prefix.node, stop: Stop::NEVER };
        subtree.search.simd.run(subtree).expect("nothing stops it");
        self.paths.sort_unstable();
        let mut board = [0; MAX_N];
        board.iter_mut().zip(prefix.columns).for_each(|(to, from)| *to = from.into());
        for path in &self.paths {
            for (at, column) in board[row..][..TAIL_ROWS].iter_mut().enumerate() {
                *column = (path >> path_shift(at)) as u32 & 31;
            }
            visit(&board[..grid.n]);
        }
    }
}

/// Where a path, as one word that sorts like the board, keeps the column of a row of the tail.
#[inline(always)]
fn path_shift(row: usize) -> u32 {
    (if row < 6 { 57 - 5 * row } else { 55 - 5 * row }) as u32
}

struct Subtree<'a, const LISTS: bool> {
    search: &'a mut VectorSearch,
    grid: &'a Grid,
    row: usize,
    node: Node,
    stop: Stop<'a>,
}

impl<const LISTS: bool> Kernel for Subtree<'_, LISTS> {
    type Output = Result<u128, Stopped>;

    fn run<L: Lanes>(self, l: L) -> Self::Output {
        let step = match self.grid.variant {
            Variant::Classic => step::<L, CLASSIC, LISTS>,
            Variant::Toroidal => step::<L, TOROIDAL, LISTS>,
            Variant::Superqueens => step::<L, SUPERQUEENS, LISTS>,
        };
        let (VectorSearch { pools, paths, .. }, last) = (self.search, self.grid.n - 1);
        pools.iter_mut().for_each(|pool| pool.len = 0);
        pools[self.row].len = usize::from(self.node[UNTRIED] != 0);
        pools[self.row].fields.iter_mut().zip(self.node).for_each(|(field, value)| field[0] = value);

        let (mut row, mut shallowest, mut total, mut steps) = (self.row, self.row, 0, 0u8);
        loop {
            if row == last {
                // One column is left, so each node with a square to try is one solution.
                let Pool { fields, len } = &mut pools[last];
                total += *len as u128;
                if LISTS {
                    let shift = path_shift(last - self.row);
                    paths.extend((0..*len).map(|at| {
                        let path = u64::from(fields[EARLY_PATH][at]) << 32 | u64::from(fields[LATE_PATH][at]);
                        path | u64::from(fields[UNTRIED][at].trailing_zeros()) << shift
                    }));
                }
                *len = 0;
            } else {
                let [parents, children, ..] = &mut pools[row..] else { unreachable!("a row follows") };
                step(l, self.grid, row, parents, children);
                row += 1;
            }
            while pools[shallowest].len == 0 {
                if shallowest == last {
                    return Ok(total);
                }
                shallowest += 1;
            }
            // The deepest pool with a full batch, or else the shallowest with anything.
            row = row.max(shallowest);
            while row > shallowest && pools[row].len < BATCH {
                row -= 1;
            }
            steps = steps.wrapping_add(1);
            if steps == 0 {
                self.stop.check()?;
            }
        }
    }
}

/// Tries one square for each of the last batch of `parents`.
fn step<L: Lanes, const VARIANT: u8, const LISTS: bool>(
    l: L,
    grid: &Grid,
    row: usize,
    parents: &mut Pool,
    children: &mut Pool,
) {
    let is_used = |field| field < PREVIOUS || if field == PREVIOUS { VARIANT == SUPERQUEENS } else { LISTS };
    l.enable(
        #[inline(always)]
        move || {
            let shift = if LISTS { path_shift(row - grid.tail_start()) } else { 0 };
            let (end, start) = (parents.len, parents.len.saturating_sub(BATCH));
            let (mut kept, mut born) = (start, children.len);
            parents.fields[UNTRIED][end..][..L::NARROW].fill(0);
            for at in (start..end).step_by(L::NARROW) {
                // One test here spares a bounds check at every load and store.
                assert!(at.max(kept).max(born) <= POOL - L::NARROW);
                let mut nodes = [l.splat32(0); FIELDS];
                for (vector, field) in nodes.iter_mut().zip(&parents.fields) {
                    *vector = l.load32(&field[at..]);
                }
                let (mut child, alive) = grid.children::<L, VARIANT>(l, row, &mut nodes, LOOK_AHEAD);
                let column = l.shl32(l.bit_index32(child[PREVIOUS]), shift % 32);
                if shift >= 32 {
                    child[EARLY_PATH] = l.or32(child[EARLY_PATH], column);
                } else {
                    child[LATE_PATH] = l.or32(child[LATE_PATH], column);
                }
                let ((unfinished, unfinished_len), (alive, alive_len)) =
                    (l.select32(nodes[UNTRIED]), l.select32(alive));
                for field in 0..FIELDS {
                    if is_used(field) {
                        l.compress32(unfinished, nodes[field], &mut parents.fields[field][kept..]);
                        l.compress32(alive, child[field], &mut children.fields[field][born..]);
                    }
                }
                (kept, born) = (kept + unfinished_len, born + alive_len);
            }
            (parents.len, children.len) = (kept, born);
        },
    );
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Clone)]
    struct Paths(Grid);

    impl Kernel for Paths {
        type Output = (u128, Vec<u64>);

        fn run<L: Lanes>(self, l: L) -> Self::Output {
            let (grid, search) = (&self.0, &mut VectorSearch::new(Simd::Scalar, self.0.n));
            let count =
                Subtree::<false> { search, grid, row: 0, node: grid.root(), stop: Stop::NEVER }.run(l);
            Subtree::<true> { search, grid, row: 0, node: grid.root(), stop: Stop::NEVER }.run(l).unwrap();
            search.paths.sort_unstable();
            (count.unwrap(), search.paths.clone())
        }
    }

    #[test]
    fn every_width_finds_the_same_boards() {
        for (variant, known) in
            [(Variant::Classic, 2680), (Variant::Toroidal, 88), (Variant::Superqueens, 44)]
        {
            let found = crate::simd::on_every_width(Paths(Grid { n: 11, variant, open: [0x7ff; MAX_N] }));
            assert_eq!((found[0].0, found[0].1.len()), (known, known as usize));
            assert!(found.iter().all(|other| *other == found[0]));
        }
    }
}

//! Lists *parts*: the queens that a half has in its even rows, or in its odd rows.
//!
//! The parts that fill a set of columns come from those of one row fewer, by adding a queen in the column that each
//! lacks. So the list grows a row at a time, a vector of parts at a time, and stays grouped by its sets of columns.

use std::ops::Range;

use super::list::make_room;
use super::symmetries::lines;
use super::vector::LANES;
use crate::bits::ones;
use crate::simd::Lanes;
use crate::stop::{Stop, Stopped};

/// The rows that one word of picks has room for.
pub(super) const ROWS_PER_WORD: usize = 8;
/// The diagonals in each direction, in the middle of the board, that are in a part's key.
const CENTRAL: usize = 12;
/// The low bits of a key are those diagonals.
pub(super) const KEY_BITS: usize = 2 * CENTRAL;
/// The bits of a key, from the middle of the board outwards. More parts hold a long diagonal than a short one.
pub(super) const LONGEST_FIRST: [u8; KEY_BITS] =
    [6, 18, 5, 17, 7, 19, 4, 16, 8, 20, 3, 15, 9, 21, 2, 14, 10, 22, 1, 13, 11, 23, 0, 12];

/// The rows of a part, and their squares of one colour. A *choice* `j` is column `2j` or `2j + 1`.
pub(super) struct Rows<'a> {
    open: &'a [u32],
    /// The central ones first, since they rule out the most.
    pub rows: Vec<usize>,
    column_parity: usize,
    pub choices: usize,
}

impl<'a> Rows<'a> {
    pub(super) fn new(open: &'a [u32], parity: usize, set: u32, column_parity: usize) -> Self {
        let n = open.len();
        let mut rows: Vec<usize> = ones(set).map(|i| 2 * i + parity).collect();
        rows.sort_by_key(|row| (2 * row + 1).abs_diff(n));
        Self { open, rows, column_parity, choices: lines(n, column_parity) }
    }

    pub(super) fn n(&self) -> usize {
        self.open.len()
    }

    pub(super) fn is_open(&self, row: usize, choice: usize) -> bool {
        self.open[row] >> (2 * choice + self.column_parity) & 1 == 1
    }

    /// A square's rising and falling diagonal, each numbered among those of its colour: below n.
    #[inline(always)]
    pub(super) fn diagonals(&self, row: usize, choice: usize) -> [usize; 2] {
        let column = 2 * choice + self.column_parity;
        [(row + column) / 2, (row + self.open.len() - 1 - column) / 2]
    }

    /// What a choice in the row at `place` adds to a part's picks. Each two rows share a byte.
    #[inline(always)]
    fn pick(&self, place: usize, choice: usize) -> u64 {
        ((choice * if place % 2 == 1 { self.choices } else { 1 }) as u64) << (place / 2 * 8)
    }
}

/// The central diagonals of a part, as one word.
#[inline(always)]
pub(super) fn key(n: usize, rising: u32, falling: u32) -> u32 {
    let central = |diagonals: u32| (diagonals >> (n.saturating_sub(CENTRAL) / 2)) % (1 << CENTRAL);
    central(rising) | central(falling) << CENTRAL
}

/// A part is four words, each in a list of its own: its rising diagonals, its falling diagonals, and its picks.
/// The last list is used only past [`ROWS_PER_WORD`] rows.
type Words = [Vec<u32>; 4];

pub(super) struct Parts<L: Lanes> {
    lanes: L,
    pub words: Words,
    /// Where the parts of each set of columns are, in the order that the sets were asked for.
    pub groups: Vec<Range<usize>>,
    /// The parts of one row fewer.
    shorter: Words,
    /// By set of columns, where its parts are in the list of their size.
    places: Vec<Range<u32>>,
}

impl<L: Lanes> Parts<L> {
    pub(super) fn new(lanes: L) -> Self {
        Self {
            lanes,
            words: Words::default(),
            groups: Vec::new(),
            shorter: Words::default(),
            places: Vec::new(),
        }
    }

    /// Lists the parts that fill `rows` and one of the sets of `columns`.
    pub(super) fn list(&mut self, rows: &Rows, columns: &[u32], stop: Stop) -> Result<(), Stopped> {
        self.places.resize(1 << rows.choices, 0..0);
        // There is one way to fill no rows.
        self.places[0] = 0..1;
        for list in &mut self.words {
            make_room(list, 1);
            list[0] = 0;
        }
        for (place, sets) in subsets_by_size(columns, rows).iter().enumerate() {
            std::mem::swap(&mut self.words, &mut self.shorter);
            let mut end = 0;
            // Room is made for a chunk as if no queens attacked each other, so large sets go one at a time.
            for sets in sets.chunks(if place < 6 { 64 } else { 1 }) {
                stop.check()?;
                end = self.lanes.enable(
                    #[inline(always)]
                    || match place {
                        ..ROWS_PER_WORD => self.add_row::<3>(rows, place, sets, end),
                        _ => self.add_row::<4>(rows, place, sets, end),
                    },
                );
            }
        }
        let place =
            |&set: &u32| self.places[set as usize].start as usize..self.places[set as usize].end as usize;
        self.groups = columns.iter().map(place).collect();
        Ok(())
    }

    /// Lists the parts of `sets` from `end` on, by adding the row at `place` to shorter ones. Returns the new end.
    #[inline(always)]
    fn add_row<const WORDS: usize>(
        &mut self,
        rows: &Rows,
        place: usize,
        sets: &[u32],
        mut end: usize,
    ) -> usize {
        /// From any place on, a vector whose lanes past that many are not zero.
        static PAST_THE_END: [u32; 2 * LANES] = [0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1];
        let (l, row) = (self.lanes, rows.rows[place]);
        let open: u32 = (0..rows.choices).filter(|&choice| rows.is_open(row, choice)).map(|j| 1 << j).sum();
        let sources = |set: u32| ones(set & open).map(move |choice| (choice, (set ^ 1 << choice) as usize));
        let most: usize =
            sets.iter().flat_map(|&set| sources(set)).map(|(_, from)| self.places[from].len()).sum();
        self.words[..WORDS].iter_mut().for_each(|list| make_room(list, end + most));
        let [rising, falling, picks, later_picks] = self.words.each_mut().map(Vec::as_mut_slice);
        let (to, from) = ([rising, falling, picks, later_picks], self.shorter.each_ref().map(Vec::as_slice));
        for &set in sets {
            let start = end;
            for (choice, source) in sources(set) {
                let ([up, down], pick) = (rows.diagonals(row, choice), rows.pick(place, choice));
                let queen = [1 << up, 1 << down, pick as u32, (pick >> 32) as u32];
                let (mut at, last) = (self.places[source].start as usize, self.places[source].end as usize);
                while at < last {
                    let attacks = l.or32(
                        l.and32(l.load32(&from[0][at..]), l.splat32(queen[0])),
                        l.and32(l.load32(&from[1][at..]), l.splat32(queen[1])),
                    );
                    let is_past = l.load32(&PAST_THE_END[LANES - LANES.min(last - at)..]);
                    let (peaceful, count) = l.select_zero32(l.or32(attacks, is_past));
                    for word in 0..WORDS {
                        let is_new = word == 3 && place == ROWS_PER_WORD;
                        let old = if is_new { l.splat32(0) } else { l.load32(&from[word][at..]) };
                        l.compress32(peaceful, l.add32(old, l.splat32(queen[word])), &mut to[word][end..]);
                    }
                    (at, end) = (at + LANES, end + count);
                }
            }
            self.places[set as usize] = start as u32..end as u32;
        }
        end
    }
}

/// The sets of one column, of two and so on that lead to `columns`, which come last.
fn subsets_by_size(columns: &[u32], rows: &Rows) -> Vec<Vec<u32>> {
    let (mut by_size, mut is_listed) = (vec![columns.to_vec()], vec![false; 1 << rows.choices]);
    while by_size.len() < rows.rows.len() {
        let larger = &by_size[by_size.len() - 1];
        let (mut smaller, mut len) = (vec![0; larger.len() * rows.rows.len() + 1], 0);
        for &set in larger {
            for subset in ones(set).map(|choice| set ^ 1 << choice) {
                smaller[len] = subset;
                len += usize::from(!std::mem::replace(&mut is_listed[subset as usize], true));
            }
        }
        smaller.truncate(len);
        by_size.push(smaller);
    }
    by_size.truncate(rows.rows.len());
    by_size.reverse();
    by_size
}

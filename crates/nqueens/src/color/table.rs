//! Tables of halves, and their dot product.
//!
//! A counter is one byte, so that a vector adds 32 at once and more of them stay in the cache. From about n = 21
//! some wrap. Those are listed, and the product is corrected for them.

use std::array::from_fn;
use std::ops::Range;

use super::vector::{BYTES, LANES, Vector, transpose_bytes};
use crate::bits::ones;
use crate::simd::EightLanes;

/// Sheets of lines of cells. Both sides of a sheet are padded to whole vectors.
#[derive(Clone, Copy, Default)]
pub(super) struct Shape {
    sheets: usize,
    /// In lines.
    height: usize,
    /// In vectors.
    width: usize,
}

impl Shape {
    pub(super) fn new(sheets: usize, lines: usize, cells: usize) -> Self {
        Self { sheets, height: lines.next_multiple_of(BYTES), width: cells.div_ceil(BYTES) }
    }

    /// The vectors from one line to the next. An odd number spreads the lines over the cache's sets.
    fn stride(self) -> usize {
        self.width | 1
    }

    /// The first vector of a line.
    pub(super) fn line(self, sheet: usize, line: usize) -> usize {
        (sheet * self.height + line) * self.stride()
    }

    pub(super) fn vectors(self) -> usize {
        self.line(self.sheets, 0)
    }

    fn cell(self, sheet: usize, line: usize, across: usize) -> usize {
        self.line(sheet, line) * BYTES + across
    }

    /// The inverse of [`Shape::cell`].
    fn locate(self, cell: u32) -> (usize, usize, usize) {
        let (line, across) =
            (cell as usize / (self.stride() * BYTES), cell as usize % (self.stride() * BYTES));
        (line / self.height, line % self.height, across)
    }
}

#[derive(Default)]
pub(super) struct Table {
    shape: Shape,
    counters: Vec<Vector>,
    /// A cell for each time that its counter wrapped.
    pub wraps: Vec<u32>,
}

pub(super) struct Adder<'a> {
    counters: &'a mut [Vector],
    wraps: &'a mut Vec<u32>,
}

impl Adder<'_> {
    /// Adds to the 32 counters of one vector.
    #[inline(always)]
    pub(super) fn add<L: EightLanes>(&mut self, l: L, vector: usize, more: L::Narrow) {
        let Vector(counters) = &mut self.counters[vector];
        let (sums, capped) =
            (l.wrapping_add8(l.load32(counters), more), l.saturating_add8(l.load32(counters), more));
        l.store32(sums, counters);
        let wrapped = !l.equal8(sums, capped);
        if wrapped != 0 {
            note_wraps(self.wraps, vector, wrapped);
        }
    }
}

#[cold]
#[inline(never)]
fn note_wraps(wraps: &mut Vec<u32>, vector: usize, wrapped: u32) {
    wraps.extend(ones(wrapped).map(|byte| (vector * BYTES + byte) as u32));
}

impl Table {
    pub(super) fn clear(&mut self, shape: Shape) {
        self.shape = shape;
        self.wraps.clear();
        self.counters.clear();
        self.counters.resize(shape.vectors(), Vector::default());
    }

    #[inline(always)]
    pub(super) fn adder(&mut self) -> Adder<'_> {
        Adder { counters: &mut self.counters, wraps: &mut self.wraps }
    }

    pub(super) fn counter(&self, cell: usize) -> u8 {
        self.counters[cell / BYTES].bytes()[cell % BYTES]
    }
}

/// The sum of `weight(sheet, line, across)` times that cell of `white` times the same cell of `black`, whose sheets
/// are transposed. Along a line the weight is the same, except at the sheet's `ties`.
pub(super) fn dot_product<L: EightLanes>(
    l: L,
    white: &mut Table,
    black: &mut Table,
    weight: impl Fn(usize, usize, usize) -> u64,
    ties: impl Fn(usize) -> Range<usize>,
) -> u128 {
    let (shape, mut total) = (white.shape, 0);
    l.enable(
        #[inline(always)]
        || {
            for sheet in 0..shape.sheets {
                for top in (0..shape.height).step_by(16) {
                    for (line, product) in (top..).zip(sixteen_lines(l, white, black, sheet, top)) {
                        if product == 0 {
                            continue;
                        }
                        let (mut untied, mut tied) = (u64::from(product), 0);
                        for across in ties(sheet) {
                            let product = u64::from(white.counter(shape.cell(sheet, line, across)))
                                * u64::from(black.counter(black.shape.cell(sheet, across, line)));
                            untied -= product;
                            tied += product * weight(sheet, line, across);
                        }
                        total += u128::from(tied + untied * weight(sheet, line, 0));
                    }
                }
            }
        },
    );
    total + correction(white, black, weight)
}

/// The plain dot products of white's lines from `top` on. A line is too short for one to overflow.
#[inline(always)]
fn sixteen_lines<L: EightLanes>(l: L, white: &Table, black: &Table, sheet: usize, top: usize) -> [u32; 16] {
    let mut sums = [l.splat32(0); 16];
    for across in 0..white.shape.width {
        let blacks = &black.counters[black.shape.line(sheet, across * BYTES) + top / BYTES..];
        let blacks = transpose_bytes(l, |line| &blacks[line * black.shape.stride()], top / 16 % 2);
        let whites = &white.counters[white.shape.line(sheet, top) + across..];
        for (line, (sum, blacks)) in sums.iter_mut().zip(blacks).enumerate() {
            *sum = l.add32(*sum, l.multiply8(l.load32(&whites[line * white.shape.stride()].0), blacks));
        }
    }
    let mut words = [[0; LANES]; 16];
    for (words, sum) in words.iter_mut().zip(sums) {
        l.store32(sum, words);
    }
    from_fn(|line| words[line].iter().sum())
}

/// What the wraps add. With `w` and `b` for what the counters lost, (W + w)(B + b) = WB + wB + (W + w)b.
fn correction(white: &mut Table, black: &mut Table, weight: impl Fn(usize, usize, usize) -> u64) -> u128 {
    white.wraps.sort_unstable();
    black.wraps.sort_unstable();
    let lost = |wraps: usize| 256 * wraps as u128;
    let mut total = 0;
    for wraps in white.wraps.chunk_by(u32::eq) {
        let (sheet, line, across) = white.shape.locate(wraps[0]);
        let blacks = black.counter(black.shape.cell(sheet, across, line));
        total += u128::from(weight(sheet, line, across)) * lost(wraps.len()) * u128::from(blacks);
    }
    for wraps in black.wraps.chunk_by(u32::eq) {
        let (sheet, across, line) = black.shape.locate(wraps[0]);
        let cell = white.shape.cell(sheet, line, across);
        let [start, end] =
            from_fn(|past| white.wraps.partition_point(|&other| (other as usize) < cell + past));
        let whites = u128::from(white.counter(cell)) + lost(end - start);
        total += u128::from(weight(sheet, line, across)) * whites * lost(wraps.len());
    }
    total
}

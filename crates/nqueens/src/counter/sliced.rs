//! Counts the disjoint pairs between two short lists of short words, bit-sliced.
//!
//! A block of one list is transposed, so that a few table look-ups test a word of the other against all of it.

use crate::bits::low_bits;
use crate::simd::Lanes;

pub(super) const MAX_BITS: u32 = 36;
/// Words of up to this many bits need one look-up less.
pub(super) const FAST_BITS: u32 = 30;
/// Vectors in a table entry: more share the work of indexing, fewer keep the tables in the first cache.
const VECTORS: usize = 2;
const MAX_ENTRIES: usize = 6 << 6;
/// The bits that one transposition takes.
const PLANES: usize = 30;
/// The 64-bit lanes of the widest vector.
const MAX_LANES: usize = 8;

/// A bit for each word of a block.
type Entry<L> = [<L as Lanes>::Wide; VECTORS];

#[repr(align(64))]
struct Tables<L: Lanes>([Entry<L>; MAX_ENTRIES]);

pub(super) struct Sliced<L: Lanes> {
    lanes: L,
    tables: Box<Tables<L>>,
}

impl<L: Lanes> Sliced<L> {
    pub(super) fn new(lanes: L) -> Self {
        Self { lanes, tables: Box::new(Tables([[lanes.splat(0); VECTORS]; MAX_ENTRIES])) }
    }

    /// Looks only at the lowest `bits` bits.
    pub(super) fn disjoint_pairs(&mut self, short: &[u64], long: &[u64], bits: u32) -> u64 {
        // A last block costs as much as a full one, so either list may be the cheaper to transpose.
        let cost = |sliced: &[u64], probes: &[u64]| {
            sliced.len().div_ceil(VECTORS * 64 * L::WIDE) * (probes.len() + 200)
        };
        let (sliced, probes) =
            if cost(short, long) <= cost(long, short) { (short, long) } else { (long, short) };
        match bits {
            0..=24 => self.match_blocks::<4, 6>(sliced, probes, bits),
            25..=FAST_BITS => self.match_blocks::<5, 6>(sliced, probes, bits),
            _ => self.match_blocks::<6, 6>(sliced, probes, bits),
        }
    }

    /// Cuts words into `CHUNKS` chunks of `BITS` bits, with a table for each.
    fn match_blocks<const CHUNKS: usize, const BITS: usize>(
        &mut self,
        sliced: &[u64],
        probes: &[u64],
        bits: u32,
    ) -> u64 {
        let (l, tables) = (self.lanes, &mut self.tables.0);
        l.enable(
            #[inline(always)]
            move || {
                let mut total = 0;
                for block in sliced.chunks(VECTORS * 64 * L::WIDE) {
                    tabulate::<L, CHUNKS, BITS>(l, block, bits, tables);
                    total += if block.len() <= 64 * L::WIDE {
                        probe::<L, CHUNKS, BITS, 1>(l, tables, probes)
                    } else {
                        probe::<L, CHUNKS, BITS, VECTORS>(l, tables, probes)
                    };
                }
                total
            },
        )
    }
}

/// For each value of each chunk, records which words of `block` share no bit with it.
#[inline(always)]
fn tabulate<L: Lanes, const CHUNKS: usize, const BITS: usize>(
    l: L,
    block: &[u64],
    bits: u32,
    tables: &mut [Entry<L>; MAX_ENTRIES],
) {
    for (vector, words) in block.chunks(64 * L::WIDE).enumerate().take(VECTORS) {
        let mut planes = transpose(l, words, 0, bits);
        for chunk in 0..CHUNKS {
            if chunk * BITS == PLANES {
                planes = transpose(l, words, PLANES as u32, bits);
            }
            let table = &mut tables[chunk << BITS..][..1 << BITS];
            table[0][vector] = planes[31];
            for bit in 0..BITS {
                let plane = planes[(chunk * BITS + bit) % PLANES];
                for lower in 0..1 << bit {
                    table[(1 << bit) + lower][vector] = l.and_not(table[lower][vector], plane);
                }
            }
        }
    }
}

/// Plane `i` holds bit `from + i` of every word, if that is below `bits`; plane 31 tells words from padding.
#[inline(always)]
fn transpose<L: Lanes>(l: L, words: &[u64], from: u32, bits: u32) -> [L::Wide; 32] {
    const PRESENT: u64 = 1 << 31;
    let mut planes = [l.splat(0); 32];
    let wanted = low_bits(PLANES.min((bits - from) as usize));
    let (mask, present) = (l.splat(wanted), l.splat(PRESENT | PRESENT << 32));
    let pairs = words.chunks_exact(2 * L::WIDE);
    if !pairs.remainder().is_empty() {
        let mut last = [0; MAX_LANES];
        for (at, word) in pairs.remainder().iter().enumerate() {
            last[at / 2] |= (word >> from & wanted | PRESENT) << (at % 2 * 32);
        }
        planes[31] = l.load(&last);
    }
    for (plane, pair) in planes.iter_mut().zip(pairs) {
        let (low, high) = (l.shr(l.load(pair), from), l.shr(l.load(&pair[L::WIDE..]), from));
        *plane = l.or(l.or(l.and(low, mask), l.shl(l.and(high, mask), 32)), present);
    }
    // Each 32-bit lane of the 32 vectors is now a square matrix of bits.
    swap_corners::<L, 16>(l, &mut planes, 0x0000_ffff_0000_ffff);
    swap_corners::<L, 8>(l, &mut planes, 0x00ff_00ff_00ff_00ff);
    swap_corners::<L, 4>(l, &mut planes, 0x0f0f_0f0f_0f0f_0f0f);
    swap_corners::<L, 2>(l, &mut planes, 0x3333_3333_3333_3333);
    swap_corners::<L, 1>(l, &mut planes, 0x5555_5555_5555_5555);
    planes
}

/// One step of a transposition: in each square of side `2 * SIDE`, swaps the two off-diagonal quarters.
#[inline(always)]
fn swap_corners<L: Lanes, const SIDE: usize>(l: L, rows: &mut [L::Wide; 32], low_halves: u64) {
    for pair in 0..16 {
        let row = pair / SIDE * 2 * SIDE + pair % SIDE;
        let change = l.and(l.xor(l.shr(rows[row], SIDE as u32), rows[row + SIDE]), l.splat(low_halves));
        rows[row] = l.xor(rows[row], l.shl(change, SIDE as u32));
        rows[row + SIDE] = l.xor(rows[row + SIDE], change);
    }
}

/// Counts the partners of every probe in the first `USED` vectors of a block.
#[inline(always)]
fn probe<L: Lanes, const CHUNKS: usize, const BITS: usize, const USED: usize>(
    l: L,
    tables: &[Entry<L>; MAX_ENTRIES],
    probes: &[u64],
) -> u64 {
    let zero = l.splat(0);
    let (mut ones, mut twos, mut fours, mut eights, mut rest) = (zero, zero, zero, zero, probes);
    if !L::HAS_POPCOUNT {
        // Harley and Seal: carry-save adders leave one population count for every eight vectors.
        let groups = probes.chunks_exact(8 / USED);
        rest = groups.remainder();
        for group in groups {
            macro_rules! two {
                ($at:expr) => {{
                    let a = partners::<L, CHUNKS, BITS>(l, tables, group[$at / USED], $at % USED);
                    let b = partners::<L, CHUNKS, BITS>(l, tables, group[($at + 1) / USED], ($at + 1) % USED);
                    add_carrying(l, &mut ones, a, b)
                }};
            }
            let (a, b) = (two!(0), two!(2));
            let first_four = add_carrying(l, &mut twos, a, b);
            let (a, b) = (two!(4), two!(6));
            let second_four = add_carrying(l, &mut twos, a, b);
            eights = l.add(eights, l.count_ones(add_carrying(l, &mut fours, first_four, second_four)));
        }
    }
    let mut total = eights;
    for digit in [fours, twos, ones] {
        total = l.add(l.shl(total, 1), l.count_ones(digit));
    }
    for &word in rest {
        for vector in 0..USED {
            total = l.add(total, l.count_ones(partners::<L, CHUNKS, BITS>(l, tables, word, vector)));
        }
    }
    l.sum(total)
}

#[inline(always)]
fn partners<L: Lanes, const CHUNKS: usize, const BITS: usize>(
    l: L,
    tables: &[Entry<L>; MAX_ENTRIES],
    word: u64,
    vector: usize,
) -> L::Wide {
    let mut partners = l.splat(u64::MAX);
    for chunk in 0..CHUNKS {
        let value = (word >> (chunk * BITS)) as usize % (1 << BITS);
        partners = l.and(partners, tables[(chunk << BITS) + value][vector]);
    }
    partners
}

/// Adds `a` and `b` to `digit`, bit by bit, and returns the carries.
#[inline(always)]
fn add_carrying<L: Lanes>(l: L, digit: &mut L::Wide, a: L::Wide, b: L::Wide) -> L::Wide {
    let odd = l.xor(a, b);
    let carries = l.or(l.and(a, b), l.and(odd, *digit));
    *digit = l.xor(*digit, odd);
    carries
}

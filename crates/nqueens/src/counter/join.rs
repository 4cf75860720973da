//! Counts the pairs of words, one from each of two lists, that share no bit.
//!
//! Long lists are split on the bit that the most pairs share, which skips those pairs. Short ones go to
//! [`Sliced`].

use super::sliced::{self, Sliced};
use crate::bits::low_bits;
use crate::simd::Lanes;
use crate::stop::{Stop, Stopped};

/// Moving a word in a split takes as long as matching this many pairs.
const PAIRS_PER_MOVE: f32 = 130.0;
/// A table is not worth building for a list shorter than this.
const FEWEST_FOR_TABLE: usize = 6;
/// Below this many words, the shares of a longer list that they came from will do.
const FEWEST_TO_RESAMPLE: usize = 6000;

/// For each bit, the estimated share of pairs that have it in both words.
type Shares = [f32; 64];

pub(super) struct Join<'a, L: Lanes> {
    lanes: L,
    stop: Stop<'a>,
    /// Two for each level of the recursion.
    buffers: Vec<Vec<u64>>,
    sliced: Sliced<L>,
}

impl<'a, L: Lanes> Join<'a, L> {
    pub(super) fn new(lanes: L, stop: Stop<'a>) -> Self {
        Self { lanes, stop, buffers: Vec::new(), sliced: Sliced::new(lanes) }
    }

    /// Looks only at the lowest `bits` bits. Overwrites both lists.
    pub(super) fn disjoint_pairs(&mut self, a: &mut [u64], b: &mut [u64], bits: u32) -> Result<u64, Stopped> {
        let mut bits = bits;
        if bits > sliced::FAST_BITS {
            // Each set of columns leaves a few diagonals unused, and dropping one is cheaper than a split.
            let union = |words: &[u64]| words.iter().fold(0, |union, word| union | word);
            let used = self.lanes.enable(
                #[inline(always)]
                || union(a) & union(b),
            );
            for bit in (0..bits).rev().filter(|bit| used >> bit & 1 == 0) {
                bits -= 1;
                self.lanes.enable(
                    #[inline(always)]
                    || {
                        for words in [&mut *a, &mut *b] {
                            words.iter_mut().for_each(|word| *word = overwrite(*word, bit, bits));
                        }
                    },
                );
            }
        }
        self.count(a, b, bits, None)
    }

    fn count(
        &mut self,
        a: &mut [u64],
        b: &mut [u64],
        bits: u32,
        inherited: Option<&Shares>,
    ) -> Result<u64, Stopped> {
        let (short, long) = if a.len() <= b.len() { (a, b) } else { (b, a) };
        if short.len() < FEWEST_FOR_TABLE || bits == 0 {
            let mask = low_bits(bits as usize);
            let partners = |word: &u64| long.iter().filter(|&other| word & other & mask == 0).count() as u64;
            return Ok(short.iter().map(partners).sum());
        }
        // The share of the pairs that a split must skip to pay for itself.
        let words = short.len() + long.len();
        let break_even = PAIRS_PER_MOVE * (words + 1000) as f32 / (short.len() as f32 * long.len() as f32);
        let fits = bits <= sliced::MAX_BITS;
        if fits && break_even > 0.4 {
            return Ok(self.sliced.disjoint_pairs(short, long, bits));
        }
        let mut shares = match inherited {
            Some(shares) if words < FEWEST_TO_RESAMPLE => *shares,
            _ => self.sample(short, long),
        };
        let bit = (0..bits).max_by_key(|&bit| shares[bit as usize].to_bits()).unwrap_or(0);
        if fits && shares[bit as usize] < break_even {
            return Ok(self.sliced.disjoint_pairs(short, long, bits));
        }
        if inherited.is_none() || words >= FEWEST_TO_RESAMPLE {
            self.stop.check()?;
        }

        // The highest bit takes the place of the one that is split on.
        let highest = bits - 1;
        shares[bit as usize] = shares[highest as usize];
        let [mut short_clear, mut long_set] = [short.len(), long.len()].map(|len| self.buffer(len));
        let short_clear_len = split::<L, false>(self.lanes, short, &mut short_clear, bit, highest);
        let long_set_len = split::<L, true>(self.lanes, long, &mut long_set, bit, highest);
        let with_set = self.count(
            &mut short_clear[..short_clear_len],
            &mut long_set[..long_set_len],
            highest,
            Some(&shares),
        );
        self.buffers.extend([long_set, short_clear]);
        let long_clear_len = long.len() - long_set_len;
        Ok(with_set? + self.count(short, &mut long[..long_clear_len], highest, Some(&shares))?)
    }

    fn buffer(&mut self, len: usize) -> Vec<u64> {
        // Fresh zeroed pages cost nothing until they are written, and about half never are.
        self.buffers.pop().filter(|buffer| buffer.len() >= len).unwrap_or_else(|| vec![0; len + len / 4])
    }

    fn sample(&self, a: &[u64], b: &[u64]) -> Shares {
        const SAMPLES: usize = 128;
        let l = self.lanes;
        l.enable(
            #[inline(always)]
            || {
                // Byte `i` of `counts[shift]` counts bit `8 * i + shift`.
                let mut counts = [[0; 8]; 2];
                for (words, counts) in [a, b].into_iter().zip(&mut counts) {
                    let mut sample = [0; SAMPLES];
                    for (at, word) in sample.iter_mut().enumerate() {
                        *word = words[at * words.len() / SAMPLES];
                    }
                    for (shift, count) in counts.iter_mut().enumerate() {
                        *count = sample.iter().map(|word| word >> shift & 0x0101_0101_0101_0101).sum::<u64>();
                    }
                }
                let share = |list: usize, bit: usize| {
                    f32::from(counts[list][bit % 8].to_le_bytes()[bit / 8]) / SAMPLES as f32
                };
                std::array::from_fn(|bit| share(0, bit) * share(1, bit))
            },
        )
    }
}

/// Overwrites `bit` with `highest` in every word. If `MOVES`, the words that had `bit` move to `out` and the rest
/// close up; if not, those that lacked it are copied to `out`. Returns the number in `out`.
fn split<L: Lanes, const MOVES: bool>(
    l: L,
    words: &mut [u64],
    out: &mut [u64],
    bit: u32,
    highest: u32,
) -> usize {
    l.enable(
        #[inline(always)]
        move || {
            let (mut stayed, mut left) = (0, 0);
            let mask = l.splat(1 << bit);
            let whole = words.len() - words.len() % L::WIDE;
            for at in (0..whole).step_by(L::WIDE) {
                let old = l.load(&words[at..]);
                let new = l.or(l.and_not(old, mask), l.and(l.shr(old, highest - bit), mask));
                if MOVES {
                    stayed += l.keep_where_zero(l.and(mask, old), new, &mut words[stayed..]);
                    left += l.keep_where_zero(l.and_not(mask, old), new, &mut out[left..]);
                } else {
                    l.store(new, &mut words[at..]);
                    left += l.keep_where_zero(l.and(mask, old), new, &mut out[left..]);
                }
            }
            for at in whole..words.len() {
                let old = words[at];
                let new = overwrite(old, bit, highest);
                (words[if MOVES { at - left } else { at }], out[left]) = (new, new);
                left += usize::from((old >> bit & 1 == 1) == MOVES);
            }
            left
        },
    )
}

#[inline(always)]
fn overwrite(word: u64, bit: u32, with: u32) -> u64 {
    word & !(1 << bit) | word >> (with - bit) & 1 << bit
}

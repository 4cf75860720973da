//! Parts as keys with values, and the one thing that is done to them: to keep those with or without some diagonals.

use super::parts::KEY_BITS;
use super::vector::LANES;
use crate::simd::Lanes;

/// Lets `words` hold `len` words, and a vector that starts at their end.
pub(super) fn make_room(words: &mut Vec<u32>, len: usize) {
    if words.len() < len + LANES {
        // Doubling would ask for far more than the largest boards use.
        if words.capacity() < len + LANES {
            words.reserve_exact(len + LANES - words.len() + len.min(1 << 18));
        }
        words.resize(len + LANES, 0);
    }
}

/// Each part has a [`key`](super::parts::key) and a value. A second value is for picks that one word can't hold.
#[derive(Default)]
pub(super) struct List {
    pub keys: Vec<u32>,
    pub values: [Vec<u32>; 2],
    pub has_second_value: bool,
    pub len: usize,
}

impl List {
    /// A list for each depth of a tree. Each step down takes a diagonal.
    pub(super) fn stack() -> Vec<List> {
        std::iter::repeat_with(List::default).take(KEY_BITS + 2).collect()
    }

    pub(super) fn keys(&self) -> &[u32] {
        &self.keys[..self.len]
    }

    /// How many hold one of `diagonals`.
    pub(super) fn holders<L: Lanes>(&self, l: L, diagonals: u32) -> usize {
        l.enable(
            #[inline(always)]
            || self.keys().iter().map(|key| u32::from(key & diagonals != 0)).sum::<u32>() as usize,
        )
    }

    /// Makes it `len` long. What it held stays, and the rest is to be filled in.
    pub(super) fn resize(&mut self, len: usize, has_second_value: bool) {
        make_room(&mut self.keys, len);
        self.values[..1 + usize::from(has_second_value)].iter_mut().for_each(|values| make_room(values, len));
        (self.len, self.has_second_value) = (len, has_second_value);
    }

    /// Becomes the parts of `from` that hold one of `diagonals`; or, unless `HOLDERS`, those that hold none.
    pub(super) fn select<L: Lanes, const HOLDERS: bool>(&mut self, l: L, from: &mut List, diagonals: u32) {
        self.resize(from.len, from.has_second_value);
        // The last vector is filled up with keys that are not selected.
        from.keys[from.len..][..LANES].fill(if HOLDERS { 0 } else { u32::MAX });
        let (keys, _) = from.keys[..from.len.next_multiple_of(LANES)].as_chunks::<LANES>();
        for value in 0..1 + usize::from(from.has_second_value) {
            let (values, _) = from.values[value].as_chunks::<LANES>();
            let (to_keys, to_values) =
                (&mut self.keys[..from.len + LANES], &mut self.values[value][..from.len + LANES]);
            self.len = l.enable(
                #[inline(always)]
                move || {
                    let mut len = 0;
                    for (keys, values) in keys.iter().zip(values) {
                        let keys = l.load32(keys);
                        let held = l.and32(keys, l.splat32(diagonals));
                        let (selection, count) =
                            if HOLDERS { l.select32(held) } else { l.select_zero32(held) };
                        l.compress32(selection, keys, &mut to_keys[len..len + LANES]);
                        l.compress32(selection, l.load32(values), &mut to_values[len..len + LANES]);
                        len += count;
                    }
                    len
                },
            );
        }
    }

    /// Drops the parts that hold one of `diagonals`. There is no second value.
    pub(super) fn retain_free<L: Lanes>(&mut self, l: L, diagonals: u32) {
        let end = self.len + LANES;
        let (keys, values) = (&mut self.keys[..end], &mut self.values[0][..end]);
        keys[self.len..].fill(u32::MAX);
        self.len = l.enable(
            #[inline(always)]
            move || {
                let mut len = 0;
                for at in (0..end - LANES).step_by(LANES) {
                    let (key, value) = (l.load32(&keys[at..]), l.load32(&values[at..]));
                    let (selection, count) = l.select_zero32(l.and32(key, l.splat32(diagonals)));
                    l.compress32(selection, key, &mut keys[len..]);
                    l.compress32(selection, value, &mut values[len..]);
                    len += count;
                }
                len
            },
        );
    }

    /// Becomes these keys, each with its place as its value.
    pub(super) fn number(&mut self, keys: impl ExactSizeIterator<Item = u32>) {
        self.resize(keys.len(), false);
        for (((to, value), key), place) in self.keys.iter_mut().zip(&mut self.values[0]).zip(keys).zip(0..) {
            (*to, *value) = (key, place);
        }
    }

    /// There is no second value.
    pub(super) fn append(&mut self, other: &List) {
        let start = self.len;
        self.resize(start + other.len, false);
        self.keys[start..self.len].copy_from_slice(&other.keys[..other.len]);
        self.values[0][start..self.len].copy_from_slice(&other.values[0][..other.len]);
    }
}

//! A list of words in huge pages. A short count spends more on the faults of small ones than on filling them.

use memmap2::MmapMut;

const HUGE_PAGE: usize = 2 << 20;

pub(super) struct Words {
    pages: MmapMut,
    len: usize,
}

impl Words {
    /// Pages cost nothing until they are written.
    pub(super) fn with_room(words: usize) -> Self {
        Self {
            pages: MmapMut::map_anon((4 * words).next_multiple_of(HUGE_PAGE)).expect("out of memory"),
            len: 0,
        }
    }

    /// For a list that will fill at least one of them.
    pub(super) fn prefer_huge_pages(&self) {
        #[cfg(target_os = "linux")]
        let _ = self.pages.advise(memmap2::Advice::HugePage);
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn clear(&mut self) {
        self.len = 0;
    }

    pub(super) fn all(&self) -> &[u32] {
        bytemuck::cast_slice(&self.pages[..4 * self.len])
    }

    /// Adds `more` words, for the caller to fill.
    pub(super) fn grow(&mut self, more: usize) -> &mut [u32] {
        self.len += more;
        bytemuck::cast_slice_mut(&mut self.pages[4 * (self.len - more)..4 * self.len])
    }
}

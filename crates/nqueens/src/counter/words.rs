//! A list of words in huge pages. A short count spends more on the faults of small ones than on filling them.

#[cfg(target_os = "linux")]
mod pages {
    const HUGE_PAGE: usize = 2 << 20;

    pub(super) type Pages = memmap2::MmapMut;

    pub(super) fn zeroed(words: usize) -> Pages {
        Pages::map_anon((4 * words).next_multiple_of(HUGE_PAGE)).expect("out of memory")
    }

    pub(super) fn prefer_huge(pages: &Pages) {
        let _ = pages.advise(memmap2::Advice::HugePage);
    }
}

/// Only Linux takes such advice.
#[cfg(not(target_os = "linux"))]
mod pages {
    pub(super) type Pages = Vec<u32>;

    pub(super) fn zeroed(words: usize) -> Pages {
        vec![0; words]
    }

    pub(super) fn prefer_huge(_: &Pages) {}
}

pub(super) struct Words {
    pages: pages::Pages,
    len: usize,
}

impl Words {
    /// Pages cost nothing until they are written.
    pub(super) fn with_room(words: usize) -> Self {
        Self { pages: pages::zeroed(words), len: 0 }
    }

    /// For a list that will fill at least one of them.
    pub(super) fn prefer_huge_pages(&self) {
        pages::prefer_huge(&self.pages);
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn clear(&mut self) {
        self.len = 0;
    }

    pub(super) fn all(&self) -> &[u32] {
        &bytemuck::cast_slice(&self.pages)[..self.len]
    }

    /// Adds `more` words, for the caller to fill.
    pub(super) fn grow(&mut self, more: usize) -> &mut [u32] {
        self.len += more;
        &mut bytemuck::cast_slice_mut(&mut self.pages)[self.len - more..self.len]
    }
}

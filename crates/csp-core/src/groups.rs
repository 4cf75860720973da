//! Many short lists that never change, packed into one allocation.

#[derive(Clone, Debug)]
pub(crate) struct Groups<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T> Default for Groups<T> {
    fn default() -> Self {
        Self { starts: vec![0], items: Vec::new() }
    }
}

impl<T: Copy> Groups<T> {
    /// Sorts `(group, item)` pairs into `count` groups, keeping their order within each.
    pub(crate) fn from_pairs(count: usize, pairs: impl Iterator<Item = (usize, T)> + Clone) -> Self {
        let mut starts = vec![0u32; count + 2];
        pairs.clone().for_each(|(group, _)| starts[group + 2] += 1);
        (2..starts.len()).for_each(|group| starts[group] += starts[group - 1]);
        let total = starts[count + 1] as usize;
        let mut items = pairs.clone().next().map_or(Vec::new(), |(_, filler)| vec![filler; total]);
        for (group, item) in pairs {
            items[starts[group + 1] as usize] = item;
            starts[group + 1] += 1;
        }
        starts.pop();
        Self { starts, items }
    }

    pub(crate) fn push(&mut self, group: impl IntoIterator<Item = T>) {
        self.items.extend(group);
        self.starts.push(self.items.len() as u32);
    }

    /// Groups past the last one are empty.
    #[inline]
    pub(crate) fn get(&self, group: usize) -> &[T] {
        match self.starts.get(group..group + 2) {
            Some(&[start, end]) => &self.items[start as usize..end as usize],
            _ => &[],
        }
    }

    pub(crate) fn item_count(&self) -> usize {
        self.items.len()
    }
}

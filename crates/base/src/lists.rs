//! Many short lists in one allocation, such as the predecessors of each block.

use std::marker::PhantomData;

use crate::index::Index;

/// One list of `T` for each index, all in one buffer.
#[derive(Clone, Debug)]
pub struct Lists<I, T> {
    starts: Vec<u32>,
    items: Vec<T>,
    index: PhantomData<fn(I)>,
}

impl<I: Index, T: Copy> Lists<I, T> {
    /// Groups `pairs` by their key, which is below `keys`. Each list keeps the order of `pairs`.
    pub fn group(keys: usize, pairs: &[(I, T)]) -> Self {
        Self::group_by(keys, pairs, |&pair| pair)
    }

    /// The same for the pairs that `pair_of` makes of `sources`.
    pub fn group_by<S>(keys: usize, sources: &[S], pair_of: impl Fn(&S) -> (I, T)) -> Self {
        // A counting sort. The counts stand two places up, so that the running sums leave the start
        // of each list one place up. Filling a list moves that to its end, which is the next list's
        // start.
        let mut starts = vec![0u32; keys + 2];
        for source in sources {
            starts[pair_of(source).0.index() + 2] += 1;
        }
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut items =
            sources.first().map_or(Vec::new(), |any| vec![pair_of(any).1; sources.len()]);
        for source in sources {
            let (key, item) = pair_of(source);
            let next = &mut starts[key.index() + 1];
            items[*next as usize] = item;
            *next += 1;
        }
        Self { starts, items, index: PhantomData }
    }

    /// Collects the list that `list_of` gives for each key below `keys`.
    pub(crate) fn from_fn<List: IntoIterator<Item = T>>(
        keys: usize,
        list_of: impl Fn(I) -> List,
    ) -> Self {
        let mut starts = Vec::with_capacity(keys + 1);
        // Most of its lists are the one or two successors of a block.
        let mut items = Vec::with_capacity(2 * keys);
        starts.push(0);
        for key in 0..keys {
            for item in list_of(I::new(key)) {
                items.push(item);
            }
            starts.push(items.len() as u32);
        }
        Self { starts, items, index: PhantomData }
    }

    /// Whether [`from_fn`](Self::from_fn) would give the same lists.
    pub(crate) fn equals_fn<List: ExactSizeIterator<Item = T>>(
        &self,
        list_of: impl Fn(I) -> List,
    ) -> bool
    where
        T: PartialEq,
    {
        let mut items = self.items.iter();
        for (key, &[start, end]) in self.starts.array_windows().enumerate() {
            let mut list = list_of(I::new(key));
            if list.len() != (end - start) as usize || !list.all(|item| items.next() == Some(&item))
            {
                return false;
            }
        }
        true
    }

    /// All the lists, end to end.
    pub fn all(&self) -> &[T] {
        &self.items
    }
}

impl<I: Index, T> Lists<I, T> {
    fn list(&self, key: I) -> &[T] {
        &self.items[self.range(key)]
    }

    fn range(&self, key: I) -> std::ops::Range<usize> {
        let bounds = &self.starts[key.index()..key.index() + 2];
        bounds[0] as usize..bounds[1] as usize
    }
}

impl<I: Index, T> std::ops::Index<I> for Lists<I, T> {
    type Output = [T];

    fn index(&self, key: I) -> &[T] {
        self.list(key)
    }
}

impl<I: Index, T> std::ops::IndexMut<I> for Lists<I, T> {
    fn index_mut(&mut self, key: I) -> &mut [T] {
        let range = self.range(key);
        &mut self.items[range]
    }
}

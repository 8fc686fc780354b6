//! The table at the end of an image, through which its code reaches what may be far away.

use rustc_hash::FxHashMap;

/// Every entry has this size and this alignment.
pub(crate) const ENTRY_BYTES: u64 = 16;

/// What a symbol stands for, before the image has an address.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Referent {
    /// An offset in the image.
    Inside(u64),
    /// An address.
    Outside(u64),
    /// A thread-local variable of another image, or of a library.
    OutsideThreadLocal { area: u64, offset: u64 },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Entry {
    /// An address, as in a global offset table.
    Pointer(Referent),
    /// A jump to an address.
    Stub(u64),
    /// A jump to what the resolver at this offset will choose.
    IndirectStub { resolver: u64 },
    /// What `__tls_get_addr` takes: an area, and an offset in it.
    ThreadIndex(Referent),
    /// A jump to the stub at this offset, with the image's address as one more argument.
    Forwarder { stub: u64, argument: usize },
}

pub(crate) struct Table {
    pub(crate) start: u64,
    entries: Vec<Entry>,
    offsets: FxHashMap<Entry, u64>,
}

impl Table {
    pub(crate) fn new(start: u64) -> Self {
        Self { start, entries: Vec::new(), offsets: FxHashMap::default() }
    }

    /// Gives the entry's offset in the image. Equal entries are one.
    pub(crate) fn add(&mut self, entry: Entry) -> u64 {
        let next = self.start + self.size();
        let offset = *self.offsets.entry(entry).or_insert(next);
        if offset == next {
            self.entries.push(entry);
        }
        offset
    }

    /// That of an entry that has been added.
    pub(crate) fn offset(&self, entry: Entry) -> u64 {
        self.offsets[&entry]
    }

    pub(crate) fn size(&self) -> u64 {
        self.entries.len() as u64 * ENTRY_BYTES
    }

    /// Each with its offset.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (u64, Entry)> {
        (self.start..).step_by(ENTRY_BYTES as usize).zip(self.entries.iter().copied())
    }
}

//! The command's allocator: free lists by size for each thread, over huge pages. Library users keep their own.
//!
//! A compiler makes and drops many small tables for each function, and its process lives for milliseconds. So the
//! system's allocator, and a fault for each small page, were a sixth of its time. Nothing goes back to the system but
//! large blocks, so a thread holds at most the sum of its peaks in each size.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::hint::black_box;
use std::ptr::null_mut;

/// Whole huge pages, each of which costs nothing until it is touched.
const CHUNK: Layout = match Layout::from_size_align(8 << 20, 2 << 20) {
    Ok(layout) => layout,
    Err(_) => unreachable!(),
};
/// Every block's size and address are multiples of this.
const GRAIN: usize = 16;
const LARGEST: usize = 512 << 10;
const CLASSES: usize = class_of(LARGEST).0 + 1;

/// Invariant: a list links unused blocks of its class through their first words, and `fresh` bytes from `next` are
/// unused. Chunks are never freed, so a block may join the lists of any thread.
struct Pool {
    lists: [Cell<*mut u8>; CLASSES],
    next: Cell<*mut u8>,
    fresh: Cell<usize>,
}

thread_local! {
    // It has no destructor, so it is there for as long as the thread allocates.
    static POOL: Pool = const { Pool { lists: [const { Cell::new(null_mut()) }; CLASSES], next: Cell::new(null_mut()), fresh: Cell::new(0) } };
}

/// The class for `size` bytes, and the size of its blocks. Each doubling has two classes.
#[inline]
const fn class_of(size: usize) -> (usize, usize) {
    let last_grain = (size - 1) / GRAIN;
    let shift = (last_grain | 2).ilog2() as usize - 1;
    let leading = last_grain >> shift;
    (2 * shift + leading, ((leading + 1) << shift) * GRAIN)
}

#[inline]
fn is_pooled(size: usize, layout: Layout) -> bool {
    size <= LARGEST && layout.align() <= GRAIN
}

/// Gives `block` back, after advising the system about the huge pages that lie wholly within it.
fn ask_for_huge_pages(block: *mut u8, size: usize) -> *mut u8 {
    let skipped = block.align_offset(CHUNK.align());
    let length = size.saturating_sub(skipped) / CHUNK.align() * CHUNK.align();
    if !block.is_null() && length > 0 {
        // SAFETY: the range is ours, and the advice changes no contents. If it is refused, pages stay small.
        unsafe { libc::madvise(block.wrapping_add(skipped).cast(), length, libc::MADV_HUGEPAGE) };
    }
    block
}

impl Pool {
    #[cold]
    fn carve(&self, size: usize) -> *mut u8 {
        if self.fresh.get() < size {
            // SAFETY: the layout is not empty.
            let chunk = unsafe { System.alloc(CHUNK) };
            if chunk.is_null() {
                return chunk;
            }
            ask_for_huge_pages(chunk, CHUNK.size());
            self.next.set(chunk);
            self.fresh.set(CHUNK.size());
        }
        self.fresh.set(self.fresh.get() - size);
        self.next.replace(self.next.get().wrapping_add(size))
    }
}

pub struct Heap;

// The optimiser takes a block to be an object of just the size that was asked for, and a new one each time. If it saw a
// link written into a block of four bytes, it would move that write. So nothing here is inlined, and a freed block
// passes through `black_box`.
//
// SAFETY: a block is in no list from `alloc` to `dealloc`, and a layout always gives the same class.
unsafe impl GlobalAlloc for Heap {
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if !is_pooled(layout.size(), layout) {
            // SAFETY: the caller's promises are passed on.
            return ask_for_huge_pages(unsafe { System.alloc(layout) }, layout.size());
        }
        let (class, size) = class_of(layout.size());
        POOL.with(|pool| match pool.lists[class].get() {
            first if first.is_null() => pool.carve(size),
            // SAFETY: a listed block starts with the address of the next.
            first => pool.lists[class].replace(unsafe { first.cast::<*mut u8>().read() }),
        })
    }

    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        if !is_pooled(layout.size(), layout) {
            // SAFETY: it came from there.
            return unsafe { System.dealloc(block, layout) };
        }
        let block = black_box(block);
        // SAFETY: the block is unused now, and large and aligned enough for an address.
        POOL.with(|pool| unsafe {
            block.cast::<*mut u8>().write(pool.lists[class_of(layout.size()).0].replace(block))
        });
    }

    #[inline(never)]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller's promises are passed on, and a new block does not overlap the old one.
        unsafe {
            match (is_pooled(layout.size(), layout), is_pooled(size, layout)) {
                (false, false) => System.realloc(block, layout, size),
                (true, true) if class_of(size) == class_of(layout.size()) => black_box(block),
                _ => {
                    let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
                    if !moved.is_null() {
                        moved.copy_from_nonoverlapping(block, size.min(layout.size()));
                        self.dealloc(block, layout);
                    }
                    moved
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_class_has_one_size_that_holds_its_requests() {
        for size in 1..=LARGEST {
            let (class, block) = class_of(size);
            assert!(class < CLASSES && block >= size && block % GRAIN == 0 && block < 2 * size.max(GRAIN));
            assert_eq!(class_of(block), (class, block));
            assert!(class_of(block + 1).0 > class);
        }
    }

    /// The test binary runs on this allocator too.
    #[test]
    fn vectors_keep_their_contents_as_they_grow_shrink_and_change_threads() {
        let grow = |seed: u32| {
            (0..seed * 997).fold(Vec::new(), |mut all, number| {
                all.push(number ^ seed);
                all
            })
        };
        for (seed, mut numbers) in
            std::thread::spawn(move || (1..100).map(|seed| (seed, grow(seed))).collect::<Vec<_>>()).join().unwrap()
        {
            numbers.truncate(numbers.len() / 3);
            numbers.shrink_to_fit();
            assert!(grow(seed).starts_with(&numbers));
        }
    }
}

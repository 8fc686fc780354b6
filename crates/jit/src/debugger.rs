//! gdb's JIT interface. A debugger finds two symbols by their names: it reads a list of objects
//! from one, and sets a breakpoint on the other to hear of changes.
//!
//! The fields are atomics so that Rust may share them, and so that no store is optimised away. It
//! is the lock that orders changes.

use std::ptr;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicPtr, AtomicU32};
use std::sync::{Mutex, PoisonError};

const REGISTER: u32 = 1;
const UNREGISTER: u32 = 2;

#[repr(C)]
struct Entry {
    next: AtomicPtr<Entry>,
    previous: AtomicPtr<Entry>,
    object: usize,
    size: u64,
}

#[repr(C)]
struct Descriptor {
    version: u32,
    action: AtomicU32,
    changed: AtomicPtr<Entry>,
    first: AtomicPtr<Entry>,
}

// SAFETY: the interface fixes the name and the layout. Another JIT in the same program that defines
// it too makes the link fail.
#[unsafe(no_mangle)]
static __jit_debug_descriptor: Descriptor = Descriptor {
    version: 1,
    action: AtomicU32::new(0),
    changed: AtomicPtr::new(ptr::null_mut()),
    first: AtomicPtr::new(ptr::null_mut()),
};

static LIST: Mutex<()> = Mutex::new(());

// SAFETY: as for the descriptor.
#[unsafe(no_mangle)]
#[inline(never)]
extern "C" fn __jit_debug_register_code() {
    // A call that did nothing would be removed, and the breakpoint never hit.
    std::hint::black_box(&__jit_debug_descriptor);
}

/// An object that a debugger knows of, until this is dropped.
pub(crate) struct Registration {
    /// From `Box::into_raw`, since the list points to it too.
    entry: AtomicPtr<Entry>,
    _object: Vec<u8>,
}

impl Registration {
    pub(crate) fn new(object: Vec<u8>) -> Self {
        let _guard = LIST.lock().unwrap_or_else(PoisonError::into_inner);
        let first = __jit_debug_descriptor.first.load(SeqCst);
        let entry = Box::into_raw(Box::new(Entry {
            next: AtomicPtr::new(first),
            previous: AtomicPtr::default(),
            object: object.as_ptr().expose_provenance(),
            size: object.len() as u64,
        }));
        // SAFETY: an entry leaves the list before it is freed, under the lock that is held here.
        if let Some(first) = unsafe { first.as_ref() } {
            first.previous.store(entry, SeqCst);
        }
        __jit_debug_descriptor.first.store(entry, SeqCst);
        announce(REGISTER, entry);
        Self { entry: AtomicPtr::new(entry), _object: object }
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        let _guard = LIST.lock().unwrap_or_else(PoisonError::into_inner);
        let entry = *self.entry.get_mut();
        // SAFETY: the entry and its neighbours are in the list, and so alive while the lock is
        // held. Once it has left the list, this is its only owner.
        unsafe {
            let next = (*entry).next.load(SeqCst);
            let previous = (*entry).previous.load(SeqCst);
            let link = previous.as_ref().map_or(&__jit_debug_descriptor.first, |it| &it.next);
            link.store(next, SeqCst);
            if let Some(next) = next.as_ref() {
                next.previous.store(previous, SeqCst);
            }
            announce(UNREGISTER, entry);
            drop(Box::from_raw(entry));
        }
    }
}

fn announce(action: u32, entry: *mut Entry) {
    __jit_debug_descriptor.changed.store(entry, SeqCst);
    __jit_debug_descriptor.action.store(action, SeqCst);
    __jit_debug_register_code();
}

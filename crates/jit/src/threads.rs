//! Thread-local variables. The dynamic linker does not know our modules, so their code gets a
//! `__tls_get_addr` of ours, which copies a module's variables when a thread first asks for them.
//!
//! A module owns the copies of all threads, so freeing it frees them. A thread has only a weak hold
//! on the modules that it has used, and as it ends takes its copy from those that are left. An
//! access costs a look-up in the thread's own table, and no lock.

use std::ffi::{CString, c_void};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak};
use std::{io, process, ptr};

use rustc_hash::FxHashMap;

use crate::libraries;

/// What the first word of a [`ThreadIndex`] points to.
pub(crate) enum ThreadArea {
    /// The variables of a module.
    Module(Arc<ModuleVariables>),
    /// One variable of a shared library.
    Library(CString),
}

/// What compiled code passes to `__tls_get_addr`.
#[repr(C)]
pub(crate) struct ThreadIndex {
    pub(crate) area: *const ThreadArea,
    pub(crate) offset: usize,
}

pub(crate) struct ModuleVariables {
    /// See [`table_key`].
    key: libc::pthread_key_t,
    /// The address of the bytes that they start as.
    image: usize,
    size: usize,
    align: usize,
    /// The room for each thread's copy, by the address of that thread's table.
    copies: Mutex<FxHashMap<usize, Vec<u8>>>,
}

/// A thread's copy for each module, by the address of its [`ModuleVariables`]. The weak pointer
/// keeps that address from being used again while the entry is there.
type ThreadTable = FxHashMap<usize, (Weak<ModuleVariables>, *mut u8)>;

impl ThreadArea {
    /// The `size` bytes at the address `image` must be readable whenever a thread asks.
    pub(crate) fn of_module(image: usize, size: usize, align: usize) -> io::Result<Self> {
        let copies = Mutex::default();
        let align = align.max(1);
        Ok(Self::Module(Arc::new(ModuleVariables {
            key: table_key()?,
            image,
            size,
            align,
            copies,
        })))
    }
}

impl ModuleVariables {
    fn copies(&self) -> MutexGuard<'_, FxHashMap<usize, Vec<u8>>> {
        self.copies.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Makes the copy of the thread whose table is at the address `owner`.
    fn add_copy(&self, owner: usize) -> *mut u8 {
        let mut room = Vec::<u8>::with_capacity(self.size + self.align);
        let start = room.as_mut_ptr().map_addr(|address| address.next_multiple_of(self.align));
        // SAFETY: the room has `size` bytes from `start` on, and so has the image.
        unsafe {
            start.copy_from_nonoverlapping(ptr::with_exposed_provenance(self.image), self.size)
        };
        self.copies().insert(owner, room);
        start
    }
}

/// The key under which each thread has its boxed [`ThreadTable`].
///
/// A `thread_local!` would end too early, before the destructors of C++'s variables and the
/// handlers of `atexit`. The key is never deleted, as that would race with a thread that is ending.
fn table_key() -> io::Result<libc::pthread_key_t> {
    static KEY: OnceLock<Result<libc::pthread_key_t, i32>> = OnceLock::new();
    let create = || {
        let mut key = 0;
        // SAFETY: the key will hold only the boxes that `end_thread` takes.
        match unsafe { libc::pthread_key_create(&mut key, Some(end_thread)) } {
            0 => Ok(key),
            error => Err(error),
        }
    };
    KEY.get_or_init(create).map_err(io::Error::from_raw_os_error)
}

/// Frees the copies of a thread that is ending.
///
/// # Safety
///
/// `table` must be a boxed [`ThreadTable`] that nothing else will use.
unsafe extern "C" fn end_thread(table: *mut c_void) {
    // SAFETY: the C library has taken it from the key, and passes it once.
    let modules = unsafe { Box::from_raw(table.cast::<ThreadTable>()) };
    for module in modules.values().filter_map(|(module, _)| module.upgrade()) {
        module.copies().remove(&table.addr());
    }
}

/// The address of a variable for the calling thread.
///
/// # Safety
///
/// `index` must name a variable of a module that is still loaded.
pub(crate) unsafe extern "C" fn variable_address(index: &ThreadIndex) -> *mut c_void {
    // SAFETY: a module keeps its areas for as long as it is loaded.
    match unsafe { &*index.area } {
        ThreadArea::Module(module) => own_copy(module).wrapping_add(index.offset).cast(),
        ThreadArea::Library(name) => {
            ptr::with_exposed_provenance_mut(libraries::find_loaded(name).unwrap_or(0))
        }
    }
}

/// The calling thread's copy, which is made if it has none.
fn own_copy(module: &Arc<ModuleVariables>) -> *mut u8 {
    let table = own_table(module.key);
    let id = Arc::as_ptr(module).addr();
    // SAFETY: only this thread has the table, which lives until it ends.
    if let Some(&(_, copy)) = unsafe { &*table }.get(&id) {
        return copy;
    }
    let copy = module.add_copy(table.addr());
    // SAFETY: as above, and the shared borrow has ended.
    let modules = unsafe { &mut *table };
    // Forgetting freed modules only when the table is full keeps the cost of each constant.
    if modules.len() == modules.capacity() {
        modules.retain(|_, (module, _)| module.strong_count() > 0);
        modules.reserve(modules.len());
    }
    modules.insert(id, (Arc::downgrade(module), copy));
    copy
}

fn own_table(key: libc::pthread_key_t) -> *mut ThreadTable {
    // SAFETY: the key is never deleted, and is given a box, as its destructor expects.
    unsafe {
        let mut table = libc::pthread_getspecific(key).cast::<ThreadTable>();
        if table.is_null() {
            table = Box::into_raw(Box::default());
            // The code that asks has no way to hear of a lack of memory.
            if libc::pthread_setspecific(key, table.cast()) != 0 {
                process::abort();
            }
        }
        table
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;
    use std::thread;

    use super::*;

    fn module() -> Arc<ModuleVariables> {
        static IMAGE: u8 = 7;
        match ThreadArea::of_module((&raw const IMAGE).expose_provenance(), 1, 64).unwrap() {
            ThreadArea::Module(module) => module,
            ThreadArea::Library(_) => unreachable!(),
        }
    }

    #[test]
    fn a_thread_that_ends_frees_its_copy() {
        let module = module();
        own_copy(&module);
        let shared = Arc::clone(&module);
        let count = thread::spawn(move || {
            assert_eq!(own_copy(&shared), own_copy(&shared));
            shared.copies().len()
        });
        assert_eq!(count.join().unwrap(), 2);
        assert_eq!(module.copies().len(), 1);
    }

    #[test]
    fn a_module_is_freed_while_its_threads_run_or_end() {
        for round in 0..200 {
            let module = module();
            let weak = Arc::downgrade(&module);
            let barrier = Arc::new(Barrier::new(2));
            let shared = (Arc::clone(&module), Arc::clone(&barrier));
            let user = thread::spawn(move || {
                own_copy(&shared.0);
                drop(shared.0);
                shared.1.wait();
                if round % 2 == 0 {
                    shared.1.wait();
                }
            });
            barrier.wait();
            drop(module);
            if round % 2 == 0 {
                assert_eq!(weak.strong_count(), 0);
                barrier.wait();
            }
            user.join().unwrap();
            assert_eq!(weak.strong_count(), 0);
        }
    }

    #[test]
    fn a_thread_forgets_freed_modules() {
        for _ in 0..2000 {
            own_copy(&module());
        }
        // SAFETY: it is this thread's table.
        assert!(unsafe { &*own_table(table_key().unwrap()) }.len() < 20);
    }
}

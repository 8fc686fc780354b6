//! Thread-local variables. The dynamic linker does not know our modules, so their code gets a
//! `__tls_get_addr` of ours, which copies a module's variables when a thread first asks for them.

use std::ffi::{CString, c_void};
use std::{io, process, ptr};

use crate::libraries;

/// What the first word of a [`ThreadIndex`] points to.
pub(crate) enum ThreadArea {
    /// The variables of a module, and the bytes that they start as.
    Module { key: libc::pthread_key_t, image: usize, size: usize, align: usize },
    /// One variable of a shared library.
    Library(CString),
}

/// What compiled code passes to `__tls_get_addr`.
#[repr(C)]
pub(crate) struct ThreadIndex {
    pub(crate) area: *const ThreadArea,
    pub(crate) offset: usize,
}

impl ThreadArea {
    /// The `size` bytes at the address `image` must be readable whenever a thread asks.
    pub(crate) fn of_module(image: usize, size: usize, align: usize) -> io::Result<Self> {
        let mut key = 0;
        // SAFETY: the key will hold only blocks from `posix_memalign`, which `free` takes when
        // their thread ends.
        match unsafe { libc::pthread_key_create(&mut key, Some(libc::free)) } {
            0 => Ok(Self::Module { key, image, size, align: align.max(size_of::<usize>()) }),
            error => Err(io::Error::from_raw_os_error(error)),
        }
    }
}

impl Drop for ThreadArea {
    /// The copies of other threads that still run cannot be reached from here, and are lost.
    fn drop(&mut self) {
        if let Self::Module { key, .. } = *self {
            // SAFETY: the key is this value's own, and its block is null or from `posix_memalign`.
            // The module is being freed, so nothing uses either any more.
            unsafe {
                libc::free(libc::pthread_getspecific(key));
                libc::pthread_key_delete(key);
            }
        }
    }
}

/// The address of a variable for the calling thread.
///
/// # Safety
///
/// `index` must name a variable of a module that is still loaded.
pub(crate) unsafe extern "C" fn variable_address(index: &ThreadIndex) -> *mut c_void {
    // SAFETY: a module keeps its areas for as long as it is loaded.
    let (key, image, size, align) = match unsafe { &*index.area } {
        &ThreadArea::Module { key, image, size, align } => (key, image, size, align),
        ThreadArea::Library(name) => {
            return ptr::with_exposed_provenance_mut(libraries::find_loaded(name).unwrap_or(0));
        }
    };
    // SAFETY: the key lives as long as the area. A new block has `size` bytes, as has the image,
    // and the offset of a variable lies within them.
    unsafe {
        let mut block = libc::pthread_getspecific(key);
        if block.is_null() {
            // The code that asks has no way to hear of a lack of memory.
            if libc::posix_memalign(&mut block, align, size) != 0
                || libc::pthread_setspecific(key, block) != 0
            {
                process::abort();
            }
            block.copy_from_nonoverlapping(ptr::with_exposed_provenance(image), size);
        }
        block.byte_add(index.offset)
    }
}

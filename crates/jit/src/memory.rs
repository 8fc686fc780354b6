//! The pages of one module. They start writable, and the code becomes executable by the same call
//! that makes it read-only.

use std::{io, ptr, slice};

use seldag_link::{PAGE_BYTES, Shape};

/// A private mapping. Addresses are kept as numbers, so that threads may share it.
pub(crate) struct Memory {
    mapping: usize,
    mapping_size: usize,
    /// The first address of the mapping that has the image's alignment.
    base: usize,
    size: usize,
    code_start: usize,
}

impl Memory {
    /// Maps zeros for an image.
    pub(crate) fn new(shape: &Shape) -> io::Result<Self> {
        let mapping_size = (shape.size + shape.align - PAGE_BYTES) as usize;
        let protection = libc::PROT_READ | libc::PROT_WRITE;
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
        // SAFETY: a new mapping at an address of the kernel's choice replaces nothing.
        let start = unsafe { libc::mmap(ptr::null_mut(), mapping_size, protection, flags, -1, 0) };
        if start == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        let mapping = start.expose_provenance();
        Ok(Self {
            mapping,
            mapping_size,
            base: mapping.next_multiple_of(shape.align as usize),
            size: shape.size as usize,
            code_start: shape.code_start as usize,
        })
    }

    pub(crate) fn base(&self) -> usize {
        self.base
    }

    /// Lets `fill` write the image, and then makes its code executable.
    ///
    /// # Safety
    ///
    /// The code must be writable: the memory is new, or has just been [opened](Self::open).
    /// Nothing else may use the image meanwhile.
    pub(crate) unsafe fn write<T>(&mut self, fill: impl FnOnce(&mut [u8]) -> T) -> io::Result<T> {
        let start = ptr::with_exposed_provenance_mut(self.base);
        // SAFETY: these bytes are mapped and initialised, and the caller promises the rest.
        let outcome = fill(unsafe { slice::from_raw_parts_mut(start, self.size) });
        self.protect_code(libc::PROT_READ | libc::PROT_EXEC)?;
        Ok(outcome)
    }

    /// Makes the code writable again, and so no longer executable.
    pub(crate) fn open(&mut self) -> io::Result<()> {
        self.protect_code(libc::PROT_READ | libc::PROT_WRITE)
    }

    fn protect_code(&mut self, protection: libc::c_int) -> io::Result<()> {
        let code = ptr::with_exposed_provenance_mut(self.base + self.code_start);
        // SAFETY: the pages are this mapping's, and `&mut self` shows that no slice of them lives.
        match unsafe { libc::mprotect(code, self.size - self.code_start, protection) } {
            0 => Ok(()),
            _ => Err(io::Error::last_os_error()),
        }
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        // SAFETY: the mapping is this value's own, and whoever added the module has promised that
        // nothing uses it any more.
        unsafe { libc::munmap(ptr::with_exposed_provenance_mut(self.mapping), self.mapping_size) };
    }
}

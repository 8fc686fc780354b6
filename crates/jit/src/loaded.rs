//! The life of one module in the process, from mapping it to running its destructors.

use std::ffi::{c_char, c_int, c_void};
use std::sync::Arc;
use std::{io, mem, ptr};

use seldag_link::{Image, IndirectFunction, Link};

use crate::debugger::Registration;
use crate::memory::Memory;
use crate::threads::ThreadArea;

/// The type of `main`, and but for the result that of a constructor.
pub(crate) type Entry<Status> =
    unsafe extern "C" fn(c_int, *const *const c_char, *const *const c_char) -> Status;

// The first two are libgcc's, which Rust's own unwinding uses. The rest are the C library's.
unsafe extern "C" {
    fn __register_frame(table: *const c_void);
    fn __deregister_frame(table: *const c_void);
    fn __cxa_atexit(function: *const c_void, argument: usize, module: *const c_void) -> c_int;
    fn __cxa_finalize(module: *const c_void);
    pub(crate) static mut environ: *const *const c_char;
}

/// A module in memory. The fields are dropped in their order, so the memory goes last.
pub(crate) struct LoadedModule {
    unwind_tables: Vec<u64>,
    _registrations: Vec<Registration>,
    /// Compiled code holds their addresses.
    _thread_areas: Vec<Arc<ThreadArea>>,
    memory: Memory,
}

impl LoadedModule {
    /// Maps an image, and tells the unwinder and any debugger. `thread_areas` has those of the
    /// variables that it imports from libraries.
    pub(crate) fn map(
        link: &Link,
        mut thread_areas: Vec<Arc<ThreadArea>>,
    ) -> Result<(Self, Image), String> {
        let shape = link.shape();
        let mut memory = Memory::new(shape).map_err(no_memory)?;
        let mut own_area = 0;
        if !shape.thread_image.is_empty() {
            let start = memory.base() + shape.thread_image.start as usize;
            let size = (shape.thread_image.end - shape.thread_image.start) as usize;
            let area = ThreadArea::of_module(start, size, shape.thread_align as usize)
                .map_err(|error| format!("cannot get a key for thread-local variables: {error}"))?;
            let area = Arc::new(area);
            own_area = Arc::as_ptr(&area).expose_provenance() as u64;
            thread_areas.push(area);
        }
        // SAFETY: the memory is new, and nothing else knows its address.
        let written = unsafe { memory.write(|bytes| link.write(bytes, own_area)) };
        let mut image = written.map_err(no_memory)??;

        for &table in &image.unwind_tables {
            // SAFETY: the table is relocated and ends in a zero, and `drop` withdraws it before it
            // is unmapped. Whoever adds the module vouches for its contents.
            unsafe { __register_frame(pointer(table)) };
        }
        let module = Self {
            unwind_tables: mem::take(&mut image.unwind_tables),
            _registrations: image.debug_objects.drain(..).map(Registration::new).collect(),
            _thread_areas: thread_areas,
            memory,
        };
        Ok((module, image))
    }

    /// Resolves the module's ifuncs and runs its constructors.
    ///
    /// # Safety
    ///
    /// `image` must be this module's, no other thread may know of it yet, and its code must be
    /// sound to run. `arguments` must be strings, followed by a null pointer.
    pub(crate) unsafe fn start(
        &mut self,
        image: &Image,
        arguments: &[*const c_char],
    ) -> Result<(), String> {
        for &IndirectFunction { resolver, slot } in &image.indirect_functions {
            type Resolver = unsafe extern "C" fn() -> u64;
            // SAFETY: a resolver has this type, and the caller vouches for its code.
            let chosen = unsafe { mem::transmute::<*const c_void, Resolver>(pointer(resolver))() };
            let fill = |bytes: &mut [u8]| {
                bytes[slot as usize..][..size_of::<u64>()].copy_from_slice(&chosen.to_ne_bytes());
            };
            self.memory.open().map_err(no_memory)?;
            // SAFETY: it has just been opened, and none of its code is running.
            unsafe { self.memory.write(fill) }.map_err(no_memory)?;
        }
        // The C library then runs them at exit or for `drop`, whichever comes first. It goes from
        // last to first, so they follow all that the constructors register.
        for &destructor in &image.destructors {
            // SAFETY: a destructor ignores the argument, and `drop` runs it before it is unmapped.
            if unsafe { __cxa_atexit(pointer(destructor), 0, self.handle()) } != 0 {
                return Err("cannot register a destructor".into());
            }
        }
        for &constructor in &image.constructors {
            // SAFETY: a constructor takes what `main` does, or less. The caller vouches for its
            // code and for the arguments.
            unsafe {
                let constructor = mem::transmute::<*const c_void, Entry<()>>(pointer(constructor));
                constructor(arguments.len() as c_int - 1, arguments.as_ptr(), environ);
            }
        }
        Ok(())
    }

    /// Its `__dso_handle`.
    fn handle(&self) -> *const c_void {
        ptr::with_exposed_provenance(self.memory.base())
    }
}

impl Drop for LoadedModule {
    fn drop(&mut self) {
        // SAFETY: this runs and forgets just what was registered with the module's handle, while
        // its code is still mapped. Each table was registered once, by `map`.
        unsafe {
            __cxa_finalize(self.handle());
            for &table in &self.unwind_tables {
                __deregister_frame(pointer(table));
            }
        }
    }
}

fn pointer(address: u64) -> *const c_void {
    ptr::with_exposed_provenance(address as usize)
}

fn no_memory(error: io::Error) -> String {
    format!("cannot map the code: {error}")
}

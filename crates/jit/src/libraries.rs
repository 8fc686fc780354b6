//! Finds symbols in the shared libraries of this process.

use std::ffi::{CStr, CString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::Once;

/// Compiled code calls these without being asked to, for `frem`, wide atomics or exceptions. Each
/// is opened when a symbol is first missed, so a program that needs none pays nothing.
static RUNTIME: [(&CStr, Once); 3] = [
    (c"libm.so.6", Once::new()),
    (c"libatomic.so.1", Once::new()),
    (c"libstdc++.so.6", Once::new()),
];

/// Loads a library for as long as the process runs.
///
/// # Safety
///
/// The library's constructors must be sound.
pub(crate) unsafe fn open(path: &Path) -> Result<(), String> {
    let failure = |reason: &str| format!("cannot load `{}`: {reason}", path.display());
    let name = CString::new(path.as_os_str().as_bytes()).map_err(|_| failure("no such file"))?;
    // SAFETY: the name ends in a zero, and the caller vouches for the library.
    if !unsafe { libc::dlopen(name.as_ptr(), libc::RTLD_NOW | libc::RTLD_GLOBAL) }.is_null() {
        return Ok(());
    }
    // SAFETY: after a failure `dlerror` gives a string, which lasts until this thread's next call.
    Err(failure(&unsafe { CStr::from_ptr(libc::dlerror()) }.to_string_lossy()))
}

/// The address of a symbol in the libraries that are loaded. That of a thread-local variable is
/// the calling thread's.
pub(crate) fn find_loaded(name: &CStr) -> Option<usize> {
    // SAFETY: the name ends in a zero.
    let address = unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) };
    if address.is_null() { None } else { Some(address.expose_provenance()) }
}

/// The same, with the compiler's runtime as a last resort.
pub(crate) fn find(name: &CStr) -> Option<usize> {
    for (library, opening) in &RUNTIME {
        if let Some(address) = find_loaded(name) {
            return Some(address);
        }
        // SAFETY: the name ends in a zero, and the system's own libraries are sound. One that is
        // not installed leaves the symbol undefined, which is reported.
        opening.call_once(|| unsafe {
            libc::dlopen(library.as_ptr(), libc::RTLD_LAZY | libc::RTLD_GLOBAL);
        });
    }
    find_loaded(name)
}

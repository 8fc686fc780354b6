//! The symbols of all loaded modules, and which module uses which.

use std::collections::BTreeMap;
use std::ffi::{CString, c_char, c_void};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::{env, fmt, mem, ptr};

use rustc_hash::FxHashMap;
use seldag_base::Diagnostic;
use seldag_link::{ARCHITECTURE, Definition, Environment, Link};

use crate::libraries;
use crate::loaded::LoadedModule;
use crate::threads::{ThreadArea, ThreadIndex, variable_address};

/// A module that a [`Jit`] has loaded. No two in a process are equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ModuleId(u64);

/// Compiled modules in this process. Dropping it frees them all, the latest first.
///
/// ```
/// use seldag::{Jit, Options};
///
/// extern "C" fn twice(number: i32) -> i32 {
///     2 * number
/// }
///
/// let text = "declare i32 @twice(i32)
///             define i32 @answer() {
///               %1 = call i32 @twice(i32 21)
///               ret i32 %1
///             }";
/// let log = &mut std::io::stderr();
/// let object = seldag::compile("answer.ll", text.into(), &Options::for_jit(), log)?;
/// let mut jit = Jit::new()?;
/// jit.define("twice", twice as *const _)?;
/// // SAFETY: in the text above `answer` has this type, and `jit` outlives the call.
/// unsafe {
///     jit.add(object)?;
///     let answer: extern "C" fn() -> i32 = jit.function("answer")?;
///     assert_eq!(answer(), 42);
/// }
/// # Ok::<(), seldag::Diagnostic>(())
/// ```
pub struct Jit {
    symbols: FxHashMap<Box<[u8]>, Symbol>,
    modules: BTreeMap<ModuleId, Resident>,
}

#[derive(Clone, Copy)]
struct Symbol {
    definition: Definition,
    /// None for one of the user's.
    owner: Option<ModuleId>,
}

struct Resident {
    _code: LoadedModule,
    exports: Vec<Box<[u8]>>,
    /// The modules whose symbols it uses.
    providers: Vec<ModuleId>,
    /// The modules that use its symbols, each with the name of one.
    users: BTreeMap<ModuleId, Box<[u8]>>,
}

impl Jit {
    /// One with no modules yet. It is an error unless the host is x86-64 Linux with glibc.
    pub fn new() -> Result<Self, Diagnostic> {
        let is_gnu = cfg!(all(target_os = "linux", target_env = "gnu"));
        if !is_gnu || env::consts::ARCH != ARCHITECTURE {
            let message = format!("the JIT runs only on `{ARCHITECTURE}` Linux with glibc");
            return Err(Diagnostic::new(message));
        }
        Ok(Self { symbols: FxHashMap::default(), modules: BTreeMap::new() })
    }

    /// Gives later modules a function or a variable of this program. It hides a library's of the
    /// same name.
    pub fn define(&mut self, name: &str, address: *const c_void) -> Result<(), Diagnostic> {
        if self.symbols.contains_key(name.as_bytes()) {
            return Err(Diagnostic::new(format!("`{name}` is already defined")));
        }
        let definition = Definition::Address(address.expose_provenance() as u64);
        self.symbols.insert(name.as_bytes().into(), Symbol { definition, owner: None });
        Ok(())
    }

    /// Loads a shared library, whose symbols modules may then use. It stays until the process ends.
    /// A name with no slash is searched for as `dlopen` does.
    ///
    /// # Safety
    ///
    /// The library's constructors run, and must be sound.
    pub unsafe fn load_library(&mut self, path: impl AsRef<Path>) -> Result<(), Diagnostic> {
        // SAFETY: the caller promises the same.
        unsafe { libraries::open(path.as_ref()) }.map_err(Diagnostic::new)
    }

    /// Loads an object that was compiled with `Options::for_jit`, and runs its constructors. If it
    /// fails, nothing is added.
    ///
    /// # Safety
    ///
    /// The module becomes a part of this program, like a library that is linked in. Its
    /// constructors and destructors must be sound, as must its use of the symbols that it declares.
    /// Once it is removed or the `Jit` is dropped, nothing may run its code or use its variables.
    pub unsafe fn add(&mut self, object: Vec<u8>) -> Result<ModuleId, Diagnostic> {
        // SAFETY: the caller promises the same.
        unsafe { self.add_together(&[object]) }
    }

    /// Links objects into one module, so that each may use the others, and adds that.
    ///
    /// # Safety
    ///
    /// As for [`add`](Self::add).
    pub unsafe fn add_together(&mut self, objects: &[Vec<u8>]) -> Result<ModuleId, Diagnostic> {
        // SAFETY: the caller promises the same, and a lone null pointer is an empty list.
        unsafe { self.add_with_arguments(objects, &[ptr::null()]) }
    }

    /// # Safety
    ///
    /// As for [`add`](Self::add). The constructors get `arguments`, which must be strings followed
    /// by a null pointer.
    pub(crate) unsafe fn add_with_arguments(
        &mut self,
        objects: &[Vec<u8>],
        arguments: &[*const c_char],
    ) -> Result<ModuleId, Diagnostic> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let mut imports = Imports { jit: self, used: BTreeMap::new(), thread_areas: Vec::new() };
        let link = Link::new(objects, &mut imports).map_err(Diagnostic::new)?;
        let Imports { used, thread_areas, .. } = imports;
        let (mut code, image) = LoadedModule::map(&link, thread_areas).map_err(Diagnostic::new)?;
        // SAFETY: the image is that module's, which is new. The caller vouches for the rest.
        unsafe { code.start(&image, arguments) }.map_err(Diagnostic::new)?;

        let id = ModuleId(NEXT_ID.fetch_add(1, Ordering::Relaxed));
        let mut exports = Vec::new();
        for (name, definition) in image.exports {
            self.symbols.insert(name.clone(), Symbol { definition, owner: Some(id) });
            exports.push(name);
        }
        let providers = used.keys().copied().collect();
        for (provider, name) in used {
            self.resident(provider).users.insert(id, name);
        }
        self.modules
            .insert(id, Resident { _code: code, exports, providers, users: BTreeMap::new() });
        Ok(id)
    }

    /// Runs a module's destructors and frees it, so that its names can be defined anew. It is an
    /// error while another module uses one of them.
    pub fn remove(&mut self, module: ModuleId) -> Result<(), Diagnostic> {
        let Some(resident) = self.modules.get(&module) else {
            return Err(Diagnostic::new("the module is not loaded"));
        };
        if let Some(name) = resident.users.values().next() {
            let name = String::from_utf8_lossy(name);
            let message = format!("a later module uses `{name}`; remove that one first");
            return Err(Diagnostic::new(message));
        }
        let resident = self.modules.remove(&module).expect("it was just found");
        for name in &resident.exports {
            self.symbols.remove(name);
        }
        for &provider in &resident.providers {
            self.resident(provider).users.remove(&module);
        }
        Ok(())
    }

    /// The address of a function or a variable that is defined here, and is not `internal` or
    /// `private`. That of a thread-local variable is the calling thread's.
    pub fn address(&self, name: &str) -> Option<*mut c_void> {
        Some(match self.symbols.get(name.as_bytes())?.definition {
            Definition::Address(address) => ptr::with_exposed_provenance_mut(address as usize),
            Definition::ThreadLocal { area, offset } => {
                let area = ptr::with_exposed_provenance(area as usize);
                // SAFETY: a symbol is forgotten when its module is freed, so that one is loaded.
                unsafe { variable_address(&ThreadIndex { area, offset: offset as usize }) }
            }
        })
    }

    /// The [`address`](Self::address) of a function, as a pointer such as
    /// `extern "C" fn(i32) -> i32`.
    ///
    /// # Safety
    ///
    /// `F` must be a pointer to a function of the right type, and is valid only while its module is
    /// loaded. If a panic or an exception may pass through it, its ABI must be `"C-unwind"`.
    pub unsafe fn function<F: Copy>(&self, name: &str) -> Result<F, Diagnostic> {
        const { assert!(size_of::<F>() == size_of::<usize>(), "`F` must be a function pointer") };
        let Some(address) = self.address(name) else {
            return Err(Diagnostic::new(format!("no module defines `{name}`, unless as a local")));
        };
        // SAFETY: the sizes are equal, and the caller vouches for the type.
        Ok(unsafe { mem::transmute_copy(&address) })
    }

    fn resident(&mut self, module: ModuleId) -> &mut Resident {
        self.modules.get_mut(&module).expect("a module stays for as long as another uses it")
    }
}

impl Drop for Jit {
    fn drop(&mut self) {
        // A module uses only earlier ones, and its destructors may call them.
        while self.modules.pop_last().is_some() {}
    }
}

impl fmt::Debug for Jit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Jit").field("modules", &self.modules.keys()).finish_non_exhaustive()
    }
}

/// What a new module takes from the process.
struct Imports<'a> {
    jit: &'a Jit,
    /// Each module that it uses, with the name of one symbol.
    used: BTreeMap<ModuleId, Box<[u8]>>,
    thread_areas: Vec<Arc<ThreadArea>>,
}

impl Environment for Imports<'_> {
    fn is_taken(&self, name: &[u8]) -> bool {
        self.jit.symbols.contains_key(name)
    }

    fn import(&mut self, name: &[u8]) -> Option<Definition> {
        let symbol = self.jit.symbols.get(name)?;
        if let Some(owner) = symbol.owner {
            self.used.entry(owner).or_insert_with(|| name.into());
        }
        Some(symbol.definition)
    }

    fn import_from_library(&mut self, name: &[u8], is_thread_local: bool) -> Option<Definition> {
        if name == b"__tls_get_addr" {
            return Some(Definition::Address(variable_address as *const () as u64));
        }
        let name = CString::new(name).ok()?;
        let address = libraries::find(&name)?;
        if !is_thread_local {
            return Some(Definition::Address(address as u64));
        }
        let variable = Arc::new(ThreadArea::Library(name));
        let area = Arc::as_ptr(&variable).expose_provenance() as u64;
        self.thread_areas.push(variable);
        Some(Definition::ThreadLocal { area, offset: 0 })
    }
}

//! Chooses what each symbol of each object stands for.
//!
//! | a name is looked for | in |
//! |---|---|
//! | 1 | the strong definitions of these objects, which must be new |
//! | 2 | what is loaded already, or was defined by the user |
//! | 3 | the weak definitions of these objects |
//! | 4 | the names that a linker and the C library's start files provide |
//! | 5 | shared libraries |

use object::elf;
use rustc_hash::FxHashMap;

use crate::input::{Home, Input, Result, Symbol, shown};
use crate::layout::Layout;
use crate::table::{Entry, Referent, Table};

/// Where a symbol is in the running process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Definition {
    /// A function or a variable.
    Address(u64),
    /// A variable of which each thread has its own copy.
    ThreadLocal {
        /// What `__tls_get_addr` knows its block by.
        area: u64,
        /// Where in that block it is.
        offset: u64,
    },
}

/// What the process has before an image is added to it.
pub trait Environment {
    /// Whether the user or an earlier image has defined the name.
    fn is_taken(&self, name: &[u8]) -> bool;

    /// That definition, which the new image is going to use.
    fn import(&mut self, name: &[u8]) -> Option<Definition>;

    /// The definition in a shared library.
    fn import_from_library(&mut self, name: &[u8], is_thread_local: bool) -> Option<Definition>;
}

/// The functions that the C library leaves to each program or library, since they pass its
/// `__dso_handle` on. Each has the function that takes the handle, and which argument that is.
const FORWARDED: [(&[u8], &[u8], usize); 3] = [
    (b"atexit", b"__cxa_atexit", 2),
    (b"at_quick_exit", b"__cxa_at_quick_exit", 1),
    (b"pthread_atfork", b"__register_atfork", 3),
];

/// A definition that later images may use.
pub(crate) struct Export<'a> {
    pub(crate) name: &'a [u8],
    pub(crate) referent: Referent,
    pub(crate) is_thread_local: bool,
}

pub(crate) struct Symbols<'a> {
    /// For each symbol of each object. One in a section that is not loaded has none.
    pub(crate) referents: Vec<Vec<Option<Referent>>>,
    pub(crate) exports: Vec<Export<'a>>,
}

pub(crate) struct Resolver<'a, 'b> {
    pub(crate) layout: &'b Layout<'a>,
    pub(crate) table: &'b mut Table,
    pub(crate) environment: &'b mut dyn Environment,
}

impl<'a> Resolver<'a, '_> {
    pub(crate) fn resolve(&mut self, inputs: &[Input<'a>]) -> Result<Symbols<'a>> {
        let mut globals = FxHashMap::default();
        let mut exports = Vec::new();
        for (name, (object, symbol)) in best_definitions(inputs)? {
            let is_taken = self.environment.is_taken(name);
            if is_taken && !symbol.is_weak {
                return Err(format!("{} is already defined", shown(name)));
            }
            // As in a shared library, a hidden copy serves its own image.
            let referent = if is_taken && !symbol.is_hidden {
                self.environment.import(name).map(outside)
            } else {
                self.own_definition(object, symbol)
            };
            let Some(referent) = referent else { continue };
            globals.insert(name, referent);
            if !is_taken {
                let is_thread_local = symbol.kind == elf::STT_TLS;
                exports.push(Export { name, referent, is_thread_local });
            }
        }

        let mut referents = Vec::new();
        let mut missing = Vec::new();
        for (object, input) in inputs.iter().enumerate() {
            let mut own = Vec::new();
            for symbol in &input.symbols {
                let referent = if symbol.is_local {
                    self.own_definition(object, symbol)
                } else {
                    globals.get(symbol.name).copied().or_else(|| self.import(symbol))
                };
                if referent.is_none() && symbol.home == Home::Undefined {
                    missing.push(symbol.name);
                }
                own.push(referent);
            }
            referents.push(own);
        }
        if !missing.is_empty() {
            return Err(describe_missing(missing));
        }
        Ok(Symbols { referents, exports })
    }

    fn own_definition(&mut self, object: usize, symbol: &Symbol) -> Option<Referent> {
        let offset = match symbol.home {
            Home::Undefined => return None,
            Home::Absolute => return Some(Referent::Outside(symbol.value)),
            Home::Common => self.layout.commons[symbol.name],
            Home::Section(index) => self.layout.offsets[object][index]?.wrapping_add(symbol.value),
        };
        if symbol.kind == elf::STT_GNU_IFUNC {
            let stub = self.table.add(Entry::IndirectStub { resolver: offset });
            return Some(Referent::Inside(stub));
        }
        Some(Referent::Inside(offset))
    }

    fn import(&mut self, symbol: &Symbol) -> Option<Referent> {
        let name = symbol.name;
        if let Some(definition) = self.environment.import(name) {
            return Some(outside(definition));
        }
        if let Some(offset) = self.provided(name) {
            return Some(Referent::Inside(offset));
        }
        match self.environment.import_from_library(name, symbol.kind == elf::STT_TLS) {
            Some(definition) => Some(outside(definition)),
            None if symbol.is_weak => Some(Referent::Outside(0)),
            None => None,
        }
    }

    /// The offset of a symbol that a static link would bring.
    fn provided(&mut self, name: &[u8]) -> Option<u64> {
        if let Some(section) = name.strip_prefix(b"__start_") {
            return Some(self.layout.extent(section)?.start);
        }
        if let Some(section) = name.strip_prefix(b"__stop_") {
            return Some(self.layout.extent(section)?.end);
        }
        match name {
            b"__dso_handle" => return Some(0),
            b"_GLOBAL_OFFSET_TABLE_" => return Some(self.table.start),
            _ => {}
        }
        let &(_, callee, argument) = FORWARDED.iter().find(|forwarded| forwarded.0 == name)?;
        let Definition::Address(address) = self.environment.import_from_library(callee, false)?
        else {
            return None;
        };
        let stub = self.table.add(Entry::Stub(address));
        Some(self.table.add(Entry::Forwarder { stub, argument }))
    }
}

/// For each name its strong definition, or else its first weak one, with the number of the object.
fn best_definitions<'a, 'b>(
    inputs: &'b [Input<'a>],
) -> Result<FxHashMap<&'a [u8], (usize, &'b Symbol<'a>)>> {
    let mut best = FxHashMap::<&[u8], (usize, &Symbol)>::default();
    for (object, input) in inputs.iter().enumerate() {
        for symbol in &input.symbols {
            if symbol.is_local || symbol.home == Home::Undefined {
                continue;
            }
            match best.get(symbol.name) {
                Some(_) if symbol.is_weak => {}
                Some((_, earlier)) if !earlier.is_weak => {
                    return Err(format!("{} is defined twice", shown(symbol.name)));
                }
                _ => _ = best.insert(symbol.name, (object, symbol)),
            }
        }
    }
    Ok(best)
}

fn outside(definition: Definition) -> Referent {
    match definition {
        Definition::Address(address) => Referent::Outside(address),
        Definition::ThreadLocal { area, offset } => Referent::OutsideThreadLocal { area, offset },
    }
}

fn describe_missing(mut names: Vec<&[u8]>) -> String {
    const MOST_SHOWN: usize = 10;
    names.sort_unstable();
    names.dedup();
    let listed: Vec<_> = names.iter().take(MOST_SHOWN).map(|name| shown(name)).collect();
    let others = match names.len() - listed.len() {
        0 => String::new(),
        count => format!(" and {count} more"),
    };
    format!("no module or library defines {}{others}", listed.join(", "))
}

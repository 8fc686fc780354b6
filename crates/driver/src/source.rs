//! Finds the line of source that an instruction came from, for remarks and `seldag view`.

use std::fs;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use seldag_ir::{Global, Module, Node, NodeKind};

/// Inlined calls are followed no further up than this, since metadata may have a cycle.
const MAX_INLINING_DEPTH: usize = 200;

/// A place that debug information names.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SourcePlace {
    /// The file, as the front end was given it.
    pub name: String,
    /// The same, from the folder that the front end ran in.
    pub path: PathBuf,
    /// From one.
    pub line: usize,
    /// From one, or zero if it is not known.
    pub column: usize,
}

impl SourcePlace {
    /// That of a `DILocation`, unless it has no line.
    pub fn of_location(module: &Module, location: Node) -> Option<Self> {
        let location = module.node(location).ok()?;
        let file = module.node(location.node("scope")?).ok()?.node("file")?;
        Self::new(module, file, location.number("line"), location.number("column"))
    }

    /// The same, and then that of each inlined call that it lies within.
    pub fn with_callers(module: &Module, location: Node) -> Vec<Self> {
        let caller = |&location: &Node| module.node(location).ok()?.node("inlinedAt");
        let chain = std::iter::successors(Some(location), caller).take(MAX_INLINING_DEPTH);
        chain.filter_map(|location| Self::of_location(module, location)).collect()
    }

    /// Where a function is declared.
    pub fn of_function(module: &Module, function: Global) -> Option<Self> {
        let subprogram = module.node(*module.debug_nodes(function).ok()?.first()?).ok()?;
        let file = subprogram.node("file").filter(|_| subprogram.kind == NodeKind::Subprogram)?;
        Self::new(module, file, subprogram.number("line"), 0)
    }

    fn new(module: &Module, file: Node, line: u64, column: u64) -> Option<Self> {
        let file = module.node(file).ok().filter(|_| line > 0)?;
        let name = String::from_utf8_lossy(file.string("filename")).into_owned();
        let path = Path::new(&*String::from_utf8_lossy(file.string("directory"))).join(&name);
        Some(Self { name, path, line: line as usize, column: column as usize })
    }
}

/// The sources that have been asked for. Each is read once.
#[derive(Default)]
pub struct SourceFiles(FxHashMap<PathBuf, Vec<String>>);

impl SourceFiles {
    /// The line of this number, unless the file cannot be read or is shorter.
    pub fn line(&mut self, path: &Path, number: usize) -> Option<&str> {
        let lines = self.0.entry(path.into()).or_insert_with(|| {
            // Reading a pipe or a terminal might never end.
            let bytes =
                if path.is_file() { fs::read(path).unwrap_or_default() } else { Vec::new() };
            String::from_utf8_lossy(&bytes).lines().map(Into::into).collect()
        });
        lines.get(number.checked_sub(1)?).map(String::as_str)
    }
}

//! `split-debuginfo`: keeps most debug information out of the objects, and so out of the link.
//!
//! As with rustc's own back end, each module has a `.dwo` file, and an rlib has its crate's as
//! members. With `unpacked` they also stay in a folder beside the crate, where its objects name
//! them. With `packed`, each link joins all of them into one `.dwp` file beside its output.

use std::env;
use std::ffi::OsString;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use typed_arena::Arena;

use crate::rustc_arguments::RustcArguments;
use crate::system::{self, Context};

const NAMED_FOLDER: &str = "SELDAG_CARGO_DWO_FOLDER";
const IS_PACKED: &str = "SELDAG_CARGO_DWO_PACKED";

#[derive(Clone)]
pub struct Split {
    is_packed: bool,
    /// Where the objects say that their files are.
    named_folder: PathBuf,
    /// Where the files are until the crate is built, so that a failure leaves the old ones.
    staged_folder: PathBuf,
}

impl Split {
    /// Nothing, unless the crate has debug information and wants it split.
    pub fn requested(call: &RustcArguments, scratch: &Path) -> Option<Self> {
        let is_packed = match call.codegen("split-debuginfo")? {
            "packed" => true,
            "unpacked" => false,
            _ => return None,
        };
        if !call.has_debug_info() {
            return None;
        }
        let named_folder = call.remapped(&call.dwo_folder());
        Some(Self { is_packed, named_folder, staged_folder: scratch.join("dwo") })
    }

    /// Tells the linker step of `rustc` what is wanted.
    pub fn pass_on(split: Option<&Self>, rustc: &mut Command) {
        rustc.env_remove(NAMED_FOLDER).env_remove(IS_PACKED);
        let Some(split) = split else { return };
        rustc.env(NAMED_FOLDER, &split.named_folder);
        if split.is_packed {
            rustc.env(IS_PACKED, "1");
        }
    }

    /// What [`pass_on`](Self::pass_on) has told this process.
    pub fn inherited(scratch: &Path) -> Option<Self> {
        Some(Self {
            is_packed: env::var_os(IS_PACKED).is_some(),
            named_folder: env::var_os(NAMED_FOLDER)?.into(),
            staged_folder: scratch.join("dwo"),
        })
    }

    /// The file of `module`. It is named after the content, since the name is in the cached object,
    /// and rustc's own names change from one incremental build to the next.
    pub fn file_of(&self, module: &[u8]) -> io::Result<DwoFile> {
        system::create_folder(&self.staged_folder)?;
        let name = format!("{}.dwo", &blake3::hash(module).to_hex()[..32]);
        let named = self.named_folder.join(&name);
        Ok(DwoFile { named, staged: self.staged_folder.join(&name), name })
    }

    /// Puts this build's files in the place of the last one's, if a debugger will need them.
    pub fn install(&self, call: &RustcArguments) -> io::Result<()> {
        let folder = call.dwo_folder();
        system::remove_folder(&folder)?;
        // No link of ours packs the files of a static library.
        let is_needed = !self.is_packed || call.staticlib().is_some();
        if !is_needed || !self.staged_folder.exists() {
            return Ok(());
        }
        fs::rename(&self.staged_folder, &folder).context("create", &folder)
    }

    /// Writes the package of a link that had these arguments, if one is wanted.
    pub fn pack(&self, arguments: &[OsString]) -> io::Result<()> {
        let output = arguments.windows(2).find(|pair| pair[0] == "-o");
        let Some([_, output]) = output.filter(|_| self.is_packed) else { return Ok(()) };
        let mut inputs = Vec::new();
        if self.staged_folder.exists() {
            for entry in fs::read_dir(&self.staged_folder).context("read", &self.staged_folder)? {
                inputs.push(entry?.path());
            }
        }
        let is_rlib = |path: &PathBuf| path.extension().is_some_and(|it| it == "rlib");
        inputs.extend(arguments.iter().map(PathBuf::from).filter(is_rlib));
        inputs.sort();
        inputs.dedup();
        write_package(&inputs, &Path::new(output).with_added_extension("dwp"))
    }
}

/// The debug information that is split off one module.
pub struct DwoFile {
    pub name: String,
    /// The path that the object gives.
    pub named: PathBuf,
    pub staged: PathBuf,
}

fn write_package(inputs: &[PathBuf], path: &Path) -> io::Result<()> {
    let memory = PackageMemory::default();
    let mut package = thorin::DwarfPackage::new(&memory);
    for input in inputs {
        package.add_input_object(input).context("pack", input)?;
    }
    let bytes = package.finish().context("write", path)?.write().context("write", path)?;
    let staged = path.with_added_extension("new");
    system::write(&staged, bytes)?;
    fs::rename(staged, path).context("write", path)
}

/// Holds what `thorin` reads, until the package is written.
#[derive(Default)]
struct PackageMemory<Relocations> {
    bytes: Arena<Vec<u8>>,
    relocations: Arena<Relocations>,
}

impl<Relocations> thorin::Session<Relocations> for PackageMemory<Relocations> {
    fn alloc_data(&self, data: Vec<u8>) -> &[u8] {
        self.bytes.alloc(data)
    }

    fn alloc_relocation(&self, data: Relocations) -> &Relocations {
        self.relocations.alloc(data)
    }

    fn read_input(&self, path: &Path) -> io::Result<&[u8]> {
        Ok(self.bytes.alloc(fs::read(path)?))
    }
}

//! One compiled function. It refers to nothing by position, so any thread can make it.

use seldag_base::Align;

use crate::assembler::assembled::Assembled;
use crate::binary::Binary;
use crate::data::Data;
use crate::dwarf::code_map::CodeMap;
use crate::ids::Label;
use crate::stack_map::records::StackMap;

/// The code of a function, with the data that belongs to it.
#[derive(Clone, Debug)]
pub struct Chunk {
    /// Its instructions.
    pub code: Code,
    /// What the code needs or prefers.
    pub align: Align,
    /// Its jump tables and constant pool.
    pub data: Vec<LocalData>,
    /// What its inline assembly puts elsewhere.
    pub assembled: Assembled,
    /// For its debug information, if it has any.
    pub map: Option<CodeMap>,
    /// Where its live values are, if it asks for that.
    pub stack_map: Option<StackMap>,
    /// Given if a tracer may overwrite its entry.
    pub patch_site: Option<PatchSite>,
}

impl Chunk {
    /// Assembly text that has no data of its own.
    pub fn text(text: Vec<u8>, align: Align) -> Self {
        Self::new(Code::Text(text), align)
    }

    /// Code that has no data of its own.
    pub fn new(code: Code, align: Align) -> Self {
        Self {
            code,
            align,
            data: Vec::new(),
            assembled: Assembled::default(),
            map: None,
            stack_map: None,
            patch_site: None,
        }
    }
}

/// The no-ops around the entry of a function.
#[derive(Clone, Debug)]
pub struct PatchSite {
    /// The start of the code, which has the no-ops after the entry.
    pub entry: Label,
    /// One no-op.
    pub nop: Vec<u8>,
    /// How many more go before the entry.
    pub nops_before: u32,
}

/// Instructions, in the form that the output needs.
#[derive(Clone, Debug)]
pub enum Code {
    /// For [`Module::write_elf`](crate::Module::write_elf).
    Binary(Binary),
    /// For [`Module::write_assembly`](crate::Module::write_assembly): the lines after the
    /// function's own label.
    Text(Vec<u8>),
}

/// Read-only data that belongs to one function.
#[derive(Clone, Debug)]
pub struct LocalData {
    /// What the code calls it.
    pub label: Label,
    /// What its start needs.
    pub align: Align,
    /// Which section it goes to.
    pub place: DataPlace,
    /// Its contents.
    pub data: Data,
}

/// Which section a function's own data goes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DataPlace {
    /// The read-only data of the function.
    Constants,
    /// Constants of so many bytes that gather with the module's small data.
    SmallConstants(u32),
    /// What its personality routine reads.
    ExceptionTable,
    /// `.eh_frame`.
    UnwindFrames,
    /// What a common entry of `.eh_frame` points to. It stays when the linker drops the function's
    /// comdat group.
    UnwindPointers,
    /// `.debug_frame`.
    DebugFrames,
}

//! All that the debug information needs to know about a compiled function.

use std::ops::Range;

use seldag_base::IndexVec;
use seldag_ir::Node;
use seldag_object::dwarf::Bytecode;
use seldag_object::{GlobalSymbol, Label, Symbol};

use super::piece::LocationPiece;

seldag_base::index! {
    /// A scope of one function. It comes after its parent.
    pub struct ScopeId = "scope";
}

pub(super) const OUTERMOST: ScopeId = ScopeId::new(0);

/// What the debug information says of one compiled function.
pub struct FunctionInfo {
    pub(super) symbol: GlobalSymbol,
    pub(super) unit: Node,
    /// A DWARF register.
    pub(super) frame_base: u8,
    /// The first is at the start of the code.
    pub(super) rows: Vec<LineRow>,
    pub(super) end: CodePosition,
    pub(super) scopes: IndexVec<ScopeId, DebugScope>,
}

/// A place in the code.
#[derive(Clone, Copy)]
pub(super) struct CodePosition {
    pub(super) label: Label,
    /// How many bytes after the label it lies.
    pub(super) addend: u32,
    /// From the start of the function. In text, only the assembler knows.
    pub(super) offset: Option<u32>,
    /// The linker may change the distance to a place for which this differs.
    pub(super) stretch: u32,
}

impl CodePosition {
    /// The place within the instruction that starts here.
    pub(super) fn one_byte_later(self) -> Self {
        Self { addend: self.addend + 1, offset: self.offset.map(|offset| offset + 1), ..self }
    }

    /// How far `later` lies after it at most, if the code is encoded.
    pub(super) fn max_distance(self, later: Self) -> Option<u32> {
        Some(later.offset?.saturating_sub(self.offset?))
    }

    /// How far `later` lies after it, if neither an assembler nor the linker has a say.
    pub(super) fn distance(self, later: Self) -> Option<u32> {
        self.max_distance(later).filter(|_| self.stretch == later.stretch)
    }
}

#[derive(Clone, Copy)]
pub(super) struct LineRow {
    pub(super) point: CodePosition,
    pub(super) source: SourcePosition,
    pub(super) ends_prologue: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct SourcePosition {
    pub(super) file: Option<Node>,
    pub(super) line: u32,
    pub(super) column: u32,
    pub(super) discriminator: u32,
    pub(super) scope: ScopeId,
}

/// The function, or one copy of a block or of an inlined function in it.
pub(super) struct DebugScope {
    /// A subprogram or a lexical block.
    pub(super) node: Node,
    pub(super) parent: ScopeId,
    /// The location of the call, if this is an inlined function.
    pub(super) call: Option<Node>,
    /// Whether this is, or lies in, an inlined function.
    pub(super) is_inlined: bool,
    /// Of rows. A scope that the optimiser has emptied has none.
    pub(super) ranges: Vec<Range<usize>>,
    /// Parameters first, in their order.
    pub(super) variables: Vec<DebugVariable>,
    pub(super) depth: usize,
}

pub(super) struct DebugVariable {
    pub(super) node: Node,
    pub(super) placement: Placement,
    /// Among the parameters. A local has the greatest.
    pub(super) position: u64,
}

/// Where a local variable is.
pub(super) enum Placement {
    /// In memory that it never leaves. Without pieces it is nowhere.
    Pieces(Vec<LocationPiece>),
    /// It has this value throughout its scope.
    Constant(u128),
    /// It has this location throughout its scope.
    Everywhere(Bytecode),
    /// In the order of the code.
    List(Vec<LocatedRange>),
}

/// A variable's location in a part of the code.
pub(super) struct LocatedRange {
    pub(super) start: CodePosition,
    pub(super) end: CodePosition,
    pub(super) code: Bytecode,
}

impl FunctionInfo {
    /// Where a row starts, or the end of the code.
    pub(super) fn point(&self, row: usize) -> CodePosition {
        self.rows.get(row).map_or(self.end, |row| row.point)
    }

    pub(super) fn symbol_at(&self, point: CodePosition) -> Symbol {
        Symbol::LabelIn { function: self.symbol, label: point.label }
    }
}

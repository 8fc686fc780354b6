//! The instruction table: one [`TableRow`] for each line of `instructions.txt`, made by the build
//! script.
//!
//! An instruction's operands follow these rules:
//!
//! - Its definitions come first, in the order of its syntax, and then its uses.
//! - A register that is read and written (`Rx`) is in both lists, tied.
//! - A predicated definition takes the old value as one more, last, tied use.
//! - Immediates are in natural units, such as bytes. The extendable one takes any 32-bit value,
//!   signed or unsigned, or an address.
//! - Calls and returns add register operands of their own, which have no field.
//!
//! The rows hold ranges in shared arrays where slices would be natural. The loader must relocate
//! each pointer in a static, and for thousands of rows that would slow every start of the compiler.

use std::ops::Range;

use seldag_machine::{Description, Opcode, Properties, Tables, Units};

use crate::isa::field::{FIELDS, FieldSource, OperandField};
use crate::isa::format::Format;
use crate::isa::kind::{Company, OpKind, VectorUnits};
use crate::isa::registers::*;
use crate::isa::subtarget::{Features, Subtarget};
use crate::isa::{op, relocation};

// `ROWS`, `TEXT`, `COMPACT_FORMS`, `DESCRIPTIONS` and `DESCRIPTION_OF_ROW`.
include!(concat!(env!("OUT_DIR"), "/table.rs"));

/// The registers and instructions as the shared passes see them, with vectors of 128 bytes.
pub static TABLES: Tables = Tables::shared(REGISTER_FILE, &DESCRIPTIONS, &DESCRIPTION_OF_ROW, name);
/// The same, with vectors of 64 bytes.
pub(crate) static TABLES_FOR_64_BYTES: Tables =
    Tables::shared(REGISTER_FILE_FOR_64_BYTES, &DESCRIPTIONS, &DESCRIPTION_OF_ROW, name);

/// The field that an extender widens to 32 bits.
#[derive(Clone, Copy, Debug)]
pub struct Extendable {
    /// Its position among the fields.
    pub field: u8,
    /// The relocation for the low six bits of an address there.
    pub relocation: u8,
}

/// When a predicated instruction acts. The predicate is its first use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Guard {
    /// The value that the predicate must have.
    pub sense: bool,
    /// The predicate is the one made in the same packet.
    pub is_new: bool,
}

/// What Hexagon's own passes know about an opcode.
#[derive(Debug)]
pub struct TableRow {
    /// A range in `TEXT`.
    name: Range<u32>,
    /// A range in `TEXT`.
    template: Range<u32>,
    /// A bit for each letter of the alphabet that any spelling of it has.
    pub letters: u32,
    /// The encoding, with every field zero.
    pub word: u32,
    /// A range in `FIELDS`.
    fields: Range<u16>,
    /// What it does, as far as packets care.
    pub kind: OpKind,
    /// What may share its packet.
    pub company: Company,
    /// Only assembly text uses it.
    pub is_by_hand: bool,
    /// A bit for each slot that can run it: on v60, on later cores, and on tiny ones.
    slots_by_core: [u8; 3],
    /// Assemblers give it slot 3 where they can.
    pub prefers_slot_3: bool,
    /// The first version of the core that has it, or of HVX if it needs that.
    pub version: u8,
    /// The features without which it does not exist.
    pub needs: Features,
    /// The units before some version, the units from that version on, and that version.
    vector_units: (VectorUnits, VectorUnits, u8),
    /// It is a jump, a call or a return.
    pub is_branch: bool,
    /// It has an address of the form `base + offset`.
    pub has_offset: bool,
    /// A `vmemu`, which keeps slot 1 busy as well as its own.
    pub is_unaligned: bool,
    /// There is an intrinsic `llvm.hexagon.NAME` for it.
    pub is_intrinsic: bool,
    /// Its predicate result comes too late for a `.new` use.
    pub is_late: bool,
    /// It may set sticky flags in `usr`. Their order does not matter, so they are not among its
    /// definitions.
    pub sets_status: bool,
    /// The field that an extender may lengthen.
    pub extendable: Option<Extendable>,
    /// The predicate that it acts under.
    pub condition: Option<Guard>,
    /// The forms that act only if a predicate is false, and only if it is true. Their immediates
    /// may be narrower.
    pub predicated: [Option<Opcode>; 2],
    /// The form with the other sense.
    pub opposite: Option<Opcode>,
    /// The form that reads its predicate from the same packet.
    pub dot_new: Option<Opcode>,
    /// The store that reads its value from the same packet.
    pub new_value: Option<Opcode>,
    /// The vector load whose result the same packet may read.
    pub current: Option<Opcode>,
    /// The vector instruction that adds its result to a first operand, wrapping.
    pub accumulating: Option<Opcode>,
    /// The branch with the hint that it is taken.
    pub taken: Option<Opcode>,
    /// A range in `COMPACT_FORMS`.
    compact_forms: Range<u16>,
    /// For a compound, its second instruction.
    pub jump: Option<Opcode>,
}

impl TableRow {
    /// Qualcomm's name for it, such as `A2_add`.
    pub fn name(&self) -> &'static str {
        text(&self.name)
    }

    /// The syntax, with `%` for each field that is not fixed.
    pub fn template(&self) -> &'static str {
        text(&self.template)
    }

    /// Its operand fields, in the order of the syntax.
    pub fn fields(&self) -> &'static [OperandField] {
        &FIELDS[self.fields.start.into()..self.fields.end.into()]
    }

    /// The sub-instructions and compounds that can stand for it, given the right operands.
    pub fn compact_forms(&self) -> &'static [Opcode] {
        &COMPACT_FORMS[self.compact_forms.start.into()..self.compact_forms.end.into()]
    }

    /// A bit for each slot that can run it.
    pub fn slots(&self, subtarget: Subtarget) -> u8 {
        let [on_v60, on_later_cores, on_tiny_cores] = self.slots_by_core;
        if subtarget.has(Features::TINY_CORE) {
            on_tiny_cores
        } else if subtarget.version > 60 {
            on_later_cores
        } else {
            on_v60
        }
    }

    /// Whether the subtarget has it.
    pub fn is_available(&self, subtarget: Subtarget) -> bool {
        let version = if self.is_vector() { subtarget.vector_version() } else { subtarget.version };
        self.version <= version && subtarget.has(self.needs)
    }

    /// The processor and features that it needs, with `more` added, in the words of the command
    /// line.
    pub fn requirement(&self, more: Features) -> String {
        let mut attributes = Vec::new();
        if self.is_vector() {
            attributes.push(format!("+hvxv{}", self.version));
        }
        // `+hvxvNN` implies `+hvx`.
        for name in ((self.needs | more) - Features::HVX).names() {
            attributes.push(format!("+{name}"));
        }
        let processor = format!("hexagonv{} or later", self.version);
        if attributes.is_empty() {
            return processor;
        }
        format!("{processor} with -mattr={}", attributes.join(","))
    }

    /// Whether it belongs to HVX.
    pub fn is_vector(&self) -> bool {
        self.needs.contains(Features::HVX)
    }

    /// The HVX units that it takes on `subtarget`.
    pub fn vector_units(&self, subtarget: Subtarget) -> VectorUnits {
        let (old, new, since) = self.vector_units;
        if subtarget.version < since { old } else { new }
    }

    /// How far right an immediate is shifted in assembly text, which counts the offset of a vector
    /// in vectors.
    pub fn text_shift(&self, field: &OperandField) -> u8 {
        match field.format {
            Format::Signed { scale } if self.is_vector() => scale,
            _ => 0,
        }
    }

    /// The field of the use at `position`.
    pub fn use_field(&self, position: usize) -> Option<&'static OperandField> {
        self.fields().iter().find(|field| field.source == FieldSource::Use(position as u8))
    }

    /// Whether an extender may lengthen the field at `position`.
    pub fn extends_field(&self, position: usize) -> bool {
        self.extendable.is_some_and(|extendable| usize::from(extendable.field) == position)
    }

    /// The field that an extender may lengthen.
    pub fn extendable_field(&self) -> Option<&'static OperandField> {
        self.extendable.map(|extendable| &self.fields()[usize::from(extendable.field)])
    }
}

fn text(range: &Range<u32>) -> &'static str {
    &TEXT[range.start as usize..range.end as usize]
}

fn name(opcode: Opcode) -> &'static str {
    row(opcode).name()
}

/// The row of an opcode that is not generic.
pub fn row(opcode: Opcode) -> &'static TableRow {
    opcode.row().and_then(|row| ROWS.get(row)).expect("only target opcodes have rows")
}

/// The opcode that Qualcomm calls `name`.
pub fn named(name: &str) -> Option<Opcode> {
    // The rows are sorted by name.
    ROWS.binary_search_by_key(&name, |row| row.name()).ok().map(Opcode::target)
}

/// The format of each use that the syntax spells, in order.
pub fn use_formats(opcode: Opcode) -> Vec<Format> {
    let fields = row(opcode).fields();
    let ties = TABLES.describe(opcode).ties;
    let format_of = |position: u8| {
        // A tied use shares the field of its definition.
        let source = match ties.iter().find(|&&(_, tied)| tied == position) {
            Some(&(definition, _)) => FieldSource::Update(definition),
            None => FieldSource::Use(position),
        };
        fields.iter().find(|field| field.source == source).map(|field| field.format)
    };
    (0..).map_while(format_of).collect()
}

/// Every opcode of the table.
pub fn opcodes() -> impl Iterator<Item = Opcode> {
    (0..ROWS.len()).map(Opcode::target)
}

/// The 32 bits that an immediate operand of `opcode` stands for, be it given signed or unsigned.
pub fn immediate_bits(opcode: Opcode, value: i64) -> Option<i32> {
    // `A2_tfrpi` sign-extends its immediate to 64 bits, so for it 0xffff_ffff is not -1.
    let greatest: i64 = if opcode == op::A2_tfrpi { i32::MAX.into() } else { u32::MAX.into() };
    (i32::MIN.into()..=greatest).contains(&value).then_some(value as i32)
}

/// Whether the use at `position` holds `value` with no extender.
#[inline]
pub fn fits(opcode: Opcode, position: usize, value: i64) -> bool {
    match (row(opcode).use_field(position), immediate_bits(opcode, value)) {
        (Some(field), Some(bits)) => field.fits(bits),
        _ => false,
    }
}

/// Whether the use at `position` takes any 32-bit value or address, at the price of an extender.
pub fn is_extendable(opcode: Opcode, position: usize) -> bool {
    row(opcode)
        .extendable_field()
        .is_some_and(|field| field.source == FieldSource::Use(position as u8))
}

/// The form of `opcode` that acts only if its predicate equals `sense`.
pub fn predicated(opcode: Opcode, sense: bool) -> Option<Opcode> {
    ROWS[opcode.row()?].predicated[usize::from(sense)]
}

/// The form of a conditional `opcode` with the other sense.
pub fn opposite(opcode: Opcode) -> Option<Opcode> {
    ROWS[opcode.row()?].opposite
}

//! The opcodes that the build script makes of `instructions.txt`, and the ways from one to its
//! relatives. Each takes constant time.
//!
//! Selection names one opcode and derives the rest: `sized(ADD32_RR, 64)` is `ADD64_RR`, whose
//! `immediate_form` is `ADD64_RI`, whose `store_form` is `ADD64_MI`.

use seldag_machine::Opcode;

use crate::isa::row::{Field, Form, Kind, Place, Row, Span, Traits};

/// A constant for each opcode. Most are only reached through a relative, or by the assembler.
#[allow(dead_code)]
pub mod op {
    use seldag_machine::Opcode;

    include!(concat!(env!("OUT_DIR"), "/opcodes.rs"));
}

include!(concat!(env!("OUT_DIR"), "/rows.rs"));

fn text(Span(start, length): Span) -> &'static str {
    &TEXT[start as usize..][..length.into()]
}

/// The name of one of the target's opcodes.
pub fn name(opcode: Opcode) -> &'static str {
    opcode.row().map_or("", |row| text(NAMES[row]))
}

/// The row of a real instruction. Generic opcodes and pseudo-instructions have none.
pub fn row(opcode: Opcode) -> Option<&'static Row> {
    ROWS.get(opcode.row()?)
}

/// The opcodes of all real instructions.
pub fn opcodes() -> impl Iterator<Item = Opcode> {
    (0..ROWS.len()).map(Opcode::target)
}

impl Row {
    /// Its operands, in Intel's order.
    pub fn fields(&self) -> &'static [Field] {
        FORMS[usize::from(self.form)].fields()
    }

    pub fn mnemonic(&self, is_intel: bool) -> &'static str {
        text(if is_intel { self.intel } else { self.att })
    }
}

/// The rows that have this mnemonic, in the order of the table.
pub fn with_mnemonic(mnemonic: &str, is_intel: bool) -> impl Iterator<Item = &'static Row> {
    let sorted: &[u16] = if is_intel { &INTEL } else { &ATT };
    let row = |&number: &u16| &ROWS[usize::from(number)];
    let first = sorted.partition_point(|number| row(number).mnemonic(is_intel) < mnemonic);
    sorted[first..].iter().map(row).take_while(move |row| row.mnemonic(is_intel) == mnemonic)
}

fn relative(number: u16) -> Option<Opcode> {
    (number != u16::MAX).then(|| Opcode::target(number.into()))
}

/// The same instruction on 8, 16, 32 or 64 bits, or on vectors of 128 or 256, if there is one.
pub fn try_sized(opcode: Opcode, bits: u32) -> Option<Opcode> {
    let found = relative(row(opcode)?.sizes[(bits.trailing_zeros() as usize + 1) % 4])?;
    (u32::from(row(found)?.bytes) * 8 == bits).then_some(found)
}

/// The same instruction at a size that it is known to have.
pub fn sized(opcode: Opcode, bits: u32) -> Opcode {
    try_sized(opcode, bits).unwrap_or_else(|| panic!("{} has no {bits} bits", name(opcode)))
}

/// The same instruction with an immediate in place of its last register, or of `cl`.
pub fn immediate_form(opcode: Opcode) -> Option<Opcode> {
    relative(row(opcode)?.immediate_form)
}

/// The same instruction with a memory operand in place of the use at `position`, which it only
/// reads. All other operands stay as they are.
pub fn load_form(opcode: Opcode, position: usize) -> Option<Opcode> {
    let row = row(opcode)?;
    let mut uses = 0;
    for (field, &form) in row.fields().iter().zip(&row.memory_forms) {
        if uses == position && field.use_count() > 0 {
            return relative(form).filter(|_| !field.is_written);
        }
        uses += field.use_count();
    }
    None
}

/// The same instruction with its result in memory. The memory operand comes first, and replaces
/// the use that was tied to the result, if any.
pub fn store_form(opcode: Opcode) -> Option<Opcode> {
    let row = row(opcode)?;
    relative(row.memory_forms[0]).filter(|_| row.fields()[0].is_written)
}

/// Where the memory operand starts among the uses.
pub fn memory_position(opcode: Opcode) -> Option<usize> {
    let fields = row(opcode)?.fields();
    let index = fields.iter().position(|field| field.is_memory())?;
    Some(fields[..index].iter().map(|field| field.use_count()).sum())
}

/// How many bytes it loads or stores through its memory operand.
pub fn memory_bytes(opcode: Opcode) -> Option<u32> {
    let field = row(opcode)?.fields().iter().find(|field| field.kind == Kind::Memory)?;
    Some(field.bytes.into())
}

/// Whether it faults unless its memory is aligned to its size.
pub fn needs_alignment(opcode: Opcode, has_avx: bool) -> bool {
    row(opcode).is_some_and(|row| {
        let has_vex_form = has_avx && row.has(Traits::EITHER);
        row.has(Traits::ALIGNED) || (row.has(Traits::ALIGNED_IN_SSE) && !has_vex_form)
    })
}

/// Whether it is a real instruction that leaves all status flags alone.
pub fn keeps_flags(opcode: Opcode) -> bool {
    row(opcode).is_some_and(|row| !row.has(Traits::WRITES_FLAGS))
}

pub fn reads_flags(opcode: Opcode) -> bool {
    row(opcode).is_some_and(|row| row.has(Traits::READS_FLAGS))
}

//! Turns one operation into bytes and relocations, in the shortest of its forms.
//!
//! An instruction is: legacy prefixes, then REX and the escape bytes or else VEX, the opcode,
//! ModRM with SIB and a displacement, and immediates.

use seldag_object::{Address, Binary, Modifier, Relocation};

use super::operation::{Addressing, HIGH_BYTE, Number, Operation, SEGMENTS, Suffix, Value};
use crate::isa::relocation::*;
use crate::isa::row::{Field, Kind, Place, Row, Traits};

pub const NOP_BYTE: u8 = 0x90;
pub const LOCK: u8 = 0xf0;
pub const REP: u8 = 0xf3;
pub const OPERAND_SIZE: u8 = 0x66;
const ADDRESS_SIZE: u8 = 0x67;
const REX: u8 = 0x40;
const REX_W: u8 = 8;
const REX_R: u8 = 4;
const REX_X: u8 = 2;
const REX_B: u8 = 1;

/// The one opcode for the other direction that has a prefix of its own.
const MOVQ_STORE: u8 = 0xd6;

/// In r/m it asks for a SIB byte, and as the index there it stands for none.
const SIB: u8 = 4;
/// With a mode of zero, it stands for `rip` in r/m, and for no base in SIB.
const NO_BASE: u8 = 5;

/// The no-ops that Intel and AMD recommend, by length.
const NOPS: [&[u8]; 10] = [
    &[NOP_BYTE],
    &[0x66, 0x90],
    &[0x0f, 0x1f, 0x00],
    &[0x0f, 0x1f, 0x40, 0x00],
    &[0x0f, 0x1f, 0x44, 0x00, 0x00],
    &[0x66, 0x0f, 0x1f, 0x44, 0x00, 0x00],
    &[0x0f, 0x1f, 0x80, 0x00, 0x00, 0x00, 0x00],
    &[0x0f, 0x1f, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00],
    &[0x66, 0x0f, 0x1f, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00],
    &[0x66, 0x2e, 0x0f, 0x1f, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00],
];

/// Appends `size` bytes of the longest no-ops.
pub fn pad_code(bytes: &mut Vec<u8>, mut size: usize) {
    while size > 0 {
        let nop = NOPS[size.min(NOPS.len()) - 1];
        bytes.extend_from_slice(nop);
        size -= nop.len();
    }
}

/// An operation's operands, sorted by where they are encoded.
struct Parts<'a> {
    row: &'static Row,
    prefix: u8,
    opcode: u8,
    /// To add to the last byte of the opcode.
    in_opcode: u8,
    reg: u8,
    rm: Option<Value<'a>>,
    vvvv: u8,
    /// The low bits of REX, and `REX` itself if a byte register needs it.
    rex: u8,
    has_high_byte: bool,
    immediate: Number<'a>,
    /// Zero if there is none.
    immediate_bytes: u8,
    is_branch: bool,
}

/// Appends `operation` to `out`.
pub fn encode(operation: &Operation, out: &mut Binary) -> Result<(), &'static str> {
    let mut parts = Parts::new(operation)?;
    parts.shorten(operation.is_vex);
    parts.push_prefixes(&mut out.bytes);
    if operation.is_vex {
        parts.push_vex(&mut out.bytes);
    } else {
        parts.push_rex_and_escape(&mut out.bytes)?;
    }
    if parts.row.has(Traits::SECOND) {
        out.bytes.extend([parts.opcode, parts.row.second + parts.in_opcode]);
    } else {
        out.bytes.push(parts.opcode + parts.in_opcode);
    }
    match parts.rm {
        Some(Value::Register(rm)) => out.bytes.push(mod_rm(3, parts.reg, rm)),
        Some(Value::Memory(addressing, displacement)) => {
            parts.push_memory(addressing, displacement, out)?
        }
        _ => {}
    }
    parts.push_tail(out)
}

/// SIB has the same three fields.
fn mod_rm(mode: u8, reg: u8, rm: u8) -> u8 {
    mode << 6 | (reg & 7) << 3 | rm & 7
}

/// `bit` if the register with this number needs a fourth bit.
fn extension(number: u8, bit: u8) -> u8 {
    if number & 8 != 0 { bit } else { 0 }
}

/// An immediate as the processor reads it, if it fits its field.
pub fn immediate_value(number: i64, field: Field, row: &Row) -> Option<i64> {
    let unused = 64 - 8 * u32::from(field.bytes);
    let signed = number << unused >> unused;
    // Only a field that is extended to 64 bits cannot take an unsigned number.
    let is_extended = field.bytes == 4 && row.bytes == 8;
    let is_unsigned = !is_extended && (number << unused) as u64 >> unused == number as u64;
    (signed == number || is_unsigned).then_some(signed)
}

impl<'a> Parts<'a> {
    fn new(operation: &Operation<'a>) -> Result<Self, &'static str> {
        let row = operation.row;
        let is_wide = row.has(Traits::WIDE) || (operation.is_vex && row.has(Traits::VEX_WIDE));
        let mut this = Self {
            row,
            prefix: row.prefix,
            opcode: row.opcode,
            in_opcode: 0,
            reg: row.second,
            rm: None,
            vvvv: 0,
            rex: if is_wide { REX_W } else { 0 },
            has_high_byte: false,
            immediate: Number::default(),
            immediate_bytes: 0,
            is_branch: false,
        };
        for (&field, &value) in row.fields().iter().zip(&operation.values) {
            match value {
                Value::Register(number) => this.add_register(field, number),
                Value::Memory(addressing, _) => {
                    this.rex |= extension(addressing.base.unwrap_or(0), REX_B);
                    this.rex |= extension(addressing.index.unwrap_or(0), REX_X);
                    this.rm = Some(value);
                }
                Value::Number(mut number) => {
                    if number.symbol.is_none() && field.kind == Kind::Immediate {
                        number.offset = immediate_value(number.offset, field, row)
                            .ok_or("an immediate does not fit its instruction")?;
                    }
                    this.is_branch = field.kind == Kind::Target;
                    this.immediate_bytes = field.bytes;
                    this.immediate = number;
                }
            }
        }
        Ok(this)
    }

    fn add_register(&mut self, field: Field, number: u8) {
        if field.bytes == 1 && field.kind == Kind::General && number >= 4 {
            if number & HIGH_BYTE == 0 {
                self.rex |= REX;
            } else {
                self.has_high_byte = true;
            }
        }
        match field.place {
            Place::Reg => {
                self.reg = number;
                self.rex |= extension(number, REX_R);
            }
            Place::Rm => {
                self.rm = Some(Value::Register(number));
                self.rex |= extension(number, REX_B);
            }
            Place::Opcode if field.kind == Kind::Condition => self.in_opcode = number,
            Place::Opcode => {
                self.in_opcode = number & 7;
                self.rex |= extension(number, REX_B);
            }
            Place::Vvvv => self.vvvv = number,
            Place::Tail => {
                self.immediate = Number::of((number << 4).into());
                self.immediate_bytes = 1;
            }
            Place::Fixed => {}
        }
    }

    /// Takes a shorter form of the instruction, if its operands allow one.
    fn shorten(&mut self, is_vex: bool) {
        let row = self.row;
        let immediate = self.immediate.constant();
        if row.has(Traits::SHORT_IMMEDIATE) && immediate.is_some_and(|it| i8::try_from(it).is_ok())
        {
            self.opcode += 2;
            self.immediate_bytes = 1;
        } else if row.has(Traits::BY_ONE) && immediate == Some(1) {
            self.opcode += 16;
            self.immediate_bytes = 0;
        } else if row.has(Traits::ACCUMULATOR)
            && let Some(Value::Register(rm)) = self.rm
        {
            self.use_accumulator(rm);
        } else if row.has(Traits::SWAPS)
            && is_vex
            && self.rex == REX_B
            && let Some(Value::Register(rm)) = self.rm
        {
            // The VEX prefix of two bytes can extend reg, but not r/m.
            self.opcode = row.other_opcode;
            self.rm = Some(Value::Register(self.reg));
            self.reg = rm;
            self.rex = REX_R;
            if self.opcode == MOVQ_STORE {
                self.prefix = OPERAND_SIZE;
            }
        }
    }

    fn use_accumulator(&mut self, rm: u8) {
        if self.immediate_bytes == 0 {
            // An exchange has its other register in the opcode. That of `eax` with itself would be
            // `nop`, which does not clear the high half.
            let other = rm | self.reg;
            if (rm != 0 && self.reg != 0) || (other == 0 && self.row.bytes == 4) {
                return;
            }
            self.in_opcode = other & 7;
            self.rex = if other == 0 { 0 } else { self.rex & REX_W | extension(other, REX_B) };
        } else if rm != 0 {
            return;
        }
        self.opcode = self.row.other_opcode;
        self.rm = None;
    }

    fn push_prefixes(&self, bytes: &mut Vec<u8>) {
        if self.row.has(Traits::LOCK | Traits::REP) {
            bytes.push(if self.row.has(Traits::LOCK) { LOCK } else { REP });
        }
        if let Some(Value::Memory(addressing, _)) = self.rm {
            if let Some(segment) = addressing.segment {
                bytes.push(SEGMENTS[usize::from(segment)].1);
            }
            if addressing.is_narrow {
                bytes.push(ADDRESS_SIZE);
            }
        }
        if self.row.has(Traits::WORD) {
            bytes.push(OPERAND_SIZE);
        }
    }

    fn push_rex_and_escape(&self, bytes: &mut Vec<u8>) -> Result<(), &'static str> {
        if self.prefix != 0 {
            bytes.push(self.prefix);
        }
        if self.rex != 0 {
            if self.has_high_byte {
                return Err("`ah` to `dh` cannot be used in an instruction with a REX prefix");
            }
            bytes.push(REX | self.rex);
        }
        match self.row.map {
            0 => {}
            1 => bytes.push(0x0f),
            2 => bytes.extend([0x0f, 0x38]),
            _ => bytes.extend([0x0f, 0x3a]),
        }
        Ok(())
    }

    /// VEX holds the bits of its registers inverted.
    fn push_vex(&self, bytes: &mut Vec<u8>) {
        let prefix = match self.prefix {
            0 => 0,
            OPERAND_SIZE => 1,
            REP => 2,
            _ => 3,
        };
        let last = (!self.vvvv & 15) << 3 | u8::from(self.row.has(Traits::LONG)) << 2 | prefix;
        if self.row.map == 1 && self.rex & (REX_W | REX_X | REX_B) == 0 {
            bytes.extend([0xc5, (!self.rex & REX_R) << 5 | last]);
        } else {
            bytes.extend([0xc4, !self.rex << 5 | self.row.map, (self.rex & REX_W) << 4 | last]);
        }
    }

    fn push_memory(
        &self,
        addressing: Addressing,
        displacement: Number,
        out: &mut Binary,
    ) -> Result<(), &'static str> {
        let Addressing { base, index, scale, is_relative, is_narrow, .. } = addressing;
        let constant = displacement.constant();
        let wraps = |it| is_narrow && u32::try_from(it).is_ok();
        if constant.is_some_and(|it| i32::try_from(it).is_err() && !wraps(it)) {
            return Err("a displacement does not fit 32 bits");
        }
        if is_relative {
            out.bytes.push(mod_rm(0, self.reg, NO_BASE));
            let distance_to_end = 4 + self.immediate_bytes;
            let kind = || self.relative_relocation(displacement);
            return push_number(out, displacement, 4, distance_to_end, kind);
        }
        let (mode, size) = match (base, constant) {
            (None, _) => (0, 4),
            (Some(base), Some(0)) if base & 7 != NO_BASE => (0, 0),
            (_, Some(-128..=127)) => (1, 1),
            _ => (2, 4),
        };
        match (base, index) {
            (Some(base), None) if base & 7 != SIB => out.bytes.push(mod_rm(mode, self.reg, base)),
            _ => {
                let shift = if index.is_some() { scale.trailing_zeros() as u8 } else { 0 };
                let sib = mod_rm(shift, index.unwrap_or(SIB), base.unwrap_or(NO_BASE));
                out.bytes.extend([mod_rm(mode, self.reg, SIB), sib]);
            }
        }
        let kind = || absolute_relocation(displacement.suffix, 4, !is_narrow);
        push_number(out, displacement, size, 0, kind)
    }

    fn relative_relocation(&self, displacement: Number) -> Option<u8> {
        Some(match displacement.suffix {
            Suffix::None => R_X86_64_PC32,
            Suffix::Plt => R_X86_64_PLT32,
            Suffix::GotPcRel if displacement.offset != 0 || !self.may_bypass_got() => {
                R_X86_64_GOTPCREL
            }
            Suffix::GotPcRel if self.rex != 0 => R_X86_64_REX_GOTPCRELX,
            Suffix::GotPcRel => R_X86_64_GOTPCRELX,
            Suffix::GotTpOff => R_X86_64_GOTTPOFF,
            Suffix::TlsGd => R_X86_64_TLSGD,
            Suffix::TlsLd => R_X86_64_TLSLD,
            Suffix::TlsDesc => R_X86_64_GOTPC32_TLSDESC,
            _ => return None,
        })
    }

    /// Whether the linker knows how to rewrite this instruction to use the symbol itself: a load,
    /// `test`, arithmetic into a register, a call or a jump.
    fn may_bypass_got(&self) -> bool {
        let is_known = match self.opcode {
            0x8b | 0x85 => true,
            0xff => matches!(self.reg, 2 | 4),
            opcode => opcode & 0xc7 == 3,
        };
        is_known && self.row.map == 0 && !self.row.has(Traits::WORD)
    }

    fn push_tail(&self, out: &mut Binary) -> Result<(), &'static str> {
        let number = self.immediate;
        let size = self.immediate_bytes;
        if self.is_branch {
            let is_plain = matches!(number.suffix, Suffix::None | Suffix::Plt);
            let is_entry = number.offset == 0 || number.suffix == Suffix::Plt;
            let kind = if is_entry { R_X86_64_PLT32 } else { R_X86_64_PC32 };
            push_number(out, number, 4, 4, || is_plain.then_some(kind))?;
        } else if size != 0 {
            let kind = || absolute_relocation(number.suffix, size, self.row.bytes == 8);
            push_number(out, number, size, 0, kind)?;
        }
        Ok(())
    }
}

fn absolute_relocation(suffix: Suffix, size: u8, is_extended: bool) -> Option<u8> {
    Some(match (suffix, size) {
        (Suffix::None, 1) => R_X86_64_8,
        (Suffix::None, 2) => R_X86_64_16,
        (Suffix::None, 4) if is_extended => R_X86_64_32S,
        (Suffix::None, 4) => R_X86_64_32,
        (Suffix::None, 8) => R_X86_64_64,
        (Suffix::TpOff, 4) => R_X86_64_TPOFF32,
        (Suffix::TpOff, 8) => R_X86_64_TPOFF64,
        (Suffix::DtpOff, 4) => R_X86_64_DTPOFF32,
        (Suffix::DtpOff, 8) => R_X86_64_DTPOFF64,
        (Suffix::GotOff, 8) => R_X86_64_GOTOFF64,
        _ => return None,
    })
}

/// Appends a field of `size` bytes. A distance counts from `distance_to_end` bytes after its start.
fn push_number(
    out: &mut Binary,
    number: Number,
    size: u8,
    distance_to_end: u8,
    kind: impl FnOnce() -> Option<u8>,
) -> Result<(), &'static str> {
    let start = out.bytes.len();
    let mut value = number.offset;
    if number.symbol.is_some() {
        let kind = kind().ok_or("there is no relocation for this use of a symbol")?;
        let offset = number.offset.wrapping_sub(distance_to_end.into());
        relocate(out, kind, Number { offset, ..number });
        value = 0;
    }
    // A copy of a fixed size is much quicker than one of any size.
    out.bytes.extend(value.to_le_bytes());
    out.bytes.truncate(start + usize::from(size));
    Ok(())
}

/// Adds a relocation at the end of `out`, if `number` has a symbol.
pub fn relocate(out: &mut Binary, kind: u8, number: Number) {
    let Some(symbol) = number.symbol else { return };
    // The modifier only tells the object's writer that the symbol itself must be named.
    let is_plain = matches!(number.suffix, Suffix::None | Suffix::Plt);
    let modifier = if is_plain { Modifier::None } else { Modifier::Got };
    let address = Address { symbol: symbol.clone(), offset: number.offset, modifier };
    out.relocations.push(Relocation { offset: out.bytes.len() as u32, kind: kind.into(), address });
}

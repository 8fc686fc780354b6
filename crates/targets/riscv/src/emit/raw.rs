//! `.insn`: an instruction that the text gives as a number, or as a format and its fields.
//!
//! ```text
//! .insn r OP, 0, 1, a0, a1, a2        # mul a0, a1, a2
//! .insn 2, 0x0001                     # c.nop
//! ```

use seldag_machine::Opcode;

use self::Part::*;
use super::operation::{Link, Operation};
use super::parse::{Parser, split_base};
use super::readings::sources;
use super::stream::{Code, Item};
use crate::isa::compressed::{FAR, NEAR, SMALL};
use crate::isa::field::{Field, Layout};
use crate::isa::registers;
use crate::isa::relocation::{R_RISCV_BRANCH, R_RISCV_JAL, R_RISCV_RVC_BRANCH, R_RISCV_RVC_JUMP};
use crate::isa::subtarget::Features;
use crate::isa::table::op::*;

/// The names of the major opcodes, by their upper five bits.
const MAJOR_OPCODES: &str = "\
    LOAD LOAD_FP CUSTOM_0 MISC_MEM OP_IMM AUIPC OP_IMM_32 - STORE STORE_FP CUSTOM_1 AMO OP LUI \
    OP_32 - MADD MSUB NMSUB NMADD OP_FP OP_V CUSTOM_2 - BRANCH JALR - JAL SYSTEM OP_VE CUSTOM_3";

/// An operand of a compressed format, after its quadrant.
#[derive(Clone, Copy)]
enum Part {
    Number(Layout),
    /// A register, and its lowest bit.
    Any(u8),
    /// One of the eight from number 8 on.
    Short(u8),
    /// `offset(rs1)`, with a short register.
    Access,
    /// A distance, or a symbol and its relocation.
    Target(Layout, u8),
}

const FUNCT3: Part = Number(Layout::unsigned(&[(13, 0, 3)]));

fn compressed_format(name: &str) -> Option<&'static [Part]> {
    Some(match name {
        "cr" => const { &[Number(Layout::unsigned(&[(12, 0, 4)])), Any(7), Any(2)] },
        "ci" => &[FUNCT3, Any(7), Number(SMALL)],
        "ciw" => const { &[FUNCT3, Short(2), Number(Layout::unsigned(&[(5, 0, 8)]))] },
        "css" => const { &[FUNCT3, Any(2), Number(Layout::unsigned(&[(7, 0, 6)]))] },
        "cl" | "cs" => &[FUNCT3, Short(2), Access],
        "ca" => {
            const FUNCT6: Part = Number(Layout::unsigned(&[(10, 0, 6)]));
            const FUNCT2: Part = Number(Layout::unsigned(&[(5, 0, 2)]));
            &[FUNCT6, FUNCT2, Short(7), Short(2)]
        }
        "cb" => &[FUNCT3, Short(7), Target(NEAR, R_RISCV_RVC_BRANCH)],
        "cj" => &[FUNCT3, Target(FAR, R_RISCV_RVC_JUMP)],
        _ => return None,
    })
}

/// How many bytes an instruction has that starts with these 16 bits.
fn length(half: u16) -> Option<usize> {
    match half.trailing_ones() {
        0 | 1 => Some(2),
        2..=4 => Some(4),
        5 => Some(6),
        6 => Some(8),
        _ => Some(10 + 2 * usize::from(half >> 12 & 7)).filter(|&bytes| bytes < 24),
    }
}

/// The number of a register of either kind, since either may stand in any field.
fn any_register(text: &str) -> Result<u32, String> {
    let register = registers::named(text).ok_or_else(|| format!("`{text}` is not a register"))?;
    Ok(registers::number(register).into())
}

fn short_register(text: &str) -> Result<u32, String> {
    match any_register(text)? {
        number @ 8..16 => Ok(number - 8),
        _ => Err(format!("`{text}` does not fit its field")),
    }
}

impl Parser<'_, '_> {
    pub fn raw_instruction(&mut self, operands: &[&str]) -> Result<(), String> {
        let (first, rest) = operands.split_first().ok_or("an operand is missing")?;
        let (format, major) = first.split_once(char::is_whitespace).unwrap_or_default();
        let major = major.trim();
        if let Some(parts) = compressed_format(format) {
            return self.raw_compressed(parts, major, rest);
        }
        const FUNCT3: Layout = Layout::unsigned(&[(12, 0, 3)]);
        const FUNCT7: Layout = Layout::unsigned(&[(25, 0, 7)]);
        const FUNCT2: Layout = Layout::unsigned(&[(25, 0, 2)]);
        // An instruction with the same operands, and the numbers that come before those.
        let (model, codes): (_, &[Layout]) = match (format, rest.len()) {
            ("r", 6) | ("r4", _) => (FMADD_S, &[FUNCT3, FUNCT2]),
            ("r", _) => (ADD, &[FUNCT3, FUNCT7]),
            ("i", 3) => (LW, &[FUNCT3]),
            ("i", _) => (ADDI, &[FUNCT3]),
            ("s", _) => (SW, &[FUNCT3]),
            ("b" | "sb", _) => (BEQ, &[FUNCT3]),
            ("u", _) => (LUI, &[]),
            ("j" | "uj", _) => (JAL, &[]),
            (_, 0) => return self.raw_number(None, first),
            (_, 1) => return self.raw_number(Some(first), rest[0]),
            _ => return Err("this form of `.insn` is not supported".into()),
        };
        let (numbers, rest) = rest.split_at_checked(codes.len()).ok_or("an operand is missing")?;
        let mut operation = self.raw_operands(model, rest)?;
        operation.word |= match MAJOR_OPCODES.split(' ').position(|name| name == major) {
            Some(index) if major != "-" => (index as u32) << 2 | 3,
            _ => self.placed(Layout::unsigned(&[(0, 0, 7)]), major)?,
        };
        for (text, &layout) in numbers.iter().zip(codes) {
            operation.word |= self.placed(layout, text)?;
        }
        // The linker fills in a target, since the opposite of an unknown branch is unknown too.
        self.stream.add(match operation.link {
            Some(Link { relocation: R_RISCV_BRANCH | R_RISCV_JAL, .. }) => Code::Fixed(operation),
            _ => Code::Operation(operation),
        });
        Ok(())
    }

    /// An operation with the operands of `model` in their places, and zeros in all other bits.
    fn raw_operands(&mut self, model: Opcode, texts: &[&str]) -> Result<Operation, String> {
        let row = Operation::new(model, &[]).row();
        let is_float = row.fields[0] == Field::Fd && !self.stream.subtarget.has(Features::ZFINX);
        let letter = if is_float { 'f' } else { 'x' };
        let mut renamed = Vec::new();
        for &text in texts {
            renamed.push(any_register(text).map_or(text.into(), |it| format!("{letter}{it}")));
        }
        if model == FMADD_S && texts.len() > 4 {
            return Err("there are too many operands".into());
        }
        let renamed: Vec<&str> = renamed.iter().map(String::as_str).collect();
        let operation = self.operation(model, &sources(row, None), &renamed)?;
        Ok(Operation { word: operation.word & !row.word, ..operation })
    }

    fn placed(&self, layout: Layout, text: &str) -> Result<u32, String> {
        match self.constant(text)? {
            number if layout.holds(number) => Ok(layout.place(number as i32)),
            _ => Err(format!("`{text}` does not fit its field")),
        }
    }

    fn raw_compressed(
        &mut self,
        parts: &[Part],
        quadrant: &str,
        texts: &[&str],
    ) -> Result<(), String> {
        self.check_length(2)?;
        if texts.len() != parts.len() {
            return Err(format!("this format has {} operands", parts.len() + 1));
        }
        let mut bits = match ["C0", "C1", "C2"].iter().position(|&name| name == quadrant) {
            Some(number) => number as u32,
            None => self.placed(Layout::unsigned(&[(0, 0, 2)]), quadrant)?,
        };
        if bits == 3 {
            return Err(format!("`{quadrant}` is no quadrant of compressed instructions"));
        }
        let mut link = None;
        for (&part, &text) in parts.iter().zip(texts) {
            bits |= match part {
                Target(_, relocation) if self.expression(text)?.plus.is_some() => {
                    link = Some(Link { relocation, address: Some(self.address(text)?) });
                    0
                }
                Number(layout) | Target(layout, _) => self.placed(layout, text)?,
                Any(lowest) => any_register(text)? << lowest,
                Short(lowest) => short_register(text)? << lowest,
                Access => {
                    let (offset, base) = split_base(text)
                        .ok_or_else(|| format!("`{text}` is not an offset and a base"))?;
                    self.placed(Layout::unsigned(&[(10, 2, 3), (5, 0, 2)]), offset)?
                        | short_register(base)? << 7
                }
            };
        }
        let half = Some(bits as u16);
        self.stream.add(Code::Fixed(Operation { half, link, ..Operation::new(JAL, &[]) }));
        Ok(())
    }

    /// A whole instruction, perhaps after its length in bytes.
    fn raw_number(&mut self, stated: Option<&str>, text: &str) -> Result<(), String> {
        // No expression has more than 64 bits, but an instruction may.
        let digits = text.strip_prefix("0x").filter(|digits| {
            digits.len() > 16 && digits.bytes().all(|digit| digit.is_ascii_hexdigit())
        });
        let mut bytes = match digits {
            Some(digits) => {
                let digit = |digit: &u8| char::from(*digit).to_digit(16).unwrap_or(0) as u8;
                let byte = |pair: &[u8]| pair.iter().fold(0, |high, low| high << 4 | digit(low));
                digits.as_bytes().rchunks(2).map(byte).collect()
            }
            None => self.constant(text)?.to_le_bytes().to_vec(),
        };
        let size = length(u16::from_le_bytes([bytes[0], bytes[1]]))
            .filter(|&size| bytes.iter().skip(size).all(|&byte| byte == 0))
            .ok_or("this number is longer than its lowest bits say")?;
        if let Some(stated) = stated
            && self.constant(stated)? != size as i64
        {
            return Err(format!("the lowest bits of this number say that it has {size} bytes"));
        }
        self.check_length(size)?;
        bytes.resize(size, 0);
        self.stream.items.push(Item::Bytes(bytes));
        Ok(())
    }

    fn check_length(&self, bytes: usize) -> Result<(), String> {
        if bytes == 2 && !self.stream.subtarget.has(Features::ZCA) {
            return Err(format!("this instruction needs {}", Features::ZCA.description()));
        }
        Ok(())
    }
}

//! Encodes and prints the vector instructions of an allocated function.

use std::fmt::Write;

use seldag_machine::{InstructionData, Operand};
use smallvec::SmallVec;

use crate::emit::stream::{Code, Stream};
use crate::isa::field::Field;
use crate::isa::registers::{self, f, x};
use crate::isa::syntax::Operand as Syntax;
use crate::isa::table::op::CSRRS;
use crate::isa::vector::operands::{self, ALL_LANES, MASK, NO_MASK};
use crate::isa::vector::registers::{VLENB, count, is_vector};
use crate::isa::vector::shape::{Addressing, Shape, Width};
use crate::isa::vector::spelling::{self, VD, VS2, VSETIVLI, VSETVLI, Variant};
use crate::isa::vector::table::{self, Forms, VectorRow, op::*};

/// The control register that holds the length.
const VL: i32 = 0xc20;

const RD: Syntax = Syntax::Plain(Field::Rd);

fn value(operand: &Operand) -> i32 {
    match operand.physical_register() {
        Some(register) => registers::number(register).into(),
        None => operand.immediate().expect("it is a register or a number") as i32,
    }
}

fn group_size(operand: Operand) -> u8 {
    count(operand.physical_register().expect("it has been allocated"))
}

pub struct VectorEmitter<'a, 'b> {
    pub stream: &'a mut Stream<'b>,
    /// Whether assembly text is wanted.
    pub prints: bool,
}

impl VectorEmitter<'_, '_> {
    pub fn emit(&mut self, data: &InstructionData) {
        if let Some(row) = table::row(data.opcode) {
            return self.in_mode(row, data);
        }
        let values: SmallVec<[i32; 3]> = data.operands.iter().map(value).collect();
        match data.opcode {
            SET_MODE => self.set_mode(data),
            REGISTER_SIZE => self.stream.emit(CSRRS, &[values[0], VLENB as i32]),
            MOVE_WHOLE => {
                let count = group_size(data.operands[0]).min(group_size(data.operands[1]));
                let registers = [values[0], values[1] + values[2]];
                if registers[0] != registers[1] {
                    let word = spelling::whole_move(count);
                    self.add(word, || format!("vmv{count}r.v"), &[VD, VS2], &registers);
                }
            }
            LOAD_WHOLE | STORE_WHOLE => {
                let count = group_size(data.operands[0]);
                let (word, stem) = match data.opcode {
                    LOAD_WHOLE => (spelling::whole_load(count, 0), "vl"),
                    _ => (spelling::whole_store(count), "vs"),
                };
                self.add(word, || format!("{stem}{count}r.v"), &[VD, Syntax::Address], &values);
            }
            _ => unreachable!("`set-modes` replaces it"),
        }
    }

    fn set_mode(&mut self, data: &InstructionData) {
        let result = data.definitions().first().map_or(0, value);
        let vtype = operands::mode(data).vtype() as i32;
        let (word, mnemonic, syntax, count) = match data.uses().get(1) {
            // `x0` asks for all lanes if there is a result, and otherwise keeps the length.
            None | Some(Operand::Immediate(ALL_LANES)) => {
                (VSETVLI, "vsetvli", Syntax::Plain(Field::Rs1), 0)
            }
            Some(count @ Operand::Immediate(_)) => {
                (VSETIVLI, "vsetivli", Syntax::Unsigned(15, 5), value(count))
            }
            Some(count) => (VSETVLI, "vsetvli", Syntax::Plain(Field::Rs1), value(count)),
        };
        let syntax = [RD, syntax, Syntax::VectorType];
        self.add(word, || mnemonic.into(), &syntax, &[result, count, vtype]);
    }

    fn in_mode(&mut self, row: &'static VectorRow, data: &InstructionData) {
        let mode = operands::mode(data);
        let sources = &data.uses()[operands::sources(row)];
        let immediates = row.forms & (Forms::I | Forms::U);
        let form = match row.shape.flexible_source().map(|position| sources[position]) {
            None => Forms::empty(),
            Some(source) if source.physical_register().is_some_and(is_vector) => Forms::V,
            Some(Operand::Immediate(_)) if !immediates.is_empty() => immediates,
            Some(_) if row.forms == Forms::V => Forms::V,
            Some(_) => Forms::X,
        };
        let width = match row.shape.sources() {
            [_, Width::Offsets] => mode.index_width,
            _ if row.shape.result() == Width::Bit => 0,
            _ => mode.width,
        };
        let is_masked = data.uses()[MASK] != NO_MASK;
        let variant = Variant { row, form, is_masked, width, fields: mode.fields };
        let destination = match row.shape {
            Shape::Store(_) => &data.uses()[operands::olds(row, data).start],
            _ => &data.operands[0],
        };
        let mut values: SmallVec<[i32; 4]> =
            [destination].into_iter().chain(sources).map(value).collect();
        if is_masked {
            values.push(0);
        }
        self.add(variant.word(), || variant.mnemonic(), &variant.syntax(), &values);
        if row.shape == Shape::Load(Addressing::FirstFault) {
            self.stream.emit(CSRRS, &[value(&data.operands[usize::from(mode.fields)]), VL]);
        }
    }

    fn add(
        &mut self,
        mut word: u32,
        mnemonic: impl Fn() -> String,
        syntax: &[Syntax],
        values: &[i32],
    ) {
        let mut text = if self.prints { mnemonic() } else { String::new() };
        let mut separator = "\t";
        for (&operand, &value) in syntax.iter().zip(values) {
            word |= place(operand, value);
            if self.prints {
                _ = write!(text, "{separator}{}", spell(operand, value));
                separator = ", ";
            }
        }
        self.stream.add(Code::Word(word, text.into()));
    }
}

fn place(operand: Syntax, value: i32) -> u32 {
    let bits = value as u32;
    match operand {
        Syntax::Plain(field) => field.layout().place(value),
        Syntax::Address | Syntax::Signed => (bits & 31) << 15,
        Syntax::Rotation => (bits & 31) << 15 | (bits >> 5) << 26,
        Syntax::Unsigned(lowest, _) | Syntax::Vector(lowest) => bits << lowest,
        Syntax::VectorType => bits << 20,
        _ => 0,
    }
}

fn spell(operand: Syntax, value: i32) -> String {
    match operand {
        Syntax::Plain(field) if field.is_float() => registers::name(f(value as u8)).into(),
        Syntax::Plain(_) => registers::name(x(value as u8)).into(),
        Syntax::Address => format!("({})", registers::name(x(value as u8))),
        Syntax::Vector(_) | Syntax::Carry => format!("v{value}"),
        Syntax::Mask => "v0.t".into(),
        Syntax::VectorType => {
            let grouping = ["m1", "m2", "m4", "m8", "", "mf8", "mf4", "mf2"][value as usize & 7];
            let [tail, mask] = [6, 7].map(|bit| if value >> bit & 1 == 1 { 'a' } else { 'u' });
            format!("e{}, {grouping}, t{tail}, m{mask}", 8 << (value >> 3 & 7))
        }
        _ => value.to_string(),
    }
}

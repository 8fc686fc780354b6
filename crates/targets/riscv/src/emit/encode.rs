//! Turns relaxed items into bytes and relocations.

use seldag_base::IndexVec;
use seldag_object::relaxation::{InnerOperand, InnerRelocation};
use seldag_object::{Address, Binary, Label, Modifier, Relocation, Symbol};

use super::operation::{Link, Operation};
use super::stream::{COMPRESSED_STEP, Code, Item, Shrinkage, Stream};
use crate::isa::relocation::*;

const NOP: [u8; 4] = [0x13, 0, 0, 0];
const COMPRESSED_NOP: [u8; 2] = [0x01, 0];

/// `is_code` tells whether padding is made of `nop`s.
pub fn encode(stream: &Stream, offsets: &IndexVec<Label, u32>, is_code: bool) -> Binary {
    let mut binary = Binary::default();
    for item in &stream.items {
        let offset = binary.bytes.len() as u32;
        if stream.shrinkage == Shrinkage::Anywhere && item.size(offset, Code::size) > 0 {
            binary.relaxation.shrinkable.push(offset);
        }
        match item {
            Item::Instruction(Code::Operation(operation) | Code::Fixed(operation)) => {
                append(&mut binary, operation, stream)
            }
            Item::Instruction(Code::Branch(branch)) => {
                let (kind, guard_size) = branch.relocation();
                let target = InnerOperand::Place(offsets[branch.to]);
                add_inner_relocation(&mut binary, offset + guard_size, kind, target);
                let operations = branch
                    .operations(offsets[branch.to].wrapping_sub(offset) as i32, stream.subtarget);
                for operation in &operations {
                    append(&mut binary, operation, stream);
                }
            }
            Item::Instruction(Code::Word(word, _)) => binary.bytes.extend(word.to_le_bytes()),
            Item::Instruction(Code::Label(label)) => binary.labels.push((*label, offset)),
            Item::Instruction(Code::BlockAddress(number)) => {
                binary.block_addresses.push((*number, offset))
            }
            Item::Instruction(code @ Code::LinkerPadding(_)) => {
                append_linker_padding(&mut binary, code.size())
            }
            Item::Padding(padding) if is_code && padding.fill.is_none() => {
                pad_code(&mut binary.bytes, item.size(offset, Code::size) as usize)
            }
            _ => item.encode_data(&mut binary, &[0]),
        }
    }
    drop_needless_relocations(&mut binary);
    binary
}

fn add_inner_relocation(binary: &mut Binary, offset: u32, kind: u8, operand: InnerOperand) {
    binary.relaxation.relocations.push(InnerRelocation { offset, kind: kind.into(), operand });
}

/// A branch needs its relocation only if it crosses something that may shrink.
fn drop_needless_relocations(binary: &mut Binary) {
    let mut relocations = std::mem::take(&mut binary.relaxation.relocations);
    relocations.retain(|relocation| match relocation.operand {
        InnerOperand::Place(target) => !binary.relaxation.keeps_distance(relocation.offset, target),
        InnerOperand::Number(_) => true,
    });
    binary.relaxation.relocations = relocations;
}

fn append_linker_padding(binary: &mut Binary, size: u32) {
    let start = COMPRESSED_STEP.round_up(binary.bytes.len() as u64) as u32;
    binary.bytes.resize(start as usize, 0);
    binary.relaxation.shrinkable.push(start);
    add_inner_relocation(binary, start, R_RISCV_ALIGN, InnerOperand::Number(size));
    pad_code(&mut binary.bytes, size as usize);
}

/// Appends `size` bytes: the longest no-ops that fit, after a zero if the size is odd.
pub fn pad_code(bytes: &mut Vec<u8>, size: usize) {
    bytes.resize(bytes.len() + size % 2, 0);
    bytes.extend(COMPRESSED_NOP.repeat(size % 4 / 2));
    bytes.extend(NOP.repeat(size / 4));
}

fn append(binary: &mut Binary, operation: &Operation, stream: &Stream) {
    if let Some(Link { relocation, address }) = operation.link {
        let before = || Address { offset: -4, ..Symbol::Named(".".into()).into() };
        let mut address = address.map_or_else(before, |address| stream.addresses[address].clone());
        if completes_distance(relocation) {
            address.modifier = Modifier::PairedLow;
        } else if relocation == R_RISCV_GOT_HI20 {
            address.modifier = Modifier::Got;
        }
        let offset = binary.bytes.len() as u32;
        binary.relocations.push(Relocation { offset, kind: relocation.into(), address });
        if operation.is_relaxable {
            add_inner_relocation(binary, offset, R_RISCV_RELAX, InnerOperand::Number(0));
            if may_shrink(relocation) {
                binary.relaxation.shrinkable.push(offset);
            }
        }
    }
    match operation.half {
        Some(half) => binary.bytes.extend(half.to_le_bytes()),
        None => binary.bytes.extend(operation.word.to_le_bytes()),
    }
}

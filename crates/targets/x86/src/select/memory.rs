//! Loads, stores, fences and atomic updates.
//!
//! The processor keeps all accesses in order, but for a load after a store. So only a sequentially
//! consistent store or fence needs more than a plain instruction.

use seldag_base::Base;
use seldag_base::Ordering::{NotAtomic, SequentiallyConsistent};
use seldag_dag::{Extension, Opcode, Selected, Value, rules, sign_extend};
use seldag_machine::{Goal, Operand};

use super::nodes::{COMPARE_EXCHANGE, COMPARE_EXCHANGE_WIDE, EXCHANGE_WIDE, UPDATE};
use super::patterns::{Patterns, fits};
use super::vector;
use crate::isa::memory::{Memory, Segment};
use crate::isa::registers::{GENERAL, RAX, RBX, RCX, RDX, RSP};
use crate::isa::subtarget::Features;
use crate::isa::table::op::*;
use crate::isa::table::{self, sized};

/// The kinds of the node `Update`.
pub const EXCHANGES: i64 = 0;
pub const ADDS: i64 = 1;
pub const ANDS: i64 = 2;
pub const ORS: i64 = 3;
pub const XORS: i64 = 4;

pub(super) fn access(s: &Patterns, node: Value) -> Option<Selected> {
    let access = s.place_of(node).access;
    // Only the processors with AVX promise not to tear 16 bytes.
    if access.ordering != NotAtomic && access.size > 8 && !s.has(Features::AVX) {
        s.refuse("cannot compile an atomic access to a vector register without AVX");
    }
    rules! { s, node;
        load:  Load[_, extension](_, address) => load(s, node, address, extension);
        store: Store(_, value, address) => store(s, node, value, address);
    }
}

/// The operand of the load or the store `node`.
fn place(s: &Patterns, node: Value, address: Value) -> Memory {
    let segment = match s.place_of(node).access.base {
        Base::Segment(space) => Segment::of_address_space(space),
        _ => None,
    };
    Memory { segment, ..s.memory(address) }
}

fn load(s: &Patterns, node: Value, address: Value, extension: Extension) -> Operand {
    let ty = s.ty(node);
    let is_general = s.register_class(ty) == Some(GENERAL);
    let opcode = match (s.place_of(node).access.size, extension) {
        (32, _) => MOVUPS_YM,
        (16, _) => MOVUPS_XM,
        (8, _) if !is_general => MOVSD_XM,
        (4, _) if !is_general => MOVSS_XM,
        (8, _) => MOV64_RM,
        (4, Extension::Sign) => MOVSXD64_RM,
        (4, _) => MOV32_RM,
        (2, Extension::Sign) => sized(MOVSXW32_RM, ty.bits()),
        (2, _) => MOVZXW32_RM,
        (_, Extension::Sign) => sized(MOVSXB32_RM, ty.bits()),
        _ => MOVZXB32_RM,
    };
    let value = s.access(opcode, place(s, node, address), &[]);
    // This tells `remove-zero-extensions` that the high half counts.
    let is_extended = opcode == MOV32_RM && ty.bits() == 64 && s.goal() != Goal::CompileTime;
    if is_extended { s.apply(MOV32_RR, &[value]) } else { value }
}

fn store(s: &Patterns, node: Value, value: Value, address: Value) -> Operand {
    let access = s.place_of(node).access;
    let bits = 8 * access.size;
    let is_total = access.ordering == SequentiallyConsistent;
    // The bits of a float need no register of their own on their way to memory.
    let mut value = value;
    if s.opcode(value) == Opcode::Bitcast && s.ty(value).bits() == bits && bits <= 64 {
        value = s.operand(value, 0);
    }
    let is_general = s.register_class(s.ty(value)) == Some(GENERAL);
    let (opcode, source) = match s.opcode(value) {
        _ if is_total && is_general => (sized(XCHG32_MR, bits), s.register(value)),
        Opcode::ExtractElement
            if !is_total && let Some(first) = vector::lane_to_store(s, value, bits) =>
        {
            (if bits == 32 { MOVSS_MX } else { MOVSD_MX }, first)
        }
        Opcode::Constant(number) if fits(sign_extend(number, bits)) => {
            (sized(MOV32_MI, bits), Operand::Immediate(sign_extend(number, bits)))
        }
        Opcode::Constant(number) => (MOV64_MR, s.number(number as i64, 64)),
        _ if is_general => (sized(MOV32_MR, bits), s.register(value)),
        _ => {
            let opcodes = [MOVSS_MX, MOVSD_MX, MOVUPS_MX, MOVUPS_MY];
            (opcodes[bits.ilog2() as usize - 5], s.register(value))
        }
    };
    s.access(opcode, place(s, node, address), &[source]);
    if is_total && !is_general {
        total_fence(s);
    }
    Operand::Immediate(0)
}

/// A locked update that changes nothing is quicker than `mfence`.
fn total_fence(s: &Patterns) -> Operand {
    s.access(LOCK_OR32_MI, Memory::at(RSP, 0), &[Operand::Immediate(0)])
}

/// `purpose` is that of the `Prefetch` node.
fn prefetch(s: &Patterns, address: Value, purpose: i64) -> Operand {
    let is_for_writing = purpose == 1 && s.has(Features::PRFCHW);
    s.access(if is_for_writing { PREFETCHW_M } else { PREFETCHT0_M }, s.memory(address), &[])
}

fn update(s: &Patterns, node: Value, kind: i64, bits: u32) -> Operand {
    let [_, address, operand] = s.operands(node);
    let (operation, locked) = match kind {
        EXCHANGES => (XCHG32_MR, None),
        ADDS => (LOCK_XADD32_MR, Some(LOCK_ADD32_MR)),
        ANDS => (AND64_RR, Some(LOCK_AND32_MR)),
        ORS => (OR64_RR, Some(LOCK_OR32_MR)),
        _ => (XOR64_RR, Some(LOCK_XOR32_MR)),
    };
    if let Some(locked) = locked.filter(|_| s.is_unused(node)) {
        let source = match s.source(operand) {
            Operand::Immediate(number) => Operand::Immediate(sign_extend(number as u64, bits)),
            register => register,
        };
        s.access(s.form(locked, bits, source), s.memory(address), &[source]);
        return s.undefined(s.ty(node));
    }
    if table::memory_position(operation).is_some() {
        return s.access(sized(operation, bits), s.memory(address), &[s.register(operand)]);
    }
    let size = Operand::Immediate(bits.into());
    s.apply(UPDATE_IN_LOOP, &[operation.into(), size, s.register(address), s.register(operand)])
}

fn compare_exchange(s: &Patterns, node: Value, bits: u32) -> Operand {
    let [_, address, expected, replacement] = s.operands(node);
    let memory = s.memory(address);
    let replacement = s.register(replacement);
    s.copy_to(RAX, s.register(expected));
    s.access(sized(LOCK_CMPXCHG32_MR, bits), memory, &[replacement]);
    RAX.into()
}

fn compare_exchange_wide(s: &Patterns, node: Value) -> Operand {
    let [_, address, halves @ ..] = s.operands::<6>(node);
    let memory = s.memory(address);
    let halves = halves.map(|half| s.register(half));
    for (register, half) in [RAX, RDX, RBX, RCX].into_iter().zip(halves) {
        s.copy_to(register, half);
    }
    s.access(LOCK_CMPXCHG16B_M, memory, &[]);
    s.define(node.result(1), RDX.into());
    RAX.into()
}

pub(super) fn effect(s: &Patterns, node: Value) -> Option<Selected> {
    rules! { s, node;
        total_fence:           Fence[SequentiallyConsistent]() => total_fence(s);
        fence:                 Fence() => BARRIER();
        prefetch:              Prefetch(_, address, #purpose) => prefetch(s, address, purpose);
        update:                Target[UPDATE](_, _, _, #kind, #bits)
            => update(s, node, kind, bits as u32);
        compare_exchange:      Target[COMPARE_EXCHANGE](_, _, _, _, #bits)
            => compare_exchange(s, node, bits as u32);
        exchange_wide:         Target[EXCHANGE_WIDE](_, address, low, high)
            => EXCHANGE128(address, low, high);
        compare_exchange_wide: Target[COMPARE_EXCHANGE_WIDE]() => compare_exchange_wide(s, node);
    }
}

//! Loads, stores, fences and atomic updates, with the orderings that the psABI maps C's to.

use seldag_base::Ordering::*;
use seldag_dag::{Extension, I64, Opcode, Selected, Value, rules};
use seldag_machine::{Operand, Slot};
use seldag_object::{Address, Modifier};

use super::patterns::{Patterns, ZERO};
use super::scaled;
use crate::isa::atomics::{ACQUIRE, RELEASE, ordering_bits, update_opcode};
use crate::isa::field::{Field, LARGEST_SHORT, is_short, low_part};
use crate::isa::registers::FLOAT;
use crate::isa::subtarget::Features;
use crate::isa::table::memory_opcodes;
use crate::isa::table::op::*;

/// The sets of a fence.
const READS: i64 = 2;
const WRITES: i64 = 1;
const BOTH: i64 = READS | WRITES;

/// Whether an offset stays in its slot, and so within what the frame is prepared to reach.
pub(super) fn is_inside(s: &Patterns, slot: Slot, offset: i64) -> bool {
    u64::try_from(offset).is_ok_and(|offset| offset <= s.function().frame.slots[slot].size)
}

/// The base and the offset of an access.
fn addressing(s: &Patterns, address: Value) -> [Operand; 2] {
    // An offset is free, so it is taken over even from a sum in another block.
    let sum = s.definition(address);
    let (base, offset) = match s.opcode(sum) {
        Opcode::Add if let Some(offset) = s.constant_of(s.operand(sum, 1)) => {
            (s.operand(sum, 0), offset)
        }
        _ => (address, 0),
    };
    let is_private_sum = s.opcode(address) == Opcode::Add && s.has_one_use(address);
    let absolute = |value| {
        s.address(value).filter(|_| {
            s.subtarget.has_absolute_addresses()
                && matches!(s.opcode(value), Opcode::GlobalAddress(..))
        })
    };
    let high_part = |source| s.apply(LUI, &[source]);
    match s.opcode(base) {
        Opcode::FrameIndex(slot) if is_inside(s, slot, offset) => {
            [Operand::Slot(slot), Operand::Immediate(offset)]
        }
        _ if let Some(symbol) = absolute(address) => [high_part(symbol), symbol],
        _ if let Some(number) = s.constant_of(address) => {
            let high = number.wrapping_sub(low_part(number));
            [if high == 0 { ZERO } else { s.number(high) }, Operand::Immediate(low_part(number))]
        }
        _ if is_private_sum
            && let Some((symbol, index)) = [0, 1].into_iter().find_map(|side| {
                Some((absolute(s.operand(address, side))?, s.operand(address, 1 - side)))
            }) =>
        {
            let symbol = s.unrelaxed(symbol);
            [scaled::sum(s, index, high_part(symbol)), symbol]
        }
        _ if is_private_sum && let Some(folded) = with_inner_offset(s, address) => folded,
        _ if is_short(offset) => [s.register(base), Operand::Immediate(offset)],
        // The pass `share-bases` makes one of the equal sums.
        _ if offset > 0 && is_short(offset - LARGEST_SHORT) => {
            let nearer = s.with_number(ADDI, s.register(base), LARGEST_SHORT);
            [nearer, Operand::Immediate(offset - LARGEST_SHORT)]
        }
        _ => {
            let high = s.number(offset.wrapping_sub(low_part(offset)));
            [s.apply(ADD, &[s.register(base), high]), Operand::Immediate(low_part(offset))]
        }
    }
}

/// `(base + offset) + index` as `offset(base + index)`, which is how an array in a structure is
/// reached.
fn with_inner_offset(s: &Patterns, address: Value) -> Option<[Operand; 2]> {
    let [inner, index] = s.operands(address);
    let inner = s.definition(inner);
    if s.opcode(inner) != Opcode::Add || s.constant_of(index).is_some() {
        return None;
    }
    let [base, offset] = s.operands(inner);
    let offset = s.constant_of(offset).filter(|&offset| is_short(offset))?;
    if matches!(s.opcode(base), Opcode::FrameIndex(_)) {
        return None;
    }
    Some([scaled::sum(s, index, s.register(base)), Operand::Immediate(offset)])
}

fn fence(s: &Patterns, before: i64, after: i64) -> Operand {
    s.apply(FENCE, &[Operand::Immediate(before), Operand::Immediate(after)])
}

fn load(s: &Patterns, node: Value, extension: Extension) -> Operand {
    let place = s.place_of(node);
    let ty = s.ty(node);
    let opcode = match (place.access.size, extension) {
        (size, _) if ty.is_float() => memory_opcodes(FLOAT, size)[0],
        (1, Extension::Sign) => LB,
        (1, _) => LBU,
        (2, Extension::Sign) => LH,
        (2, _) => LHU,
        (4, Extension::Zero) if ty == I64 => LWU,
        (4, _) => LW,
        _ => LD,
    };
    if place.access.ordering == SequentiallyConsistent {
        fence(s, BOTH, BOTH);
    }
    let value = match s.near_address(place.address).filter(|_| !ty.is_float()) {
        Some(symbol) => s.apply(opcode, &[symbol]),
        None => s.apply(opcode, &addressing(s, place.address)),
    };
    if place.access.ordering >= Acquire {
        fence(s, READS, BOTH);
    }
    // This tells later passes that the high bits count.
    if opcode == LW && ty == I64 { s.with_number(ADDIW, value, 0) } else { value }
}

impl Patterns<'_> {
    /// The same address, for code that adds an index between its high and its low part. A linker
    /// that relaxed those would drop the index.
    fn unrelaxed(&self, symbol: Operand) -> Operand {
        let Operand::Address(id) = symbol else { return symbol };
        if !self.subtarget.has(Features::RELAX) {
            return symbol;
        }
        let address = self.function().addresses[id].clone();
        let address = Address { modifier: Modifier::Unrelaxed, ..address };
        Operand::Address(self.function().address_id(address))
    }

    /// The operand for an address that is a distance from the program counter. A load forms that in
    /// its own result.
    fn near_address(&self, address: Value) -> Option<Operand> {
        let Opcode::GlobalAddress(id, _) = self.opcode(address) else { return None };
        let is_direct =
            matches!(self.function().addresses[id].modifier, Modifier::None | Modifier::PcRelative);
        self.address(address).filter(|_| is_direct && !self.subtarget.has_absolute_addresses())
    }
}

fn store(s: &Patterns, node: Value, value: Value) -> Operand {
    let place = s.place_of(node);
    let size = place.access.size;
    let mut opcode = [SB, SH, SW, SD][size.ilog2() as usize];
    // A constant needs no float register on its way to memory.
    let source = match s.opcode(value) {
        Opcode::Constant(0) if size <= s.subtarget.word().bytes() => ZERO,
        Opcode::Constant(bits) if size <= s.subtarget.word().bytes() => {
            s.number(seldag_dag::sign_extend(bits, 8 * size))
        }
        _ => {
            if s.ty(value).is_float() {
                [_, opcode] = memory_opcodes(FLOAT, size);
            }
            s.register(value)
        }
    };
    let [base, offset] = addressing(s, place.address);
    if place.access.ordering >= Release {
        fence(s, BOTH, WRITES);
    }
    let stored = s.apply(opcode, &[source, base, offset]);
    if place.access.ordering == SequentiallyConsistent { fence(s, BOTH, BOTH) } else { stored }
}

pub(super) fn access(s: &Patterns, node: Value) -> Option<Selected> {
    rules! { s, node;
        load:  Load[_, extension]() => load(s, node, extension);
        store: Store(_, value) => store(s, node, value);
    }
}

/// `purpose` is that of the `Prefetch` node.
pub(super) fn prefetch(s: &Patterns, address: Value, purpose: i64) -> Operand {
    let mut operands = (address, 0);
    if s.opcode(address) == Opcode::Add
        && let Some(offset) = s.constant_of(s.operand(address, 1))
        && Field::LineOffset.layout().holds(offset)
    {
        operands = (s.operand(address, 0), offset);
    }
    let (base, offset) = operands;
    s.with_number([PREFETCH_R, PREFETCH_W, PREFETCH_I][purpose as usize], s.register(base), offset)
}

pub(super) fn atomic(s: &Patterns, node: Value) -> Option<Selected> {
    let update = |opcode, operand, address, ordering| {
        let bits = Operand::Immediate(ordering_bits(ordering));
        s.apply(opcode, &[s.source(operand), s.register(address), bits])
    };
    // A reserving load releases only where the order is total.
    let load_bits = |ordering| match ordering {
        SequentiallyConsistent => ACQUIRE | RELEASE,
        _ => ordering_bits(ordering) & ACQUIRE,
    };
    rules! { s, node;
        acquire:  Fence[Acquire]() => fence(s, READS, BOTH);
        release:  Fence[Release]() => fence(s, BOTH, WRITES);
        both:     Fence[AcquireRelease]() => FENCE_TSO();
        total:    Fence() => fence(s, BOTH, BOTH);
        update:   AtomicUpdate[kind, ordering](_, address, x)
            => update(update_opcode(kind, s.ty(node).bytes())?, x, address, ordering);
        exchange: CompareExchange[ordering](_, address, old, new)
            => COMPARE_EXCHANGE(
                address, s.extended(old), s.source(new), s.ty(node).bytes(),
                load_bits(ordering), ordering_bits(ordering) & RELEASE
            );
    }
}

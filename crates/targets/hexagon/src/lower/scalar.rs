//! The action for each operation on scalars, and the lowering of those whose action is `Custom`.

use seldag_base::{Align, Base, MemRef};
use seldag_dag::*;
use seldag_machine::{AddressId, Goal, PhysicalRegister};
use seldag_object::{Address, Modifier, Symbol};

use crate::isa::registers::{self, FP, FRAMEKEY, UPCYCLE, USR, UTIMER};
use crate::isa::subtarget::Subtarget;
use crate::lower::float_division;
use crate::lower::nodes::ADD_PC;

/// Where `usr` has the two bits of the rounding mode. Its numbers are those of `FLT_ROUNDS` with
/// the low bit flipped.
const ROUNDING_SHIFT: i32 = 22;

/// The bits of `usr` for floating point: five exception flags, and as modes the rounding mode and
/// the five bits that enable traps.
pub(crate) const FLOAT_STATUS: FloatStatus =
    FloatStatus { flags: 0x3e, modes: 3 << ROUNDING_SHIFT | 0x1f << 25 };

pub(crate) fn action(operation: Operation, subtarget: Subtarget) -> Action {
    use Action::*;
    use FloatCondition::*;
    use Opcode::*;
    let Operation { opcode, result, operand, .. } = operation;
    let version = subtarget.version;
    match (opcode, operand) {
        (Instruction(_) | Effect(..), _) => Legal,
        (GlobalAddress(..) | VaStart | VaCopy | FrameAddress(_) | ReturnAddress(_), _) => Custom,
        (ReadCycleCounter | ReadSteadyCounter | GetRounding | SetRounding | EhReturn, _) => Custom,
        (GetFloatStatus | SetFloatStatus, _) => Custom,
        (BrJumpTable(_) | DynamicAlloca(_) | Pin | StackMapSite(_), _) => Expand,
        (Select, _) if result == I1 => Custom,
        (And | Or | Xor | Select | Extend(_), _) => Legal,
        (SignExtendInReg(_), I1) => Expand,
        // Predicates have no arithmetic. They are only moved, made and branched on.
        (_, I1)
            if matches!(
                opcode.family(),
                Family::Move(_) | Family::Leaf(_) | Family::Control(_)
            ) =>
        {
            Legal
        }
        (_, I1) => Promote(I32),

        (Div(_) | Rem(_), _) => LibCall,
        (MulHigh(_), I64) | (AddCarry | SubBorrow, I32) => Expand,
        (SubBorrow, I64) => Custom,
        (FunnelLeft | FunnelRight, I32 | I64) => Custom,
        (Min(_) | Max(_) | Abs | Parity, _) => Legal,
        (AddSat(Signedness::Signed), _) | (SubSat(Signedness::Signed), I32) => Legal,
        _ if matches!(opcode.family(), Family::Derived(_)) => Expand,

        (FAdd | FSub | FMul | Fma | FMath(MathFunction::MinNum | MathFunction::MaxNum), F32) => {
            Legal
        }
        (FDiv, F32) => Custom,
        (FAdd | FSub, F64) if version >= 66 => Legal,
        (FMul, F64) if version >= 67 => Legal,
        (FSetCC(OEq | OGt | OGe | Unordered), _) => Legal,
        (FSetCC(_) | IsFpClass(_) | FpToIntSat(_) | FExponent, _) => Expand,
        (FNeg | FAbs, _) => Legal,
        _ if matches!(opcode.family(), Family::Float(_) | Family::Sign(_)) => Expand,
        (FpToInt(_), _) if result == I1 => Promote(I32),
        _ => Legal,
    }
}

/// The replacement for `node`, or `None` if a pattern covers it after all.
pub(crate) fn lower(b: &Builder, node: Value, subtarget: Subtarget) -> Option<Values> {
    match b.opcode(node) {
        Opcode::GlobalAddress(address, offset) => global_address(b, address, offset).map(one),
        Opcode::ReadCycleCounter => Some(read_register(b, node, UPCYCLE)),
        Opcode::ReadSteadyCounter => Some(read_register(b, node, UTIMER)),
        Opcode::GetRounding => {
            let status = read_register(b, node, USR);
            let mode = b.and(b.srl(status[0], ROUNDING_SHIFT), 3);
            Some(two(b.xor(mode, 1), status[1]))
        }
        Opcode::SetRounding => {
            let (status, chain) = b.copy_from_register(b.operand(node, 0), USR, I32);
            let mode = b.shl(b.xor(b.and(b.operand(node, 1), 3), 1), ROUNDING_SHIFT);
            let other_bits = b.and(status, !(3 << ROUNDING_SHIFT));
            Some(one(b.copy_to_register(chain, USR, b.or(other_bits, mode))))
        }
        Opcode::GetFloatStatus => {
            // This makes the instructions that set flags keep their order with the read. See
            // `crate::passes::status`.
            b.function().frame.reserved |= registers::units(USR);
            Some(read_register(b, node, USR))
        }
        Opcode::SetFloatStatus => {
            Some(one(b.copy_to_register(b.operand(node, 0), USR, b.operand(node, 1))))
        }
        Opcode::EhReturn => {
            let frame = &mut b.function().frame;
            frame.saves_all_registers = true;
            frame.returns_to_handler = true;
            None
        }
        Opcode::FrameAddress(depth) => {
            let (frame, chain) = frame_address(b, b.operand(node, 0), depth);
            Some(two(frame, chain))
        }
        Opcode::ReturnAddress(depth @ 1..) => {
            Some(outer_return_address(b, b.operand(node, 0), depth, subtarget))
        }
        Opcode::SubBorrow => {
            // Subtracting is adding the complement, with a carry that is the opposite of the
            // borrow.
            let [left, right, borrow] = b.operands(node);
            let operands = [left, b.not(right), b.not(borrow)];
            let sum = b.unfolded(Opcode::AddCarry, &[I64, I1], &operands);
            Some(two(sum, b.not(sum.result(1))))
        }
        Opcode::FDiv if b.goal() == Goal::Speed => {
            Some(one(float_division::divide(b, b.operands(node))))
        }
        Opcode::FDiv => Some(b.expand(node)),
        Opcode::Select => Some(one(select_predicate(b, b.operands(node)))),
        Opcode::FunnelLeft | Opcode::FunnelRight if b.is_legal_type(b.ty(node)) => {
            funnel_shift(b, node)
        }
        _ => None,
    }
}

/// Computes an address that is relative to `pc`, to the global offset table or to the thread
/// pointer. An absolute address stays as it is, for the patterns to fold into accesses.
fn global_address(b: &Builder, address: AddressId, offset: i32) -> Option<Value> {
    let address = Address { offset: offset.into(), ..b.function().addresses[address].clone() };
    let linked = || b.target_address(address.clone());
    let add_pc = |distance| b.node(Opcode::Target(ADD_PC), I32, &[distance]);
    let table_entry = || {
        let symbol = Symbol::Named("_GLOBAL_OFFSET_TABLE_".into());
        let table = Address { symbol, offset: 0, modifier: Modifier::PcRelative };
        b.add(add_pc(b.target_address(table)), linked())
    };
    let load = |address| {
        let word = MemRef::new(Base::Constant, None, 4, Align::of(4));
        let access = MemRef { is_dereferenceable: true, ..word };
        b.load(Value::ENTRY, I32, Place { address, access }).0
    };
    let add_thread_pointer = |offset| b.add(b.node(Opcode::ThreadPointer, I32, &[]), offset);
    Some(match address.modifier {
        Modifier::PcRelative => add_pc(linked()),
        Modifier::Got => load(table_entry()),
        Modifier::ThreadOffset => add_thread_pointer(linked()),
        Modifier::InitialExec => add_thread_pointer(load(linked())),
        Modifier::InitialExecGot => add_thread_pointer(load(table_entry())),
        // Calling `name@GDPLT` means the same, but lld cannot resolve that in a static program.
        Modifier::GeneralDynamicGot => {
            b.call_function("__tls_get_addr", I32, &[table_entry()], Extension::Any)
        }
        _ => return None,
    })
}

fn read_register(b: &Builder, node: Value, register: PhysicalRegister) -> Values {
    let (value, chain) = b.copy_from_register(b.operand(node, 0), register, b.ty(node));
    two(value, chain)
}

/// The frame pointer of the caller `depth` levels up, and the chain after finding it. Each frame
/// starts with its caller's frame pointer.
fn frame_address(b: &Builder, chain: Value, depth: u32) -> (Value, Value) {
    b.function().frame.keeps_frame_pointer = true;
    let (mut frame, mut chain) = b.copy_from_register(chain, FP, I32);
    for _ in 0..depth {
        (frame, chain) = b.load(chain, I32, Place::unknown(frame, 4));
    }
    (frame, chain)
}

/// `allocframe` saves the return address above the frame pointer, xor `framekey` if there is one.
fn outer_return_address(b: &Builder, chain: Value, depth: u32, subtarget: Subtarget) -> Values {
    let (frame, chain) = frame_address(b, chain, depth);
    let (saved, chain) = b.load(chain, I32, Place::unknown(b.add(frame, 4), 4));
    if !subtarget.has_frame_key() {
        return two(saved, chain);
    }
    let (key, chain) = b.copy_from_register(chain, FRAMEKEY, I32);
    two(b.xor(saved, key), chain)
}

/// No instruction selects between predicates, so this uses their logic.
fn select_predicate(b: &Builder, [condition, if_true, if_false]: [Value; 3]) -> Value {
    match (b.constant_of(if_true), b.constant_of(if_false)) {
        (Some(-1), _) => b.or(condition, if_false),
        (_, Some(-1)) => b.or(b.not(condition), if_true),
        _ => b.or(b.and(condition, if_true), b.and(b.not(condition), if_false)),
    }
}

fn funnel_shift(b: &Builder, node: Value) -> Option<Values> {
    let [high, low, amount] = b.operands(node);
    match b.constant_of(amount) {
        // A rotation by a constant is an instruction.
        Some(_) if high == low => None,
        // Two words shift as one pair.
        None if b.ty(node) == I32 => {
            let pair = b.pair(low, high);
            let amount = b.zero_extend(b.and(amount, 31), I64);
            let word = match b.opcode(node) {
                Opcode::FunnelLeft => b.halves(b.shl(pair, amount))[1],
                _ => b.halves(b.srl(pair, amount))[0],
            };
            Some(one(word))
        }
        _ => Some(b.expand(node)),
    }
}

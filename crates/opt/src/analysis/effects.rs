//! What an instruction does besides giving its result, and so whether it may be removed, shared or
//! moved. Whatever is not listed here is taken to do anything.

use seldag_base::Ordering;
use seldag_ir::{Access, BinaryOp, Body, FunctionFlags, Intrinsic, Kind, Value};

use super::fold::{constant, mask, small_width};

/// Neither atomic nor volatile.
pub(crate) fn is_plain(access: Access) -> bool {
    !access.is_volatile && access.ordering == Ordering::NotAtomic
}

pub(crate) fn is_marker(kind: Kind) -> bool {
    matches!(kind, Kind::Intrinsic(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd, _))
}

/// The intrinsics that are a function of their operands, and are defined for all of them.
#[rustfmt::skip]
fn is_arithmetic(intrinsic: Intrinsic) -> bool {
    use Intrinsic::*;
    matches!(
        intrinsic,
        ThreadLocalAddress | PtrMask | Expect | ExpectWithProbability | IsConstant | ObjectSize
            | Ctpop | Bswap | BitReverse | Abs | Ctlz | Cttz | SMin | SMax | UMin | UMax | Clmul
            | SAddSat | UAddSat | SSubSat | USubSat | SShlSat | UShlSat | SCmp | UCmp | Fshl | Fshr
            | SAddWithOverflow | UAddWithOverflow | SSubWithOverflow | USubWithOverflow
            | SMulWithOverflow | UMulWithOverflow | Fabs | Sqrt | Floor | Ceil | Trunc | Round
            | RoundEven | CopySign | MinNum | MaxNum | Minimum | Maximum | MinimumNum | MaximumNum
            | Fma | FMulAdd | FPToSISat | FPToUISat | IsFPClass | Sin | Cos | Exp | Exp2 | Log
            | Log2 | Log10 | Pow | Powi | ReduceAdd | ReduceMul | ReduceAnd | ReduceOr | ReduceXor
            | ReduceSMin | ReduceSMax | ReduceUMin | ReduceUMax | EhTypeIdFor
    )
}

/// What any kind of call promises.
pub(crate) fn call_flags(body: &Body, instruction: Value) -> FunctionFlags {
    let returns = FunctionFlags::NO_UNWIND | FunctionFlags::WILL_RETURN;
    let kind = body.kind(instruction);
    let stated = body.call_site(kind.call().expect("it is a call")).flags;
    let is_trusted = match kind {
        _ if stated.contains(FunctionFlags::STRICT_FP) => false,
        Kind::Intrinsic(intrinsic, _) if is_arithmetic(intrinsic) => {
            return returns | FunctionFlags::NO_MEMORY | FunctionFlags::SPECULATABLE;
        }
        _ if is_marker(kind) || MemoryOperation::of(body, instruction).is_some() => {
            return returns | FunctionFlags::ONLY_ARGUMENT_MEMORY;
        }
        Kind::Intrinsic(intrinsic, _) => intrinsic == Intrinsic::Other,
        Kind::Call(_) | Kind::Invoke(_) => !body
            .callee(instruction)
            .is_some_and(|at| matches!(body.kind(at), Kind::InlineAsm { .. })),
        _ => false,
    };
    if is_trusted {
        return stated - FunctionFlags::SPECULATABLE;
    }
    let control = stated & (FunctionFlags::NO_UNWIND | FunctionFlags::NO_RETURN);
    if may_unwind(body, instruction) { control } else { control | FunctionFlags::NO_UNWIND }
}

/// Whether a call may end in an exception.
pub(crate) fn may_unwind(body: &Body, instruction: Value) -> bool {
    let (Kind::Call(call) | Kind::Invoke(call)) = body.kind(instruction) else { return false };
    let callee = body.callee(instruction).expect("a call has a callee");
    !body.call_site(call).flags.contains(FunctionFlags::NO_UNWIND)
        && !matches!(body.kind(callee), Kind::InlineAsm { can_unwind: false, .. })
}

/// Whether the result depends on the operands alone, and nothing else happens unless it is
/// undefined behaviour.
pub(crate) fn is_pure(body: &Body, instruction: Value) -> bool {
    match body.kind(instruction) {
        Kind::Binary(_) | Kind::FNeg | Kind::Cast(_) | Kind::ICmp(_) | Kind::FCmp(_) => true,
        Kind::Select | Kind::Freeze | Kind::GetElementPtr(_) | Kind::ShuffleVector => true,
        Kind::ExtractValue | Kind::InsertValue | Kind::ExtractElement | Kind::InsertElement => true,
        Kind::Call(_) | Kind::Intrinsic(..) => {
            let flags = call_flags(body, instruction);
            flags.contains(FunctionFlags::NO_MEMORY)
                && is_silent(flags)
                && !flags.intersects(FunctionFlags::CONVERGENT | FunctionFlags::NO_MERGE)
        }
        _ => false,
    }
}

fn is_silent(flags: FunctionFlags) -> bool {
    let needed =
        FunctionFlags::NEVER_WRITES | FunctionFlags::NO_UNWIND | FunctionFlags::WILL_RETURN;
    flags.contains(needed) && !flags.contains(FunctionFlags::RETURNS_TWICE)
}

/// Whether it may go if its result is not used.
pub(crate) fn is_removable(body: &Body, instruction: Value) -> bool {
    match body.kind(instruction) {
        Kind::Phi | Kind::Alloca { .. } => true,
        Kind::Load(access) => is_plain(access),
        Kind::Call(_) | Kind::Intrinsic(..) => is_silent(call_flags(body, instruction)),
        _ => is_pure(body, instruction),
    }
}

/// Whether it may run where it would not have.
pub(crate) fn is_speculatable(body: &Body, instruction: Value) -> bool {
    let divisor = || constant(body, body.operand(instruction, 1)).filter(|&number| number != 0);
    match body.kind(instruction) {
        Kind::Binary(BinaryOp::UDiv | BinaryOp::URem) => divisor().is_some(),
        Kind::Binary(BinaryOp::SDiv | BinaryOp::SRem) => {
            divisor().is_some() && divisor() != small_width(body.ty(instruction)).map(mask)
        }
        Kind::Call(_) => false,
        Kind::Intrinsic(..) => call_flags(body, instruction).contains(FunctionFlags::SPECULATABLE),
        _ => is_pure(body, instruction),
    }
}

/// Whether control is certain to go on to the next instruction, or to a successor.
pub(crate) fn always_continues(body: &Body, instruction: Value) -> bool {
    match body.kind(instruction) {
        Kind::Load(access) | Kind::Store(access) | Kind::AtomicRmw(_, access) => {
            !access.is_volatile
        }
        Kind::CmpXchg { access, .. } => !access.is_volatile,
        kind if kind.call().is_some() => call_flags(body, instruction)
            .contains(FunctionFlags::NO_UNWIND | FunctionFlags::WILL_RETURN),
        _ => true,
    }
}

pub(crate) fn may_write(body: &Body, instruction: Value) -> bool {
    match body.kind(instruction) {
        Kind::Load(access) => !is_plain(access),
        Kind::Store(_) | Kind::AtomicRmw(..) | Kind::CmpXchg { .. } => true,
        Kind::Fence { .. } | Kind::VaArg => true,
        kind if kind.call().is_some() => {
            !call_flags(body, instruction).contains(FunctionFlags::NEVER_WRITES)
        }
        _ => false,
    }
}

/// A `memcpy`, a `memmove` or a `memset` that is not volatile.
#[derive(Clone, Copy)]
pub(crate) struct MemoryOperation {
    pub(crate) destination: Value,
    /// A `memset` has none.
    pub(crate) source: Option<Value>,
    pub(crate) size: Option<u64>,
}

impl MemoryOperation {
    pub(crate) fn of(body: &Body, instruction: Value) -> Option<Self> {
        use Intrinsic::{Memcpy, Memmove, Memset};
        let Kind::Intrinsic(intrinsic @ (Memcpy | Memmove | Memset), _) = body.kind(instruction)
        else {
            return None;
        };
        let [destination, source, size, is_volatile] = *body.operands(instruction) else {
            return None;
        };
        let source = if intrinsic == Memset { None } else { Some(source) };
        let operation = Self { destination, source, size: constant(body, size) };
        if constant(body, is_volatile) == Some(0) { Some(operation) } else { None }
    }
}

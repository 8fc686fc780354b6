//! What a value can be: the kinds of constants and instructions, and the operands of each.

use std::sync::Arc;

use seldag_base::{Align, Ordering, ScopeList, TypeTag};

use crate::attributes::find_string;
use crate::{
    Convention, FunctionFlags, Global, Intrinsic, Operation, ParameterAttributes, StringAttribute,
    TailCall, Type, keywords,
};

seldag_base::index! {
    /// A string of bytes. See [`Values::bytes`](crate::Values::bytes).
    pub struct Bytes = "bytes";
}

seldag_base::index! {
    /// The details of a call. See [`Body::call_site`](crate::Body::call_site).
    pub struct Call = "call";
}

/// What a value is. Each variant lists its operands in brackets.
///
/// A constant expression has the kind of the matching instruction, and
/// [`Values::is_constant`](crate::Values::is_constant) tells the two apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// With its position.
    Parameter(u32),

    /// An integer of up to 64 bits, zero-extended.
    Int(u64),
    /// The bits of a float of up to 64 bits.
    Float(u64),
    /// The little-endian bits of an integer or a float of more than 64. The first double of a
    /// `ppc_fp128` is low.
    Wide(Bytes),
    /// A null pointer, `none`, or a vector or an aggregate of zeros. A scalar zero is never this.
    Zero,
    /// `undef`.
    Undef,
    /// `poison`.
    Poison,
    /// The address of a global.
    Global(Global),
    /// `number` is the one that [`Body::address_number`](crate::Body::address_number) gives in
    /// `function`.
    BlockAddress {
        /// The function that has the block.
        function: Global,
        /// Which of its blocks.
        number: u32,
    },
    /// A constant struct, array or vector: \[members...\].
    Aggregate,
    /// An array of integers or floats of 1, 2, 4 or 8 bytes, each little-endian.
    Data(Bytes),
    /// A constant vector: \[every lane\].
    Splat,
    /// A callee.
    InlineAsm {
        /// The template.
        text: Bytes,
        /// What it asks of its operands.
        constraints: Bytes,
        /// `sideeffect`.
        has_side_effects: bool,
        /// `alignstack`.
        aligns_stack: bool,
        /// `unwind`.
        can_unwind: bool,
    },
    /// An argument of an intrinsic. It has a string if it is one, or is a node that holds only one.
    Metadata(Option<Bytes>),

    /// \[left, right\].
    Binary(BinaryOp),
    /// \[value\].
    FNeg,
    /// \[value\].
    Cast(CastOp),
    /// \[left, right\].
    ICmp(IntPredicate),
    /// \[left, right\].
    FCmp(FloatPredicate),
    /// \[condition, if true, if false\].
    Select,
    /// \[value\].
    Freeze,
    /// \[one value for each incoming edge\]. Parallel edges each have an entry, and agree.
    Phi,
    /// \[pointer, indices...\], with the type that the first index steps over.
    GetElementPtr(Type),
    /// \[count\].
    Alloca {
        /// The type that there is room for.
        element: Type,
        /// What its address is aligned to.
        align: Align,
    },
    /// \[pointer\].
    Load(Access),
    /// \[value, pointer\].
    Store(Access),
    /// \[pointer, value\].
    AtomicRmw(AtomicOp, Access),
    /// \[pointer, expected, replacement\].
    CmpXchg {
        /// With the ordering for success.
        access: Access,
        /// The ordering if the value is not the expected one.
        failure: Ordering,
        /// Whether it may fail for no reason.
        is_weak: bool,
    },
    /// No operands.
    Fence {
        /// At least acquire or release.
        ordering: Ordering,
        /// The ordering holds only against signal handlers.
        is_single_thread: bool,
    },
    /// \[arguments..., callee\].
    Call(Call),
    /// \[arguments...\].
    Intrinsic(Intrinsic, Call),
    /// `llvm.experimental.constrained.*`: \[the operation's operands..., metadata...\].
    Constrained(Operation, Call),
    /// `llvm.vp.*`: \[the operation's operands..., mask, length\]. A reduction has a start value
    /// first, a compare has its predicate as metadata after its operands, and a select has no mask.
    Predicated(Operation, Call),
    /// \[clauses...\]. An array is a filter, and anything else is caught.
    LandingPad {
        /// Whether it is entered even if no clause matches.
        is_cleanup: bool,
    },
    /// \[pointer to the list\].
    VaArg,
    /// \[aggregate\], with [`Body::indices`](crate::Body::indices).
    ExtractValue,
    /// \[aggregate, member\], with [`Body::indices`](crate::Body::indices).
    InsertValue,
    /// \[vector, index\].
    ExtractElement,
    /// \[vector, element, index\].
    InsertElement,
    /// \[first, second, constant mask\].
    ShuffleVector,

    /// One successor.
    Jump,
    /// \[condition\]. The successors are for true and for false.
    Branch,
    /// \[value, cases...\]. The successors are the default, then one for each case.
    Switch,
    /// \[address\].
    IndirectBr,
    /// \[arguments..., callee\]. The successors are for returning and for unwinding.
    Invoke(Call),
    /// \[arguments..., inline assembly\]. The successors are for falling through, then the labels.
    CallBr(Call),
    /// \[value\], or nothing.
    Return,
    /// \[exception\].
    Resume,
    /// No operands, and no successors.
    Unreachable,
}

impl Kind {
    /// Whether it ends a block.
    pub fn is_terminator(self) -> bool {
        matches!(
            self,
            Self::Jump
                | Self::Branch
                | Self::Switch
                | Self::IndirectBr
                | Self::Invoke(_)
                | Self::CallBr(_)
        ) || matches!(self, Self::Return | Self::Resume | Self::Unreachable)
    }

    /// The details of any kind of call.
    pub fn call(self) -> Option<Call> {
        match self {
            Self::Call(call) | Self::Invoke(call) | Self::CallBr(call) => Some(call),
            Self::Intrinsic(_, call) | Self::Constrained(_, call) | Self::Predicated(_, call) => {
                Some(call)
            }
            _ => None,
        }
    }
}

bitflags::bitflags! {
    /// What an instruction promises about its operands. If it is wrong the result is poison.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u16 {
        /// `nuw`.
        const NO_UNSIGNED_WRAP = 1;
        /// On `getelementptr` this is `nusw`, which `inbounds` implies.
        const NO_SIGNED_WRAP = 1 << 1;
        /// `exact`.
        const EXACT = 1 << 2;
        /// `disjoint`.
        const DISJOINT = 1 << 3;
        /// `nneg`.
        const NON_NEGATIVE = 1 << 4;
        /// `inbounds`.
        const IN_BOUNDS = 1 << 5;
        /// `samesign`.
        const SAME_SIGN = 1 << 6;
        /// `nnan`.
        const NO_NANS = 1 << 7;
        /// `ninf`.
        const NO_INFINITIES = 1 << 8;
        /// `nsz`.
        const NO_SIGNED_ZEROS = 1 << 9;
        /// `arcp`.
        const RECIPROCAL = 1 << 10;
        /// `contract`.
        const CONTRACT = 1 << 11;
        /// `afn`.
        const APPROXIMATE = 1 << 12;
        /// `reassoc`.
        const REASSOCIATE = 1 << 13;
        /// Every flag of floats.
        const FAST = 0x7f << 7;
    }
}

/// How an instruction touches memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Access {
    /// What the address is aligned to.
    pub align: Align,
    /// How it is ordered against other threads.
    pub ordering: Ordering,
    /// Whether it must happen just as written.
    pub is_volatile: bool,
    /// The ordering holds only against signal handlers.
    pub is_single_thread: bool,
}

impl Access {
    /// Neither atomic nor volatile.
    pub fn plain(align: Align) -> Self {
        Self { align, ..Self::default() }
    }
}

/// What metadata says about the memory that an instruction touches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Aliasing {
    /// From `!tbaa`.
    pub tag: Option<TypeTag>,
    /// From `!alias.scope`.
    pub scopes: Option<ScopeList>,
    /// From `!noalias`.
    pub disjoint_scopes: Option<ScopeList>,
    /// From `!invariant.load`, or a type tag that is marked constant.
    pub is_invariant: bool,
    /// From `!nontemporal`.
    pub is_nontemporal: bool,
}

/// The details of a call. A direct call has the attributes of its callee as well as its own.
#[derive(Clone, Debug)]
pub struct CallSite {
    /// A function type, which need not be the callee's.
    pub signature: Type,
    /// How the arguments are passed.
    pub convention: Convention,
    /// Whether it may reuse the caller's frame.
    pub tail: TailCall,
    /// What it promises about the callee.
    pub flags: FunctionFlags,
    /// The attributes of the result.
    pub result: ParameterAttributes,
    /// One for each argument.
    pub arguments: Vec<ParameterAttributes>,
    /// The whole name of an intrinsic.
    pub name: Option<Bytes>,
    /// Its own string attributes, without the callee's.
    pub strings: Option<Arc<Vec<StringAttribute>>>,
    /// The first number of `!srcloc`, by which the front end knows the call.
    pub source_location: Option<u64>,
}

impl CallSite {
    /// The value of one of its own string attributes, such as `trap-func-name`.
    pub fn string(&self, key: &str) -> Option<&str> {
        find_string(self.strings.as_ref()?, key)
    }
}

keywords! {
    /// An operation on two values of the result's type.
    #[non_exhaustive]
    pub enum BinaryOp {
        Add = "add", Sub = "sub", Mul = "mul", UDiv = "udiv", SDiv = "sdiv", URem = "urem", SRem = "srem",
        Shl = "shl", LShr = "lshr", AShr = "ashr", And = "and", Or = "or", Xor = "xor",
        FAdd = "fadd", FSub = "fsub", FMul = "fmul", FDiv = "fdiv", FRem = "frem",
    }
}

impl BinaryOp {
    /// Whether its operands are floats.
    pub fn is_float(self) -> bool {
        matches!(self, Self::FAdd | Self::FSub | Self::FMul | Self::FDiv | Self::FRem)
    }
}

keywords! {
    /// A conversion to the result's type.
    #[non_exhaustive]
    pub enum CastOp {
        Trunc = "trunc", ZExt = "zext", SExt = "sext", FPTrunc = "fptrunc", FPExt = "fpext",
        FPToUI = "fptoui", FPToSI = "fptosi", UIToFP = "uitofp", SIToFP = "sitofp",
        PtrToInt = "ptrtoint", PtrToAddr = "ptrtoaddr", IntToPtr = "inttoptr",
        BitCast = "bitcast", AddrSpaceCast = "addrspacecast",
    }
}

keywords! {
    /// A comparison of integers or pointers.
    pub enum IntPredicate {
        Eq = "eq", Ne = "ne", Ugt = "ugt", Uge = "uge", Ult = "ult", Ule = "ule",
        Sgt = "sgt", Sge = "sge", Slt = "slt", Sle = "sle",
    }
}

keywords! {
    /// A comparison of floats. As a number, its bits say whether it holds for equal (1), greater
    /// (2), less (4) and unordered (8).
    pub enum FloatPredicate {
        False = "false", Oeq = "oeq", Ogt = "ogt", Oge = "oge", Olt = "olt", Ole = "ole", One = "one", Ord = "ord",
        Uno = "uno", Ueq = "ueq", Ugt = "ugt", Uge = "uge", Ult = "ult", Ule = "ule", Une = "une", True = "true",
    }
}

keywords! {
    /// What `atomicrmw` does to the value in memory.
    pub enum AtomicOp {
        Xchg = "xchg", Add = "add", Sub = "sub", And = "and", Nand = "nand", Or = "or", Xor = "xor",
        Max = "max", Min = "min", UMax = "umax", UMin = "umin",
        UIncWrap = "uinc_wrap", UDecWrap = "udec_wrap", USubCond = "usub_cond", USubSat = "usub_sat",
        FAdd = "fadd", FSub = "fsub", FMax = "fmax", FMin = "fmin", FMaximum = "fmaximum", FMinimum = "fminimum",
    }
}

impl AtomicOp {
    /// Whether its operand is a float.
    pub fn is_float(self) -> bool {
        matches!(
            self,
            Self::FAdd | Self::FSub | Self::FMax | Self::FMin | Self::FMaximum | Self::FMinimum
        )
    }
}

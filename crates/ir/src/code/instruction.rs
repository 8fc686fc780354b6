//! What a value can be: the kinds of constants and instructions, and the operands of each.

use seldag_base::{Align, Ordering, ScopeList, TypeTag};

use super::intrinsic::Intrinsic;
use super::intrinsic_name::PlainOperation;
use super::operators::{AtomicOp, BinaryOp, CastOp, FloatPredicate, IntPredicate};
use crate::ids::Global;
use crate::types::ty::Type;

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
        /// `inteldialect`.
        is_intel: bool,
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
    Constrained(PlainOperation, Call),
    /// `llvm.vp.*`: \[the operation's operands..., mask, length\]. A reduction has a start value
    /// first, a compare has its predicate as metadata after its operands, and a select has no mask.
    Predicated(PlainOperation, Call),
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

/// What a reader finds an instruction to be, and the type of its result.
pub(crate) type KindAndType = (Kind, Type);

impl Kind {
    /// The word that starts such an instruction or constant expression. Other values have none.
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Binary(op) => op.keyword(),
            Self::Cast(op) => op.keyword(),
            Self::Splat => "splat",
            Self::FNeg => "fneg",
            Self::ICmp(_) => "icmp",
            Self::FCmp(_) => "fcmp",
            Self::Select => "select",
            Self::Freeze => "freeze",
            Self::Phi => "phi",
            Self::GetElementPtr(_) => "getelementptr",
            Self::Alloca { .. } => "alloca",
            Self::Load(_) => "load",
            Self::Store(_) => "store",
            Self::AtomicRmw(..) => "atomicrmw",
            Self::CmpXchg { .. } => "cmpxchg",
            Self::Fence { .. } => "fence",
            Self::Call(_) | Self::Intrinsic(..) | Self::Constrained(..) | Self::Predicated(..) => {
                "call"
            }
            Self::LandingPad { .. } => "landingpad",
            Self::VaArg => "va_arg",
            Self::ExtractValue => "extractvalue",
            Self::InsertValue => "insertvalue",
            Self::ExtractElement => "extractelement",
            Self::InsertElement => "insertelement",
            Self::ShuffleVector => "shufflevector",
            Self::Jump | Self::Branch => "br",
            Self::Switch => "switch",
            Self::IndirectBr => "indirectbr",
            Self::Invoke(_) => "invoke",
            Self::CallBr(_) => "callbr",
            Self::Return => "ret",
            Self::Resume => "resume",
            Self::Unreachable => "unreachable",
            Self::Parameter(_)
            | Self::Int(_)
            | Self::Float(_)
            | Self::Wide(_)
            | Self::Zero
            | Self::Undef
            | Self::Poison
            | Self::Global(_)
            | Self::BlockAddress { .. }
            | Self::Aggregate
            | Self::Data(_)
            | Self::InlineAsm { .. }
            | Self::Metadata(_) => "",
        }
    }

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
                | Self::Return
                | Self::Resume
                | Self::Unreachable
        )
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
    /// From `!nonnull`: a load gives poison in the place of a null pointer.
    pub is_non_null: bool,
    /// From `!nontemporal`.
    pub is_nontemporal: bool,
}

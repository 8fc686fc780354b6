//! Every generic opcode, declared once: its fields, operands, results and meaning.
//!
//! Opcodes come in families that the legalizer treats alike. Each family is also an enum of its
//! own, so that a rule can match it exhaustively, and a new opcode does not compile until every
//! action covers it.

use seldag_base::{Align, Ordering};
use seldag_machine::{AddressId, Block, Half, MemRefId, Opcode as MachineOpcode, Slot};
use seldag_object::Label;

use crate::graph::fields::{
    Condition, Destination, Extension, ExtraId, FloatCondition, Fold, Overflow, PhiId, Reduction,
    Signedness, Source, Update,
};
use crate::graph::math::MathFunction;

/// What a node is for, in words. An operand in brackets may be missing, and one with `...` may
/// repeat.
#[derive(Clone, Copy, Debug)]
pub struct Declaration {
    /// As dumps spell it.
    pub name: &'static str,
    /// A word or two for each, with commas between.
    pub operands: &'static str,
    /// Likewise.
    pub results: &'static str,
    /// A sentence or two.
    pub meaning: &'static str,
}

/// A generic opcode, with all that its entry says.
#[derive(Clone, Copy, Debug)]
pub struct Listing {
    /// Its name, operands, results and meaning.
    pub declaration: Declaration,
    /// What it carries besides operands.
    pub fields: &'static [&'static str],
    /// The name of its family.
    pub family: &'static str,
    /// What that family has in common.
    pub about: &'static str,
}

macro_rules! opcodes {
    ($(
        $(#[doc = $about:literal])+
        $family:ident {$(
            $(#[doc = $meaning:literal])+
            $name:ident $(($($field:ident: $ty:ty),+))? = $operands:literal -> $results:literal;
        )+}
    )+) => {
        /// What a node does. Shift amounts have the type of the shifted value, and conditions are
        /// tested against zero.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Opcode {
            $($($(#[doc = $meaning])+ $name $(($($ty),+))?,)+)+
        }

        /// An opcode, sorted into its family.
        #[derive(Clone, Copy, Debug)]
        #[non_exhaustive]
        pub enum Family {
            $($(#[doc = $about])+ $family(family::$family),)+
        }

        /// The opcodes of each family.
        pub mod family {
            use super::*;

            $(
                $(#[doc = $about])+
                #[derive(Clone, Copy, Debug, PartialEq, Eq)]
                pub enum $family {
                    $($(#[doc = $meaning])+ $name $(($($ty),+))?,)+
                }
            )+
        }

        #[allow(non_upper_case_globals)]
        mod about {
            $(pub const $family: &str = concat!($($about),+);)+
        }

        impl Opcode {
            /// Every generic opcode, by family.
            #[doc(hidden)]
            pub const LISTINGS: &[Listing] = &[$($(Listing {
                declaration: Declaration {
                    name: stringify!($name),
                    operands: $operands,
                    results: $results,
                    meaning: concat!($($meaning),+),
                },
                fields: &[$($(stringify!($field)),+)?],
                family: stringify!($family),
                about: about::$family,
            },)+)+];

            /// The same opcode, for a match on one family at a time.
            #[inline(always)]
            pub fn family(self) -> Family {
                match self {
                    $($(Self::$name $(($($field),+))? => {
                        Family::$family(family::$family::$name $(($($field),+))?)
                    })+)+
                }
            }

            /// What it does, in words.
            pub fn declaration(self) -> &'static Declaration {
                enum ListingIndex { $($($name,)+)+ }
                let row = match self { $($(Self::$name { .. } => ListingIndex::$name,)+)+ };
                &Self::LISTINGS[row as usize].declaration
            }
        }
    };
}

opcodes! {
    /// Values that need no operands, and so belong to no block.
    Leaf {
        /// The chain that the first effect of every block starts from.
        EntryToken = "" -> "chain";
        /// The bits of an integer or float of at most 64 bits.
        Constant(bits: u64) = "" -> "value";
        /// The bits of a wider integer or float.
        WideConstant(bits: ExtraId) = "" -> "value";
        /// Any value at all.
        Undef = "" -> "value";
        /// The address of a symbol plus an offset, however the target has to find it.
        GlobalAddress(address: AddressId, offset: i32) = "" -> "address";
        /// A symbol plus an offset that an instruction holds as it is, for the linker to fill in.
        TargetAddress(address: AddressId, offset: i32) = "" -> "address";
        /// The address of a stack slot.
        FrameIndex(slot: Slot) = "" -> "address";
        /// How many bytes at the stack pointer are kept for outgoing arguments. It is known once
        /// all calls are.
        CallFrameSize = "" -> "bytes";
    }

    /// Moves bits without looking at them, so each part of a value moves on its own.
    Move {
        /// The value that the predecessor just left gave to this register with `CopyToReg`.
        Phi(register: PhiId) = "" -> "value";
        /// Puts a value in a physical register for a call or return, or in a successor's phi.
        CopyToReg(destination: Destination) = "chain, value, [glue]" -> "chain, [glue]";
        /// Reads a physical register, or a value that an earlier block defines.
        CopyFromReg(source: Source) = "chain, [glue or definition]" -> "value, [chain], [glue]";
        /// The operand, or some fixed value if that is undefined.
        Freeze = "value" -> "value";
        /// The operand, which is computed before this point of the chain and used only after it.
        Pin = "chain, value" -> "value, chain";
        /// One of two values, by a scalar condition.
        Select = "condition, if true, if false" -> "value";
    }

    /// Calls, branches and other effects. Apart from conditions, their operands are legal from the
    /// start.
    Control {
        /// Joins chains, and so follows all of them.
        TokenFactor = "chain..." -> "chain";
        /// Opens a call that passes this many bytes on the stack (`CALLSEQ_START`).
        CallSeqStart(bytes: u32) = "chain" -> "chain";
        /// Closes a call (`CALLSEQ_END`). Call sequences never nest.
        CallSeqEnd = "chain, glue" -> "chain, glue";
        /// Calls a function. Arguments arrive by `CopyToReg`, and results leave by `CopyFromReg`.
        Call(registers: ExtraId) = "chain, callee, [glue]" -> "chain, glue";
        /// Leaves the function by jumping to another.
        TailCall(registers: ExtraId) = "chain, callee, [glue]" -> "chain";
        /// Leaves the function. Results arrive by `CopyToReg`.
        Return(registers: ExtraId) = "chain, [glue]" -> "chain";
        /// Goes to a block.
        Br(target: Block) = "chain" -> "chain";
        /// Goes to the first block if the condition holds, and otherwise to the second.
        BrCond(taken: Block, otherwise: Block) = "chain, condition" -> "chain";
        /// Goes to the first block if the call before it throws, and otherwise to the second.
        BrUnwind(landing: Block, returning: Block, clauses: u32) = "chain" -> "chain";
        /// Leaves the function for an exception's handler, with the stack pointer moved by an
        /// offset.
        EhReturn = "chain, offset, handler" -> "chain";
        /// Goes to the block at an address.
        BrInd = "chain, address" -> "chain";
        /// Goes to the block that a table lists at an index.
        BrJumpTable(table: Label) = "chain, index" -> "chain";
        /// Ends a block that control never leaves.
        Unreachable = "chain" -> "chain";
        /// Stops the program.
        Trap = "chain" -> "chain";
        /// Stops in the debugger.
        DebugTrap = "chain" -> "chain";
        /// Orders this thread's accesses as other threads see them.
        Fence(ordering: Ordering) = "chain" -> "chain";
        /// Reads a word, and starts watching for other writes to it.
        LoadLinked = "chain, address" -> "value, chain";
        /// Writes the word of the last `LoadLinked`, unless something else may have done so since.
        StoreConditional = "chain, value, address" -> "succeeded, chain";
        /// Replaces a word if it is the expected one, in one step, and gives what it was.
        CompareExchange(ordering: Ordering) =
            "chain, address, expected, replacement" -> "value, chain";
        /// Combines a word with an operand, in one step, and gives what it was.
        AtomicUpdate(update: Update, ordering: Ordering) =
            "chain, address, operand" -> "value, chain";
        /// The values that the function's stack map of this number records. It is a callee, or goes
        /// to a `StackMap`.
        StackMapSite(number: u32) = "callee, [value]..." -> "site";
        /// Records a site here, and calls its callee, if it has one, in a way that preserves every
        /// register.
        StackMap = "chain, site" -> "[value], chain";
        /// Hints that memory will soon be read, written or run, as the constant is 0, 1 or 2.
        Prefetch = "chain, address, purpose" -> "chain";
        /// Makes room on the stack.
        DynamicAlloca(align: Align) = "chain, bytes" -> "address, chain";
        /// Sets up a `va_list` to give the unnamed arguments.
        VaStart = "chain, list" -> "chain";
        /// Copies a `va_list`.
        VaCopy = "chain, destination, source" -> "chain";
        /// Defines a label at this point of the code. No access moves across it.
        Label(label: Label) = "chain" -> "chain";
        /// The frame pointer of this function, or of the caller this many levels up.
        FrameAddress(depth: u32) = "chain" -> "address, chain";
        /// The return address of this function, or of the caller this many levels up.
        ReturnAddress(depth: u32) = "chain" -> "address, chain";
        /// How many cycles have passed, or zero if the target does not count them.
        ReadCycleCounter = "chain" -> "count, chain";
        /// The same for a clock of fixed frequency.
        ReadSteadyCounter = "chain" -> "count, chain";
        /// The rounding mode, numbered as C's `FLT_ROUNDS`.
        GetRounding = "chain" -> "mode, chain";
        /// Changes the rounding mode.
        SetRounding = "chain, mode" -> "chain";
        /// The register with the float flags and modes, which has 32 bits.
        GetFloatStatus = "chain" -> "status, chain";
        /// Writes that register.
        SetFloatStatus = "chain, status" -> "chain";
        /// The address that thread-local variables are relative to.
        ThreadPointer = "" -> "address";
        /// Runs inline assembly.
        InlineAsm(details: ExtraId) = "chain, [operand]..." -> "[value]..., chain";
        /// The target's own node of this number.
        Target(number: u16) = "[value]..." -> "value...";
        /// One of the target's instructions, which only computes. Its immediates are constant
        /// operands.
        Instruction(opcode: MachineOpcode) = "[value]..." -> "value...";
        /// One of the target's instructions that has an effect. Without an access, it may touch any
        /// memory.
        Effect(opcode: MachineOpcode, access: Option<MemRefId>) =
            "chain, [value]..." -> "[value]..., chain";
    }

    /// Each bit of the result depends on that bit of the operands alone.
    Bitwise {
        /// The bits set in both.
        And = "left, right" -> "value";
        /// The bits set in either.
        Or = "left, right" -> "value";
        /// The bits set in just one.
        Xor = "left, right" -> "value";
    }

    /// Integer arithmetic, which wraps.
    Arithmetic {
        /// The sum.
        Add = "left, right" -> "value";
        /// The difference.
        Sub = "left, right" -> "value";
        /// The low half of the product.
        Mul = "left, right" -> "value";
        /// The high half of the product.
        MulHigh(signedness: Signedness) = "left, right" -> "value";
        /// The quotient, rounded towards zero. May trap if the divisor is zero.
        Div(signedness: Signedness) = "dividend, divisor" -> "value";
        /// The remainder, with the sign of the dividend. May trap if the divisor is zero.
        Rem(signedness: Signedness) = "dividend, divisor" -> "value";
    }

    /// Shifts. An amount not below the width gives junk.
    Shift {
        /// Shifts left.
        Shl = "value, amount" -> "value";
        /// Shifts right, bringing in zeros.
        Srl = "value, amount" -> "value";
        /// Shifts right, copying the sign.
        Sra = "value, amount" -> "value";
    }

    /// The links of a carry chain, on scalars. A carry is a value like any other.
    Carry {
        /// Adds two values and a carry.
        AddCarry = "left, right, carry" -> "sum, carry";
        /// Subtracts a value and a borrow.
        SubBorrow = "left, right, borrow" -> "difference, borrow";
    }

    /// Counts or rearranges the bits of one integer.
    Bits {
        /// How many zeros lead; the width, for zero.
        Ctlz = "value" -> "count";
        /// How many zeros trail; the width, for zero.
        Cttz = "value" -> "count";
        /// How many bits are set.
        Ctpop = "value" -> "count";
        /// The bytes in reverse order.
        ByteSwap = "value" -> "value";
        /// The bits in reverse order.
        BitReverse = "value" -> "value";
    }

    /// Integer operations that the families above can express at any width.
    Derived {
        /// The lesser.
        Min(signedness: Signedness) = "left, right" -> "value";
        /// The greater.
        Max(signedness: Signedness) = "left, right" -> "value";
        /// The magnitude; the least value stays as it is.
        Abs = "value" -> "value";
        /// -1, 0 or 1, as the left is less, equal or greater.
        ThreeWayCompare(signedness: Signedness) = "left, right" -> "order";
        /// One if an odd number of bits is set, else zero.
        Parity = "value" -> "value";
        /// The high half of two joined values, after a left shift by the amount modulo the width.
        FunnelLeft = "high, low, amount" -> "value";
        /// The low half of two joined values, after a right shift by the amount modulo the width.
        FunnelRight = "high, low, amount" -> "value";
        /// Whether the sum does not fit.
        AddOverflows(signedness: Signedness) = "left, right" -> "condition";
        /// Whether the difference does not fit.
        SubOverflows(signedness: Signedness) = "left, right" -> "condition";
        /// Whether the product does not fit.
        MulOverflows(signedness: Signedness) = "left, right" -> "condition";
        /// The sum, clamped to the type.
        AddSat(signedness: Signedness) = "left, right" -> "value";
        /// The difference, clamped to the type.
        SubSat(signedness: Signedness) = "left, right" -> "value";
        /// The left shift, clamped to the type.
        ShlSat(signedness: Signedness) = "value, amount" -> "value";
        /// The product of numbers with this many fraction bits, rounded down.
        MulFix(signedness: Signedness, overflow: Overflow, scale: u32) = "left, right" -> "value";
        /// The quotient of numbers with this many fraction bits, rounded down.
        DivFix(signedness: Signedness, overflow: Overflow, scale: u32) =
            "dividend, divisor" -> "value";
    }

    /// Changes the width of an integer, or says something about its high bits.
    Resize {
        /// Widens.
        Extend(extension: Extension) = "value" -> "value";
        /// Keeps the low bits.
        Truncate = "value" -> "value";
        /// Copies the top one of this many low bits into all bits above.
        SignExtendInReg(bits: u32) = "value" -> "value";
        /// The operand, which is known to be the zero extension of this many bits.
        AssertZext(bits: u32) = "value" -> "value";
        /// The operand, which is known to be the sign extension of this many bits.
        AssertSext(bits: u32) = "value" -> "value";
        /// Joins two scalars into one of twice the width.
        BuildPair = "low, high" -> "value";
        /// One half of a scalar.
        ExtractHalf(half: Half) = "value" -> "value";
    }

    /// Changes the type and nothing else.
    Reinterpret {
        /// What a load of the new type would read after a store of the old.
        Bitcast = "value" -> "value";
    }

    /// Compares integers.
    Compare {
        /// One if the condition holds, else zero.
        SetCC(condition: Condition) = "left, right" -> "condition";
    }

    /// Builds vectors and takes them apart. An integer that goes into a lane may be wider than it,
    /// and one that comes out may be too, with junk in the high bits. An index has the type of an
    /// address; out of range, it gives junk.
    Vector {
        /// A vector of these lanes.
        BuildVector = "lane..." -> "vector";
        /// A vector with one value in every lane.
        Splat = "lane" -> "vector";
        /// One lane.
        ExtractElement = "vector, index" -> "lane";
        /// The vector with one lane replaced.
        InsertElement = "vector, lane, index" -> "vector";
        /// The lanes that a mask of any length picks from two vectors of one type, laid end to end.
        Shuffle(mask: ExtraId) = "first, second" -> "vector";
        /// Two vectors of any lengths, end to end.
        ConcatVectors = "first, second" -> "vector";
        /// As many lanes as the result has, from this one on; if scalable, from `vscale` times
        /// that.
        ExtractSubvector(start: u32) = "vector" -> "vector";
        /// In each lane one of two values, by that lane of a vector of `i1`.
        VSelect = "mask, if true, if false" -> "vector";
        /// All lanes of a vector of integers, combined in any order.
        Reduce(reduction: Reduction) = "vector" -> "value";
    }

    /// Works on a number of lanes that only the running program knows. A lane is active if its
    /// mask is set and it lies within the length; a length of all ones stands for every lane.
    /// Lengths and positions have the type of an address.
    Scalable {
        /// The number by which the lanes of a scalable vector are multiplied.
        VScale = "" -> "value";
        /// How many of a count of elements one trip takes: at most `vscale` times this many, all if
        /// they fit, and otherwise at least one.
        ActiveLength(lanes: u32) = "count" -> "length";
        /// The vector that counts up from zero.
        StepVector = "" -> "vector";
        /// Reads the active lanes; the others are junk. The offsets are a vector of bytes from the
        /// base, or the scalar stride between lanes. Several results take turns at the elements.
        LoadLanes(access: MemRefId) = "chain, base, offsets, mask, length" -> "vector..., chain";
        /// Writes the active lanes, first to last, where `LoadLanes` would read them.
        StoreLanes(access: MemRefId) = "chain, base, offsets, mask, length, vector..." -> "chain";
        /// The active lanes of one vector, and the other lanes of another.
        Merge = "if active, otherwise, mask, length" -> "vector";
        /// A scalar combined with the active lanes.
        FoldLanes(fold: Fold) = "start, vector, mask, length" -> "value";
        /// How many lanes are active.
        CountActive = "mask, length" -> "count";
        /// The position of the first active lane, or all ones.
        FirstActive = "mask, length" -> "position";
        /// In each lane, the lane of the vector that its index names, or junk.
        Permute = "vector, indices" -> "vector";
        /// So many lanes of the first vector from a position on, and then the second vector.
        Splice = "first, second, position, count" -> "vector";
        /// The same lanes in a vector of any other length, which ends early or in junk.
        Recast = "vector" -> "vector";
    }

    /// Reads or writes whole bytes of memory; the access says how many.
    Memory {
        /// Reads a value, extending an integer that is wider than the access.
        Load(access: MemRefId, extension: Extension) = "chain, address" -> "value, chain";
        /// Writes a value; of an integer that is wider than the access, the low bytes.
        Store(access: MemRefId) = "chain, value, address" -> "chain";
    }

    /// Floating-point operations whose result has the type of the first operand. Each rounds once.
    Float {
        /// The sum.
        FAdd = "left, right" -> "value";
        /// The difference.
        FSub = "left, right" -> "value";
        /// The product.
        FMul = "left, right" -> "value";
        /// The quotient.
        FDiv = "dividend, divisor" -> "value";
        /// The remainder, with the sign of the dividend.
        FRem = "dividend, divisor" -> "value";
        /// The product of two values plus a third.
        Fma = "left, right, addend" -> "value";
        /// A value to an integer power, rounded in no particular way.
        FPowi = "base, power" -> "value";
        /// A value times two to an integer power.
        FLdexp = "value, power" -> "value";
        /// The value scaled by a power of two to a magnitude from a half up to one, if it is finite
        /// and not zero.
        FFraction = "value" -> "value";
        /// The function of this name in the C library.
        FMath(function: MathFunction) = "value..." -> "value";
    }

    /// Changes a float's sign bit and no other, even of a NaN.
    Sign {
        /// Flips the sign.
        FNeg = "value" -> "value";
        /// Clears the sign.
        FAbs = "value" -> "value";
        /// Takes the sign from another value of the same type.
        FCopySign = "magnitude, sign" -> "value";
    }

    /// Asks a question about floats.
    FloatTest {
        /// One if the condition holds, else zero.
        FSetCC(condition: FloatCondition) = "left, right" -> "condition";
        /// One if the value is in one of the classes, which are numbered as for `llvm.is.fpclass`.
        IsFpClass(classes: u16) = "value" -> "condition";
    }

    /// Converts to or from a float.
    Convert {
        /// To a wider float.
        FpExtend = "value" -> "value";
        /// To a narrower float, rounding once.
        FpRound = "value" -> "value";
        /// To an integer, rounding towards zero. Junk if it does not fit.
        FpToInt(signedness: Signedness) = "value" -> "value";
        /// To an integer, rounding towards zero and clamping. A NaN gives zero.
        FpToIntSat(signedness: Signedness) = "value" -> "value";
        /// To a narrower float that holds the value exactly. A NaN keeps the top of its payload,
        /// and may stay signalling.
        FpNarrow = "value" -> "value";
        /// The power of two that `FFraction` divides by.
        FExponent = "value" -> "power";
        /// From an integer, rounding once.
        IntToFp(signedness: Signedness) = "value" -> "value";
    }
}

impl Opcode {
    /// Whether its two operands may be exchanged.
    pub fn is_commutative(self) -> bool {
        use Opcode::*;
        matches!(
            self,
            And | Or | Xor | Add | Mul | MulHigh(_) | Min(_) | Max(_) | AddSat(_) | FAdd | FMul
        ) || matches!(self, SetCC(Condition::Eq | Condition::Ne))
    }

    /// Whether it ends a block.
    pub fn is_terminator(self) -> bool {
        use Opcode::*;
        matches!(
            self,
            Br(_)
                | BrCond(..)
                | BrUnwind(..)
                | EhReturn
                | BrInd
                | BrJumpTable(_)
                | Return(_)
                | TailCall(_)
                | Unreachable
        )
    }

    /// Whether it needs no operands, and so belongs to no block.
    pub fn is_leaf(self) -> bool {
        matches!(self.family(), Family::Leaf(_))
    }
}

impl Reduction {
    /// What combines two lanes.
    pub fn opcode(self) -> Opcode {
        match self {
            Self::Add => Opcode::Add,
            Self::Mul => Opcode::Mul,
            Self::And => Opcode::And,
            Self::Or => Opcode::Or,
            Self::Xor => Opcode::Xor,
            Self::Min(signedness) => Opcode::Min(signedness),
            Self::Max(signedness) => Opcode::Max(signedness),
        }
    }
}

impl Declaration {
    /// A declaration with these fields, in their order.
    pub const fn new(
        name: &'static str,
        operands: &'static str,
        results: &'static str,
        meaning: &'static str,
    ) -> Self {
        Self { name, operands, results, meaning }
    }
    /// Whether a node may have `count` of the things in `list`, which is [`Self::operands`] or
    /// [`Self::results`].
    pub(crate) fn allows(list: &'static str, count: usize) -> bool {
        let mut roles = Self::roles(list);
        count >= roles.clone().filter(|role| !role.is_optional).count()
            && (count <= roles.clone().count() || roles.any(|role| role.repeats))
    }
}

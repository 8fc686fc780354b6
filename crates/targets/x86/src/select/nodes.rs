//! The DAG nodes that only x86-64 has. Lowering makes them, and the patterns select them.

use seldag_dag::Declaration;

pub const ADD_WIDE: u16 = 0;
pub const SUBTRACT_WIDE: u16 = 1;
pub const MULTIPLY_WIDE: u16 = 2;
pub const IS_LESS_WIDE: u16 = 3;
pub const UPDATE: u16 = 4;
pub const COMPARE_EXCHANGE: u16 = 5;
pub const EXCHANGE_WIDE: u16 = 6;
pub const COMPARE_EXCHANGE_WIDE: u16 = 7;
pub const MASK_BITS: u16 = 8;
pub const TEST_VECTORS: u16 = 9;
pub const WITH_FIXED_REGISTERS: u16 = 10;
pub const X87_COMPARE: u16 = 11;
pub const FIND_THREAD_LOCAL: u16 = 12;
pub const UNTRACKED: u16 = 13;
pub const RANDOM_NUMBER: u16 = 14;
pub const TEST_STRINGS: u16 = 15;

const HALVES: &str = "left low, left high, right low, right high";

pub const NODES: &[Declaration] = &[
    Declaration::new("AddWide", HALVES, "low, high", "The sum of two `i128`."),
    Declaration::new("SubtractWide", HALVES, "low, high", "The difference of two `i128`."),
    Declaration::new(
        "MultiplyWide",
        "left, right",
        "low, high",
        "The whole product of two unsigned `i64`.",
    ),
    Declaration::new(
        "IsLessWide",
        "left low, left high, right low, right high, is signed",
        "condition",
        "Whether one `i128` is less than another.",
    ),
    Declaration::new(
        "Update",
        "chain, address, operand, kind, bits",
        "value, chain",
        "An `AtomicUpdate` of this many low bits. It exchanges, adds, or does logic.",
    ),
    Declaration::new(
        "CompareExchangeLow",
        "chain, address, expected, replacement, bits",
        "value, chain",
        "A `CompareExchange` of this many low bits.",
    ),
    Declaration::new(
        "ExchangeWide",
        "chain, address, low, high",
        "low, high, chain",
        "Replaces an `i128` in one step, and gives what it was.",
    ),
    Declaration::new(
        "CompareExchangeWide",
        "chain, address, expected low, expected high, low, high",
        "low, high, chain",
        "A `CompareExchange` of an `i128`.",
    ),
    Declaration::new("MaskBits", "mask", "bits", "An `i32` with a bit for each lane."),
    Declaration::new(
        "TestVectors",
        "left, right, opcode, condition code",
        "condition",
        "Whether the flags say so after an instruction that reads two vectors.",
    ),
    Declaration::new(
        "WithFixedRegisters",
        "chain, opcode, [value]...",
        "[value]..., chain",
        "An instruction that names only some of its registers. The values of the others come last.",
    ),
    Declaration::new(
        "CompareOnX87",
        "left, right",
        "status",
        "The status word after a compare of two `x86_fp80`.",
    ),
    Declaration::new(
        "FindThreadLocal",
        "variable",
        "value",
        "What the loader's routine gives for a thread-local variable or its module.",
    ),
    Declaration::new("Untracked", "callee", "callee", "A callee that needs no `endbr64`."),
    Declaration::new(
        "RandomNumber",
        "chain, opcode",
        "value, is valid, chain",
        "What `rdrand` or `rdseed` gives.",
    ),
    Declaration::new(
        "TestStrings",
        "condition code, mode, left, right, [length]...",
        "condition",
        "Whether the flags say so after a `pcmpistri`, or with two lengths a `pcmpestri`.",
    ),
];

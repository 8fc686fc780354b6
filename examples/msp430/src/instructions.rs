//! The instructions: what the shared passes may assume of each, and how it is written.
//!
//! The status flags never live from one row to the next, since a compare shares its row with
//! whatever reads it. So no pass needs to know that they exist.

use seldag::target::machine::{Description, Opcode, Properties, Tables};
use seldag::target::{Printer, instructions};

use crate::registers::{REGISTER_FILE, WORD, WORD_ALIGN};

const PLAIN: Description = Description::new("", Properties::empty());
/// Computes a word.
const MAKES: Description = Description { results: &[WORD], ..PLAIN };
/// The same, in the register of its first input.
const UPDATES: Description = Description { ties: &[(0, 0)], ..MAKES };
const LOADS: Description = MAKES.with(Properties::LOADS);
/// Also steps its address, which is its second result.
const LOADS_AND_STEPS: Description =
    Description { results: &[WORD, WORD], ties: &[(1, 0)], ..LOADS };
const STORES: Description = PLAIN.with(Properties::STORES);
const JUMPS: Description = PLAIN.with(Properties::BRANCH);
const MAY_JUMP: Description = JUMPS.with(Properties::CONDITIONAL);
const CALLS: Description = PLAIN.with(Properties::CALL);
const LEAVES: Description = PLAIN.with(Properties::RETURN);
const ACTS: Description = PLAIN.with(Properties::SIDE_EFFECTS);

// `{0}` is the first operand, and results come first. `{#1}` may be a register, a number or a
// symbol.
instructions! {
    pub const INSTRUCTIONS, SYNTAX;

    MOV:             MAKES.with(Properties::REMATERIALIZABLE), "mov {#1}, {0}";
    SLOT_ADDRESS:    MAKES,           "mov {1}, {0} \n add {#2}, {0}";
    ZERO_EXTEND:     MAKES,           "mov.b {1}, {0}";
    SXT:             UPDATES,         "sxt {0}";
    SWPB:            UPDATES,         "swpb {0}";
    ADD:             UPDATES,         "add {#2}, {0}";
    SUB:             UPDATES,         "sub {#2}, {0}";
    AND:             UPDATES,         "and {#2}, {0}";
    BIC:             UPDATES,         "bic {#2}, {0}";
    BIS:             UPDATES,         "bis {#2}, {0}";
    XOR:             UPDATES,         "xor {#2}, {0}";
    RLA:             UPDATES,         "rla {0}";
    RRA:             UPDATES,         "rra {0}";
    RRC:             UPDATES,         "clrc \n rrc {0}";
    IS_LOWER:        MAKES,           "cmp {#2}, {1} \n subc {0}, {0} \n and #1, {0}";
    /// `result = SELECT if true, if false, left, right, the row of a branch`.
    SELECT:          MAKES.with(Properties::CUSTOM_INSERTER), "";

    LOAD:            LOADS,           "mov {2}({1}), {0}";
    LOAD_BYTE:       LOADS,           "mov.b {2}({1}), {0}";
    LOAD_AT:         LOADS,           "mov &{1}, {0}";
    LOAD_BYTE_AT:    LOADS,           "mov.b &{1}, {0}";
    LOAD_NEXT:       LOADS_AND_STEPS, "mov @{1}+, {0}";
    LOAD_NEXT_BYTE:  LOADS_AND_STEPS, "mov.b @{1}+, {0}";
    STORE:           STORES,          "mov {#2}, {1}({0})";
    STORE_BYTE:      STORES,          "mov.b {#2}, {1}({0})";
    STORE_AT:        STORES,          "mov {#1}, &{0}";
    STORE_BYTE_AT:   STORES,          "mov.b {#1}, &{0}";
    PUSH:            ACTS,            "push {0}";
    POP:             MAKES.with(Properties::SIDE_EFFECTS), "pop {0}";
    /// There is one core and no cache, so only the compiler must keep the order.
    FENCE:           ACTS,            "";

    JEQ:             MAY_JUMP,        "cmp {#1}, {0} \n jeq {2}";
    JNE:             MAY_JUMP,        "cmp {#1}, {0} \n jne {2}";
    JL:              MAY_JUMP,        "cmp {#1}, {0} \n jl {2}";
    JGE:             MAY_JUMP,        "cmp {#1}, {0} \n jge {2}";
    JLO:             MAY_JUMP,        "cmp {#1}, {0} \n jlo {2}";
    JHS:             MAY_JUMP,        "cmp {#1}, {0} \n jhs {2}";
    JMP:             JUMPS,           "jmp {0}";
    BR:              JUMPS,           "br {#0}";
    CALL:            CALLS,           "call {#0}";
    TAIL_CALL:       LEAVES,          "br {#0}";
    RET:             LEAVES,          "ret";
}

pub const OPPOSITE_BRANCHES: [[Opcode; 2]; 3] = [[JEQ, JNE], [JL, JGE], [JLO, JHS]];

pub static TABLES: Tables = Tables::new(REGISTER_FILE, INSTRUCTIONS);

/// A jump reaches 1,022 bytes, and a line takes at most six.
pub const PRINTER: Printer = Printer::new(SYNTAX, WORD_ALIGN)
    .with_short_branches(1022 / 6, BR)
    .with_inline_syntax("{#0}", "0({0})");

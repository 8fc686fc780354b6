//! The registers and the instructions as the shared passes see them.

use seldag_machine::{Description, Properties, Tables};

use crate::isa::registers::*;
use crate::isa::subtarget::{Features, Subtarget};
use crate::isa::{condition, table};

include!(concat!(env!("OUT_DIR"), "/descriptions.rs"));

static SSE: Tables = Tables::shared(FILE, &DESCRIPTIONS, &SSE_POSITIONS, table::name)
    .with_conditions(condition::word)
    .with_condition_codes(condition::WORDS);
/// The VEX forms have three operands, and so no ties.
static AVX: Tables = Tables::shared(FILE, &DESCRIPTIONS, &AVX_POSITIONS, table::name)
    .with_conditions(condition::word)
    .with_condition_codes(condition::WORDS);

pub fn tables(subtarget: Subtarget) -> &'static Tables {
    if subtarget.has(Features::AVX) { &AVX } else { &SSE }
}

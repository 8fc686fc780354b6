//! Writes call frame instructions (DWARF 5, section 6.4.2), which say how to find the caller's
//! registers at each address of a function.

use gimli::constants::*;

use crate::data::{Data, Reference};
use crate::symbol::Symbol;
use crate::target::Target;
use crate::unwind::directive::{FrameDirective, PlacedDirective};
use crate::unwind::encoding::{DATA_FACTOR, distance, signed, unsigned};

/// The short forms of instructions have six bits for a register or a distance.
const SHORT_FORM_LIMIT: u32 = 64;

/// The instructions of one entry, under construction.
pub(super) struct FrameProgram {
    pub data: Data,
    /// The instructions so far reach this many bytes past this symbol.
    place: (Symbol, u8),
    /// Some directives count from the current offset of the CFA.
    cfa_offset: i64,
    /// That offset, for each state that is remembered.
    remembered: Vec<i64>,
}

impl FrameProgram {
    pub fn new(start: Symbol, cfa_offset: i64) -> Self {
        Self { data: Data::default(), place: (start, 0), cfa_offset, remembered: Vec::new() }
    }

    /// Moves on to `delay` bytes past `symbol`, which is known to be so many `bytes` further.
    pub fn advance_by(&mut self, symbol: Symbol, delay: u8, bytes: u32, target: &Target) {
        self.place = (symbol, delay);
        if bytes < SHORT_FORM_LIMIT {
            return self.push(&[DW_CFA_advance_loc.0 | bytes as u8]);
        }
        let (opcode, size) = long_advance(bytes);
        self.push(&[opcode.0]);
        self.push(&target.bytes(bytes.into(), size).collect::<Vec<u8>>());
    }

    /// Moves on to `delay` bytes past `symbol`, which is at most `max_bytes` further. The distance
    /// is left to the writer of the output, or to the linker.
    pub fn advance_to(&mut self, symbol: Symbol, delay: u8, max_bytes: u32) {
        let (last, last_delay) = std::mem::replace(&mut self.place, (symbol.clone(), delay));
        let (opcode, size) = long_advance(max_bytes);
        self.push(&[opcode.0]);
        let offset = i64::from(delay) - i64::from(last_delay);
        self.data.push_reference(Reference { size, ..distance(last, symbol, offset) });
    }

    pub fn push(&mut self, bytes: &[u8]) {
        self.data.push_bytes(bytes);
    }

    pub fn define_cfa(&mut self, register: u32, offset: i64) {
        self.push(&[DW_CFA_def_cfa.0]);
        self.push(&unsigned(register.into()));
        self.push(&unsigned(offset.max(0) as u64));
        self.cfa_offset = offset;
        // That form has no room for a sign.
        if offset < 0 {
            self.set_cfa_offset(offset);
        }
    }

    pub fn set_cfa_offset(&mut self, offset: i64) {
        self.cfa_offset = offset;
        if offset < 0
            && let Some(factored) = factored(offset)
        {
            self.push(&[DW_CFA_def_cfa_offset_sf.0]);
            self.push(&signed(factored));
        } else {
            self.push(&[DW_CFA_def_cfa_offset.0]);
            self.push(&unsigned(offset as u64));
        }
    }

    /// The CFA is the word at the address in `register`, plus `offset`.
    pub fn define_cfa_through(&mut self, register: u8, offset: i64) {
        let load = [DW_OP_breg0.0 + register, 0, DW_OP_deref.0];
        self.push(&[DW_CFA_def_cfa_expression.0]);
        self.push_expression(&[&load[..], &add(offset)].concat());
        self.cfa_offset = offset;
    }

    /// The CFA is `base`, plus `offset`, plus `count` times `register`.
    pub fn define_scaled_cfa(&mut self, base: u8, offset: i64, register: u16, count: u16) {
        let mut expression = vec![DW_OP_breg0.0 + base, 0];
        expression.extend(add(offset));
        expression.push(DW_OP_constu.0);
        expression.extend(unsigned(count.into()));
        expression.push(DW_OP_bregx.0);
        expression.extend(unsigned(register.into()));
        expression.extend([0, DW_OP_mul.0, DW_OP_plus.0]);
        self.push(&[DW_CFA_def_cfa_expression.0]);
        self.push_expression(&expression);
        self.cfa_offset = offset;
    }

    pub fn save(&mut self, register: u32, offset: i64) {
        match factored(offset) {
            Some(factored @ 0..) if register < SHORT_FORM_LIMIT => {
                self.push(&[DW_CFA_offset.0 | register as u8]);
                self.push(&unsigned(factored as u64));
            }
            _ => {
                self.relative_rule([DW_CFA_offset_extended_sf, DW_CFA_expression], register, offset)
            }
        }
    }

    /// A rule about the CFA plus `offset`. It takes an expression if the data factor does not
    /// divide the offset.
    fn relative_rule(&mut self, [plain, by_expression]: [DwCfa; 2], register: u32, offset: i64) {
        let factored = factored(offset);
        self.push(&[if factored.is_some() { plain.0 } else { by_expression.0 }]);
        self.push(&unsigned(register.into()));
        match factored {
            Some(factored) => self.push(&signed(factored)),
            // An unwinder starts the expression with the CFA on its stack.
            None => self.push_expression(&add(offset)),
        }
    }

    /// The caller's value of `register` is its value now, plus `offset`.
    pub fn moved(&mut self, register: u8, offset: i64) {
        self.push(&[DW_CFA_val_expression.0, register]);
        self.push_expression(&[&[DW_OP_breg0.0 + register], &signed(offset)[..]].concat());
    }

    fn push_expression(&mut self, expression: &[u8]) {
        self.push(&unsigned(expression.len() as u64));
        self.push(expression);
    }

    pub fn remember_state(&mut self) {
        self.push(&[DW_CFA_remember_state.0]);
        self.remembered.push(self.cfa_offset);
    }

    pub fn restore_state(&mut self) {
        self.push(&[DW_CFA_restore_state.0]);
        if let Some(offset) = self.remembered.pop() {
            self.cfa_offset = offset;
        }
    }

    /// Moves on to the place of a directive, and follows it.
    pub fn follow(&mut self, PlacedDirective { place, directive }: &PlacedDirective) {
        self.advance_to(place.clone(), 0, u32::MAX);
        match *directive {
            FrameDirective::DefineCfa(register, offset) => self.define_cfa(register, offset),
            FrameDirective::SetCfaOffset(offset) => self.set_cfa_offset(offset),
            FrameDirective::AdjustCfaOffset(by) => self.set_cfa_offset(self.cfa_offset + by),
            FrameDirective::SavedAt(register, offset) => self.save(register, offset),
            FrameDirective::SavedAtBase(register, offset) => {
                self.save(register, offset - self.cfa_offset);
            }
            FrameDirective::ValueIs(register, offset) => {
                self.relative_rule([DW_CFA_val_offset_sf, DW_CFA_val_expression], register, offset);
            }
            FrameDirective::RememberState => self.remember_state(),
            FrameDirective::RestoreState => self.restore_state(),
            FrameDirective::Encoded(ref bytes) => self.push(bytes),
            // These are about the entry as a whole.
            FrameDirective::SignalFrame
            | FrameDirective::ReturnColumn(_)
            | FrameDirective::Personality(_)
            | FrameDirective::ExceptionTable(_) => {}
        }
    }
}

/// The shortest instruction whose operand holds `bytes`, and the size of that operand.
fn long_advance(bytes: u32) -> (DwCfa, u8) {
    match bytes {
        0..0x100 => (DW_CFA_advance_loc1, 1),
        0x100..0x1_0000 => (DW_CFA_advance_loc2, 2),
        _ => (DW_CFA_advance_loc4, 4),
    }
}

fn factored(offset: i64) -> Option<i64> {
    (offset % DATA_FACTOR == 0).then_some(offset / DATA_FACTOR)
}

/// The expression that adds `number` to the top of the stack.
fn add(number: i64) -> Vec<u8> {
    [&[DW_OP_consts.0], &signed(number)[..], &[DW_OP_plus.0]].concat()
}

//! Puts the location of a variable together, from what its atoms are bound to and from where those
//! values are.
//!
//! ```text
//! bits 0..64 are v, which is in rbx            DW_OP_reg3, DW_OP_piece 8,
//! bits 64..96 are unknown                =>    DW_OP_piece 4,
//! bits 96..128 are the constant 7              DW_OP_lit7, DW_OP_stack_value, DW_OP_piece 4
//! ```

use std::ops::Range;

use gimli::constants::*;
use seldag_base::{IndexVec, WideInt};
use seldag_ir::{Body, DebugValue, Value};
use seldag_machine::{Content, ContentPlace, Debugging, Function, PartSource, ValuePart};
use seldag_object::dwarf::Bytecode;

use super::formula::{Meaning, Term};
use super::history::State;
use super::piece::LocationBase;
use super::source_order::Span;
use super::variables::{Binding, RecordReader, Variable, extent};

/// An `x86_fp80` has this many bits, and the rest of its variable is padding.
const EXTENDED_FLOAT_BITS: u64 = 80;
/// Version 4 has 16 bits for the length of an expression, and a constant may be far longer.
const MAX_CONSTANT_BITS: u64 = 512;

/// The location of a variable at one place in the code. It is empty if there is none.
#[derive(Clone, Default, PartialEq, Eq)]
pub(super) struct Location {
    pub code: Bytecode,
    /// The variable's value, if that is all that the code says.
    pub constant: Option<u128>,
}

/// The location of some bits of a variable.
struct Piece {
    bits: Range<u64>,
    location: Location,
}

pub(super) struct Composer<'a> {
    body: &'a Body,
    function: &'a Function,
    debugging: &'a Debugging,
    parts: &'a [ValuePart],
    records: &'a RecordReader<'a>,
    address_bits: u32,
    /// Where each content is now.
    pub places: IndexVec<Content, Option<ContentPlace>>,
    /// The contents that the last location depends on.
    pub consulted: Vec<Content>,
    pieces: Vec<Piece>,
}

impl<'a> Composer<'a> {
    pub fn new(
        body: &'a Body,
        function: &'a Function,
        records: &'a RecordReader<'a>,
        address_bits: u32,
        content_count: usize,
    ) -> Option<Self> {
        Some(Self {
            body,
            function,
            debugging: function.debugging.as_ref()?,
            parts: &function.value_notes()?.parts,
            records,
            address_bits,
            places: IndexVec::filled(None, content_count),
            consulted: Vec::new(),
            pieces: Vec::new(),
        })
    }

    /// The location of `variable` while the source is within `span`.
    pub fn locate(&mut self, variable: &Variable, span: Span) -> Location {
        self.consulted.clear();
        let mut atoms =
            variable.atoms.iter().map(|atom| (atom, atom.history.within(span))).peekable();
        while let Some((atom, state)) = atoms.next() {
            let mut bits = atom.bits.clone();
            while let Some((next, _)) = atoms.next_if(|next| next.1 == state) {
                bits.end = next.bits.end;
            }
            match state {
                State::AtHome => self.add_homes(variable, bits),
                State::Bound(binding) => {
                    self.add_binding(self.records.bindings.all[binding], variable.size, bits);
                }
                State::Unknown => {}
            }
        }
        self.join_pieces(variable.size)
    }

    fn join_pieces(&mut self, size: Option<u64>) -> Location {
        let whole = extent(None, size);
        if let [only] = &self.pieces[..]
            && only.bits == whole
        {
            return self.pieces.remove(0).location;
        }
        let mut code = Bytecode::default();
        let mut end = 0;
        for Piece { bits, location } in self.pieces.drain(..) {
            if bits.start >= end && bits.end != u64::MAX {
                // A piece with no location stands for the gap before this one.
                code.end_piece(bits.start - end);
                code.append(&location.code);
                code.end_piece(bits.end - bits.start);
                end = bits.end;
            }
        }
        // gdb shows zeros for the bits after the last piece.
        if let Some(size) = size.filter(|_| end > 0) {
            code.end_piece(size - end);
        }
        Location { code, constant: None }
    }

    fn add(&mut self, bits: Range<u64>, code: Bytecode) {
        self.pieces.push(Piece { bits, location: Location { code, constant: None } });
    }

    /// Adds the parts of the variable's own memory that have some of `bits`.
    fn add_homes(&mut self, variable: &Variable, bits: Range<u64>) {
        for home in &variable.homes {
            let own = extent(home.formula.fragment, variable.size);
            let start = own.start.max(bits.start);
            let end = own.end.min(bits.end);
            if start < end
                && (start - own.start).is_multiple_of(8)
                && let Some(mut code) = home.address(self.address_bits)
            {
                code.add(((start - own.start) / 8) as i64);
                self.add(start..end, code);
            }
        }
    }

    /// Adds what `binding` says of `bits`, which later records may have made fewer than its own.
    fn add_binding(&mut self, binding: Binding, size: Option<u64>, bits: Range<u64>) -> Option<()> {
        let formula = &self.records.formulas[binding.formula];
        let own = extent(formula.fragment, size);
        if formula.is_identity() && binding.meaning() == Meaning::Value {
            match *binding.values.first()? {
                DebugValue::Local(value) => self.add_value(value, own, bits),
                DebugValue::Bits(ref number) if own == bits => self.add_constant(number, own),
                _ => {}
            }
            return Some(());
        }
        if own != bits {
            return None;
        }
        let address_bits = self.address_bits;
        let mut argument = |position: usize| self.term(binding.values.get(position)?);
        match formula.translate(binding.meaning(), address_bits, &mut argument)? {
            (address, Meaning::Address) => self.add(bits, address.code),
            (value, Meaning::Value) => self.add_computed(value, bits),
        }
        Some(())
    }

    /// The parts of an IR value that have survived.
    fn parts_of(&self, value: Value) -> &'a [ValuePart] {
        let rest = &self.parts[self.parts.partition_point(|at| at.value.index() < value.index())..];
        &rest[..rest.iter().take_while(|part| part.value.index() == value.index()).count()]
    }

    fn bits_of(&self, value: Value) -> Option<u32> {
        let ty = self.body.ty(value);
        if ty.is_pointer() { Some(self.address_bits) } else { ty.int_bits() }
    }

    /// Adds the parts of `value` that lie within `bits`. All of it would cover `own`.
    fn add_value(&mut self, value: Value, own: Range<u64>, bits: Range<u64>) {
        for part in self.parts_of(value) {
            let start = own.start.saturating_add(part.offset.into());
            let is_padded = self.bits_of(value) == Some(1)
                || (part.offset == 0 && u64::from(part.bits) == EXTENDED_FLOAT_BITS);
            let end = if is_padded { own.end } else { start.saturating_add(part.bits.into()) };
            let end = end.min(bits.end);
            if start < bits.start || start >= end {
                continue;
            }
            if let PartSource::Constant(number) = part.source {
                self.add_constant(&WideInt::from_u64(part.bits, number), start..end);
            } else if part.addend == 0
                && part.bits.is_multiple_of(8)
                && let Some(code) = self.place_of(part)
            {
                self.add(start..end, code);
            } else if let Some(term) = self.push_part(part) {
                self.add_computed(term, start..end);
            }
        }
    }

    fn add_constant(&mut self, number: &WideInt, mut bits: Range<u64>) {
        let width = u64::from(number.width());
        if width != 1 && width != EXTENDED_FLOAT_BITS {
            bits.end = bits.end.min(bits.start.saturating_add(width));
        }
        let size = bits.end - bits.start;
        if size > MAX_CONSTANT_BITS {
            return;
        }
        let number = number.zero_extend(number.width().max(size as u32)).truncate(size as u32);
        let mut code = Bytecode::default();
        match number.to_u64() {
            Some(small) if size <= self.address_bits.into() => {
                code.push_unsigned(small);
                code.op(DW_OP_stack_value);
            }
            _ => code.implicit_value(&number.to_le_bytes()),
        }
        let constant = (size <= u128::BITS.into()).then(|| number.low_u128());
        self.pieces.push(Piece { bits, location: Location { code, constant } });
    }

    /// Adds a value that a debugger computes. One bit stands for a whole `bool`.
    fn add_computed(&mut self, mut term: Term, mut bits: Range<u64>) {
        let known = match term.bits {
            Some(1) => {
                term.extend(false, self.address_bits);
                self.address_bits
            }
            known => known.unwrap_or(self.address_bits),
        };
        bits.end = bits.end.min(bits.start.saturating_add(known.into()));
        term.code.op(DW_OP_stack_value);
        self.add(bits, term.code);
    }

    /// Where `content` is, if a debugger can reach that.
    fn find(&mut self, content: Content) -> Option<ContentPlace> {
        self.consulted.push(content);
        let place = self.places[content]?;
        if let ContentPlace::Frame { .. } = place {
            self.find(Content::FRAME)?;
        }
        Some(place)
    }

    /// The register or the memory that the source of `part` is in.
    fn place_of(&mut self, part: &ValuePart) -> Option<Bytecode> {
        let mut code = Bytecode::default();
        match part.source {
            PartSource::Content(content) => match self.find(content)? {
                ContentPlace::Register { number, .. } => code.in_register(number),
                ContentPlace::Frame { base, offset } => {
                    LocationBase::in_frame(self.debugging, base, offset, false).push(&mut code)?
                }
            },
            PartSource::InSlot(slot) => {
                LocationBase::among_arguments(self.function, slot)?.push(&mut code)?;
            }
            _ => return None,
        }
        Some(code)
    }

    /// An operand of a formula.
    fn term(&mut self, value: &DebugValue) -> Option<Term> {
        match *value {
            DebugValue::Local(value) => match self.parts_of(value) {
                [only] if only.offset == 0 && Some(only.bits) == self.bits_of(value) => {
                    self.push_part(only)
                }
                _ => None,
            },
            DebugValue::Bits(ref number) if number.width() <= self.address_bits => {
                let mut code = Bytecode::default();
                code.push_signed(number.to_i64()?);
                Some(Term { code, bits: Some(number.width()) })
            }
            _ => None,
        }
    }

    /// The code that pushes `part`.
    fn push_part(&mut self, part: &ValuePart) -> Option<Term> {
        if part.bits > self.address_bits {
            return None;
        }
        let mut code = Bytecode::default();
        match part.source {
            PartSource::Constant(number) => code.push_unsigned(number),
            PartSource::SlotAddress(slot) => {
                let base = LocationBase::among_arguments(self.function, slot).or_else(|| {
                    self.find(Content::FRAME)?;
                    LocationBase::of_slot(self.debugging, slot, false)
                });
                base?.push(&mut code)?;
                code.add(part.addend);
            }
            PartSource::Content(content)
                if let ContentPlace::Register { number, bytes } = self.find(content)? =>
            {
                // A debugger cannot compute with a vector register.
                if 8 * bytes > self.address_bits {
                    return None;
                }
                code.push_register(number, part.addend);
            }
            _ => {
                code = self.place_of(part)?;
                code.load(part.bits.div_ceil(8) as u8);
                code.add(part.addend);
            }
        }
        Some(Term { code, bits: Some(part.bits) })
    }
}

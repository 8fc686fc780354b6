//! DWARF expressions as bytes. Unlike `gimli`'s own, they are cheap to compare, and can be written
//! to a split unit.

use gimli::constants::*;
use gimli::write::{Address, Expression};

/// Registers and numbers below this have operators of their own.
const SHORT_FORMS: u8 = 32;

/// A DWARF expression under construction.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bytecode {
    bytes: Vec<u8>,
    /// Each `DW_OP_addr`, by the number of bytes before it.
    addresses: Vec<(usize, Address)>,
}

impl Bytecode {
    /// Whether it has no operator.
    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty() && self.addresses.is_empty()
    }

    /// Removes all its operators.
    pub fn clear(&mut self) {
        self.bytes.clear();
        self.addresses.clear();
    }

    /// Appends the operators of `other`.
    pub fn append(&mut self, other: &Self) {
        for &(position, address) in &other.addresses {
            self.addresses.push((self.bytes.len() + position, address));
        }
        self.bytes.extend_from_slice(&other.bytes);
    }

    /// Appends an operator that has no operand.
    pub fn op(&mut self, operator: DwOp) {
        self.bytes.push(operator.0);
    }

    /// Appends an operator whose operand is an unsigned LEB128.
    pub(super) fn op_with(&mut self, operator: DwOp, operand: u64) {
        self.op(operator);
        self.unsigned(operand);
    }

    fn unsigned(&mut self, number: u64) {
        self.bytes.extend_from_slice(gimli::leb128::write::Leb128::unsigned(number).bytes());
    }

    fn signed(&mut self, number: i64) {
        self.bytes.extend_from_slice(gimli::leb128::write::Leb128::signed(number).bytes());
    }

    /// Appends one of the operators that start at `first` if it can, and otherwise `long`.
    fn short_or_long(&mut self, first: DwOp, long: DwOp, number: u64) {
        match u8::try_from(number) {
            Ok(small) if small < SHORT_FORMS => self.op(DwOp(first.0 + small)),
            _ => self.op_with(long, number),
        }
    }

    pub(super) fn push_address(&mut self, address: Address) {
        self.addresses.push((self.bytes.len(), address));
    }

    /// Pushes a number.
    pub fn push_unsigned(&mut self, number: u64) {
        self.short_or_long(DW_OP_lit0, DW_OP_constu, number);
    }

    /// Pushes a number that may be negative.
    pub fn push_signed(&mut self, number: i64) {
        match u64::try_from(number) {
            Ok(natural) => self.push_unsigned(natural),
            Err(_) => {
                self.op(DW_OP_consts);
                self.signed(number);
            }
        }
    }

    /// Pushes the sum of a register and an offset.
    pub fn push_register(&mut self, register: u16, offset: i64) {
        self.short_or_long(DW_OP_breg0, DW_OP_bregx, register.into());
        self.signed(offset);
    }

    /// Pushes the sum of the frame base and an offset.
    pub fn push_frame_base(&mut self, offset: i64) {
        self.op(DW_OP_fbreg);
        self.signed(offset);
    }

    /// Adds a number to the top of the stack.
    pub fn add(&mut self, number: i64) {
        if number > 0 {
            self.op_with(DW_OP_plus_uconst, number.unsigned_abs());
        } else if number < 0 {
            self.push_unsigned(number.unsigned_abs());
            self.op(DW_OP_minus);
        }
    }

    /// Replaces the address at the top of the stack by the `bytes` bytes there.
    pub fn load(&mut self, bytes: u8) {
        self.op(DW_OP_deref_size);
        self.bytes.push(bytes);
    }

    /// Says that the object is in a register.
    pub fn in_register(&mut self, register: u16) {
        self.short_or_long(DW_OP_reg0, DW_OP_regx, register.into());
    }

    /// Says that the object has no location, and these bytes.
    pub fn implicit_value(&mut self, bytes: &[u8]) {
        self.op_with(DW_OP_implicit_value, bytes.len() as u64);
        self.bytes.extend_from_slice(bytes);
    }

    /// Says that what came since the last piece describes the next `bits` of the object. If nothing
    /// came, they are unknown.
    pub fn end_piece(&mut self, bits: u64) {
        match bits {
            0 => {}
            _ if bits.is_multiple_of(8) => self.op_with(DW_OP_piece, bits / 8),
            _ => {
                self.op_with(DW_OP_bit_piece, bits);
                self.unsigned(0);
            }
        }
    }
}

impl From<Bytecode> for Expression {
    fn from(code: Bytecode) -> Self {
        if code.addresses.is_empty() {
            return Self::raw(code.bytes);
        }
        // `gimli` takes raw bytes only at the start, but writes any byte that it is given as an
        // operator.
        let mut expression = Self::new();
        let mut addresses = code.addresses.into_iter().peekable();
        for position in 0..=code.bytes.len() {
            while let Some((_, address)) = addresses.next_if(|next| next.0 == position) {
                expression.op_addr(address);
            }
            if let Some(&byte) = code.bytes.get(position) {
                expression.op(DwOp(byte));
            }
        }
        expression
    }
}

//! A `DIExpression`, decoded, and its translation to a DWARF expression.
//!
//! LLVM's operators work on integers of any width, and DWARF's on those of an address. A narrow
//! operand may have junk in its high bits, so it is extended before each operator that would let
//! those reach the low ones. An expression that cannot be kept exact gives no location.

use gimli::constants::*;
use seldag_ir::{DW_OP_LLVM_ARG, DW_OP_LLVM_CONVERT, DW_OP_LLVM_FRAGMENT, NodeData};
use seldag_object::dwarf::Bytecode;

/// A longer expression is of no use to anyone, and each operator may double its translation.
const MAX_OPERATORS: usize = 64;
const MAX_COPIES: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Operator {
    /// Pushes the record's value at this position.
    Argument(usize),
    Number(i64),
    AddNumber(i64),
    /// The first of two gives the type of the operand, and the second that of the result.
    Convert {
        bits: u32,
        is_signed: bool,
    },
    /// Reads so many bytes, or else an address.
    Load(Option<u8>),
    /// One of DWARF's that has no operand.
    Plain(DwOp),
}

/// How a variable, or a part of it, follows from the values of a record.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Formula {
    /// Without the `DW_OP_stack_value` at their end.
    operators: Vec<Operator>,
    /// Whether that was there.
    is_stack_value: bool,
    /// It has an operator that is not known here.
    is_opaque: bool,
    /// The offset and the size of the part, in bits.
    pub fragment: Option<(u64, u64)>,
}

/// An entry of the expression stack.
#[derive(Clone, Default)]
pub(super) struct Term {
    pub code: Bytecode,
    /// How many low bits are right. A number has no junk, and gets the width of what it meets.
    pub bits: Option<u32>,
}

/// What the result of a formula is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Meaning {
    /// The variable's value.
    Value,
    /// Its address.
    Address,
}

impl Formula {
    pub fn new(expression: &NodeData) -> Self {
        let mut formula = Self::default();
        let operands = expression.operands.iter();
        let mut numbers = operands.map(|operand| operand.as_number().unwrap_or(0) as u64);
        while let Some(number) = numbers.next() {
            if formula.read(number, &mut numbers).is_none() {
                // The operands of an unknown operator cannot be told from a fragment, so the record
                // counts for the whole variable.
                return Self { is_opaque: true, ..Self::default() };
            }
        }
        formula.is_opaque = formula.operators.len() > MAX_OPERATORS;
        formula
    }

    /// The formula that only names a part.
    pub fn of_fragment(fragment: Option<(u64, u64)>) -> Self {
        Self { fragment, ..Self::default() }
    }

    fn read(&mut self, number: u64, rest: &mut impl Iterator<Item = u64>) -> Option<()> {
        let operator = match number {
            DW_OP_LLVM_FRAGMENT => {
                self.fragment = Some((rest.next()?, rest.next()?));
                return Some(());
            }
            _ if self.is_stack_value => return None,
            DW_OP_LLVM_ARG => Operator::Argument(rest.next()?.try_into().ok()?),
            DW_OP_LLVM_CONVERT => Operator::Convert {
                bits: rest.next()?.try_into().ok()?,
                is_signed: rest.next()? == u64::from(DW_ATE_signed.0),
            },
            _ => match DwOp(number.try_into().ok()?) {
                gimli::DW_OP_stack_value => {
                    self.is_stack_value = true;
                    return Some(());
                }
                gimli::DW_OP_constu | gimli::DW_OP_consts => Operator::Number(rest.next()? as i64),
                gimli::DW_OP_plus_uconst => Operator::AddNumber(rest.next()? as i64),
                gimli::DW_OP_deref => Operator::Load(None),
                gimli::DW_OP_deref_size => Operator::Load(Some(rest.next()?.try_into().ok()?)),
                DwOp(code) if (DW_OP_lit0.0..=DW_OP_lit31.0).contains(&code) => {
                    Operator::Number((code - DW_OP_lit0.0).into())
                }
                plain if (DW_OP_dup.0..=DW_OP_ne.0).contains(&plain.0) => Operator::Plain(plain),
                _ => return None,
            },
        };
        self.operators.push(operator);
        Some(())
    }

    /// Whether it gives the record's first value as it is.
    pub fn is_identity(&self) -> bool {
        !self.is_opaque && matches!(self.operators[..], [] | [Operator::Argument(0)])
    }

    /// Whether it is more than a fragment.
    pub fn has_operators(&self) -> bool {
        self.is_opaque || !self.operators.is_empty()
    }

    /// The number, if it is one and needs no value.
    pub fn constant(&self) -> Option<u64> {
        match self.operators[..] {
            [Operator::Number(number)] if self.is_stack_value => Some(number as u64),
            _ => None,
        }
    }

    /// Translates it for a record whose values are `given`, and whose first `argument` pushes.
    pub fn translate(
        &self,
        given: Meaning,
        address_bits: u32,
        argument: &mut dyn FnMut(usize) -> Option<Term>,
    ) -> Option<(Term, Meaning)> {
        let (operators, meaning) = match self.operators[..] {
            _ if self.is_opaque => return None,
            ref all if self.is_stack_value => (all, Meaning::Value),
            ref all if given == Meaning::Address || self.is_identity() => (all, given),
            [ref address @ .., Operator::Load(None)] => (address, Meaning::Address),
            // LLVM itself is of two minds about what any other gives.
            _ => return None,
        };
        let mut stack = Stack { terms: Vec::new(), address_bits, copies: 0, converting: None };
        if !operators.iter().any(|operator| matches!(operator, Operator::Argument(_))) {
            stack.terms.push(argument(0)?);
        }
        for &operator in operators {
            stack.apply(operator, argument)?;
        }
        let result = stack.terms.pop().filter(|_| stack.converting.is_none())?;
        let is_whole = result.bits.is_none_or(|bits| bits == address_bits);
        (meaning == Meaning::Value || is_whole).then_some((result, meaning))
    }
}

impl Term {
    /// Makes all of the `address_bits` right, as the value's sign or as zeros.
    pub fn extend(&mut self, is_signed: bool, address_bits: u32) {
        let Some(bits) = self.bits.filter(|&bits| bits < address_bits) else { return };
        if is_signed {
            for shift in [DW_OP_shl, DW_OP_shra] {
                self.code.push_unsigned((address_bits - bits).into());
                self.code.op(shift);
            }
        } else {
            self.code.push_unsigned((1 << bits) - 1);
            self.code.op(DW_OP_and);
        }
    }
}

struct Stack {
    terms: Vec<Term>,
    address_bits: u32,
    copies: usize,
    /// Set between the two operators of a conversion: whether it extends by the sign.
    converting: Option<bool>,
}

impl Stack {
    fn apply(
        &mut self,
        operator: Operator,
        argument: &mut dyn FnMut(usize) -> Option<Term>,
    ) -> Option<()> {
        if self.converting.is_some() && !matches!(operator, Operator::Convert { .. }) {
            return None;
        }
        match operator {
            Operator::Argument(position) => self.terms.push(argument(position)?),
            Operator::Number(number) => {
                let mut term = Term::default();
                term.code.push_signed(number);
                self.terms.push(term);
            }
            Operator::AddNumber(number) => self.terms.last_mut()?.code.add(number),
            Operator::Convert { bits, is_signed } => self.convert(bits, is_signed)?,
            Operator::Load(bytes) => self.load(bytes)?,
            Operator::Plain(plain @ (gimli::DW_OP_dup | gimli::DW_OP_over)) => {
                self.copies += 1;
                let depth = if plain == DW_OP_over { 1 } else { 0 };
                let copied =
                    self.terms.iter().nth_back(depth).filter(|_| self.copies <= MAX_COPIES);
                self.terms.push(copied?.clone());
            }
            Operator::Plain(gimli::DW_OP_swap) => self.terms.last_chunk_mut::<2>()?.swap(0, 1),
            Operator::Plain(plain @ (gimli::DW_OP_neg | gimli::DW_OP_not)) => {
                self.terms.last_mut()?.code.op(plain);
            }
            Operator::Plain(plain) => self.combine(plain)?,
        }
        Some(())
    }

    fn convert(&mut self, bits: u32, is_signed: bool) -> Option<()> {
        let term = self.terms.last_mut().filter(|_| (1..=self.address_bits).contains(&bits))?;
        let is_wider = term.bits.is_some_and(|known| known < bits);
        match self.converting.take() {
            Some(is_signed) if is_wider => term.extend(is_signed, self.address_bits),
            Some(_) => {}
            None if is_wider => return None,
            None => self.converting = Some(is_signed),
        }
        term.bits = Some(bits);
        Some(())
    }

    fn load(&mut self, bytes: Option<u8>) -> Option<()> {
        let whole = Some(self.address_bits);
        let term =
            self.terms.last_mut().filter(|term| term.bits.is_none() || term.bits == whole)?;
        match bytes {
            Some(bytes) if (1..=self.address_bits / 8).contains(&bytes.into()) => {
                term.code.load(bytes)
            }
            Some(_) => return None,
            None => term.code.op(DW_OP_deref),
        }
        term.bits = whole;
        Some(())
    }

    /// Applies a binary operator.
    fn combine(&mut self, operator: DwOp) -> Option<()> {
        let mut right = self.terms.pop()?;
        let left = self.terms.last_mut()?;
        let narrowest = left.bits.into_iter().chain(right.bits).min();
        // LLVM gives a narrow number with its sign, whatever the operator.
        let mut extend = |is_signed: [bool; 2]| {
            left.bits = left.bits.or(narrowest);
            left.extend(is_signed[0], self.address_bits);
            right.extend(is_signed[1], self.address_bits);
        };
        let mut bits = narrowest;
        match operator {
            gimli::DW_OP_plus
            | gimli::DW_OP_minus
            | gimli::DW_OP_mul
            | gimli::DW_OP_and
            | gimli::DW_OP_or
            | gimli::DW_OP_xor => {}
            gimli::DW_OP_shl => right.extend(false, self.address_bits),
            gimli::DW_OP_shr => extend([false, false]),
            gimli::DW_OP_shra => extend([true, false]),
            gimli::DW_OP_div => extend([true, true]),
            gimli::DW_OP_eq | gimli::DW_OP_ne => {
                left.code.append(&right.code);
                left.code.op(DW_OP_xor);
                left.bits = narrowest;
                left.extend(false, self.address_bits);
                right = Term::default();
                right.code.push_unsigned(0);
                bits = Some(1);
            }
            // LLVM uses one operator for a signed and an unsigned order. And it means a signed
            // remainder, where debuggers take an unsigned one.
            _ => return None,
        }
        left.code.append(&right.code);
        left.code.op(operator);
        left.bits = bits;
        Some(())
    }
}

//! Constants and constant expressions.

use seldag_base::WideInt;

use super::printer::Printer;
use crate::code::instruction::{Flags, Kind};
use crate::code::values::{Value, Values};
use crate::spelling::quoted;
use crate::types::ty::{FloatFormat, Type, TypeKind};

const FLAGS: &[(Flags, &str)] = &[
    (Flags::NO_UNSIGNED_WRAP, "nuw"),
    (Flags::NO_SIGNED_WRAP, "nsw"),
    (Flags::EXACT, "exact"),
    (Flags::DISJOINT, "disjoint"),
    (Flags::NON_NEGATIVE, "nneg"),
    (Flags::SAME_SIGN, "samesign"),
    (Flags::FAST, "fast"),
    (Flags::REASSOCIATE, "reassoc"),
    (Flags::NO_NANS, "nnan"),
    (Flags::NO_INFINITIES, "ninf"),
    (Flags::NO_SIGNED_ZEROS, "nsz"),
    (Flags::RECIPROCAL, "arcp"),
    (Flags::CONTRACT, "contract"),
    (Flags::APPROXIMATE, "afn"),
];

const ADDRESS_FLAGS: &[(Flags, &str)] = &[
    (Flags::IN_BOUNDS.union(Flags::NO_SIGNED_WRAP), "inbounds"),
    (Flags::NO_SIGNED_WRAP, "nusw"),
    (Flags::NO_UNSIGNED_WRAP, "nuw"),
];

impl Printer<'_> {
    pub(super) fn typed_constant(&mut self, values: &Values, value: Value) {
        write!(self, "{} ", self.module.types.display(values.ty(value)));
        self.constant(values, value);
    }

    pub(super) fn constant(&mut self, values: &Values, value: Value) {
        let ty = values.ty(value);
        match values.kind(value) {
            _ if let Some(bits) = values.as_bits(value) => self.number(ty, &bits),
            Kind::Zero if ty.is_pointer() => write!(self, "null"),
            Kind::Zero => {
                write!(self, "{}", if ty == Type::TOKEN { "none" } else { "zeroinitializer" })
            }
            Kind::Undef => write!(self, "undef"),
            Kind::Poison => write!(self, "poison"),
            Kind::Global(global) => self.global_name(global),
            Kind::BlockAddress { function, number } => {
                write!(self, "blockaddress(");
                self.global_name(function);
                write!(self, ", ");
                self.addressed_block(function, number);
                write!(self, ")");
            }
            Kind::Aggregate => self.aggregate(values, value),
            Kind::Data(bytes) => {
                self.array_of_numbers(self.module.types.member(ty, 0), values.bytes(bytes))
            }
            Kind::InlineAsm {
                text,
                constraints,
                has_side_effects,
                aligns_stack,
                is_intel,
                can_unwind,
            } => {
                write!(self, "asm ");
                self.word(has_side_effects, "sideeffect ");
                self.word(aligns_stack, "alignstack ");
                self.word(is_intel, "inteldialect ");
                self.word(can_unwind, "unwind ");
                write!(
                    self,
                    "{}, {}",
                    quoted(values.bytes(text)),
                    quoted(values.bytes(constraints))
                );
            }
            Kind::Metadata(Some(string)) => write!(self, "!{}", quoted(values.bytes(string))),
            Kind::Metadata(None) => write!(self, "!{{}}"),
            _ => self.expression(values, value),
        }
    }

    pub(super) fn number(&mut self, ty: Type, bits: &WideInt) {
        let word = bits.low_u128();
        match ty.kind() {
            TypeKind::Float(FloatFormat::Half) => write!(self, "0xH{word:04X}"),
            TypeKind::Float(FloatFormat::BFloat) => write!(self, "0xR{word:04X}"),
            TypeKind::Float(FloatFormat::Single) => self.double(widen(word as u32)),
            TypeKind::Float(FloatFormat::Double) => self.double(f64::from_bits(word as u64)),
            TypeKind::Float(FloatFormat::X87) => write!(self, "0xK{word:020X}"),
            TypeKind::Float(FloatFormat::Quad) => write!(self, "0xL{:032X}", word.rotate_left(64)),
            TypeKind::Float(FloatFormat::DoubleDouble) => {
                write!(self, "0xM{:032X}", word.rotate_left(64))
            }
            TypeKind::Int(1) => write!(self, "{}", word != 0),
            _ if let Some(number) = bits.to_i64() => write!(self, "{number}"),
            _ => write!(self, "{bits}"),
        }
    }

    /// In decimal if that is short.
    fn double(&mut self, number: f64) {
        let decimal = format!("{number:?}");
        if decimal.len() <= 12 && decimal.contains('.') && !decimal.contains('e') {
            self.out += &decimal;
        } else {
            write!(self, "0x{:016X}", number.to_bits());
        }
    }

    fn aggregate(&mut self, values: &Values, value: Value) {
        let (open, close) = match values.ty(value).kind() {
            TypeKind::Array => ("[", "]"),
            TypeKind::Struct if self.module.types.is_packed(values.ty(value)) => ("<{ ", " }>"),
            TypeKind::Struct => ("{ ", " }"),
            _ => ("<", ">"),
        };
        self.out += open;
        self.list(values.operands(value), |printer, &member| {
            printer.typed_constant(values, member)
        });
        self.out += close;
    }

    fn array_of_numbers(&mut self, element: Type, bytes: &[u8]) {
        if element == Type::I8 {
            return write!(self, "c{}", quoted(bytes));
        }
        let bits = self.module.types.bits(element) as u32;
        write!(self, "[");
        self.list(bytes.chunks(bits as usize / 8), |printer, number| {
            write!(printer, "{element:?} ");
            printer.number(element, &WideInt::from_le_bytes(bits, number));
        });
        write!(self, "]");
    }

    fn expression(&mut self, values: &Values, value: Value) {
        let types = &self.module.types;
        self.operation(values, value);
        write!(self, "(");
        if let Kind::GetElementPtr(source) = values.kind(value) {
            write!(self, "{}, ", types.display(source));
        }
        self.list(values.operands(value), |printer, &operand| {
            printer.typed_constant(values, operand)
        });
        if let Kind::Cast(_) = values.kind(value) {
            write!(self, " to {}", types.display(values.ty(value)));
        }
        write!(self, ")");
    }

    /// The keyword, flags and predicate of an instruction or an expression, each with a space after
    /// it.
    pub(super) fn operation(&mut self, values: &Values, value: Value) {
        let kind = values.kind(value);
        let mut flags = values.flags(value);
        write!(self, "{} ", kind.keyword());
        let words = if matches!(kind, Kind::GetElementPtr(_)) { ADDRESS_FLAGS } else { FLAGS };
        for &(flag, word) in words {
            if flags.contains(flag) {
                write!(self, "{word} ");
                flags -= flag;
            }
        }
        match kind {
            Kind::ICmp(predicate) => write!(self, "{} ", predicate.keyword()),
            Kind::FCmp(predicate) => write!(self, "{} ", predicate.keyword()),
            _ => {}
        }
    }
}

/// The double that text writes for a float. A NaN keeps its payload, and may stay signalling.
fn widen(bits: u32) -> f64 {
    let number = f32::from_bits(bits);
    if !number.is_nan() {
        return number.into();
    }
    let sign = u64::from(bits >> 31);
    let payload = u64::from(bits & 0x7f_ffff);
    f64::from_bits(sign << 63 | 0x7ff << 52 | payload << 29)
}

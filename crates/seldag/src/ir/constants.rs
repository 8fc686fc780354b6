//! Constants that belong to no function, for initialisers and for operands.

use seldag_base::WideInt;
use seldag_ir::{BinaryOp, Body, CastOp, Kind, MAX_NESTING, Type, Values};

use super::build::Builder;
use super::handles::{Block, Global, Value};
use super::module::{Module, Result};

/// The description of a constant. It is checked when it is used.
///
/// ```
/// # use seldag::{Options, ir::{Constant, Module, Type}};
/// let mut module = Module::new("table", &Options::new().with_triple("hexagon"))?;
/// let name = Constant::Address(module.add_string("one"));
/// let entry = module.struct_type(&[Type::PTR, Type::I32])?;
/// let first = Constant::Aggregate(entry, vec![name, Constant::Integer(Type::I32, 1)]);
/// module.add_initialized_variable("first", &first)?;
/// assert!(module.print()?.contains("@first = global { ptr, i32 } { ptr @.str.0, i32 1 }"));
/// # Ok::<(), seldag::Diagnostic>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Constant {
    /// The number, truncated or sign-extended to an integer type.
    Integer(Type, i128),
    /// A `float` or a `double`.
    Float(Type, f64),
    /// An integer or a float of any type, from its little-endian bytes.
    Bits(Type, Vec<u8>),
    /// The zero of any type, such as a null pointer.
    Zero(Type),
    /// `undef`.
    Undef(Type),
    /// `poison`.
    Poison(Type),
    /// An array of `i8`.
    Bytes(Vec<u8>),
    /// A struct, an array or a vector of this type, from all its members.
    Aggregate(Type, Vec<Constant>),
    /// A vector of this type, with one scalar in every lane.
    Splat(Type, Box<Constant>),
    /// The address of a global.
    Address(Global),
    /// The address that lies so many bytes after that of a global.
    Offset(Global, i64),
    /// The address of a block, for [`Builder::indirect_jump`].
    BlockAddress(Block),
    /// A `trunc`, or a cast that keeps the bits.
    Cast(CastOp, Box<Constant>, Type),
    /// An `add`, a `sub` or an `xor`, as in the distance between two addresses.
    Binary(BinaryOp, Box<Constant>, Box<Constant>),
}

impl Builder<'_> {
    /// Any constant, as an operand.
    pub fn constant(&mut self, constant: &Constant) -> Result<Value> {
        let function = self.function();
        // The values are taken out for a while, because making a constant reads the module.
        let mut values = std::mem::take(&mut **self.body());
        let made = self.module.make_constant(&mut values, constant, 0);
        **self.body() = values;
        Ok(Value { function, value: made.map_err(|error| self.blame(error))? })
    }

    /// `poison`, as for a vector or a struct whose members are yet to be inserted.
    pub fn poison(&mut self, ty: Type) -> Result<Value> {
        self.constant(&Constant::Poison(ty))
    }

    /// The address of a new [string](Module::add_string).
    pub fn string(&mut self, text: impl AsRef<[u8]>) -> Value {
        let global = self.module.add_string(text);
        self.address(global)
    }
}

impl Module {
    /// Makes a constant among those that globals refer to.
    pub(super) fn global_constant(&mut self, constant: &Constant) -> Result<seldag_ir::Value> {
        let mut values = std::mem::take(&mut self.ir.constants);
        let made = self.make_constant(&mut values, constant, 0);
        self.ir.constants = values;
        made
    }

    fn make_constant(
        &mut self,
        values: &mut Values,
        constant: &Constant,
        depth: u32,
    ) -> Result<seldag_ir::Value> {
        if depth > MAX_NESTING {
            let message = format!("a constant is nested deeper than the limit of {MAX_NESTING}");
            return Err(self.ir.error_at(0, message));
        }
        let mut parts = Vec::new();
        for part in constant.parts() {
            parts.push(self.make_constant(values, part, depth + 1)?);
        }
        let (kind, ty) = match *constant {
            Constant::Integer(ty, _) | Constant::Float(ty, _) | Constant::Bits(ty, _) => {
                return Ok(values.number(ty, &self.bits_of(constant, self.checked(ty)?)?));
            }
            Constant::Zero(Type::TOKEN) => return Ok(values.zero(Type::TOKEN)),
            Constant::Zero(ty) => return Ok(values.zero(self.sized(ty)?)),
            Constant::Undef(ty) => return Ok(values.constant(Kind::Undef, self.sized(ty)?, &[])),
            Constant::Poison(ty) => return Ok(values.poison(self.sized(ty)?)),
            Constant::Bytes(ref bytes) => {
                return Ok(values.packed(self.array_type(Type::I8, bytes.len() as u64)?, bytes));
            }
            Constant::Aggregate(ty, _) => {
                self.check_members(values, self.sized(ty)?, &parts)?;
                return Ok(values.aggregate(ty, &parts));
            }
            Constant::Address(global) => return self.address_constant(values, global),
            Constant::BlockAddress(block) => {
                return Ok(values.constant(self.block_address(block)?, Type::PTR, &[]));
            }
            Constant::Offset(global, offset) => {
                parts = vec![self.address_constant(values, global)?];
                parts.push(values.int(self.size_type(), offset));
                (Kind::GetElementPtr(Type::I8), values.ty(parts[0]))
            }
            Constant::Splat(ty, _) => (Kind::Splat, self.checked(ty)?),
            Constant::Cast(op, _, to) => (Kind::Cast(op), self.checked(to)?),
            Constant::Binary(op, ..) => (Kind::Binary(op), values.ty(parts[0])),
        };
        let value = values.constant(kind, ty, &parts);
        self.ir.check_expression(values, value).map_err(|message| self.ir.error_at(0, message))?;
        Ok(value)
    }

    fn bits_of(&self, number: &Constant, ty: Type) -> Result<WideInt> {
        let width = self.ir.types.bits(ty) as u32;
        match *number {
            Constant::Integer(_, number) if ty.is_int() => {
                let wide = WideInt::from_u128(128, number.cast_unsigned());
                Ok(if width <= 128 { wide.truncate(width) } else { wide.sign_extend(width) })
            }
            Constant::Integer(..) => Err(self.complaint(ty, "is not an integer type")),
            Constant::Float(Type::F32, number) => {
                Ok(WideInt::from_u64(32, (number as f32).to_bits().into()))
            }
            Constant::Float(Type::F64, number) => Ok(WideInt::from_u64(64, number.to_bits())),
            Constant::Float(..) => Err(self.complaint(ty, "is neither `float` nor `double`")),
            Constant::Bits(_, ref bytes)
                if (ty.is_int() || ty.is_float()) && bytes.len() == width.div_ceil(8) as usize =>
            {
                Ok(WideInt::from_le_bytes(width, bytes))
            }
            _ => Err(self.complaint(ty, "is not a number of that many bytes")),
        }
    }

    fn check_members(&self, values: &Values, ty: Type, members: &[seldag_ir::Value]) -> Result {
        let has_members = ty.is_aggregate() || ty.is_vector() && !ty.is_scalable();
        if !has_members || self.member_count(ty) != members.len() as u64 {
            return Err(self.complaint(ty, &format!("does not have {} members", members.len())));
        }
        for (index, &member) in (0..).zip(members) {
            let expected = self.ir.types.member(ty, index);
            if values.ty(member) != expected {
                let found = self.type_name(values.ty(member));
                let expected = self.type_name(expected);
                let problem = format!("takes `{expected}` as member {index}, not `{found}`");
                return Err(self.complaint(ty, &problem));
            }
        }
        Ok(())
    }

    fn address_constant(
        &mut self,
        values: &mut Values,
        global: Global,
    ) -> Result<seldag_ir::Value> {
        let data = &self.ir.globals[global.0];
        if data.is_reserved() {
            return Err(self
                .ir
                .error_at(0, "a global whose name starts with `llvm.` has no address"));
        }
        self.unused_globals.remove(&global);
        Ok(values.constant(Kind::Global(global.0), Type::pointer(data.address_space), &[]))
    }

    fn block_address(&mut self, Block { function, block }: Block) -> Result<Kind> {
        if block == Body::ENTRY {
            return Err(self.error(function, "the entry block has no address"));
        }
        let body = self.body_mut(function);
        let number = body.address_number(block).unwrap_or_else(|| {
            let highest = body.blocks().filter_map(|other| body.address_number(other)).max();
            highest.map_or(0, |number| number + 1)
        });
        body.set_address_number(block, Some(number));
        Ok(Kind::BlockAddress { function: function.0, number })
    }
}

impl Constant {
    fn parts(&self) -> Vec<&Self> {
        match self {
            Self::Aggregate(_, members) => members.iter().collect(),
            Self::Splat(_, part) | Self::Cast(_, part, _) => vec![part],
            Self::Binary(_, left, right) => vec![left, right],
            _ => Vec::new(),
        }
    }
}

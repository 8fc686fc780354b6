//! What C's types are on the module's target.

use std::sync::Arc;

use seldag_driver::config::Config;
use seldag_driver::targets::{self, ModuleTarget};
use seldag_ir::{FloatFormat, MAX_NESTING, ParameterFlags, Type};
use seldag_target::{CConvention, CLayout, CPassing, CScalar, CShape};

use super::c_prototypes::CType;
use super::module::{Module, Result};

/// A C type on the module's target.
pub(super) struct PlacedType {
    /// That of its values.
    pub(super) ty: Type,
    pub(super) layout: CLayout,
}

impl PlacedType {
    pub(super) fn is_scalar(&self) -> bool {
        matches!(self.layout.shape, CShape::Scalar(_))
    }
}

/// C's types.
impl Module {
    /// The type that holds a C value, and has its size, alignment and offsets. A union is an array
    /// of numbers, and its members are reached by loading them from its address.
    pub fn c_type(&self, c_type: &CType) -> Result<Type> {
        if *c_type == CType::Void { Ok(Type::VOID) } else { Ok(self.place(c_type, 0)?.ty) }
    }

    pub(super) fn place(&self, c_type: &CType, depth: u32) -> Result<PlacedType> {
        let fail = |message: &str| Err(self.ir.error_at(0, message));
        let members = match c_type {
            _ if depth > MAX_NESTING => return fail("a C type is nested too deep"),
            CType::Array(element, 1..) => std::slice::from_ref(&**element),
            CType::Array(..) => &[],
            CType::Struct(members) | CType::PackedStruct(members) | CType::Union(members) => {
                members
            }
            _ => return self.place_scalar(self.c_scalar(c_type)?),
        };
        if members.is_empty() {
            return fail("C has no empty structs, unions or arrays");
        }
        let mut types = Vec::new();
        let mut layouts = Vec::new();
        for member in members {
            let PlacedType { ty, layout } = self.place(member, depth + 1)?;
            types.push(if ty == Type::I1 { Type::I8 } else { ty });
            layouts.push(layout);
        }
        let ty = match c_type {
            &CType::Array(_, length) => self.array_type(types[0], length)?,
            CType::PackedStruct(_) => self.packed_struct_type(&types)?,
            CType::Union(_) => self.union_type(&layouts)?,
            _ => self.struct_type(&types)?,
        };
        let shape = match c_type {
            &CType::Array(_, length) => CShape::Array(Box::new(layouts.remove(0)), length),
            CType::Union(_) => CShape::Union(layouts),
            _ => {
                let offsets = (0..).map(|index| self.ir.types.member_offset(ty, index));
                CShape::Struct(layouts.into_iter().zip(offsets).map(|(it, at)| (at, it)).collect())
            }
        };
        self.placed(ty, shape)
    }

    /// An array of a number that has the union's alignment, since a struct's padding is not copied.
    fn union_type(&self, members: &[CLayout]) -> Result<Type> {
        let size = members.iter().map(|member| member.size).max().unwrap_or(1);
        let align = members.iter().map(|member| member.align).max().unwrap_or(1);
        let mut unit = Type::int(8 * align as u32);
        if self.align_of(unit)? != align {
            unit = Type::float(FloatFormat::Quad);
        }
        self.array_type(unit, size.div_ceil(align))
    }

    fn place_scalar(&self, scalar: CScalar) -> Result<PlacedType> {
        self.placed(scalar_type(scalar), CShape::Scalar(scalar))
    }

    fn placed(&self, ty: Type, shape: CShape) -> Result<PlacedType> {
        let layout = CLayout { size: self.size_of(ty)?, align: self.align_of(ty)?, shape };
        Ok(PlacedType { ty, layout })
    }

    pub(super) fn c_scalar(&self, c_type: &CType) -> Result<CScalar> {
        let model = self.c_convention()?.data_model();
        Ok(match c_type {
            CType::Bool => CScalar::Bool,
            CType::Char if model.is_char_signed => CScalar::Signed(8),
            CType::Char | CType::UnsignedChar => CScalar::Unsigned(8),
            CType::SignedChar => CScalar::Signed(8),
            CType::Short => CScalar::Signed(16),
            CType::UnsignedShort => CScalar::Unsigned(16),
            CType::Int => CScalar::Signed(model.int_bits),
            CType::UnsignedInt => CScalar::Unsigned(model.int_bits),
            CType::Long => CScalar::Signed(model.long_bits),
            CType::UnsignedLong => CScalar::Unsigned(model.long_bits),
            CType::LongLong => CScalar::Signed(64),
            CType::UnsignedLongLong => CScalar::Unsigned(64),
            CType::Int128 if model.has_int128 => CScalar::Signed(128),
            CType::Float => CScalar::Float(32),
            CType::Double => CScalar::Float(64),
            CType::LongDouble => CScalar::Float(model.long_double_bits),
            CType::Pointer => CScalar::Pointer,
            _ => {
                let message = format!("C has no values of type {c_type:?} on this target");
                return Err(self.ir.error_at(0, message));
            }
        })
    }

    /// That of the options that the module was made with.
    pub(super) fn c_convention(&self) -> Result<&dyn CConvention> {
        let convention = self.c_convention.get_or_init(|| self.c_convention_under(&self.config));
        convention.as_deref().map_err(Clone::clone)
    }

    fn c_convention_under(&self, config: &Config) -> Result<Arc<dyn CConvention>> {
        let target = targets::choose(self.ir.triple.as_deref(), config)?;
        let settings = ModuleTarget::new(target, &self.ir, config).settings;
        target
            .c_convention(&settings)
            .map(Arc::from)
            .map_err(|problem| self.ir.error_at(0, problem))
    }

    /// C signatures become IR as they are built, so a compilation cannot choose another ABI.
    pub(super) fn check_c_convention(&self, config: &Config) -> Result {
        if !self.has_c_signatures {
            return Ok(());
        }
        let built = self.c_convention()?.data_model().name;
        let asked = self.c_convention_under(config)?.data_model().name;
        if built != asked {
            let message = format!(
                "the module's C functions were built for the ABI `{built}`, not for `{asked}`; \
                 make the module with the options that it is compiled with"
            );
            return Err(self.ir.error_at(0, message));
        }
        Ok(())
    }

    /// The extension that C gives an integer of this type, if its sign makes no difference.
    pub(super) fn implied_extension(&self, ty: Type) -> ParameterFlags {
        let passing = |scalar| {
            let layout = self.place_scalar(scalar).ok()?.layout;
            self.c_convention().ok()?.classify(None, &[layout], 1).arguments.pop()
        };
        match ty.int_bits() {
            Some(1) => ParameterFlags::ZERO_EXTEND,
            Some(bits @ (8 | 16 | 32)) => match passing(CScalar::Signed(bits)) {
                Some(signed) if passing(CScalar::Unsigned(bits)).as_ref() == Some(&signed) => {
                    extension(&signed)
                }
                _ => ParameterFlags::empty(),
            },
            _ => ParameterFlags::empty(),
        }
    }
}

pub(super) fn scalar_type(scalar: CScalar) -> Type {
    match scalar {
        CScalar::Bool => Type::I1,
        CScalar::Signed(bits) | CScalar::Unsigned(bits) => Type::int(bits),
        CScalar::Float(32) => Type::F32,
        CScalar::Float(64) => Type::F64,
        CScalar::Float(80) => Type::float(FloatFormat::X87),
        CScalar::Float(_) => Type::float(FloatFormat::Quad),
        CScalar::Pointer => Type::PTR,
    }
}

pub(super) fn extension(passing: &CPassing) -> ParameterFlags {
    match passing {
        CPassing::SignExtended => ParameterFlags::SIGN_EXTEND,
        CPassing::ZeroExtended => ParameterFlags::ZERO_EXTEND,
        _ => ParameterFlags::empty(),
    }
}

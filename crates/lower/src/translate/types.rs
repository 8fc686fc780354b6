//! From IR types to value types. An aggregate becomes the list of the scalars and vectors inside
//! it.

use seldag_dag::{ByteOrder, F80, Field, FloatFormat, I1, ValueType};
use seldag_ir::{self as ir, TypeKind};

use crate::translate::translator::Translator;

/// The most bits in a vector that is used as a value.
const MAX_VECTOR_BITS: u64 = 1 << 24;

pub(super) type Fields = smallvec::SmallVec<[Field; 1]>;

impl Translator<'_> {
    /// The type of a scalar or vector. On a target without scalable registers the body comes with
    /// `vscale` as one, so a scalable vector has its stated length.
    pub(super) fn value_type(&self, ty: ir::Type) -> ValueType {
        match ty.kind() {
            TypeKind::Int(bits) => ValueType::integer(bits),
            TypeKind::Pointer(_) => {
                if self.segment_of(ty).is_none() {
                    self.check_address_space(ty);
                }
                self.b.pointer_type()
            }
            TypeKind::Float(ir::FloatFormat::Half) => ValueType::float(FloatFormat::Half),
            TypeKind::Float(ir::FloatFormat::BFloat) => ValueType::float(FloatFormat::BFloat),
            TypeKind::Float(ir::FloatFormat::Single) => ValueType::float(FloatFormat::Single),
            TypeKind::Float(ir::FloatFormat::Double) => ValueType::float(FloatFormat::Double),
            TypeKind::Float(ir::FloatFormat::Quad) => ValueType::float(FloatFormat::Quad),
            TypeKind::Float(ir::FloatFormat::DoubleDouble) => {
                ValueType::float(FloatFormat::DoubleDouble)
            }
            TypeKind::Float(ir::FloatFormat::X87) if self.b.is_legal_type(F80) => F80,
            TypeKind::Vector { element, lanes, .. }
                if self.module.types.bits(ty) <= MAX_VECTOR_BITS =>
            {
                let lane = self.value_type(element);
                if self.is_scalable(ty) { lane.scalable(lanes) } else { lane.vector(lanes) }
            }
            _ => {
                self.b.refuse(format!("a value of type {}", self.module.types.display(ty)));
                I1
            }
        }
    }

    pub(super) fn check_address_space(&self, ty: ir::Type) {
        if let TypeKind::Pointer(space @ 1..) = ty.kind()
            && !self.b.target.is_flat_address_space(space)
        {
            self.b.refuse(format!("this use of a pointer of `addrspace({space})`"));
        }
    }

    /// The fields of a value of any type, as argument number zero with no attributes.
    pub(super) fn field_types(&self, ty: ir::Type) -> Fields {
        if ty.is_aggregate() || ty == ir::Type::VOID {
            let mut fields = Fields::new();
            self.push_fields(ty, 0, &mut fields);
            return fields;
        }
        Fields::from_buf([Field::plain(self.value_type(ty), 0)])
    }

    fn push_fields(&self, ty: ir::Type, offset: u64, fields: &mut Fields) {
        let types = &self.module.types;
        if !ty.is_aggregate() {
            if ty != ir::Type::VOID {
                let mut field = Field::plain(self.value_type(ty), 0);
                field.offset = offset as u32;
                fields.push(field);
            }
        } else if types.size(ty) > 0 {
            for member in 0..types.member_count(ty) {
                self.push_fields(
                    types.member(ty, member),
                    offset + types.member_offset(ty, member),
                    fields,
                );
            }
        }
    }

    /// How many fields of an aggregate come before the member that `indices` lead to.
    pub(super) fn fields_before(&self, mut ty: ir::Type, indices: &[u32]) -> usize {
        let types = &self.module.types;
        let mut count = 0;
        for &index in indices {
            let member = types.member(ty, index.into());
            count += match ty.kind() {
                TypeKind::Struct => self.fields_before_member(ty, index as usize),
                _ => index as usize * self.field_count(member),
            };
            ty = member;
        }
        count
    }

    pub(super) fn field_count(&self, ty: ir::Type) -> usize {
        let types = &self.module.types;
        match ty.kind() {
            TypeKind::Struct => self.fields_before_member(ty, types.fields(ty).len()),
            TypeKind::Array if types.size(ty) == 0 => 0,
            TypeKind::Array => {
                types.member_count(ty) as usize * self.field_count(types.member(ty, 0))
            }
            _ => 1,
        }
    }

    /// The fields in the first `member` members of a struct. Each struct is counted once.
    fn fields_before_member(&self, ty: ir::Type, member: usize) -> usize {
        if let Some(starts) = self.member_starts.borrow().get(&ty) {
            return starts[member];
        }
        let mut starts = vec![0];
        for &inner in self.module.types.fields(ty) {
            starts.push(starts[starts.len() - 1] + self.field_count(inner));
        }
        self.member_starts.borrow_mut().entry(ty).or_insert(starts)[member]
    }
}

/// The order of bytes that the data layout of `module` gives.
pub fn byte_order(module: &ir::Module) -> ByteOrder {
    if module.types.layout().is_big_endian { ByteOrder::Big } else { ByteOrder::Little }
}

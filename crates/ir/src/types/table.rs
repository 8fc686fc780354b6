//! The table of arrays, structs and signatures, and the sizes and alignments of all types.
//!
//! Each is interned with its layout, so every query takes constant time. Sizes saturate at
//! `u64::MAX`, and take `vscale` to be one.

use std::fmt;
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;
use seldag_base::Align;

use super::data_layout::{Alignments, DataLayout};
use super::ty::{Type, TypeClass, TypeKind};
use crate::spelling::identifier;

/// A function type.
#[derive(Clone, Copy, Debug)]
pub struct Signature<'a> {
    /// It may be `void`.
    pub result: Type,
    /// Those that are named.
    pub parameters: &'a [Type],
    /// Whether more may follow.
    pub is_variadic: bool,
}

/// What tells one interned type from another, besides its members.
#[derive(Clone, PartialEq, Eq, Hash)]
enum CompoundForm {
    Array { length: u64 },
    Struct { is_packed: bool, name: Option<Box<[u8]>> },
    Opaque { name: Box<[u8]> },
    Function { result: Type, is_variadic: bool },
}

type Key = (CompoundForm, Box<[Type]>);

#[derive(Clone)]
struct Compound {
    form: CompoundForm,
    /// The one element type, the fields, or the parameters.
    members: Box<[Type]>,
    offsets: Box<[u64]>,
    size: u64,
    align: Align,
    is_sized: bool,
    scalars: u64,
    depth: u32,
}

/// A module's data layout and compound types. Any thread may add to it.
pub struct Types {
    layout: DataLayout,
    compounds: boxcar::Vec<Compound>,
    interned: Mutex<FxHashMap<Key, Type>>,
}

impl Clone for Types {
    fn clone(&self) -> Self {
        let interned = self.interned.lock().unwrap_or_else(PoisonError::into_inner);
        Self {
            layout: self.layout.clone(),
            compounds: self.compounds.clone(),
            interned: interned.clone().into(),
        }
    }
}

impl Types {
    /// No compound types yet.
    pub fn new(layout: DataLayout) -> Self {
        Self { layout, compounds: boxcar::Vec::new(), interned: Mutex::default() }
    }

    /// The sizes and alignments of scalars and vectors.
    pub fn layout(&self) -> &DataLayout {
        &self.layout
    }

    /// An array.
    pub fn array(&self, element: Type, length: u64) -> Type {
        self.intern(CompoundForm::Array { length }, &[element])
    }

    /// A struct. One with a name differs from every struct with another name or none.
    pub fn structure(&self, fields: &[Type], is_packed: bool, name: Option<&[u8]>) -> Type {
        self.intern(CompoundForm::Struct { is_packed, name: name.map(Box::from) }, fields)
    }

    /// A struct whose fields and size are unknown.
    pub fn opaque(&self, name: &[u8]) -> Type {
        self.intern(CompoundForm::Opaque { name: name.into() }, &[])
    }

    /// The type of a function.
    pub fn function(&self, result: Type, parameters: &[Type], is_variadic: bool) -> Type {
        self.intern(CompoundForm::Function { result, is_variadic }, parameters)
    }

    fn intern(&self, form: CompoundForm, members: &[Type]) -> Type {
        let mut interned = self.interned.lock().unwrap_or_else(PoisonError::into_inner);
        *interned.entry((form, members.into())).or_insert_with_key(|(form, _)| {
            let class = match form {
                CompoundForm::Array { .. } => TypeClass::Array,
                CompoundForm::Struct { .. } | CompoundForm::Opaque { .. } => TypeClass::Struct,
                CompoundForm::Function { .. } => TypeClass::Function,
            };
            Type::new(class, self.compounds.push(self.lay_out(form.clone(), members)) as u32)
        })
    }

    fn lay_out(&self, form: CompoundForm, members: &[Type]) -> Compound {
        let mut size = 0;
        let mut align = Align::BYTE;
        let mut offsets = Vec::new();
        let mut scalars = members
            .iter()
            .fold(0, |sum: u64, &member| sum.saturating_add(self.scalar_count(member)));
        match form {
            CompoundForm::Array { length } => {
                size = self.size(members[0]).saturating_mul(length);
                align = self.align(members[0]);
                scalars = scalars.saturating_mul(length).max(1);
            }
            CompoundForm::Struct { is_packed, .. } => {
                for &field in members {
                    let field_align = if is_packed { Align::BYTE } else { self.align(field) };
                    let offset = round_up(size, field_align);
                    offsets.push(offset);
                    size = offset.saturating_add(self.size(field));
                    align = align.max(field_align);
                }
                if !is_packed {
                    align = align.max(self.layout.aggregate.abi);
                }
                size = round_up(size, align);
                scalars = scalars.max(1);
            }
            CompoundForm::Opaque { .. } | CompoundForm::Function { .. } => {}
        }
        let is_sized = matches!(form, CompoundForm::Array { .. } | CompoundForm::Struct { .. })
            && members.iter().all(|&member| self.is_sized(member));
        let depth = members.iter().map(|&member| self.depth(member)).max().unwrap_or(0) + 1;
        Compound {
            form,
            members: members.into(),
            offsets: offsets.into(),
            size,
            align,
            is_sized,
            scalars,
            depth,
        }
    }

    fn compound(&self, ty: Type) -> Option<&Compound> {
        match ty.class {
            TypeClass::Array | TypeClass::Struct | TypeClass::Function => {
                Some(&self.compounds[ty.payload as usize])
            }
            _ => None,
        }
    }

    /// The parts of a function type. Panics on any other.
    pub fn signature(&self, ty: Type) -> Signature<'_> {
        match self.compound(ty) {
            Some(Compound {
                form: CompoundForm::Function { result, is_variadic },
                members,
                ..
            }) => Signature { result: *result, parameters: members, is_variadic: *is_variadic },
            _ => panic!("{ty:?} is not a function type"),
        }
    }

    /// The fields of a struct. Other types have none.
    pub fn fields(&self, ty: Type) -> &[Type] {
        match ty.class {
            TypeClass::Struct => &self.compounds[ty.payload as usize].members,
            _ => &[],
        }
    }

    /// Whether it is a struct with no padding.
    pub fn is_packed(&self, ty: Type) -> bool {
        matches!(
            self.compound(ty),
            Some(Compound { form: CompoundForm::Struct { is_packed: true, .. }, .. })
        )
    }

    /// How many elements, fields or lanes there are. A scalar has none.
    pub fn member_count(&self, ty: Type) -> u64 {
        match self.compound(ty) {
            Some(Compound { form: CompoundForm::Array { length }, .. }) => *length,
            _ if ty.is_vector() => ty.lanes().into(),
            _ => self.fields(ty).len() as u64,
        }
    }

    /// The type of a field, or of any element or lane. Panics if a struct has no such field.
    pub fn member(&self, ty: Type, index: u64) -> Type {
        match self.compound(ty) {
            Some(compound) => {
                compound.members[if ty.class == TypeClass::Array { 0 } else { index as usize }]
            }
            None => ty.scalar(),
        }
    }

    /// How many bytes into a struct or an array a member starts.
    pub fn member_offset(&self, ty: Type, index: u64) -> u64 {
        match self.compound(ty) {
            Some(compound) if ty.class == TypeClass::Struct => compound.offsets[index as usize],
            _ => self.size(self.member(ty, 0)).saturating_mul(index),
        }
    }

    /// How many scalars and vectors an aggregate flattens to, counting an empty aggregate as one.
    pub(crate) fn scalar_count(&self, ty: Type) -> u64 {
        self.compound(ty).map_or(1, |compound| compound.scalars)
    }

    pub(crate) fn depth(&self, ty: Type) -> u32 {
        self.compound(ty).map_or(0, |compound| compound.depth)
    }

    /// Whether its size is multiplied by `vscale`. If one field of a struct is so, all are.
    pub fn is_scalable(&self, ty: Type) -> bool {
        match ty.class {
            TypeClass::Array | TypeClass::Struct => {
                let members = &self.compounds[ty.payload as usize].members;
                members.first().is_some_and(|&first| self.is_scalable(first))
            }
            _ => ty.is_scalable(),
        }
    }

    /// Whether values of the type can be in memory.
    pub fn is_sized(&self, ty: Type) -> bool {
        self.compound(ty).map_or(ty.is_primitive(), |compound| compound.is_sized)
    }

    /// The bits of a value. The lanes of a vector have no gaps between them.
    pub fn bits(&self, ty: Type) -> u64 {
        let lane = match ty.scalar().kind() {
            TypeKind::Int(bits) => bits,
            TypeKind::Float(format) => format.bits(),
            TypeKind::Pointer(space) => self.layout.pointer(space).bits,
            _ => return self.compound(ty).map_or(0, |compound| compound.size.saturating_mul(8)),
        };
        u64::from(lane) * u64::from(ty.lanes())
    }

    /// The bytes of a number that [`Kind::Data`](crate::Kind::Data) can hold.
    pub(crate) fn packed_size(&self, element: Type) -> Option<usize> {
        let bits = self.bits(element);
        let is_plain = (element.is_int() || element.is_float()) && matches!(bits, 8 | 16 | 32 | 64);
        (is_plain && self.size(element) * 8 == bits).then_some(bits as usize / 8)
    }

    /// The bytes that a store writes.
    pub fn store_size(&self, ty: Type) -> u64 {
        match self.compound(ty) {
            Some(compound) => compound.size,
            None => self.bits(ty).div_ceil(8),
        }
    }

    /// The bytes from one element of an array to the next.
    pub fn size(&self, ty: Type) -> u64 {
        match self.compound(ty) {
            Some(compound) => compound.size,
            None => round_up(self.store_size(ty), self.align(ty)),
        }
    }

    /// The alignment that the ABI demands.
    pub fn align(&self, ty: Type) -> Align {
        match self.compound(ty) {
            Some(compound) => compound.align,
            None => self.primitive_alignments(ty).abi,
        }
    }

    /// The alignment of a variable that states none.
    pub fn preferred_align(&self, mut ty: Type) -> Align {
        while ty.class == TypeClass::Array {
            ty = self.member(ty, 0);
        }
        match self.compound(ty) {
            Some(compound) => compound.align.max(self.layout.aggregate.preferred),
            None => self.primitive_alignments(ty).preferred,
        }
    }

    fn primitive_alignments(&self, ty: Type) -> Alignments {
        match ty.kind() {
            TypeKind::Int(bits) => self.layout.integer(bits),
            TypeKind::Pointer(space) => self.layout.pointer(space).alignments,
            TypeKind::Vector { .. } => self.layout.vector(self.bits(ty)),
            _ => self.layout.float(self.bits(ty)),
        }
    }

    /// The type as IR spells it.
    pub fn display(&self, ty: Type) -> impl fmt::Display {
        fmt::from_fn(move |out| self.write(ty, out))
    }

    /// The line that defines each named struct, by name.
    pub(crate) fn definitions(&self) -> impl Iterator<Item = String> {
        let definition = |(_, compound): (usize, &Compound)| match &compound.form {
            CompoundForm::Struct { is_packed, name: Some(name) } => {
                let fields: Vec<_> =
                    compound.members.iter().map(|&field| self.display(field).to_string()).collect();
                let (open, close) = if *is_packed { ("<{", "}>") } else { ("{", "}") };
                Some(format!("%{} = type {open} {} {close}", identifier(name), fields.join(", ")))
            }
            CompoundForm::Opaque { name } => Some(format!("%{} = type opaque", identifier(name))),
            _ => None,
        };
        let mut lines: Vec<_> = self.compounds.iter().filter_map(definition).collect();
        lines.sort_unstable();
        lines.into_iter()
    }

    fn write(&self, ty: Type, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(Compound { form, members, .. }) = self.compound(ty) else {
            return write!(out, "{ty:?}");
        };
        let list = fmt::from_fn(|out| {
            for (position, &member) in members.iter().enumerate() {
                if position > 0 {
                    out.write_str(", ")?;
                }
                self.write(member, out)?;
            }
            Ok(())
        });
        match form {
            CompoundForm::Array { length } => write!(out, "[{length} x {list}]"),
            CompoundForm::Struct { name: Some(name), .. } | CompoundForm::Opaque { name } => {
                write!(out, "%{}", identifier(name))
            }
            CompoundForm::Struct { is_packed: true, .. } => write!(out, "<{{ {list} }}>"),
            CompoundForm::Struct { .. } => write!(out, "{{ {list} }}"),
            CompoundForm::Function { result, is_variadic } => {
                self.write(*result, out)?;
                let separator = if *is_variadic && !members.is_empty() { ", " } else { "" };
                write!(out, " ({list}{separator}{})", if *is_variadic { "..." } else { "" })
            }
        }
    }
}

fn round_up(size: u64, align: Align) -> u64 {
    size.checked_next_multiple_of(align.bytes()).unwrap_or(u64::MAX)
}

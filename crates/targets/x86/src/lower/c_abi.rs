//! How C's types are passed, by the classification of the System V psABI, section 3.2.3.
//!
//! An aggregate of up to 16 bytes is cut into eightbytes. Each goes in an integer or an SSE
//! register, if there are enough for all of it. Every other aggregate goes on the stack.

use seldag_target::{
    CConvention, CDataModel, CLayout, CListPlace, CPassing, CPlan, CScalar, CShape, CVariadic,
};

use crate::lower::variadic::{NEXT_ON_STACK, saved_register};

const INTEGER_REGISTERS: usize = 6;
const SSE_REGISTERS: usize = 8;

pub struct SystemV;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Nothing,
    Integer,
    Sse,
    X87,
    X87Up,
    Memory,
}

const IN_MEMORY: [Class; 2] = [Class::Memory; 2];

impl CConvention for SystemV {
    fn data_model(&self) -> CDataModel {
        CDataModel {
            name: "sysv".into(),
            is_char_signed: true,
            int_bits: 32,
            long_bits: 64,
            long_double_bits: 80,
            has_int128: true,
            va_list_words: 3,
        }
    }

    fn classify(&self, result: Option<&CLayout>, arguments: &[CLayout], _: usize) -> CPlan {
        let result = result.map(|layout| match classes(layout, 0) {
            IN_MEMORY => CPassing::ByReference,
            classes => in_registers(layout, classes),
        });
        let mut integers = INTEGER_REGISTERS - usize::from(result == Some(CPassing::ByReference));
        let mut floats = SSE_REGISTERS;
        let mut passings = Vec::new();
        for layout in arguments {
            let classes = classes(layout, 0);
            let count = |wanted| classes.iter().filter(|&&class| class == wanted).count();
            let fits = !matches!(classes[0], Class::Memory | Class::X87)
                && count(Class::Integer) <= integers
                && count(Class::Sse) <= floats;
            if fits {
                integers -= count(Class::Integer);
                floats -= count(Class::Sse);
            }
            // The code generator finds a scalar its place on the stack.
            passings.push(if fits || matches!(layout.shape, CShape::Scalar(_)) {
                in_registers(layout, classes)
            } else {
                CPassing::OnStack(layout.align.max(8))
            });
        }
        CPlan { result, arguments: passings }
    }

    fn find_variadic(&self, aggregate: &CLayout) -> CVariadic {
        let in_registers = classes(aggregate, 0).into_iter();
        let in_registers =
            in_registers.filter(|class| matches!(class, Class::Integer | Class::Sse));
        CVariadic::InList(CListPlace {
            stack_field: NEXT_ON_STACK.into(),
            align: aggregate.align.max(8),
            size: aggregate.size.next_multiple_of(8),
            registers: in_registers.map(|class| saved_register(class == Class::Sse)).collect(),
        })
    }
}

fn in_registers(layout: &CLayout, classes: [Class; 2]) -> CPassing {
    if let CShape::Scalar(scalar) = layout.shape {
        return CPassing::extended_to(32, scalar);
    }
    let mut pieces = Vec::new();
    for (offset, class) in [0, 8].into_iter().zip(classes) {
        match class {
            Class::Integer => pieces.push((offset, CScalar::Unsigned(64))),
            Class::Sse if layout.size - offset < 8 => pieces.push((offset, CScalar::Float(32))),
            Class::Sse => pieces.push((offset, CScalar::Float(64))),
            Class::X87 => pieces.push((offset, CScalar::Float(80))),
            Class::Nothing | Class::X87Up | Class::Memory => {}
        }
    }
    CPassing::Pieces(pieces)
}

/// The classes that a part at `offset` gives the two eightbytes of an argument.
fn classes(layout: &CLayout, offset: u64) -> [Class; 2] {
    if layout.size > 16 || !offset.is_multiple_of(layout.align) {
        return IN_MEMORY;
    }
    let mut merged = [Class::Nothing; 2];
    let mut add = |part: &CLayout, at: u64| {
        let own = classes(part, offset + at);
        merged = [merge(merged[0], own[0]), merge(merged[1], own[1])];
    };
    match &layout.shape {
        &CShape::Scalar(scalar) => return scalar_classes(scalar, offset),
        CShape::Array(element, length) => {
            for index in 0..*length {
                add(element, index * element.size);
            }
        }
        CShape::Struct(fields) => {
            for (at, field) in fields {
                add(field, *at);
            }
        }
        CShape::Union(members) => {
            for member in members {
                add(member, 0);
            }
        }
    }
    let is_torn = merged[1] == Class::X87Up && merged[0] != Class::X87;
    if is_torn || merged.contains(&Class::Memory) { IN_MEMORY } else { merged }
}

fn scalar_classes(scalar: CScalar, offset: u64) -> [Class; 2] {
    let class = match scalar {
        CScalar::Float(80) => return [Class::X87, Class::X87Up],
        CScalar::Signed(128) | CScalar::Unsigned(128) => return [Class::Integer; 2],
        CScalar::Float(_) => Class::Sse,
        _ => Class::Integer,
    };
    if offset < 8 { [class, Class::Nothing] } else { [Class::Nothing, class] }
}

fn merge(first: Class, second: Class) -> Class {
    match (first, second) {
        _ if first == second => first,
        (Class::Nothing, class) | (class, Class::Nothing) => class,
        (Class::Memory, _) | (_, Class::Memory) => Class::Memory,
        (Class::Integer, _) | (_, Class::Integer) => Class::Integer,
        // One of them is a half of a `long double`.
        _ => Class::Memory,
    }
}

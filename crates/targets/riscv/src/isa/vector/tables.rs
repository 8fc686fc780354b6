//! The registers and the descriptions of a subtarget with a vector unit. They are built on first
//! need, so that no other subtarget pays for their pointers.

use std::sync::{Mutex, PoisonError};

use seldag_machine::{Opcode, RegisterFile, Tables};

use crate::isa::descriptions;
use crate::isa::vector::{registers, table};

/// Each of the few scalar tables that has been asked for, with its extension.
static BUILT: Mutex<Vec<(&Tables, &Tables)>> = Mutex::new(Vec::new());

/// `scalar`, with the vector registers and opcodes after its own.
pub fn with_vectors(scalar: &'static Tables) -> &'static Tables {
    let mut built = BUILT.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(&(_, known)) = built.iter().find(|entry| std::ptr::eq(entry.0, scalar)) {
        return known;
    }
    let extended = Box::leak(Box::new(extend(scalar)));
    built.push((scalar, extended));
    extended
}

fn extend(scalar: &Tables) -> Tables {
    let mut rows = scalar.registers.registers.to_vec();
    let mut classes = scalar.registers.classes.to_vec();
    registers::describe(&mut rows, &mut classes);
    let mut distinct = descriptions::DISTINCT.to_vec();
    let mut positions = descriptions::POSITIONS.to_vec();
    for opcode in table::opcodes() {
        positions.push(distinct.len() as u16);
        distinct.push(*table::describe(opcode));
    }
    let file = RegisterFile { registers: rows.leak(), classes: classes.leak(), ..scalar.registers };
    Tables::shared(file, distinct.leak(), positions.leak(), name)
        .with_conditions(descriptions::condition)
}

fn name(opcode: Opcode) -> &'static str {
    match table::row(opcode) {
        Some(row) => row.name(),
        None if table::is_vector(opcode) => table::describe(opcode).name,
        None => descriptions::name(opcode),
    }
}

//! The System V calling convention.

use seldag_dag::{Assignment, Part};
use seldag_machine::PhysicalRegister;

use crate::isa::subtarget::Subtarget;

pub fn assign_arguments(parts: &[Part], _: Subtarget) -> Assignment {
    let mut assignment = Assignment::default();
    for _ in parts {
        assignment.push_on_stack(8, seldag_base::Align::of(8));
    }
    assignment
}

pub fn assign_results(parts: &[Part], _: Subtarget) -> Option<Vec<PhysicalRegister>> {
    parts.is_empty().then(Vec::new)
}

//! The selection patterns of x86-64.

use seldag_dag::{Selected, Selector, Value};

use crate::isa::subtarget::Subtarget;

pub fn select(_: &Selector, _: Value, _: Subtarget) -> Option<Selected> {
    None
}

//! The addresses of thread-local variables, in each model.
//!
//! | model | address |
//! |---|---|
//! | local-exec, initial-exec | the thread pointer, plus an offset from the linker or the loader |
//! | general-dynamic | what `__tls_get_addr` finds for the variable |
//! | local-dynamic | what it finds for the module, plus an offset from the linker |
//! | descriptors | the thread pointer, plus what the variable's descriptor gives |
//!
//! A search is pure until the custom inserter makes its call, so CSE and LICM share it.

use std::cell::OnceCell;

use seldag_dag::{Builder, I64, Opcode, Value};
use seldag_machine::AddressId;
use seldag_object::{Address, Modifier};

use crate::isa::subtarget::Subtarget;
use crate::select::nodes::FIND_THREAD_LOCAL;

#[derive(Default)]
pub struct Threads {
    /// Any local-dynamic variable can name the module. With the same one, all searches are equal.
    module: OnceCell<Address>,
}

impl Threads {
    /// Any address that is not thread-local stays, for the patterns.
    pub fn address(
        &self,
        b: &Builder,
        id: AddressId,
        offset: i32,
        subtarget: Subtarget,
    ) -> Option<Value> {
        let modifier = b.function().addresses[id].modifier;
        let variable =
            |modifier| Address { offset: 0, modifier, ..b.function().addresses[id].clone() };
        let linked = |modifier| b.target_address(variable(modifier));
        let thread_pointer = || b.node(Opcode::ThreadPointer, I64, &[]);
        let find = |linked| b.unfolded(Opcode::Target(FIND_THREAD_LOCAL), &[I64], &[linked]);
        let start = match modifier {
            Modifier::ThreadOffset | Modifier::InitialExec | Modifier::InitialExecGot => {
                b.add(thread_pointer(), linked(modifier))
            }
            Modifier::GeneralDynamicGot if subtarget.uses_tls_descriptors => {
                b.add(thread_pointer(), find(linked(modifier)))
            }
            Modifier::GeneralDynamicGot => find(linked(modifier)),
            Modifier::LocalDynamicGot => {
                let module = self.module.get_or_init(|| variable(modifier)).clone();
                b.add(find(b.target_address(module)), linked(Modifier::ModuleOffset))
            }
            _ => return None,
        };
        Some(b.add(start, offset))
    }
}

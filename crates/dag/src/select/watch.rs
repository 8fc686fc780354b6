//! Finds the registers of the values that a debugger watches, once all nodes are selected. It asks
//! for no register, so it changes no code.

use rustc_hash::FxHashMap;
use seldag_machine::{Half, PartSource};

use crate::graph::dag::{Dag, Value};
use crate::graph::opcode::Opcode;
use crate::graph::watched::Sequel;
use crate::lowering::hooks::Selector;

impl Selector<'_> {
    pub(super) fn settle_watched(&self, dag: &Dag) {
        if !self.is_watching() {
            return;
        }
        let registers = self.state.registers.borrow();
        // A pattern need not compute a result that nothing uses.
        let register = |value: Value| registers[value].filter(|_| !self.is_unused(value));
        // A load that its extension has swallowed is in the low bits of that.
        let mut extended = FxHashMap::default();
        for value in registers.indices() {
            if matches!(dag.opcode(value), Opcode::Extend(_))
                && !dag.ty(value).is_vector()
                && matches!(dag.opcode(dag.operand(value, 0)), Opcode::Load(..))
                && register(value).is_some()
            {
                extended.insert(dag.operand(value, 0), value);
            }
        }
        self.map_watched(dag, &|part| {
            let value = part.source.value;
            let Some(own) = register(value) else {
                return extended.get(&value).map_or(Sequel::Gone, |&wide| Sequel::Equals(wide));
            };
            let function = self.function();
            if function.tables.registers[function.classes[own]].half.is_none() {
                return Sequel::Leaves(PartSource::Register(own, None));
            }
            let halves = [Half::Low, Half::High];
            Sequel::LeavesInHalves(halves.map(|half| PartSource::Register(own, Some(half))))
        });
    }
}

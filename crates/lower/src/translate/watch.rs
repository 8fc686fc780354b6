//! Tells the DAG which values the debug records name, once the function is translated. The code
//! does not depend on that.

use seldag_base::BitSet;
use seldag_ir::{Block, Body, DebugValue, Kind, Value};
use seldag_machine::Origin;

use crate::translate::translator::Translator;

/// The parameters and the instructions that debug records name.
pub(crate) fn named_values(body: &Body) -> BitSet<Value> {
    let mut named = BitSet::default();
    for operand in body.debug_records().iter().flat_map(|record| &record.values) {
        if let &DebugValue::Local(local) = operand {
            named.insert(local);
        }
    }
    named
}

/// The phis that merge one of the `named` values, each with its block. An optimiser adds such
/// phis without a record, and a variable may then be in one.
pub(crate) fn merging_phis(body: &Body, named: &BitSet<Value>) -> Vec<(Block, Value)> {
    let mut phis = Vec::new();
    for block in body.blocks() {
        for &phi in body.phis(block) {
            if body.operands(phi).iter().any(|&at| named.contains(at)) {
                phis.push((block, phi));
            }
        }
    }
    phis
}

impl Translator<'_> {
    pub(super) fn watch_variables(&self) {
        if self.body.debug_records().is_empty() {
            return;
        }
        let mut wanted = named_values(self.body);
        for (_, phi) in merging_phis(self.body, &wanted) {
            wanted.insert(phi);
        }
        for local in wanted.iter() {
            let Some(value) = self.values[local] else { continue };
            // A vector of which only a reduction is used may have been shortened.
            let reduction = self.reduced.get().and_then(|reduced| *reduced.get(&local)?);
            let origin = Origin::new(local.index());
            if matches!(self.body.kind(local), Kind::Parameter(_)) {
                self.b.watch_parameter(origin, value);
            } else if reduction.is_none() {
                self.b.watch(origin, value);
            }
        }
    }
}

//! Tells the DAG which values the debug records name, once the function is translated. The code
//! does not depend on that.

use seldag_base::BitSet;
use seldag_ir::{DebugValue, Kind};
use seldag_machine::Origin;

use crate::translate::translator::Translator;

impl Translator<'_> {
    pub(super) fn watch_variables(&self) {
        let mut seen = BitSet::default();
        for operand in self.body.debug_records().iter().flat_map(|record| &record.values) {
            let &DebugValue::Local(local) = operand else { continue };
            let Some(value) = self.values[local].filter(|_| seen.insert(local)) else { continue };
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

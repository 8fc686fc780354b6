//! Carries the values that a debugger watches through a combine.
//!
//! A rebuilt value agrees with the old one only on the bits that were demanded, unless neither it
//! nor its operands were changed. One pass finds those values.

use seldag_base::{BitSet, IndexVec};

use crate::graph::bits::low_mask;
use crate::graph::builder::NodeBuilder;
use crate::graph::dag::{Dag, Value};
use crate::graph::sweep::Sweep;
use crate::graph::watched::{Bits, Sequel};

/// `copies` has the new value of each one of `old`, or the entry token for a dead one.
pub(super) fn map_watched(
    b: &NodeBuilder,
    old: &Dag,
    sweep: &Sweep,
    copies: &IndexVec<Value, Value>,
) {
    if !b.is_watching() {
        return;
    }
    let exact = exact_values(old, &b.dag(), sweep, copies);
    b.map_watched(old, &|part| {
        let Bits { value, start } = part.source;
        let is_kept = || {
            exact.contains(value) || (low_mask(part.bits) << start) & !sweep.demanded[value] == 0
        };
        if copies[value] != Value::ENTRY && is_kept() {
            Sequel::Becomes(copies[value])
        } else {
            Sequel::Gone
        }
    });
}

/// The values of `old` whose copies have all their bits.
fn exact_values(
    old: &Dag,
    new: &Dag,
    sweep: &Sweep,
    copies: &IndexVec<Value, Value>,
) -> BitSet<Value> {
    let mut exact = BitSet::new(copies.len());
    for (value, &copy) in copies.enumerate() {
        let is_all_demanded = match old.ty(value).small_integer_bits() {
            Some(bits) => sweep.demanded[value] == low_mask(bits),
            None => true,
        };
        let is_same_operand = |(&before, &after): (&Value, &Value)| {
            exact.contains(old.definition(before))
                && new.definition(copies[before]) == new.definition(after)
        };
        let is_unchanged = || {
            old.opcode(value) == new.opcode(copy)
                && old.operands(value).len() == new.operands(copy).len()
                && old.operands(value).iter().zip(new.operands(copy)).all(is_same_operand)
        };
        if is_all_demanded || is_unchanged() {
            exact.insert(value);
        }
    }
    exact
}

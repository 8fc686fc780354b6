//! Finds the code that needs only one legalizer and one combine. Each question is one pass.
//!
//! Most code is *plain*: it computes on scalars that fit a register, and an optimiser has
//! simplified it already. A combine before legalization finds next to nothing there, and no
//! legalizer's rule gains from having the types legal first. Leaving both out saves two of the
//! four rebuilds of the DAG.

use crate::graph::dag::{Dag, Value};
use crate::graph::opcode::{Family, Opcode};
use crate::graph::value_type::ValueType;
use crate::lowering::hooks::Builder;

/// Whether the DAG of `builder` has an illegal type other than an integer that fits a register.
pub fn needs_type_legalizer(builder: &Builder) -> bool {
    let widest = builder.widest_integer().bits();
    !builder.dag().types().all(|ty| fits_register(builder, ty, widest))
}

/// Whether it has such a type, arithmetic on vectors, a division by a constant or a count of ones.
pub fn needs_early_combine(builder: &Builder) -> bool {
    let dag = builder.dag();
    let widest = builder.widest_integer().bits();
    dag.types().enumerate().any(|(place, ty)| {
        let value = Value::new(place);
        !fits_register(builder, ty, widest)
            || if ty.is_vector() {
                !is_only_moved(&dag, value)
            } else {
                has_early_rule(&dag, value)
            }
    })
}

fn fits_register(builder: &Builder, ty: ValueType, widest: u32) -> bool {
    match ty.small_integer_bits() {
        Some(bits) => bits <= widest,
        None => ty.is_token() || builder.is_legal_type(ty),
    }
}

/// Whether the combiner has a rule for `node` that only applies before legalization.
fn has_early_rule(dag: &Dag, node: Value) -> bool {
    match dag.opcode(node) {
        Opcode::Div(_) | Opcode::Rem(_) => dag.opcode(dag.operand(node, 1)).is_leaf(),
        opcode => matches!(opcode, Opcode::Ctpop),
    }
}

fn is_only_moved(dag: &Dag, vector: Value) -> bool {
    let opcode = dag.opcode(vector);
    matches!(opcode.family(), Family::Leaf(_) | Family::Move(_) | Family::Memory(_))
        || matches!(opcode, Opcode::Splat | Opcode::BuildVector)
}

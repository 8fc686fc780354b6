//! The two actions for integers: promote one that is too narrow or odd, and expand one that is too
//! wide.

mod expand;
mod expand_shift;
mod promote;
pub(crate) mod wide;

use seldag_base::IndexVec;

use crate::graph::dag::Value;
use crate::graph::fields::{Extension, Signedness};
use crate::graph::opcode::Opcode;
use crate::legalize::actions::TypeAction;
use crate::legalize::rewriter::Rewriter;

pub(super) use self::expand::expand;
pub(super) use self::promote::promote;

/// Marks each narrow load with the extension that most of its users want, which promotion then gets
/// for nothing.
pub(super) fn choose_load_extensions(b: &Rewriter) {
    let mut dag = b.dag.borrow_mut();
    let mut votes_for_sign = IndexVec::filled(0i32, dag.value_count());
    for node in (0..dag.value_count()).map(Value::new).rev() {
        let wanted = match dag.opcode(node) {
            Opcode::Load(access, Extension::Any)
                if matches!(b.type_action(dag.ty(node)), TypeAction::PromoteInteger(_)) =>
            {
                let extension =
                    if votes_for_sign[node] > 0 { Extension::Sign } else { Extension::Zero };
                dag.set_opcode(node, Opcode::Load(access, extension));
                continue;
            }
            Opcode::Extend(extension) => extension,
            Opcode::SetCC(condition) => {
                condition.signedness().map_or(Extension::Any, Signedness::extension)
            }
            Opcode::Min(signedness)
            | Opcode::Max(signedness)
            | Opcode::AddSat(signedness)
            | Opcode::SubSat(signedness) => signedness.extension(),
            Opcode::Sra | Opcode::Abs => Extension::Sign,
            Opcode::Srl => Extension::Zero,
            _ => continue,
        };
        for &operand in dag.operands(node) {
            votes_for_sign[dag.definition(operand)] += match wanted {
                Extension::Sign => 1,
                Extension::Zero => -1,
                Extension::Any => 0,
            };
        }
    }
}

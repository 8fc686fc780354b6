//! The four actions for floats, and the operations that a float type lacks.
//!
//! Softening is little more than expansion: an operation becomes a runtime call or integer code on
//! the bits, exactly as it does for a legal type without the instruction. The 16-bit formats
//! compute in a wider one, and a double-double works on its two doubles or in `fp128`.

mod compare;
mod convert;
mod double_double;
mod encoding;
mod functions;
mod half;

pub(super) use self::double_double::expand as expand_double_double;
pub(super) use self::half::{promote, widen_exactly};

use crate::graph::dag::{Value, Values, one, two};
use crate::graph::opcode::{Family, Opcode, family};
use crate::legalize::rewriter::Rewriter;

/// Soften float: replaces a node by integer code and runtime calls on the bits.
pub(super) fn soften(b: &Rewriter, node: Value) -> Values {
    match b.opcode(node).family() {
        Family::Memory(opcode) => access_bits(b, node, opcode),
        Family::Reinterpret(_) => one(from_bits(b, node)),
        Family::Float(_) | Family::Sign(_) | Family::FloatTest(_) | Family::Convert(_) => {
            expand(b, node)
        }
        _ => b.refuse_node(node),
    }
}

/// A float operation without an instruction for it.
pub(super) fn expand(b: &Rewriter, node: Value) -> Values {
    one(match b.opcode(node).family() {
        Family::Float(opcode) => functions::expand(b, node, opcode),
        Family::Sign(opcode) => functions::sign(b, node, opcode),
        Family::FloatTest(opcode) => compare::expand(b, node, opcode),
        Family::Convert(opcode) => convert::expand(b, node, opcode),
        _ => unreachable!("{} is not a float operation", b.describe(node)),
    })
}

/// A bitcast to a float from anything but an integer, by way of one.
fn from_bits(b: &Rewriter, node: Value) -> Value {
    let ty = b.ty(node);
    b.unfolded(Opcode::Bitcast, &[ty], &[b.bitcast(b.operand(node, 0), ty.as_integer())])
}

/// A load or store of the integer with the same bits.
fn access_bits(b: &Rewriter, node: Value, opcode: family::Memory) -> Values {
    let chain = b.operand(node, 0);
    let place = b.place_of(node);
    match opcode {
        family::Memory::Load(..) => {
            let (bits, chain) = b.load(chain, b.ty(node).as_integer(), place);
            two(b.bitcast(bits, b.ty(node)), chain)
        }
        family::Memory::Store(_) => one(b.store(chain, b.to_bits(b.operand(node, 1)), place)),
    }
}

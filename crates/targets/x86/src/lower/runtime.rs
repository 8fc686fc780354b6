//! The operations that depend on how the system lays out frames.

use seldag_dag::{Action, Builder, I8, I16, I64, Opcode, Place, Value, Values, one, two};

use crate::isa::registers::{self, RBP};
use crate::lower::variadic::{self, Lists};

/// Gives nothing for any other operation.
pub fn action(opcode: Opcode) -> Option<Action> {
    use Opcode::*;
    let is_custom = matches!(
        opcode,
        GlobalAddress(..) | VaStart | VaCopy | FrameAddress(_) | ReturnAddress(_) | EhReturn
    );
    is_custom.then_some(Action::Custom)
}

pub fn lower(b: &Builder, node: Value, lists: &Lists) -> Option<Values> {
    Some(match b.opcode(node) {
        Opcode::EhReturn => {
            keep_frame_pointer(b);
            let frame = &mut b.function().frame;
            frame.saves_all_registers = true;
            frame.returns_to_handler = true;
            return None;
        }
        Opcode::VaStart => one(lists.start(b, b.operands(node))),
        Opcode::VaCopy => one(variadic::copy(b, b.operands(node))),
        Opcode::FrameAddress(depth) => {
            let (frame, chain) = frame_address(b, b.operand(node, 0), depth);
            two(frame, chain)
        }
        Opcode::ReturnAddress(depth) => {
            let (frame, chain) = frame_address(b, b.operand(node, 0), depth);
            let (address, chain) = b.load(chain, I64, Place::unknown(b.add(frame, 8), 8));
            two(address, chain)
        }
        _ => return None,
    })
}

fn keep_frame_pointer(b: &Builder) {
    b.function().frame.keeps_frame_pointer = true;
    b.function().frame.reserved |= registers::units(RBP);
}

/// Each frame pointer points to its caller's.
fn frame_address(b: &Builder, chain: Value, depth: u32) -> (Value, Value) {
    keep_frame_pointer(b);
    let (mut frame, mut chain) = b.copy_from_register(chain, RBP, I64);
    for _ in 0..depth {
        (frame, chain) = b.load(chain, I64, Place::unknown(frame, 8));
    }
    (frame, chain)
}

/// It has the 23 bytes that front ends make room for.
pub fn trampoline(b: &Builder, function: Value, chain: Value) -> Values {
    let bytes = |pair| b.constant(I16, u16::from_le_bytes(pair).into());
    Values::from_slice(&[
        bytes([0x49, 0xbb]), // movabs r11
        function,
        bytes([0x49, 0xba]), // movabs r10
        chain,
        bytes([0x49, 0xff]), // jmp r11
        b.constant(I8, 0xe3),
    ])
}

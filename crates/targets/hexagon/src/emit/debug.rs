//! Finds the packets at which a row of the line table may start.

use seldag_machine::{Function, Marker, Marks};

use crate::emit::layout::{LayoutPiece, PacketLayout};
use crate::isa::op;

/// Empty without debug information. A piece of inline assembly counts as one packet.
pub fn marks(function: &Function, layout: &PacketLayout) -> Marks {
    let Some(debugging) = &function.debugging else { return Marks::default() };
    let mut marker = Marker::new(function, debugging);
    for piece in &layout.pieces {
        match *piece {
            LayoutPiece::Block(block) => marker.block(block),
            LayoutPiece::Assembly(instruction, _) => marker.packet([instruction].into_iter()),
            LayoutPiece::Unwind(unwind) => marker.also(unwind),
            _ => {
                for packet in layout.packets(piece) {
                    marker.packet(packet.instructions());
                }
                // The end of a hardware loop is only a mark on its last packet.
                if let Some(last) = layout.last_instruction(piece)
                    && matches!(function[last].opcode, op::ENDLOOP0 | op::ENDLOOP1)
                {
                    marker.also(last);
                }
            }
        }
    }
    marker.finish()
}

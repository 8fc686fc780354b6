//! Labels the packets at which a row of the line table may start.

use seldag_machine::{Function, Mark, Marker};
use seldag_object::Label;

use super::layout::{Layout, Piece};

/// Empty without debug information. A piece of inline assembly counts as one packet.
pub fn marks(function: &Function, layout: &Layout) -> Vec<Mark> {
    let Some(debugging) = &function.debugging else { return Vec::new() };
    let mut marker = Marker::new(function, debugging);
    for piece in &layout.pieces {
        match *piece {
            Piece::Block(_) => marker.block(),
            Piece::Assembly(instruction, _) => marker.packet([instruction].into_iter()),
            _ => layout.packets(piece).iter().for_each(|packet| {
                marker
                    .packet(packet.operations.iter().filter_map(|operation| operation.instruction));
            }),
        }
    }
    marker.finish()
}

/// For each packet in turn, its label if its position is among `labelled`, which are sorted and
/// distinct.
pub fn packet_labels(function: &Function, labelled: &[usize]) -> impl FnMut() -> Option<Label> {
    let (mut labelled, mut passed) = (labelled.iter().peekable(), 0);
    move || {
        passed += 1;
        labelled.next_if(|&&packet| packet < passed).map(|&packet| function.packet_label(packet))
    }
}

//! Labels the packets at which a row of the line table may start.

use seldag_emit::Label;
use seldag_emit::dwarf::{CodeMap, CodePoint};
use seldag_machine::{Function, Mark, Marker};

use super::late_label;
use super::layout::{Layout, Piece};

/// The late labels before this one are the ends of the code and the unwind tables.
const FIRST_LABEL: usize = 5;

/// Empty without debug information. A piece of inline assembly counts as one packet.
pub fn marks(function: &Function, layout: &Layout) -> Vec<Mark> {
    let Some(debugging) = &function.debugging else { return Vec::new() };
    let mut marker = Marker::new(function, debugging);
    for piece in &layout.pieces {
        match *piece {
            Piece::Block(_) => marker.block(),
            Piece::Assembly(instruction, _) => marker.packet([instruction].into_iter()),
            _ => layout.packets(piece).iter().for_each(|packet| {
                marker.packet(packet.operations.iter().filter_map(|operation| operation.instruction));
            }),
        }
    }
    marker.finish()
}

fn label(function: &Function, mark: &Mark) -> Label {
    late_label(function, FIRST_LABEL + mark.packet)
}

/// For each packet in turn, its label if it has one.
pub fn packet_labels(function: &Function, marks: &[Mark]) -> impl FnMut() -> Option<Label> {
    let (mut marks, mut passed) = (marks.iter().peekable(), 0);
    move || {
        passed += 1;
        marks.next_if(|mark| mark.packet < passed).map(|mark| label(function, mark))
    }
}

pub fn code_map(function: &Function, layout: &Layout, marks: &[Mark]) -> Option<CodeMap> {
    let point = |mark: &Mark| CodePoint {
        label: label(function, mark),
        origin: mark.origin.index(),
        ends_prologue: mark.ends_prologue,
    };
    (function.debugging.is_some() && layout.size > 0).then(|| CodeMap {
        start: late_label(function, 0),
        end: late_label(function, 1),
        points: marks.iter().map(point).collect(),
    })
}

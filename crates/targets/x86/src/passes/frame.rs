//! Stack frames.

use seldag_machine::{FrameHeader, FrameLayout, FrameNeeds, Function, Instruction, Position};

pub fn header(_: &Function, _: &FrameNeeds) -> FrameHeader {
    FrameHeader::default()
}

pub fn insert_prologue(_: &mut Function, _: Position, _: &FrameLayout) {}

pub fn insert_epilogue(_: &mut Function, _: Instruction, _: &FrameLayout) {}

//! Calls that may unwind to a landing pad.
//!
//! Until registers are allocated, such a call is an ordinary one that also defines the exception's registers, and
//! its block ends in an `UNWIND` branch. No pass has to know more: what they put between the call and the branch
//! belongs to both paths. [`separate_landing_pads`] then makes that true, by giving the unwinder a copy of that code
//! to land in. Linear.

use seldag_emit::unwind::{Personality, SavedRegisters};

use crate::{Block, FrameLayout, Function, Instruction, MachineTarget, Opcode, PhysicalRegister, Position, Properties};

/// What a function tells an unwinder.
#[derive(Clone, Debug, Default)]
pub struct Unwinding {
    /// Exceptions may pass through the function, or the user wants a table anyway.
    pub needs_table: bool,
    /// Given if the function has landing pads.
    pub personality: Option<Personality>,
    /// Set once the frame is built.
    pub frame: SavedRegisters,
}

/// Runs after allocation. Afterwards each `UNWIND` comes straight after its call, and takes no code.
pub(crate) fn separate_landing_pads(function: &mut Function, target: &dyn MachineTarget) {
    for block in function.layout.clone() {
        let Some([unwind, jump]) =
            function.two_way_branch(block).filter(|ends| function[ends[0]].opcode == Opcode::UNWIND)
        else {
            continue;
        };
        let earlier = function.instructions_backwards(block).skip(2);
        let shared: Vec<Instruction> = earlier.take_while(|&at| !function.has(at, Properties::CALL)).collect();
        let ways = [unwind, jump].map(|end| function[end].target().expect("a two-way branch has targets"));
        let [landing, returning] = ways.map(|to| {
            let way = function.add_block();
            function.end_with_jump(target, way, to);
            shared.iter().for_each(|&at| _ = function.insert(Position::Start(way), function[at].clone()));
            way
        });
        shared.iter().for_each(|&at| function.remove(at));
        function.redirect(block, |to| if to == ways[0] { landing } else { returning });
    }
}

/// Where the caller's registers are, at any call in the body.
pub(crate) fn describe_frame(
    function: &Function,
    layout: &FrameLayout,
    stack_pointer: PhysicalRegister,
) -> SavedRegisters {
    let registers = &function.tables.registers;
    let (base, offset) = layout
        .header
        .frame_pointer
        .map_or((stack_pointer, layout.bytes as i64), |(pointer, at)| (pointer, (-at).into()));
    let mut saved = Vec::new();
    for entry in &layout.header.saved {
        let halves = registers[entry.register].halves.map_or(vec![entry.register], Vec::from);
        let size = registers[registers[halves[0]].class].bytes as i32;
        saved.extend(
            halves.iter().zip(0..).map(|(&half, index)| (registers[half].encoding, entry.offset + index * size)),
        );
    }
    SavedRegisters { base: registers[base].encoding, offset, saved }
}

impl Function {
    /// The landing pad of an `UNWIND`, and the number of its clauses among the personality's.
    pub fn landing_pad(&self, unwind: Instruction) -> Option<(Block, usize)> {
        Some((self[unwind].target()?, self[unwind].uses().get(1)?.immediate()? as usize))
    }
}

//! Tells which part of the IR each packet carries out, and so which values the variables have
//! there.
//!
//! That is the origin which the line table gives, so a debugger's line and its variables agree.
//! But an instruction may run where the source would not have run it, after if-conversion,
//! hoisting or packetizing, and a merged one stands for several. So each packet also gets what is
//! sure to be reached, and its twins. Linear.

use seldag_base::IndexVec;

use super::runs::{FIRST_RUN, RunId, Runs};
use crate::ir::function::Function;
use crate::ir::ids::{Instruction, Origin};
use crate::ir::value_notes::ValueNotes;

/// Where the source is while a packet runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provenance<'a> {
    /// At the start of the function.
    Entry,
    /// At an IR instruction.
    At {
        /// That instruction.
        origin: Origin,
        /// Instructions that the source reaches whenever the packet runs. It reaches `origin` too
        /// if that dominates one of them.
        reached: [Option<Origin>; 2],
        /// The other instructions that the packet stands for. `None` may be any.
        twins: &'a [Option<Origin>],
    },
    /// Anywhere.
    Unknown,
}

/// The provenance of each packet.
pub(super) fn find<'a>(
    function: &Function,
    notes: &'a ValueNotes,
    code: &Runs,
) -> Vec<Provenance<'a>> {
    let mut predecessors = IndexVec::filled((0, FIRST_RUN), code.runs.len());
    for (id, run) in code.runs.enumerate() {
        for &successor in &run.successors {
            predecessors[successor] = (predecessors[successor].0 + 1, id);
        }
    }
    let mut all = Vec::new();
    let mut at_ends = IndexVec::<RunId, _>::new();
    for (id, run) in code.runs.enumerate() {
        let exit = run.exit;
        let own = |packet| own_provenance(function, notes, code, packet, exit);
        // As in the line table, the copies that open a block belong with what follows them, and
        // any others with what comes before.
        let inherited = match predecessors[id] {
            (1, only) => at_ends.get(only).copied(),
            _ => None,
        };
        let mut current = match run.block {
            _ if id == FIRST_RUN => Some(Provenance::Entry),
            Some(block) => run.packets.clone().find_map(own).or(inherited).or_else(|| {
                let origin = notes.block_origin(block).filter(|_| !is_merged(notes, code, id))?;
                Some(Provenance::At { origin, reached: [Some(origin), None], twins: &[] })
            }),
            None => inherited,
        };
        for packet in run.packets.clone() {
            current = own(packet).or(current);
            all.push(current.unwrap_or(Provenance::Unknown));
        }
        at_ends.push(current.unwrap_or(Provenance::Unknown));
    }
    all
}

fn is_merged(notes: &ValueNotes, code: &Runs, run: RunId) -> bool {
    let packets = &code.packets[code.runs[run].packets.clone()];
    packets.iter().flat_map(|packet| &packet.members).any(|member| notes.twins.contains_key(member))
}

/// That of a packet that has an origin. `exit` is the first branch at or after it in its run.
fn own_provenance<'a>(
    function: &Function,
    notes: &'a ValueNotes,
    code: &Runs,
    packet: usize,
    exit: Option<Instruction>,
) -> Option<Provenance<'a>> {
    let packet = &code.packets[packet];
    let origin = packet.origin?;
    let member = packet.members.iter().copied().find(|&at| function[at].origin == Some(origin))?;
    // Code rises above a branch only into the run that the branch ends. The branch may be a copy
    // from a later block, so its own block counts too.
    let block = function.block_of(exit.unwrap_or(member));
    let reached = [
        exit.and_then(|exit| function[exit].origin),
        block.and_then(|block| notes.block_origin(block)),
    ];
    let twins = notes.twins.get(&member).map_or(&[][..], |twins| twins);
    Some(Provenance::At { origin, reached, twins })
}

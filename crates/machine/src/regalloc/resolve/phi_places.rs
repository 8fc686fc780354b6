//! Tells a debugger's notes where each phi is when its block starts. No instruction defines a phi
//! any more, so only the allocator knows.

use super::Resolver;
use crate::ir::registers::Half;
use crate::ir::value_notes::Storage;
use crate::regalloc::moves::Location;
use crate::regalloc::program::End;
use crate::regalloc::webs::overlapping;

impl Resolver<'_> {
    pub(super) fn note_phi_places(&mut self) {
        let Some(notes) = self.function.value_notes() else { return };
        let mut unplaced = notes.phis.clone();
        let mut arrivals = Vec::new();
        for transfer in &self.program.transfers {
            let End::Lane(own) = transfer.to else { continue };
            let class = self.function.classes[own.register()];
            let half = self.function.tables.registers[class].half;
            let half = half.map(|_| [Half::Low, Half::High][own.half()]);
            let Some(content) = unplaced.remove(&(own.register(), half)) else { continue };

            // The copies into a lane that nothing reads are removed.
            let lane = self.webs.leaders[own];
            let after = transfer.write + 1;
            let mut segments = overlapping(&self.webs.ranges[lane], after..after + 1);
            if !segments.any(|segment| segment.start < after) {
                continue;
            }
            let is_stored = self.stored_at_definitions.contains(lane.register());
            let holders = [Some(self.holder(lane, transfer.write)), is_stored.then_some(None)];
            for holder in holders.into_iter().flatten() {
                let storage = match self.location(lane, holder) {
                    Location::Register(register) => Storage::Register(register),
                    Location::Stack(slot, offset) => Storage::Slot(slot, offset),
                    Location::Constant(_) => continue,
                };
                arrivals.push((self.program.block_at(transfer.write), (storage, content)));
            }
        }
        self.function.edit_value_notes(|_, notes| {
            for (block, arrival) in arrivals {
                notes.arrivals.entry(block).or_default().push(arrival);
            }
        });
    }
}

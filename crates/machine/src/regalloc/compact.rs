//! Choices that let more instructions take a short encoding, on a target that has those for only a
//! few registers, or only where a result replaces an operand. Linear.

use smallvec::SmallVec;

use super::assign::Assigner;
use super::piece::Piece;
use super::program::Lane;
use super::webs::Reference;
use crate::ir::description::Properties;
use crate::ir::function::{Function, Goal};
use crate::ir::instruction::Operand;
use crate::ir::registers::{PhysicalRegister, Units};

/// A piece with more points than this for each reference leaves the compact registers to others.
const SPARSE: u32 = 24;
/// Unscheduled code has shorter pieces.
const SPARSE_FOR_SIZE: u32 = 12;
/// How many neighbours of a piece are looked at.
const MAX_PARTNERS: usize = 6;

impl Assigner<'_> {
    /// The best of the registers that need no new save, and that `fits` accepts.
    pub fn compact_register(
        &self,
        piece: &Piece,
        fits: impl Fn(&PhysicalRegister) -> bool,
    ) -> Option<PhysicalRegister> {
        let is_among =
            |register: PhysicalRegister, units| self.registers[register].units.intersects(units);
        let is_free = |register: &PhysicalRegister| {
            !is_among(*register, self.result.untouched) && fits(register)
        };
        let mut count = 0;
        let mut partners = SmallVec::<[PhysicalRegister; MAX_PARTNERS + 2]>::new();
        piece.for_each_reference(self.webs, |_, reference| {
            count += 1;
            if partners.len() < MAX_PARTNERS {
                partners.extend(
                    self.partners(piece, reference)
                        .filter(|&at| self.registers[at].class == piece.class),
                );
            }
        });
        partners.sort_by_key(|&partner| !is_among(partner, self.compact));
        let first = |is_compact| {
            let scratch = self.registers[piece.class]
                .order
                .iter()
                .copied()
                .filter(|&at| !is_among(at, self.registers.callee_saved));
            scratch.filter(|&at| is_among(at, self.compact) == is_compact).find(is_free)
        };
        let sparse = if self.function.goal == Goal::Size { SPARSE_FOR_SIZE } else { SPARSE };
        let is_dense = piece.length <= sparse * count;
        partners.into_iter().find(is_free).or_else(|| first(is_dense)).or_else(|| first(!is_dense))
    }

    /// A register that `fits` accepts, and whose name in another class would let an instruction
    /// work in place.
    pub fn alias_of_partner(
        &self,
        piece: &Piece,
        fits: impl Fn(&PhysicalRegister) -> bool,
    ) -> Option<PhysicalRegister> {
        let mut wanted = Units::NONE;
        piece.for_each_reference(self.webs, |_, reference| {
            for partner in self.partners(piece, reference) {
                wanted |= self.registers[partner].units;
            }
        });
        let order = self.registers[piece.class].order.iter().copied();
        order.filter(|&register| self.registers[register].units.intersects(wanted)).find(fits)
    }

    /// The registers that would let the instruction of `reference` work in place.
    fn partners(
        &self,
        piece: &Piece,
        reference: &Reference,
    ) -> impl Iterator<Item = PhysicalRegister> {
        let function = self.function;
        let instruction = self.program.steps[reference.point as usize / 2].instruction;
        let lane =
            |operand: &Operand| Some(self.webs.leaders[Lane::of(operand.virtual_register()?, 0)]);
        let others = instruction
            .filter(|&at| function.has(at, Properties::SHORTER_IN_PLACE))
            .and_then(|at| {
                let sources = &function[at].uses()
                    [..1 + usize::from(function.has(at, Properties::COMMUTATIVE))];
                let is_source =
                    || sources.iter().filter_map(lane).any(|lane| lane.register() == piece.web);
                if reference.is_definition {
                    Some(sources)
                } else {
                    is_source().then(|| function[at].definitions())
                }
            });
        others.into_iter().flatten().filter_map(move |other| self.latest[lane(other)?])
    }
}

/// Exchanges callee-saved registers throughout allocated code, so that the compact ones are named
/// most often.
pub fn rank_saved_registers(function: &mut Function, compact: Units, reserved: Units) {
    let file = &function.tables.registers;
    // Inline assembly may ask for a register by name.
    if !compact.intersects(file.callee_saved) || !function.assemblies.is_empty() {
        return;
    }
    let all = function.all_instructions();
    let mut mentions = vec![0u32; file.registers.len()];
    for &instruction in &all {
        if function.has(
            instruction,
            Properties::SHORTER_IN_PLACE
                | Properties::CONDITIONAL
                | Properties::LOADS
                | Properties::STORES,
        ) {
            let named =
                function[instruction].operands.iter().filter_map(Operand::physical_register);
            for register in named {
                mentions[usize::from(register.0)] += 1;
            }
        }
    }
    let mut renamed: Vec<PhysicalRegister> =
        (0..mentions.len() as u16).map(PhysicalRegister).collect();
    for class in file.classes.iter().filter(|class| class.half.is_none()) {
        let saved: Vec<_> = class
            .order
            .iter()
            .copied()
            .filter(|&at| file[at].units.intersects(file.callee_saved & !reserved))
            .collect();
        let mut ranked = saved.clone();
        ranked.sort_by_key(|register| std::cmp::Reverse(mentions[usize::from(register.0)]));
        for (old, new) in ranked.into_iter().zip(saved) {
            renamed[usize::from(old.0)] = new;
        }
    }
    function.note_renaming(|old| renamed[usize::from(old.0)]);
    for instruction in all {
        for operand in &mut function[instruction].operands {
            if let (Some(old), Operand::Register(named)) = (operand.physical_register(), operand) {
                named.register = renamed[usize::from(old.0)].into();
            }
        }
    }
}

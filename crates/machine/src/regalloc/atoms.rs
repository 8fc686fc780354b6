//! What splitting cuts a piece into before it plans, and how those atoms grow into regions. Growing
//! costs the sort of their links.

use std::ops::Range;

use seldag_base::IndexVec;

use super::cut::Network;
use super::program::Point;
use crate::ir::ids::Block;
use crate::ir::registers::Units;

/// A stretch of a piece within one block: either one call, or no call. It starts and ends with
/// whole steps.
pub struct Atom {
    pub points: Range<Point>,
    pub block: Block,
    pub is_call: bool,
    pub frequency: f32,
    /// From the step of the first reference to just after the last.
    pub referenced: Option<Range<Point>>,
    /// The first reference needs the value that comes in.
    pub reads_first: bool,
    /// The registers that are free throughout.
    pub free: Units,
    /// The value comes in through a register.
    pub enters: bool,
    /// The value goes on to another atom in that register.
    pub passes_on: bool,
    /// An atom of the same region, on the way to the one that names the region.
    pub region: usize,
}

impl Atom {
    pub fn leaves_in_register(&self) -> bool {
        self.enters || (self.referenced.is_some() && self.free != Units::NONE)
    }
}

/// The flow of the value from one atom to another.
#[derive(Clone, Copy)]
pub struct Link {
    pub from: usize,
    pub to: usize,
    pub frequency: f32,
}

/// The memory that one split after another works in.
#[derive(Default)]
pub struct SplitBuffers {
    pub atoms: Vec<Atom>,
    pub links: Vec<Link>,
    pub network: Network,
    /// The last atom in each block. Those of other blocks are left over from earlier pieces.
    pub last_atoms: IndexVec<Block, usize>,
    /// The points that go to each region.
    pub parts: Vec<(usize, Range<Point>)>,
}

/// Joins atoms along `links`, hottest first, while some register stays free in all. Each atom then
/// names its region.
pub fn grow_regions(atoms: &mut [Atom], links: &mut [Link]) {
    // The order makes no difference if one register is free in all.
    let free_in = |link: &Link| atoms[link.from].free & atoms[link.to].free;
    if links.iter().fold(!Units::NONE, |free, link| free & free_in(link)) == Units::NONE {
        links.sort_by(|first, second| second.frequency.total_cmp(&first.frequency));
    }
    for link in links {
        let from = find_region(atoms, link.from);
        let to = find_region(atoms, link.to);
        if atoms[from].free.intersects(atoms[to].free) {
            atoms[from].free = atoms[from].free & atoms[to].free;
            atoms[to].region = from;
        }
    }
    for atom in 0..atoms.len() {
        atoms[atom].region = find_region(atoms, atom);
    }
}

/// The find of union-find, with path halving.
fn find_region(atoms: &mut [Atom], mut atom: usize) -> usize {
    while atoms[atom].region != atom {
        atoms[atom].region = atoms[atoms[atom].region].region;
        atom = atoms[atom].region;
    }
    atom
}

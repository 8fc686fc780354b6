//! The descriptions of the opcodes, with those of real instructions shared where only their names
//! differ. Sharing is worked out at compile time, and spares the loader ten pages of pointers.

use seldag_machine::{Description, Opcode};

use crate::isa::table::{self, DESCRIPTIONS, REAL_COUNT};

const COUNT: usize = DESCRIPTIONS.len();

/// For each row, the position of its description in [`DISTINCT`].
pub static POSITIONS: [u16; COUNT] = SHARING.positions;

pub static DISTINCT: [Description; SHARING.count] = {
    let mut distinct = [DESCRIPTIONS[0]; SHARING.count];
    let mut position = 0;
    while position < SHARING.count {
        distinct[position] = DESCRIPTIONS[SHARING.first_rows[position]];
        position += 1;
    }
    distinct
};

const SHARING: Sharing = share();

struct Sharing {
    positions: [u16; COUNT],
    /// For each distinct description, the first row that has it.
    first_rows: [usize; COUNT],
    count: usize,
}

const fn share() -> Sharing {
    let mut sharing = Sharing { positions: [0; COUNT], first_rows: [0; COUNT], count: 0 };
    let mut row = 0;
    while row < COUNT {
        // A pseudo-instruction keeps its own, for its name.
        let mut position = if row < REAL_COUNT { 0 } else { sharing.count };
        while position < sharing.count && !are_alike(sharing.first_rows[position], row) {
            position += 1;
        }
        if position == sharing.count {
            sharing.first_rows[position] = row;
            sharing.count += 1;
        }
        sharing.positions[row] = position as u16;
        row += 1;
    }
    sharing
}

/// The table gives a real instruction only properties, and at most one result.
const fn are_alike(first: usize, second: usize) -> bool {
    let first = &DESCRIPTIONS[first];
    let second = &DESCRIPTIONS[second];
    first.properties.bits() == second.properties.bits()
        && match (first.results, second.results) {
            ([], []) => true,
            ([first], [second]) => first.0 == second.0,
            _ => false,
        }
}

/// The description of an opcode that is not generic. Its name may be another's.
pub fn of(opcode: Opcode) -> Option<&'static Description> {
    Some(&DISTINCT[usize::from(POSITIONS[opcode.row()?])])
}

pub fn name(opcode: Opcode) -> &'static str {
    match table::row(opcode) {
        Some(row) => row.mnemonic,
        None => of(opcode).expect("the opcode is the target's").name,
    }
}

/// A conditional move has the row of a branch as its third use.
pub fn condition(opcode: Opcode, position: usize, row: i64) -> Option<&'static str> {
    let is_move = matches!(opcode, table::op::MOVE_UNLESS | table::op::MOVE_FLOAT_UNLESS);
    (is_move && position == 2).then(|| name(Opcode::target(row as usize)))
}

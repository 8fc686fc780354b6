//! Branch relaxation: describes a row of items to the shared [`CodeBuffer`], with each branch to a
//! label as a relaxable item.

use seldag_base::IndexVec;
use seldag_object::Label;
use seldag_object::buffer::CodeBuffer;

use super::stream::{COMPRESSED_STEP, Code, Item};

/// The rounds of relaxation that ask for no margin. A round is cheap, so there can be many.
const EXACT_ROUNDS: u32 = 13;

/// Lengthens the branches among `items`, and gives the offset of each of `label_count` labels.
/// `scratch` names a register that is dead at a label, if it knows one.
pub fn relax(
    items: &mut [Item],
    label_count: usize,
    mut scratch: impl FnMut(Label) -> Option<u8>,
) -> Result<IndexVec<Label, u32>, String> {
    let mut buffer = CodeBuffer::new(label_count);
    for (position, item) in items.iter().enumerate() {
        match item {
            Item::Instruction(Code::Target(label) | Code::Label(label)) => buffer.bind(*label),
            Item::Instruction(Code::Branch(branch)) => {
                buffer.push_relaxable(position, branch.size())
            }
            Item::Instruction(code @ Code::LinkerPadding(_)) => {
                buffer.push_padding(COMPRESSED_STEP);
                buffer.push_fixed(code.size());
            }
            Item::Instruction(code) => buffer.push_fixed(code.size()),
            _ => item.reserve_data(&mut buffer),
        }
    }
    let offsets = buffer.relax(EXACT_ROUNDS, |position, start, round| {
        let Item::Instruction(Code::Branch(branch)) = &mut items[position] else {
            unreachable!("only branches are relaxable")
        };
        branch.grow(start, round, &mut scratch)
    });
    Ok(offsets.map_err(|error| error.message)?.labels)
}

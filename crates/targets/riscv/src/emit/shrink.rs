//! Prepares code for a linker that relaxes: one that shortens calls and addresses, and so moves all
//! that follows them.
//!
//! ```text
//! beqz  a0, 1f     R_RISCV_RVC_BRANCH, since it crosses a call
//! call  f          R_RISCV_CALL_PLT and R_RISCV_RELAX
//! 1:
//! .balign 8        R_RISCV_ALIGN, on the six bytes of no-ops that it could need
//! ```
//!
//! The linker only deletes bytes, so a branch that reaches now still does afterwards. Linear.

use seldag_object::buffer::Padding;

use super::stream::{COMPRESSED_STEP, Code, Item, Shrinkage, Stream};
use crate::isa::subtarget::Features;

/// Leaves the padding after relaxable code to the linker, or else keeps the linker from changing
/// the code at all.
pub fn settle_padding(stream: &mut Stream) {
    // The start of the code is aligned for all of its padding, so that stays right up to the first
    // item that may shrink.
    let first = match stream.shrinkage {
        Shrinkage::Nowhere => return forbid_relaxation(stream),
        Shrinkage::Anywhere => Some(0),
        Shrinkage::WhereMarked => stream.items.iter().position(is_relaxable),
    };
    let Some(first) = first else { return };
    let mut paddings = Vec::new();
    for (position, item) in stream.items.iter().enumerate().skip(first) {
        let Item::Padding(padding) = item else { continue };
        if !is_for_linker(padding, stream) {
            return forbid_relaxation(stream);
        }
        if padding.align > COMPRESSED_STEP {
            paddings.push((position, padding.align));
        }
    }
    for (position, align) in paddings {
        stream.items[position] = Item::Instruction(Code::LinkerPadding(align));
    }
}

fn is_relaxable(item: &Item) -> bool {
    matches!(item, Item::Instruction(Code::Operation(operation)) if operation.is_relaxable)
}

/// Whether the linker can keep `padding` right. It knows no limit, no origin and no fill. In code
/// without compressed instructions, its step depends on the rest of the object.
fn is_for_linker(padding: &Padding, stream: &Stream) -> bool {
    *padding == padding.align.into() && stream.subtarget.has(Features::ZCA)
}

fn forbid_relaxation(stream: &mut Stream) {
    stream.subtarget.remove(Features::RELAX);
    for item in &mut stream.items {
        if let Item::Instruction(Code::Operation(operation)) = item {
            operation.is_relaxable = false;
        }
    }
}

//! What the words in a [`Declaration`] mean, for `seldag explain`.

use crate::graph::opcode::Declaration;

/// The two kinds of result that hold no bits, each with its explanation.
pub const CONCEPTS: [(&str, &str); 2] = [
    (
        "chain",
        "A chain (`ch` in dumps) holds no bits. It puts effects in order: a node that reads or \
         writes memory or a register takes the chain of the effect that it must follow, and gives \
         a new one for the effects that must follow it. The chains of a block start at \
         `EntryToken`, which is `t0`, and `TokenFactor` joins several.",
    ),
    (
        "glue",
        "Glue holds no bits either. It ties a node to the one before it, so that nothing comes \
         between them. It keeps the copies into argument registers next to their call, and the \
         copies out of result registers too.",
    ),
];

/// Each word, with what it means as an operand, and as a result if that differs.
const WORDS: &[(&str, &str, &str)] = &[
    (
        "chain",
        "The effect that this node must follow.",
        "For the effects that must follow this node.",
    ),
    ("glue", "The node that must come just before.", "For the node that must come just after."),
    (
        "glue or definition",
        "The glue of a call, or the value of an earlier block that is read.",
        "",
    ),
    (
        "register",
        "A physical one (`r0`), a phi's (`%phi3`), or a node of an earlier block (`%t5`).",
        "",
    ),
    ("value", "The value that it works on.", "The value that it gives."),
    ("operand", "An input.", ""),
    ("address", "A place in memory, as an integer as wide as a pointer.", ""),
    ("bytes", "A size.", ""),
    ("bits", "An integer, taken as its bits.", ""),
    ("condition", "An integer that holds if it is not zero.", "One or zero; a mask, for vectors."),
    ("if true", "The value if the condition holds.", ""),
    ("if false", "The value if it does not.", ""),
    ("callee", "The address of a function: a `TargetAddress` in a direct call.", ""),
    ("offset", "A distance in bytes.", ""),
    ("distance", "A symbol, relative to the program counter.", ""),
    ("handler", "The address of the code to go to.", ""),
    ("index", "A position, from zero.", ""),
    ("succeeded", "Not zero if the word was written.", ""),
    ("expected", "What the word must be for it to be replaced.", ""),
    ("replacement", "What it then becomes.", ""),
    ("list", "The address of a `va_list`.", ""),
    ("destination", "The address to copy to.", ""),
    ("source", "The address to copy from.", ""),
    ("count", "How many there are.", ""),
    ("number", "Which one it is, as a constant.", ""),
    ("mode", "A rounding mode, numbered as C's `FLT_ROUNDS`.", ""),
    ("status", "The float flags and modes, as the target's register has them.", ""),
    (
        "site",
        "The `StackMapSite` with the values to record.",
        "For the call or the `StackMap` that it belongs to.",
    ),
    ("left", "The first value.", ""),
    ("right", "The second value, of the same type. A constant goes here if the order is free.", ""),
    ("dividend", "The number to divide.", ""),
    ("divisor", "The number to divide it by.", ""),
    ("amount", "How many bits to shift by.", ""),
    (
        "carry",
        "One or zero, from the part below.",
        "One if the sum does not fit, for the part above.",
    ),
    (
        "borrow",
        "One or zero, from the part below.",
        "One if the difference is negative, for the part above.",
    ),
    ("sum", "The low bits of the sum.", ""),
    ("difference", "The low bits of the difference.", ""),
    ("order", "-1, 0 or 1.", ""),
    ("high", "The more significant half.", ""),
    ("low", "The less significant half.", ""),
    ("lane", "One element of a vector.", ""),
    ("vector", "The vector that it works on.", "The vector that it gives."),
    ("first", "The vector whose lanes are numbered from zero.", ""),
    ("second", "The vector whose lanes come after those.", ""),
    ("mask", "A vector of `i1`.", ""),
    ("length", "How many lanes, from the first, may be active.", ""),
    ("offsets", "How far each lane lies from the base, or the stride between lanes.", ""),
    ("if active", "The lanes to take where they are active.", ""),
    ("otherwise", "The lanes to take elsewhere.", ""),
    ("start", "The scalar to begin with.", ""),
    ("position", "A lane, counted from zero.", ""),
    ("indices", "A vector of positions.", ""),
    ("addend", "The value that is added to the product.", ""),
    ("base", "The number to raise, or the address that offsets start from.", ""),
    ("power", "An integer exponent.", ""),
    ("purpose", "A constant: 0 to read the memory, 1 to write it, and 2 to run it.", ""),
    ("magnitude", "The float that gives all but the sign.", ""),
    ("sign", "The float that gives the sign.", ""),
];

/// One of the operands or results that a [`Declaration`] lists.
#[derive(Clone, Copy, Debug)]
pub struct Role {
    /// Without brackets or dots.
    pub name: &'static str,
    /// Whether it may be missing.
    pub is_optional: bool,
    /// Whether there may be several.
    pub repeats: bool,
}

impl Role {
    /// What it is. A target may use a word of its own, which then has to speak for itself.
    pub fn meaning(self, is_result: bool) -> Option<&'static str> {
        let &(_, usual, as_result) = WORDS.iter().find(|word| word.0 == self.name)?;
        Some(if is_result && !as_result.is_empty() { as_result } else { usual })
    }
}

#[doc(hidden)]
impl Declaration {
    /// The things in `list`, which is [`Self::operands`] or [`Self::results`].
    pub fn roles(list: &'static str) -> impl Iterator<Item = Role> + Clone {
        list.split_terminator(", ").map(|text| Role {
            name: text.trim_matches(['[', ']', '.']),
            is_optional: text.starts_with('['),
            repeats: text.ends_with("..."),
        })
    }
}

#[test]
fn every_generic_operand_and_result_is_explained() {
    use crate::graph::opcode::{Listing, Opcode};

    for Listing { declaration, .. } in Opcode::LISTINGS {
        for role in
            Declaration::roles(declaration.operands).chain(Declaration::roles(declaration.results))
        {
            assert!(
                role.meaning(false).is_some(),
                "`{}` of {} is not in the glossary",
                role.name,
                declaration.name
            );
        }
    }
}

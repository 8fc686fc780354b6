//! What the shared assembler must know about a target.

/// How the assemblers of targets differ.
#[derive(Clone, Copy, Debug)]
pub struct Dialect {
    /// Whether a word before a colon or `=` is part of an instruction.
    pub is_mnemonic: fn(&str) -> bool,
    /// Whether `#` starts a comment anywhere, and not only before a statement.
    pub has_hash_comments: bool,
    /// Whether braces enclose instructions that run together.
    pub has_bundles: bool,
    /// Whether `>>` keeps the sign.
    pub shifts_in_sign: bool,
    /// Whether `.align` takes an exponent, and not a number of bytes.
    pub aligns_by_exponent: bool,
    /// The size of `.word`.
    pub word_bytes: u8,
    /// The directives that the target reads as it does instructions.
    pub own_directives: &'static [&'static str],
    /// The names that `.reloc` takes: a prefix, and then the rest of each name in the order of
    /// their numbers, with space between them and `-` for a gap.
    pub relocation_names: (&'static str, &'static str),
    /// The DWARF number of the register with this name, which is in lower case.
    pub dwarf_number: fn(&str) -> Option<u8>,
    /// That of the register which `.cfi_startproc` takes for the canonical frame address.
    pub first_cfa: u8,
    /// The size of the return address if a call pushes it, or else zero.
    pub pushed_bytes: u8,
    /// That of the register which holds the return address at a function's entry.
    pub return_address: u8,
}

//! Turns one statement into an item: prefixes and an instruction, or a directive of the target.

use seldag_object::assembler::{Item, Scope};
use seldag_object::{Binary, Symbol};

use super::aliases::Written;
use super::operand::{Parsed, Term, split_operands};
use super::{att, intel, matching};
use crate::emit::encode::{LOCK, OPERAND_SIZE, REP, encode, pad_code, relocate};
use crate::emit::layout::{Piece, Test};
use crate::emit::operation::{SEGMENTS, Suffix};
use crate::isa::relocation::R_X86_64_TLSDESC_CALL;

pub const DIRECTIVES: &[&str] = &[".intel_syntax", ".att_syntax", ".code64", ".nops"];

/// The most bytes that `.nops` makes.
const MAX_NOPS: i64 = 1 << 12;

fn prefix_named(name: &str) -> Option<u8> {
    Some(match name {
        "lock" => LOCK,
        "rep" | "repe" | "repz" | "xrelease" => REP,
        "repne" | "repnz" | "xacquire" | "bnd" => 0xf2,
        "notrack" => 0x3e,
        "data16" => OPERAND_SIZE,
        "addr32" => 0x67,
        "rex64" => 0x48,
        _ => return SEGMENTS.iter().find(|segment| segment.0 == name).map(|segment| segment.1),
    })
}

/// Appends the items of `text`. A directive may change whether the syntax `is_intel`.
pub fn statement(
    mut text: &str,
    scope: &Scope,
    is_intel: &mut bool,
    items: &mut Vec<Item<Piece>>,
) -> Result<(), String> {
    let mut code = Binary::default();
    let mut branch = None;
    while !text.is_empty() {
        let is_in_word = |letter: char| letter.is_alphanumeric() || "._".contains(letter);
        let rest = text.trim_start_matches(is_in_word);
        let mnemonic = text[..text.len() - rest.len()].to_ascii_lowercase();
        if mnemonic.is_empty() {
            return Err("expected an instruction".into());
        }
        text = rest.trim_start();
        if let Some(prefix) = prefix_named(&mnemonic) {
            code.bytes.push(prefix);
            continue;
        }
        match (mnemonic.as_str(), text) {
            (".intel_syntax", "" | "noprefix" | "prefix") => *is_intel = true,
            (".att_syntax", "" | "prefix") => *is_intel = false,
            (".code64", "") => {}
            (".nops", _) => match Term::parse(text, scope)?.number().constant() {
                Some(count @ 0..=MAX_NOPS) => pad_code(&mut code.bytes, count as usize),
                _ => return Err(format!("`.nops` takes a size of up to {MAX_NOPS} bytes")),
            },
            (name, _) if name.starts_with('.') => return Err("this syntax is not supported".into()),
            _ => branch = instruction(read(mnemonic, text, scope, *is_intel)?, &mut code)?,
        }
        break;
    }
    if !code.bytes.is_empty() {
        items.push(Item::Instruction(Piece::Code(code.bytes, code.relocations)));
    }
    items.extend(branch.map(Item::Instruction));
    Ok(())
}

fn read(mnemonic: String, text: &str, scope: &Scope, is_intel: bool) -> Result<Written, String> {
    let operand = if is_intel { intel::operand } else { att::operand };
    let operands = split_operands(text).into_iter().map(|text| operand(text, scope));
    let mut operands = operands.collect::<Result<Vec<_>, _>>()?;
    if !is_intel {
        operands.reverse();
    }
    Ok(Written { mnemonic, operands, is_intel })
}

/// Appends an instruction to `code`, unless it is a branch whose size is still open.
fn instruction(mut written: Written, code: &mut Binary) -> Result<Option<Piece>, String> {
    written.normalize(&mut code.bytes);
    if written.mnemonic == "jecxz" {
        code.bytes.extend(prefix_named("addr32"));
    }
    if let Some(branch) = as_branch(&written) {
        return Ok(Some(branch));
    }
    // This suffix only marks the call, for the linker.
    if let [Parsed::Memory(memory)] = &mut written.operands[..]
        && memory.displacement.suffix == Suffix::TlsCall
    {
        relocate(code, R_X86_64_TLSDESC_CALL, std::mem::take(&mut memory.displacement).number());
    }
    let fallback = written.fallback();
    let operation = matching::find(&written)
        .or_else(|fault| fallback.as_ref().and_then(|it| matching::find(it).ok()).ok_or(fault))?;
    encode(&operation, code)?;
    Ok(None)
}

fn as_branch(written: &Written) -> Option<Piece> {
    let (test, target) = match (written.mnemonic.as_str(), &written.operands[..]) {
        ("j", [target, Parsed::Register(condition)]) => (Test::Condition(condition.number), target),
        ("jmp" | "jmpq", [target]) => (Test::Always, target),
        ("loopne" | "loopnz", [target]) => (Test::Counter(0xe0), target),
        ("loope" | "loopz", [target]) => (Test::Counter(0xe1), target),
        ("loop", [target]) => (Test::Counter(0xe2), target),
        ("jrcxz" | "jecxz", [target]) => (Test::Counter(0xe3), target),
        _ => return None,
    };
    match target {
        Parsed::Memory(memory)
            if memory.is_bare
                && let Term { symbol: Some(Symbol::Named(name)), offset, suffix: Suffix::None } =
                    &memory.displacement =>
        {
            Some(Piece::Branch { test, name: name.to_string(), offset: (*offset).try_into().ok()? })
        }
        _ => None,
    }
}

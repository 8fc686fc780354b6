//! Reads one operand in AT&T's syntax: `%rax`, `$1`, or `%fs:8(%rax,%rcx,4)`.

use seldag_object::assembler::Scope;

use super::operand::{MemoryOperand, NamedRegister, Parsed, Term, unknown_register};
use crate::isa::row::Kind;

pub fn operand(text: &str, scope: &Scope) -> Result<Parsed, String> {
    if let Some(rest) = text.strip_prefix('$') {
        return Term::parse(rest, scope).map(Parsed::Immediate);
    }
    // The port of `in` and `out` may look like memory.
    if text.eq_ignore_ascii_case("(%dx)") {
        return Ok(Parsed::register(Kind::General, 2, 2));
    }
    let is_indirect = text.starts_with('*');
    let mut text = text.trim_start_matches('*').trim_start();
    let mut memory = MemoryOperand::default();
    if text.starts_with('%') {
        memory.take_segment(&mut text);
    }
    if let Some(name) = text.strip_prefix('%').filter(|_| memory.addressing.segment.is_none()) {
        let register = NamedRegister::named(name).ok_or_else(|| unknown_register(name))?;
        return Ok(Parsed::Register(register));
    }
    let split = text.strip_suffix(')').and_then(|open| open.rsplit_once('('));
    match split.filter(|(_, inside)| inside.trim_start().starts_with(['%', ','])) {
        Some((displacement, inside)) => {
            add_registers(&mut memory, inside, scope)?;
            // A template may add to an operand that has no displacement, as in `8+(%rax)`.
            text = displacement.trim_end().trim_end_matches('+');
        }
        None => memory.is_bare = !is_indirect && memory.addressing.segment.is_none(),
    }
    if !text.is_empty() || memory.is_bare {
        memory.displacement = Term::parse(text, scope)?;
    }
    Ok(Parsed::Memory(memory))
}

/// Reads `%base, %index, scale`, of which any may be missing.
fn add_registers(memory: &mut MemoryOperand, text: &str, scope: &Scope) -> Result<(), String> {
    let mut parts = text.splitn(3, ',').map(str::trim);
    let [base, index, scale] = [(); 3].map(|()| parts.next().filter(|part| !part.is_empty()));
    let scale = match scale {
        Some(text) => Term::parse(text, scope)?.number().constant().unwrap_or(0),
        None => 1,
    };
    for (register, scale) in [(base, None), (index, Some(scale))] {
        if let Some(register) = register {
            let name = register.strip_prefix('%').ok_or("expected a register")?;
            memory.add_register(name, scale)?;
        }
    }
    Ok(())
}

//! Holds the constraints of inline assembly to the type of its call. What each letter means is the
//! target's concern.

use crate::code::call_site::CallSite;
use crate::macros::require;
use crate::types::table::Types;
use crate::types::ty::{Type, TypeKind};
use crate::verify::verifier::Check;

/// The kinds of constraint, in the order that they must come in.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Output,
    Input,
    Label,
    Clobber,
}

struct Constraint<'a> {
    role: Role,
    /// It has a `*`, and takes the address of its operand.
    is_indirect: bool,
    codes: &'a [u8],
}

/// `labels` is how many blocks a `callbr` may jump to.
pub(super) fn check_constraints(
    types: &Types,
    text: &[u8],
    site: &CallSite,
    labels: usize,
) -> Check {
    let signature = types.signature(site.signature);
    require!(!signature.is_variadic, "inline assembly cannot have a `...`");
    let mut constraints = Vec::new();
    for piece in text.split(|&byte| byte == b',').filter(|_| !text.is_empty()) {
        let constraint = parse(piece).filter(|constraint| has_valid_ties(constraint, &constraints));
        let malformed = || format!("the constraint `{}` is malformed", piece.escape_ascii());
        constraints.push(constraint.ok_or_else(malformed)?);
    }
    // Inputs and labels may mingle.
    let rank = |it: &Constraint| if it.role == Role::Label { Role::Input } else { it.role };
    require!(
        constraints.is_sorted_by_key(rank),
        "the constraints must be outputs, then inputs and labels, then clobbers"
    );

    let count = |role| constraints.iter().filter(|it| it.role == role && !it.is_indirect).count();
    let result = signature.result;
    let gives_outputs = match count(Role::Output) {
        0 => result == Type::VOID,
        1 => result.kind() != TypeKind::Struct,
        outputs => types.fields(result).len() == outputs,
    };
    require!(gives_outputs, "the result does not match the {} outputs", count(Role::Output));
    require!(count(Role::Label) == labels, "the constraints must name {labels} labels");
    let operands: Vec<_> =
        constraints.iter().filter(|it| it.role == Role::Input || it.is_indirect).collect();
    require!(
        operands.len() == site.arguments.len(),
        "the constraints take {} arguments, not {}",
        operands.len(),
        site.arguments.len()
    );
    for (constraint, attributes) in operands.iter().zip(&site.arguments) {
        require!(
            constraint.is_indirect == attributes.pointee.is_some(),
            "an argument needs `elementtype` if its constraint has a `*`, and only then"
        );
    }
    Ok(())
}

fn parse(text: &[u8]) -> Option<Constraint<'_>> {
    let (role, rest) = match text {
        [b'~', rest @ ..] if rest.starts_with(b"{") => (Role::Clobber, rest),
        [b'~', ..] => return None,
        [b'=', rest @ ..] => (Role::Output, rest),
        [b'!', rest @ ..] => (Role::Label, rest),
        rest => (Role::Input, rest),
    };
    let is_indirect = rest.starts_with(b"*");
    let rest = rest.strip_prefix(b"*").unwrap_or(rest);
    let modifiers = rest.iter().take_while(|byte| matches!(byte, b'&' | b'%')).count();
    let (modifiers, codes) = rest.split_at(modifiers);
    let suits = match modifiers {
        [] | [b'%'] => true,
        [b'&'] | [b'&', b'%'] | [b'%', b'&'] => role == Role::Output,
        _ => false,
    };
    let last_brace = codes.iter().rfind(|byte| matches!(byte, b'{' | b'}'));
    let is_whole = !matches!(codes, [] | [b'*' | b'#', ..]) && last_brace != Some(&b'{');
    if suits && is_whole { Some(Constraint { role, is_indirect, codes }) } else { None }
}

/// A number ties an input to an earlier output, which no other input is tied to.
fn has_valid_ties(constraint: &Constraint, earlier: &[Constraint]) -> bool {
    let Some(number) =
        str::from_utf8(constraint.codes).ok().and_then(|it| it.parse::<usize>().ok())
    else {
        return true;
    };
    constraint.role == Role::Input
        && earlier.get(number).is_some_and(|tied| tied.role == Role::Output)
        && earlier.iter().all(|other| other.codes != constraint.codes)
}

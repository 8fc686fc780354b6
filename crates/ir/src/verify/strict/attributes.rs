//! Which attributes suit which types and places, and which exclude each other.
//!
//! The rules go by name, so that they serve both for what a module keeps and for the hints that are
//! only in its text.

use crate::code::attributes::{
    FunctionFlags, ParameterAttributes, ParameterFlags, StringAttribute,
};
use crate::macros::require;
use crate::support::keywords::{
    FunctionEffect, FunctionKeyword, ParameterEffect, ParameterKeyword,
};
use crate::types::table::Types;
use crate::types::ty::{Type, TypeKind};
use crate::verify::verifier::Check;

const FOR_POINTERS: &str = "allocptr byref byval captures dead_on_return dead_on_unwind \
    dereferenceable dereferenceable_or_null elementtype initializes nest noalias nocapture nonnull \
    readnone readonly sret writable";
const FOR_INTEGERS: &str = "allocalign signext zeroext";
const NOT_FOR_RESULTS: &str = "allocalign allocptr byref byval captures dead_on_return \
    dead_on_unwind elementtype immarg initializes nest nocapture nofree readnone readonly returned \
    sret swiftasync swiftself writable writeonly";
/// One parameter of a function at most can have each of these.
const UNIQUE: &str = "nest returned sret swiftasync swiftself";
const EXCLUSIVE_FOR_VALUES: [&str; 6] = [
    "byval byref nest sret",
    "byval byref nest inreg",
    "signext zeroext",
    "sret returned",
    "readnone readonly writeonly",
    "readnone readonly writable",
];
const EXCLUSIVE_FOR_FUNCTIONS: [&str; 6] = [
    "noinline alwaysinline",
    "optnone optsize",
    "optnone minsize optdebug",
    "optdebug optsize",
    "sanitize_realtime sanitize_realtime_blocking",
    "ssp sspstrong sspreq",
];
const BOOLEAN_STRINGS: &str = "less-precise-fpmad no-infs-fp-math no-inline-line-tables \
    no-jump-tables no-nans-fp-math no-signed-zeros-fp-math profile-sample-accurate \
    use-sample-profile";
const NUMERIC_STRINGS: &str = "patchable-function-entry patchable-function-prefix warn-stack-size";

fn is_in(list: &str, name: &str) -> bool {
    list.split(' ').any(|listed| listed == name)
}

/// The attributes of one parameter, argument or result, by their names.
pub(crate) fn check_value_names(types: &Types, names: &[&str], ty: Type, is_result: bool) -> Check {
    if is_result {
        check_result_names(names)?;
    }
    for &name in names {
        let suits = match name {
            "align" => ty.scalar().is_pointer(),
            "range" => ty.scalar().is_int(),
            "nofpclass" => holds_only_floats(types, ty),
            "noundef" => ty != Type::VOID,
            _ if is_in(FOR_POINTERS, name) => ty.is_pointer(),
            _ if is_in(FOR_INTEGERS, name) => ty.is_int(),
            _ => true,
        };
        require!(suits, "`{name}` does not apply to the type `{}`", types.display(ty));
    }
    require!(
        !names.contains(&"immarg") || names.iter().all(|&name| matches!(name, "immarg" | "range")),
        "`immarg` allows no other attribute but `range`"
    );
    check_exclusions(&EXCLUSIVE_FOR_VALUES, names)
}

/// Those that no result can have, whatever its type.
pub(crate) fn check_result_names(names: &[&str]) -> Check {
    for name in names {
        require!(!is_in(NOT_FOR_RESULTS, name), "a result cannot be `{name}`");
    }
    Ok(())
}

/// What spans the parameters, given the names of the attributes of each, and its type.
pub(crate) fn check_parameter_names(
    types: &Types,
    all: &[(Vec<&str>, Type)],
    result: Type,
) -> Check {
    for name in UNIQUE.split(' ') {
        let count = all.iter().filter(|(names, _)| names.contains(&name)).count();
        require!(count <= 1, "only one parameter can be `{name}`");
    }
    for (position, (names, ty)) in all.iter().enumerate() {
        check_value_names(types, names, *ty, false)?;
        require!(
            position < 2 || !names.contains(&"sret"),
            "only the first or the second parameter can be `sret`"
        );
        let is_same_vector =
            ty.is_vector() && result.is_vector() && types.bits(*ty) == types.bits(result);
        require!(
            !names.contains(&"returned") || *ty == result || is_same_vector,
            "a `returned` parameter must have the type of the result"
        );
    }
    Ok(())
}

/// The keywords of a function or a call as a whole.
pub(crate) fn check_function_names(names: &[&str]) -> Check {
    require!(
        !names.contains(&"optnone") || names.contains(&"noinline"),
        "`optnone` needs `noinline`"
    );
    check_exclusions(&EXCLUSIVE_FOR_FUNCTIONS, names)
}

fn check_exclusions(groups: &[&str], names: &[&str]) -> Check {
    for group in groups {
        let mut present = group.split(' ').filter(|name| names.contains(name));
        if let (Some(first), Some(second)) = (present.next(), present.next()) {
            return Err(format!("`{first}` and `{second}` exclude each other"));
        }
    }
    Ok(())
}

/// Whether it is floats, a vector of them, or an array or a uniform struct of such.
pub(super) fn holds_only_floats(types: &Types, mut ty: Type) -> bool {
    if let [first, rest @ ..] = types.fields(ty)
        && rest.iter().all(|field| field == first)
    {
        ty = *first;
    } else {
        while ty.kind() == TypeKind::Array {
            ty = types.member(ty, 0);
        }
    }
    ty.scalar().is_float()
}

pub(super) fn check_function_flags(flags: FunctionFlags) -> Check {
    let is_set = |row: &&FunctionKeyword| match row.effect {
        Some(FunctionEffect::Sets(flag)) => flags.contains(flag),
        _ => false,
    };
    let names: Vec<_> = FunctionKeyword::ALL.iter().filter(is_set).map(|row| row.name).collect();
    check_function_names(&names)
}

pub(super) fn check_strings(strings: &[StringAttribute]) -> Check {
    let is_denormal_mode =
        |mode: &str| matches!(mode, "" | "ieee" | "preserve-sign" | "positive-zero" | "dynamic");
    for (key, value) in strings {
        let suits = match &**key {
            "frame-pointer" => is_in("all non-leaf non-leaf-no-reserve none reserved", value),
            "denormal-fp-math" | "denormal-fp-math-f32" => {
                value.splitn(2, ',').all(is_denormal_mode)
            }
            _ if is_in(BOOLEAN_STRINGS, key) => matches!(&**value, "" | "true" | "false"),
            _ if is_in(NUMERIC_STRINGS, key) => value.parse::<u32>().is_ok(),
            _ => true,
        };
        require!(suits, "the attribute `{key}` cannot be `{value}`");
    }
    Ok(())
}

/// The attributes that a module keeps of a function or a call, each with the type that it is on.
pub(super) fn check_signature(
    types: &Types,
    (result, result_type): (ParameterAttributes, Type),
    parameters: &[(ParameterAttributes, Type)],
) -> Check {
    check_value_names(types, &names_of(result), result_type, true)?;
    require!(
        parameters.iter().all(|(attributes, _)| attributes.pointee != Some(Type::VOID)),
        "an attribute cannot have the type `void`"
    );
    let named: Vec<_> = parameters.iter().map(|&(it, ty)| (names_of(it), ty)).collect();
    check_parameter_names(types, &named, result_type)
}

/// A type of neither `byval` nor `sret` counts as `elementtype`, which excludes nothing.
fn names_of(attributes: ParameterAttributes) -> Vec<&'static str> {
    let ParameterAttributes { flags, align, dereferenceable, pointee } = attributes;
    let has_other_type = pointee.is_some()
        && !flags.intersects(ParameterFlags::BY_VALUE | ParameterFlags::STRUCT_RETURN);
    let is_set = |row: &&ParameterKeyword| match row.effect {
        Some(ParameterEffect::Pointee(flag)) if flag.is_empty() => {
            has_other_type && row.name == "elementtype"
        }
        Some(ParameterEffect::Sets(flag) | ParameterEffect::Pointee(flag)) => flags.contains(flag),
        Some(ParameterEffect::Alignment) => align.is_some(),
        Some(ParameterEffect::Dereferenceable) => dereferenceable > 0,
        Some(ParameterEffect::Captures) => flags.contains(ParameterFlags::NO_CAPTURE),
        Some(ParameterEffect::Implies(_)) | None => false,
    };
    ParameterKeyword::ALL.iter().filter(is_set).map(|row| row.name).collect()
}

impl Types {
    /// Checks the attributes of one parameter, argument or result of type `ty`.
    pub fn check_attributes(
        &self,
        attributes: ParameterAttributes,
        ty: Type,
        is_result: bool,
    ) -> Result<(), String> {
        crate::verify::globals::check_attributes(self, &attributes, ty)?;
        check_value_names(self, &names_of(attributes), ty, is_result)
    }
}

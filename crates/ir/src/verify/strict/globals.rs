//! The strict rules for variables, aliases and the headers of functions.

use super::attributes::{check_function_flags, check_signature, check_strings};
use crate::code::attributes::{Convention, FunctionFlags, ParameterFlags};
use crate::code::instruction::Kind;
use crate::code::intrinsic_name::IntrinsicName;
use crate::code::values::{Value, Values};
use crate::ids::Global;
use crate::macros::require;
use crate::module::data::Module;
use crate::module::global::{Function, GlobalData, GlobalKind};
use crate::module::linkage::Linkage;
use crate::types::ty::{Type, TypeKind};
use crate::verify::verifier::Check;

pub(super) fn check_global(module: &Module, global: &GlobalData) -> Check {
    require!(
        global.comdat.is_none() || !global.is_declaration(),
        "a declaration cannot be in a comdat"
    );
    require!(global.address_space < 1 << 24, "its address space is past the limit of 24 bits");
    require!(global.value_type != Type::VOID, "it cannot have the type `void`");
    if let Some(other) = global.associated {
        require!(!std::ptr::eq(&module.globals[other], global), "it is associated with itself");
    }
    if let GlobalKind::Variable { initializer: Some(value), .. }
    | GlobalKind::Alias { aliasee: value } = global.kind
    {
        check_address(module, &module.constants, value)?;
    }
    match global.kind {
        GlobalKind::Function(ref function) => check_function(module, global, function),
        GlobalKind::Variable { initializer, .. } => check_variable(module, global, initializer),
        GlobalKind::Alias { aliasee } => check_alias(module, global, aliasee),
        GlobalKind::IFunc { resolver } => check_ifunc(module, global, resolver),
    }
}

/// The flags and the addresses in the constants of a module, or of a body.
pub(super) fn check_constants(module: &Module, values: &Values) -> Check {
    for (value, data) in values.data.enumerate().filter(|(_, data)| data.is_constant) {
        let allowed = module.types.allowed_flags(values, value);
        require!(
            allowed.contains(data.flags),
            "a constant `{}` cannot have these flags",
            data.kind.keyword()
        );
        for &part in values.operands(value) {
            check_address(module, values, part)?;
        }
    }
    Ok(())
}

/// If `operand` is the address of a global, that it can be used so.
pub(super) fn check_address(module: &Module, values: &Values, operand: Value) -> Check {
    let Some(global) = values.as_global(operand) else { return Ok(()) };
    let ty = values.ty(operand);
    let GlobalData { name, address_space, .. } = &module.globals[global];
    let name = name.escape_ascii();
    require!(!module.globals[global].is_reserved(), "`@{name}` is reserved, and has no address");
    require!(
        ty == Type::pointer(*address_space),
        "`@{name}` is in the address space {address_space}"
    );
    Ok(())
}

fn check_function(module: &Module, global: &GlobalData, function: &Function) -> Check {
    let signature = module.types.signature(global.value_type);
    let is_intrinsic = IntrinsicName::resolve(&global.name).is_some();
    require!(
        function.has_body() || function.personality.is_none(),
        "a declaration cannot have a personality"
    );
    let is_special = |ty: Type| matches!(ty, Type::METADATA | Type::TOKEN);
    require!(
        is_intrinsic
            || !signature.parameters.iter().chain([&signature.result]).copied().any(is_special),
        "only an intrinsic can take or give metadata or a token"
    );
    require!(
        !signature.is_variadic
            || !matches!(function.convention, Convention::FAST | Convention::COLD),
        "`{}` does not allow a `...`",
        function.convention.name()
    );
    // LLVM gives an intrinsic its own attributes, whatever its declaration says.
    if is_intrinsic {
        return Ok(());
    }
    let returns_struct = |parameter: &crate::ParameterAttributes| {
        parameter.flags.contains(ParameterFlags::STRUCT_RETURN)
    };
    require!(
        signature.result == Type::VOID || !function.parameters.iter().any(returns_struct),
        "a function with `sret` must return `void`"
    );
    check_function_flags(function.attributes.flags)?;
    check_strings(&function.attributes.strings)?;
    let parameters: Vec<_> =
        function.parameters.iter().copied().zip(signature.parameters.iter().copied()).collect();
    check_signature(&module.types, (function.result, signature.result), &parameters)?;
    if function.attributes.flags.contains(FunctionFlags::NAKED)
        && let Some(crate::module::global::BodySource::Built(body)) = &function.source
    {
        let code = body.blocks().flat_map(|block| body.instructions(block));
        let mut operands = code.flat_map(|&instruction| body.operands(instruction));
        let uses_one = operands.any(|&operand| matches!(body.kind(operand), Kind::Parameter(_)));
        require!(!uses_one, "a `naked` function cannot use its parameters");
    }
    Ok(())
}

fn check_variable(module: &Module, global: &GlobalData, initializer: Option<Value>) -> Check {
    let types = &module.types;
    let ty = global.value_type;
    let is_array = ty.kind() == TypeKind::Array;
    require!(!holds_scalable(module, ty), "a variable cannot hold a scalable vector");
    require!(global.linkage != Linkage::Appending || is_array, "only an array can be `appending`");
    let is_list_of_functions = matches!(&*global.name, b"llvm.global_ctors" | b"llvm.global_dtors");
    let is_list_of_used = matches!(&*global.name, b"llvm.used" | b"llvm.compiler.used");
    if !is_list_of_functions && !is_list_of_used {
        return Ok(());
    }
    let Some(list) = initializer else { return Ok(()) };
    require!(global.linkage == Linkage::Appending, "this list must be `appending`");
    let element = types.member(ty, 0);
    if is_list_of_functions {
        let suits =
            matches!(*types.fields(element), [Type::I32, Type::PTR, data] if data.is_pointer());
        require!(suits, "each entry must be a `{{ i32, ptr, ptr }}`");
        return Ok(());
    }
    let is_named = |&member: &Value| {
        let used = base_of(module, member).map(|used| &module.globals[used]);
        used.is_some_and(|it| !it.name.is_empty() && !matches!(it.kind, GlobalKind::IFunc { .. }))
    };
    let constants = &module.constants;
    require!(
        element.is_pointer()
            && constants.kind(list) == Kind::Aggregate
            && constants.operands(list).iter().all(is_named),
        "each entry must be the address of a global that has a name"
    );
    Ok(())
}

fn holds_scalable(module: &Module, ty: Type) -> bool {
    // Each type is visited once, since a few nested structs can have very many paths.
    let mut seen = rustc_hash::FxHashSet::default();
    let mut pending = vec![ty];
    while let Some(ty) = pending.pop() {
        match ty.kind() {
            _ if ty.is_scalable() => return true,
            TypeKind::Array => pending.push(module.types.member(ty, 0)),
            TypeKind::Struct if seen.insert(ty) => pending.extend(module.types.fields(ty)),
            _ => {}
        }
    }
    false
}

fn check_alias(module: &Module, alias: &GlobalData, aliasee: Value) -> Check {
    let constants = &module.constants;
    require!(
        constants.as_global(aliasee).is_some() || !constants.operands(aliasee).is_empty(),
        "an alias must name a global, or an expression"
    );
    require!(
        constants.ty(aliasee) == Type::pointer(alias.address_space),
        "an alias must be in the address space of what it names"
    );
    let Some(target) = base_of(module, aliasee).map(|target| &module.globals[target]) else {
        return Ok(());
    };
    let is_elsewhere = |global: &GlobalData| global.linkage == Linkage::AvailableExternally;
    require!(
        !is_elsewhere(alias) || is_elsewhere(target),
        "an `available_externally` alias must name such a global"
    );
    let is_replaceable = matches!(target.linkage, Linkage::Weak | Linkage::LinkOnce);
    require!(
        !is_replaceable || !matches!(target.kind, GlobalKind::Alias { .. }),
        "an alias cannot name an alias that the linker may replace"
    );
    Ok(())
}

fn check_ifunc(module: &Module, ifunc: &GlobalData, resolver: Value) -> Check {
    require!(
        ifunc.linkage != Linkage::AvailableExternally,
        "it cannot have `available_externally` linkage"
    );
    let mut target = base_of(module, resolver).map(|target| &module.globals[target]);
    while let Some(GlobalKind::Alias { aliasee }) = target.map(|global| &global.kind) {
        target = base_of(module, *aliasee).map(|next| &module.globals[next]);
    }
    let is_resolver = |global: &GlobalData| {
        global.as_function().is_some()
            && !global.is_declaration()
            && module.types.signature(global.value_type).result.is_pointer()
    };
    require!(
        target.is_some_and(is_resolver),
        "its resolver must be a function that is defined here, and returns a pointer"
    );
    Ok(())
}

/// The global that an address is computed from.
fn base_of(module: &Module, mut address: Value) -> Option<Global> {
    while let Some(&base) = module.constants.operands(address).first() {
        address = base;
    }
    module.constants.as_global(address)
}

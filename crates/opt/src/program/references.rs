//! Lists the globals that code and constants name, once for each time. Linear.

use seldag_ir::{Body, DebugValue, Global, GlobalKind, Kind, Module, Value, Values};

use super::summary::{Argument, direct_callee};

/// What a body names.
#[derive(Clone, Default)]
pub(super) struct References {
    pub(super) globals: Vec<Global>,
    /// The calls of functions that only this module can name, with what each passes.
    pub(super) local_calls: Vec<(Global, Vec<Argument>)>,
}

fn add_constant(values: &Values, constant: Value, found: &mut Vec<Global>) {
    let mut pending: smallvec::SmallVec<[Value; 4]> = smallvec::smallvec![constant];
    while let Some(value) = pending.pop() {
        match values.kind(value) {
            Kind::Global(global) | Kind::BlockAddress { function: global, .. } => {
                found.push(global)
            }
            _ => pending.extend_from_slice(values.operands(value)),
        }
    }
}

impl References {
    pub(super) fn of(module: &Module, body: &Body, lists_calls: bool) -> Self {
        let mut found = Self::default();
        for &instruction in body.blocks().flat_map(|block| body.instructions(block)) {
            for &operand in body.operands(instruction) {
                if body.is_constant(operand) && !matches!(body.kind(operand), Kind::Int(_)) {
                    add_constant(body, operand, &mut found.globals);
                }
            }
            // A call through an alias is no mention of the function.
            if lists_calls
                && let Some(callee) = direct_callee(module, body, instruction)
                && module.globals[callee].linkage.is_local()
                && body.callee(instruction).and_then(|it| body.as_global(it)) == Some(callee)
            {
                let arguments =
                    body.arguments(instruction).iter().map(|&it| argument(module, body, it));
                found.local_calls.push((callee, arguments.collect()));
            }
        }
        found
    }

    /// Adds what the debug records of a body name.
    pub(super) fn add_records(&mut self, body: &Body) {
        for value in body.debug_records().iter().flat_map(|record| &record.values) {
            if let DebugValue::Global(global) = value {
                self.globals.push(*global);
            }
        }
    }
}

fn argument(module: &Module, body: &Body, value: Value) -> Argument {
    match body.kind(value) {
        kind @ (Kind::Int(_) | Kind::Float(_) | Kind::Zero) => Argument::Always(kind),
        kind @ Kind::Global(global) if module.globals[global].thread_local.is_none() => {
            Argument::Always(kind)
        }
        _ => Argument::Varies,
    }
}

/// What the definition of a global names, apart from any code.
pub(super) fn named_by_definition(module: &Module, global: Global) -> Vec<Global> {
    let data = &module.globals[global];
    let constants = match &data.kind {
        GlobalKind::Function(function) => {
            [function.personality, function.prefix, function.prologue]
        }
        GlobalKind::Variable { initializer, .. } => [*initializer, None, None],
        GlobalKind::Alias { aliasee: target } | GlobalKind::IFunc { resolver: target } => {
            [Some(*target), None, None]
        }
    };
    let mut found = Vec::from_iter(data.associated);
    for constant in constants.into_iter().flatten() {
        add_constant(&module.constants, constant, &mut found);
    }
    found
}

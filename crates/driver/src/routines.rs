//! Adds to a module the built-in routines that its compiled functions call.

use std::borrow::Cow;
use std::sync::Arc;

use seldag_base::Diagnostic;
use seldag_ir::{FunctionAttributes, FunctionFlags, Global, Module};
use seldag_target::Target;

use crate::targets;
use crate::workers::FunctionOutcome;

/// The attributes of a caller that a built-in routine shares. The others ask for something of that
/// one function.
const INHERITED_ATTRIBUTES: [&str; 3] = ["target-cpu", "target-features", "frame-pointer"];

/// Defines the built-in routines that the compiled functions call, as local functions of the
/// module.
pub(crate) fn add_routines(
    module: &mut Cow<Module>,
    outcomes: &[FunctionOutcome],
    target: &dyn Target,
) -> Result<Vec<Global>, Diagnostic> {
    let mut added = Vec::new();
    for routine in seldag_lower::ROUTINES {
        let mut callers = Vec::new();
        for outcome in outcomes {
            if outcome.code().is_some_and(|code| code.routines.contains(&routine.name)) {
                callers.push(outcome.function);
            }
        }
        if callers.is_empty() {
            continue;
        }
        let home = seldag_ir::read(routine.name, routine.text.into(), |_, _| {
            targets::data_layout(target)
        })?;
        let attributes = inherited_attributes(module, &callers);
        added.push(module.to_mut().adopt_function(&home, routine.name.as_bytes(), attributes)?);
    }
    Ok(added)
}

/// A routine must run wherever any of its callers does, and be unwound if any of them is.
pub(crate) fn inherited_attributes(module: &Module, callers: &[Global]) -> FunctionAttributes {
    let all = || callers.iter().map(|&caller| &module.function(caller).attributes);
    let feature_count = |attributes: &&FunctionAttributes| {
        attributes.string("target-features").map(|list| list.matches('+').count())
    };
    let plainest = all().min_by_key(feature_count).expect("there is a caller");
    let strings = plainest.strings.iter().filter(|(key, _)| INHERITED_ATTRIBUTES.contains(&&**key));
    let mut inherited =
        FunctionAttributes { strings: Arc::new(strings.cloned().collect()), ..Default::default() };
    for attributes in all() {
        inherited.flags |= attributes.flags & FunctionFlags::UNWIND_TABLE;
    }
    inherited
}

//! Runs the pass `outline` over the functions that wait for it, and adds the functions that it makes
//! to the module. Code is shared only among functions for one processor with the same features.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::Write;

use seldag_base::Diagnostic;
use seldag_ir::{Global, Module};
use seldag_machine::Function;
use seldag_object::{GlobalSymbol, Symbol};
use seldag_target::Target;

use crate::pipeline::{Progress, Suspended};
use crate::plan::PassPlan;
use crate::routines::inherited_attributes;
use crate::targets;
use crate::unit::Unit;
use crate::workers::FunctionOutcome;

/// A function that is not in the module yet.
pub(crate) struct Outlined {
    function: Function,
    /// A function of its group, whose subtarget and remaining passes it shares.
    model: Global,
    plan: PassPlan,
}

/// The callers name the new functions as the next globals of the module.
pub(crate) fn outline_functions(
    unit: &Unit,
    outcomes: &mut [FunctionOutcome],
) -> Result<Vec<Outlined>, Diagnostic> {
    let mut groups = BTreeMap::<_, Vec<(Global, &mut Suspended)>>::new();
    for outcome in outcomes {
        if let Ok(Progress::Suspended(suspended)) = &mut outcome.progress {
            let attributes = &unit.module.function(outcome.function).attributes;
            let subtarget = ["target-cpu", "target-features"].map(|key| attributes.string(key));
            groups.entry(subtarget).or_default().push((outcome.function, suspended));
        }
    }

    let mut outlined = Vec::new();
    for mut group in groups.into_values() {
        let model = group[0].0;
        let plan = group[0].1.plan.from(0);
        let target = unit.target.for_function(model)?;
        let outlining = target.machine().outlining().expect("the functions have waited for it");
        let first = unit.module.globals.len() + outlined.len();
        let symbol_of = |position| Symbol::Global(GlobalSymbol::new(first + position));
        let mut functions: Vec<_> = group.iter_mut().map(|member| &mut member.1.function).collect();
        for function in seldag_machine::outline(&mut functions, outlining, symbol_of) {
            outlined.push(Outlined { function, model, plan: plan.from(0) });
        }
    }
    Ok(outlined)
}

/// Gives each a local definition in the module, whose IR only holds its place.
pub(crate) fn add_outlined(
    module: &mut Cow<Module>,
    outlined: Vec<Outlined>,
    target: &dyn Target,
) -> Result<Vec<FunctionOutcome>, Diagnostic> {
    // Profilers and debuggers know these names from LLVM.
    let names: Vec<String> = (0..)
        .map(|number| format!("OUTLINED_FUNCTION_{number}"))
        .filter(|name| module.global_named(name.as_bytes()).is_none())
        .take(outlined.len())
        .collect();
    let mut text = String::new();
    for name in &names {
        _ = writeln!(text, "define internal void @{name}() minsize optsize {{ unreachable }}");
    }
    let home = seldag_ir::read("outlined", text.into(), |_, _| targets::data_layout(target))?;

    let mut outcomes = Vec::new();
    for (Outlined { function, model, plan }, name) in outlined.into_iter().zip(names) {
        let attributes = inherited_attributes(module, &[model]);
        let global = module.to_mut().adopt_function(&home, name.as_bytes(), attributes)?;
        let suspended = Suspended {
            function,
            plan,
            body: module.body(global)?,
            subject: None,
            homes: Default::default(),
            stack_use: Default::default(),
        };
        outcomes.push(FunctionOutcome::new(global, Progress::Suspended(Box::new(suspended))));
    }
    Ok(outcomes)
}

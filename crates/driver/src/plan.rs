//! Chooses the passes that one function gets, from its goal and from the flags that turn passes
//! off.

use std::fmt::Write;

use seldag_base::Diagnostic;
use seldag_machine::{Goal, Levels, MachineTarget, Pass};

use crate::config::Config;
use crate::passes::{self, Work};

/// The passes for one function, in order.
pub(crate) struct PassPlan {
    pub(crate) passes: Vec<Pass<Work>>,
    /// What `-opt-bisect-limit` has to say.
    pub(crate) report: String,
}

impl PassPlan {
    /// `bisect_count` counts the optional passes of the functions before this one, for
    /// `-opt-bisect-limit`.
    pub(crate) fn new(
        target: &dyn MachineTarget,
        goal: Goal,
        config: &Config,
        name: &[u8],
        bisect_count: &mut u32,
    ) -> Self {
        let all = passes::for_target(target);
        let mut plan = Self { passes: Vec::with_capacity(all.len()), report: String::new() };
        for pass in all {
            if !pass.levels.includes(goal)
                || config.disabled_passes.iter().any(|name| name == pass.name)
            {
                continue;
            }
            if pass.levels == Levels::Required
                || bisect(config, pass.name, name, bisect_count, &mut plan.report)
            {
                plan.passes.push(pass);
            }
        }
        plan
    }

    /// The passes from `position` on.
    pub(crate) fn from(&self, position: usize) -> Self {
        Self { passes: self.passes[position..].to_vec(), report: String::new() }
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.passes.iter().any(|pass| pass.name == name)
    }
}

/// Whether `-opt-bisect-limit` lets an optional pass run. `count` counts those before it.
pub(crate) fn bisect(
    config: &Config,
    pass: &str,
    function: &[u8],
    count: &mut u32,
    report: &mut String,
) -> bool {
    let Some(limit) = config.bisect_limit else { return true };
    *count += 1;
    let verdict = if *count <= limit { "running" } else { "NOT running" };
    let function = function.escape_ascii();
    _ = writeln!(report, "BISECT: {verdict} pass ({count}) {pass} on {function}");
    *count <= limit
}

/// Whether `name` is `pass`, or a choice within it.
pub(crate) fn stands_for(name: &str, pass: &str) -> bool {
    let is_choice = |rows: &[Pass<Work>]| {
        matches!(rows[0].work, Work::WithinNext) && rows[0].name == name && rows[1].name == pass
    };
    name == pass || passes::PASSES.windows(2).any(is_choice)
}

/// Refuses a flag that names no pass of `target`, or that turns off a required one.
pub(crate) fn check_names(target: &dyn MachineTarget, config: &Config) -> Result<(), Diagnostic> {
    let mut named: Vec<&String> = config.disabled_passes.iter().collect();
    named.extend(&config.dumped_passes);
    named.extend(&config.last_pass);
    if named.is_empty() {
        return Ok(());
    }
    let all = passes::for_target(target);
    let optimizer = passes::optimizer_names();
    named.retain(|name| !optimizer.contains(&name.as_str()));
    for name in named {
        let Some(pass) = all.iter().find(|pass| pass.name == name) else {
            let names: Vec<&str> = all.iter().map(|pass| pass.name).chain(optimizer).collect();
            return Err(Diagnostic::new(format!(
                "there is no pass `{name}`; the passes are {}",
                names.join(", ")
            )));
        };
        if pass.levels == Levels::Required && config.disabled_passes.contains(name) {
            return Err(Diagnostic::new(format!(
                "the pass `{name}` cannot be disabled, since every function needs it"
            )));
        }
    }
    Ok(())
}

/// Whether `-stop-after` names a pass that comes before `next`. That pass itself need not have run.
pub(crate) fn stops_before(next: &str, target: &dyn MachineTarget, config: &Config) -> bool {
    let Some(last) = &config.last_pass else { return false };
    let all = passes::for_target(target);
    let last_position = all.iter().rposition(|pass| stands_for(last, pass.name));
    last_position < all.iter().position(|pass| pass.name == next)
}

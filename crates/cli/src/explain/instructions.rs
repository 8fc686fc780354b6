//! What a machine instruction is, from the tables that the passes read.

use seldag_base::Diagnostic;
use seldag_driver::config::Config;
use seldag_machine::{Opcode, Properties, Tables, Units};
use seldag_target::{FunctionTarget, Settings, Target};

use super::example::{Result, chosen_targets, names_target};
use super::text::{plain, table, wrap};

/// The most instructions that are listed for one mnemonic.
const MAX_LISTED: usize = 40;

/// The instructions that dumps call `asked`, or else those that assembly text spells with it.
pub(super) fn explain(asked: &str, config: &Config) -> Result<Vec<String>> {
    // Each answer, with the targets that give it.
    let mut answers: Vec<(String, Vec<&str>)> = Vec::new();
    for target in chosen_targets(config)? {
        let hooks = set_up(target, config)?;
        let Some(text) = by_name(asked, &*hooks).or_else(|| by_mnemonic(asked, &*hooks)) else {
            continue;
        };
        match answers.iter_mut().find(|(other, _)| *other == text) {
            Some((_, owners)) => owners.push(target.architecture()),
            None => answers.push((text, vec![target.architecture()])),
        }
    }
    let headed = |(text, owners): &(String, Vec<&str>)| {
        format!("{asked}, in the machine code of {}\n\n{text}", owners.join(", "))
    };
    Ok(answers.iter().map(headed).collect())
}

/// The names of all instructions.
pub(super) fn names(config: &Config) -> Result<Vec<&'static str>> {
    let mut names = Vec::new();
    for target in chosen_targets(config)? {
        let tables = set_up(target, config)?.lowering().tables();
        names.extend(tables.opcodes().map(|opcode| tables.name(opcode)));
    }
    Ok(names)
}

/// Without `-mattr`, it has the feature that brings the most instructions, such as a vector unit.
fn set_up(target: &dyn Target, config: &Config) -> Result<Box<dyn FunctionTarget>> {
    let features = target.features();
    let mut settings = Settings::default();
    if names_target(config) {
        settings.cpu = &config.cpu;
        settings.features = ["", &config.features];
    }
    let mut best = target.for_function(&settings, &mut Vec::new()).map_err(Diagnostic::new)?;
    if !config.features.is_empty() {
        return Ok(best);
    }
    let size = |hooks: &dyn FunctionTarget| hooks.lowering().tables().opcodes().count();
    for (name, _) in &features {
        settings.features = ["", name];
        if let Ok(other) = target.for_function(&settings, &mut Vec::new())
            && size(&*other) > size(&*best)
        {
            best = other;
        }
    }
    Ok(best)
}

fn by_name(asked: &str, hooks: &dyn FunctionTarget) -> Option<String> {
    let tables = hooks.lowering().tables();
    // Case alone may tell a pseudo-instruction from a real one.
    let exact = tables.opcodes().find(|&opcode| tables.name(opcode) == asked);
    let asked = plain(asked);
    let opcode = exact.or_else(|| tables.opcodes().find(|&it| plain(tables.name(it)) == asked))?;
    Some(describe(opcode, hooks))
}

fn by_mnemonic(asked: &str, hooks: &dyn FunctionTarget) -> Option<String> {
    let tables = hooks.lowering().tables();
    let mut rows = Vec::new();
    for opcode in tables.opcodes().filter(|opcode| opcode.row().is_some()) {
        let has_word = |syntax: &String| {
            let is_border = |letter: char| !letter.is_alphanumeric() && !"._".contains(letter);
            // A word in angle brackets stands for an operand.
            let mut literals = syntax.split(['<', '>']).step_by(2);
            literals.any(|text| text.split(is_border).any(|word| word == asked))
        };
        let facts = hooks.instruction_facts(opcode);
        let spellings = facts.into_iter().filter(|(title, _)| title.ends_with("yntax"));
        if let Some(syntax) = spellings.map(|(_, text)| text).find(has_word) {
            rows.push((opcode, [tables.name(opcode).into(), syntax]));
        }
    }
    if let [(only, _)] = rows[..] {
        return Some(describe(only, hooks));
    }
    let listed: Vec<_> = rows.iter().take(MAX_LISTED).map(|(_, row)| row.clone()).collect();
    let mut text = format!("These are spelt with it. Ask for one by name.\n\n{}", table(&listed));
    if rows.len() > MAX_LISTED {
        text += &format!("  and {} more\n", rows.len() - MAX_LISTED);
    }
    (!rows.is_empty()).then_some(text)
}

fn describe(opcode: Opcode, hooks: &dyn FunctionTarget) -> String {
    if let Some(meaning) = opcode.meaning() {
        return wrap(&format!("{meaning} Every target has it, and none emits it as such."));
    }
    let tables = hooks.lowering().tables();
    let description = tables.describe(opcode);
    let classes = description.results.iter().map(|&class| tables.registers[class].name.into());
    let ties =
        description.ties.iter().map(|(result, used)| format!("result {result} and use {used}"));
    let mut facts = vec![("Name", tables.name(opcode).into())];
    facts.extend(hooks.instruction_facts(opcode));
    facts.extend([
        ("Results", list(classes)),
        ("In one register", list(ties)),
        ("Also reads", register_names(tables, description.implicit_uses)),
        ("Also writes", register_names(tables, description.implicit_definitions)),
        ("Properties", property_names(description.properties)),
    ]);
    // A target that times its instructions in another way leaves them all at one.
    if tables.opcodes().any(|other| tables.describe(other).latency != 1) {
        facts.push(("Latency", description.latency.to_string()));
    }
    facts.retain(|(_, text)| !text.is_empty());
    table(&Vec::from_iter(facts.into_iter().map(|(title, text)| [title.into(), text])))
}

fn list(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

fn property_names(properties: Properties) -> String {
    list(properties.iter_names().map(|(name, _)| name.to_lowercase().replace('_', " ")))
}

/// The first register that has each of `units` alone.
fn register_names(tables: &Tables, units: Units) -> String {
    let registers = tables.registers.registers;
    let owner = |unit| registers.iter().find(|register| register.units.iter().eq([unit]));
    list(units.iter().filter_map(owner).map(|register| register.name.into()))
}

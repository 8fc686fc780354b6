//! What a node does, and what each of its operands and results is.

use seldag_base::Diagnostic;
use seldag_dag::{CONCEPTS, Declaration, Listing, Opcode};
use seldag_driver::config::Config;
use seldag_target::Settings;

use super::example::{Result, chosen_targets};
use super::llvm_names::{self, Counterpart};
use super::text::{plain, table, wrap};

/// The own nodes of the target that the options name, or else of every target. Targets that share
/// nodes come once.
fn target_nodes(config: &Config) -> Result<Vec<(String, &'static [Declaration])>> {
    let mut groups: Vec<(String, &[Declaration])> = Vec::new();
    for target in chosen_targets(config)? {
        let hooks =
            target.for_function(&Settings::default(), &mut Vec::new()).map_err(Diagnostic::new)?;
        let name = target.architecture();
        let nodes = hooks.lowering().nodes();
        let has_same_nodes = |others: &[Declaration]| {
            others.iter().map(|node| node.name).eq(nodes.iter().map(|node| node.name))
        };
        match groups.iter_mut().find(|(_, others)| has_same_nodes(others)) {
            Some((owners, _)) => *owners += &format!(", {name}"),
            None => groups.push((name.into(), nodes)),
        }
    }
    Ok(groups)
}

/// What `asked` is among the nodes, the concepts and LLVM's names, if anything.
pub(super) fn explain(asked: &str, config: &Config) -> Result<Vec<String>> {
    let is_asked = |name: &str| plain(name) == plain(asked);
    for &(name, text) in CONCEPTS.iter() {
        // Dumps write a chain's type as `ch`.
        if is_asked(name) || (name == "chain" && asked == "ch") {
            return Ok(vec![format!("{name}\n\n{}", wrap(text))]);
        }
    }
    let generic = Opcode::LISTINGS.iter().filter(|it| is_asked(it.declaration.name));
    let mut answers: Vec<_> = generic.map(|it| answer(&it.declaration, &kind_of(it))).collect();
    if answers.is_empty()
        && let Some(counterpart) = llvm_names::look_up(asked)
    {
        answers.push(counterpart_answer(asked, &counterpart));
    }
    for (owner, nodes) in &target_nodes(config)? {
        let own = nodes.iter().filter(|node| is_asked(node.name));
        answers
            .extend(own.map(|node| answer(node, &format!("It is a node of the target {owner}."))));
    }
    Ok(answers)
}

fn counterpart_answer(asked: &str, Counterpart { nodes, note }: &Counterpart) -> String {
    let is_named = |it: &&Listing| nodes.split(' ').any(|node| node == it.declaration.name);
    let listings = Opcode::LISTINGS.iter().filter(is_named);
    let Some(note) = note else {
        let answers: Vec<_> = listings.map(|it| answer(&it.declaration, &kind_of(it))).collect();
        let ours = nodes.replace(' ', "` and `");
        return format!("LLVM's `{asked}` is `{ours}` here.\n\n{}", answers.join("\n"));
    };
    let text = wrap(&format!("seldag has no node for LLVM's `{asked}`. {note}"));
    let row = |it: &Listing| [it.declaration.name.into(), it.declaration.meaning.trim().into()];
    let rows: Vec<_> = listings.map(row).collect();
    if rows.is_empty() { text } else { format!("{text}\n{}", table(&rows)) }
}

/// All that [`explain`] knows.
pub(super) fn names(config: &Config) -> Result<Vec<&'static str>> {
    let mut names: Vec<_> = Opcode::LISTINGS.iter().map(|it| it.declaration.name).collect();
    names.extend(target_nodes(config)?.iter().flat_map(|group| group.1).map(|node| node.name));
    names.extend(CONCEPTS.iter().map(|concept| concept.0).chain(llvm_names::all()));
    Ok(names)
}

/// Advice on a name that is none of `names`.
pub(super) fn nearest<'a>(asked: &str, names: impl Iterator<Item = &'a str>) -> String {
    let likeness = |name| strsim::normalized_damerau_levenshtein(&plain(asked), &plain(name));
    let best = names
        .map(|name| (likeness(name), name))
        .reduce(|best, next| if next.0 > best.0 { next } else { best });
    match best {
        Some((0.5.., name)) => format!("did you mean `{name}`?"),
        _ => "see `seldag explain --help`".into(),
    }
}

fn kind_of(Listing { family, about, fields, .. }: &Listing) -> String {
    let fields = if fields.is_empty() {
        String::new()
    } else {
        format!(" Besides operands, this node carries: {}.", fields.join(", "))
    };
    format!("Family: {family}.{about}{fields}")
}

fn answer(node: &Declaration, kind: &str) -> String {
    let is_mentioned = |concept: &&(&str, &str)| {
        node.operands.contains(concept.0) || node.results.contains(concept.0)
    };
    let concepts: String = CONCEPTS
        .iter()
        .filter(is_mentioned)
        .map(|concept| format!("\n{}", wrap(concept.1)))
        .collect();
    format!("{}\n{}{concepts}", describe(node), wrap(kind))
}

/// A node's meaning, and a line for each operand and result.
pub(crate) fn describe(node: &Declaration) -> String {
    let mut text = format!("{}\n\n{}", node.name, wrap(node.meaning));
    for (title, list, is_result) in
        [("Operands", node.dumped_operands(), false), ("Results", node.results, true)]
    {
        let row = |(position, role): (usize, seldag_dag::Role)| {
            let count = match (role.is_optional, role.repeats) {
                (false, false) => "",
                (true, false) => " It may be missing.",
                (false, true) => " There are one or more.",
                (true, true) => " There may be any number.",
            };
            [
                position.to_string(),
                role.name.into(),
                format!("{}{count}", role.meaning(is_result).unwrap_or_default()),
            ]
        };
        let rows: Vec<_> = Declaration::roles(list).enumerate().map(row).collect();
        if rows.is_empty() {
            text += &format!("\n{title}: none.\n");
        } else {
            text += &format!("\n{title}:\n{}", table(&rows));
        }
    }
    text
}

/// Every node, as Markdown.
pub(crate) fn reference(config: &Config) -> Result {
    const HEADER: &str = "| node | operands | results | meaning |\n|---|---|---|---|\n";
    let row = |node: &Declaration, fields: &[&str]| {
        let fields =
            if fields.is_empty() { String::new() } else { format!("<{}>", fields.join(", ")) };
        format!(
            "| `{}{fields}` | {} | {} | {} |\n",
            node.name,
            node.dumped_operands(),
            node.results,
            node.meaning.trim()
        )
    };
    let mut text = String::from(
        "# Nodes\n\n<!-- @generated by `seldag explain --all` -->\n\n\
         `seldag explain NAME` says more about each. Fields are in angle brackets, \
         an operand in square brackets may be\n\
         missing, and one with `...` may repeat.\n\n## Chains and glue\n",
    );
    for (_, meaning) in CONCEPTS.iter() {
        text += &format!("\n{}", wrap(meaning));
    }
    for family in Opcode::LISTINGS.chunk_by(|first, second| first.family == second.family) {
        text += &format!("\n## {}\n\n{}\n{HEADER}", family[0].family, wrap(family[0].about));
        for listing in family.iter() {
            text += &row(&listing.declaration, listing.fields);
        }
    }
    for (owner, nodes) in target_nodes(config)?.into_iter().filter(|group| !group.1.is_empty()) {
        text += &format!("\n## Nodes of {owner}\n\n{HEADER}");
        for node in nodes.iter() {
            text += &row(node, &[]);
        }
    }
    Ok(text)
}

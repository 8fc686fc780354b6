//! What a node does, and what each of its operands and results is.

use seldag_base::Diagnostic;
use seldag_dag::{CONCEPTS, Declaration, Listing, Opcode};
use seldag_driver::config::Config;
use seldag_driver::targets;
use seldag_target::Settings;

use super::example::Result;
use super::text::{table, wrap};

/// LLVM's names that differ from ours by more than case and underscores.
const LLVM_NAMES: &[(&str, &str)] = &[
    ("Div", "sdiv udiv"),
    ("Rem", "srem urem"),
    ("MulHigh", "mulhs mulhu"),
    ("Srl", "lshr"),
    ("Sra", "ashr"),
    ("Extend", "any_extend sign_extend zero_extend sext zext"),
    ("Truncate", "trunc"),
    ("SetCC", "icmp"),
    ("FSetCC", "fcmp"),
    ("AddCarry", "addc adde uaddo_carry"),
    ("SubBorrow", "subc sube usubo_carry"),
    ("ByteSwap", "bswap"),
    ("Min", "smin umin"),
    ("Max", "smax umax"),
    ("FunnelLeft", "fshl rotl"),
    ("FunnelRight", "fshr rotr"),
    ("AddOverflows", "saddo uaddo"),
    ("SubOverflows", "ssubo usubo"),
    ("MulOverflows", "smulo umulo"),
    ("AddSat", "saddsat uaddsat"),
    ("SubSat", "ssubsat usubsat"),
    ("ExtractElement", "extract_vector_elt"),
    ("InsertElement", "insert_vector_elt"),
    ("Shuffle", "vector_shuffle"),
    ("Splat", "splat_vector"),
    ("FpToInt", "fp_to_sint fp_to_uint"),
    ("IntToFp", "sint_to_fp uint_to_fp"),
    ("Constant", "ConstantFP TargetConstant"),
    ("TargetAddress", "TargetGlobalAddress TargetExternalSymbol"),
    ("BrJumpTable", "br_jt"),
    ("DynamicAlloca", "dynamic_stackalloc"),
];

/// The own nodes of the target that the options name, or else of every target. Targets that share
/// nodes come once.
fn target_nodes(config: &Config) -> Result<Vec<(String, &'static [Declaration])>> {
    let is_named = config.triple.is_some() || config.architecture.is_some();
    let chosen = if is_named {
        vec![targets::choose(None, config)?]
    } else {
        targets::known(config).collect()
    };
    let mut groups: Vec<(String, &[Declaration])> = Vec::new();
    for target in chosen {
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

/// A name without its namespace, case and underscores, so that LLVM's spellings match ours.
fn plain(name: &str) -> String {
    name.rsplit("::").next().unwrap_or(name).replace('_', "").to_lowercase()
}

pub(super) fn explain(asked: &str, config: &Config) -> Result {
    let is_asked = |name: &str| plain(name) == plain(asked);
    for &(name, text) in CONCEPTS.iter() {
        // Dumps write a chain's type as `ch`.
        if is_asked(name) || (name == "chain" && asked == "ch") {
            return Ok(format!("{name}\n\n{}", wrap(text)));
        }
    }
    let groups = target_nodes(config)?;
    let ours =
        LLVM_NAMES.iter().find(|names| names.1.split(' ').any(is_asked)).map(|names| names.0);
    let generic = Opcode::LISTINGS
        .iter()
        .filter(|it| is_asked(it.declaration.name) || ours == Some(it.declaration.name));
    let mut answers: Vec<_> =
        generic.map(|listing| answer(&listing.declaration, &kind_of(listing))).collect();
    for (owner, nodes) in &groups {
        let own = nodes.iter().filter(|node| is_asked(node.name));
        answers
            .extend(own.map(|node| answer(node, &format!("It is a node of the target {owner}."))));
    }
    if !answers.is_empty() {
        return Ok(answers.join("\n"));
    }
    let declarations = Opcode::LISTINGS
        .iter()
        .map(|it| &it.declaration)
        .chain(groups.iter().flat_map(|group| group.1));
    let names = declarations.map(|node| node.name).chain(CONCEPTS.iter().map(|concept| concept.0));
    let advice =
        nearest(asked, names.chain(LLVM_NAMES.iter().flat_map(|names| names.1.split(' '))));
    Err(Diagnostic::new(format!("there is no node `{asked}`; {advice}")))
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

//! LLVM's names for nodes that seldag spells differently, or lacks.

use super::text::plain;

const TABLE: &str = include_str!("llvm_nodes.txt");

/// What stands for one of LLVM's nodes.
pub(super) struct Counterpart {
    /// With spaces between them.
    pub nodes: &'static str,
    /// How they do its work, unless they are the same thing.
    pub note: Option<&'static str>,
}

/// Each line's names, and the rest of it.
fn lines() -> impl Iterator<Item = (&'static str, &'static str)> {
    TABLE.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(" = "))
}

pub(super) fn all() -> impl Iterator<Item = &'static str> {
    lines().flat_map(|(names, _)| names.split(' ')).filter(|name| !name.ends_with('*'))
}

pub(super) fn look_up(asked: &str) -> Option<Counterpart> {
    let asked = plain(asked);
    let is_asked = |name: &str| match name.strip_suffix('*') {
        Some(start) => asked.starts_with(&plain(start)),
        None => asked == plain(name),
    };
    let (_, rest) = lines().find(|(names, _)| names.split(' ').any(is_asked))?;
    Some(match rest.split_once(": ") {
        Some((nodes, note)) => Counterpart { nodes, note: Some(note) },
        None => Counterpart { nodes: rest, note: None },
    })
}

#[test]
fn every_node_that_the_table_names_exists() {
    for (_, rest) in lines() {
        for node in rest.split(':').next().unwrap().split_whitespace() {
            let mut listings = seldag_dag::Opcode::LISTINGS.iter();
            assert!(listings.any(|listing| listing.declaration.name == node), "{node}");
        }
    }
}

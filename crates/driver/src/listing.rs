//! Finds the machine instructions behind each line of assembly text, for `seldag view`.
//!
//! A target labels each instruction for a debugger, if asked. So a copy of the function is printed
//! with those labels, which are then read and dropped. No target knows of this. Linear in the text.

use rustc_hash::{FxHashMap, FxHashSet};
use seldag_base::BitSet;
use seldag_machine::{Debugging, Function};
use seldag_object::dwarf::CodeStep;
use seldag_object::{Chunk, Code, GlobalSymbol, Label, Names, Symbol, SymbolTable};

/// A line of assembly text.
pub(crate) struct ListedLine {
    pub(crate) text: String,
    /// The indices of the instructions that it is part of. Labels and directives have none.
    pub(crate) instructions: Vec<usize>,
}

/// A copy of `function` that is emitted with the labels that [`lines`] needs.
pub(crate) fn labelled(function: &Function) -> Function {
    let mut copy = function.clone();
    copy.debugging.get_or_insert_with(|| Debugging::new(BitSet::default())).lists_code = true;
    copy
}

/// The lines of `chunk`, which is the text of such a copy.
pub(crate) fn lines(
    function: &Function,
    chunk: &Chunk,
    symbols: &SymbolTable,
    owner: GlobalSymbol,
) -> Vec<ListedLine> {
    let Code::Text(text) = &chunk.code else { unreachable!("the target was asked for text") };
    let text = String::from_utf8_lossy(text);
    let names = Names { symbols, owner, is_reserved_word: |_| false };
    let name = |label: Label| names.address(&Symbol::Label(label).into());

    let mut members = FxHashMap::<String, Vec<usize>>::default();
    let mut packet = String::new();
    for &step in chunk.map.iter().flat_map(|map| &map.steps) {
        match step {
            CodeStep::Packet { label, .. } => {
                packet = name(label);
                members.insert(packet.clone(), Vec::new());
            }
            CodeStep::Member(index) => members.entry(packet.clone()).or_default().push(index),
            CodeStep::Block(_) => {}
        }
    }

    // A label stays if the code or a jump table leads to it.
    let tables: Vec<_> =
        function.jump_table_targets().map(|it| name(function.block_label(it))).collect();
    let mut mentioned: FxHashSet<&str> = tables.iter().map(String::as_str).collect();
    for line in text.lines().filter(|line| !line.ends_with(':')) {
        mentioned
            .extend(line.split(|letter: char| !letter.is_alphanumeric() && !"._".contains(letter)));
    }

    let mut lines = Vec::new();
    let mut current: &[usize] = &[];
    for line in text.lines() {
        let label = line.strip_suffix(':').filter(|label| label.starts_with(".L"));
        if let Some(packet) = label.and_then(|label| members.get(label)) {
            current = packet;
        }
        if label.is_none_or(|label| mentioned.contains(label)) {
            let is_code = label.is_none() && !line.trim_start().starts_with('.');
            let instructions = if is_code { current.into() } else { Vec::new() };
            lines.push(ListedLine { text: line.into(), instructions });
        }
    }
    lines
}

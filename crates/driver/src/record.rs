//! A record of every stage of one function, in which each row knows the rows that it came from.
//!
//! It rides on the origins that carry source locations. After each phase, every node's origin is
//! replaced by the number of its own row, so whatever the next phase makes from a node points back
//! at it. Selection puts the real origins back, and from then on an instruction keeps its index. No
//! pass knows of this, and when nothing is recorded nothing is paid. Linear in the text of the
//! stages.

use std::ops::Range;

use rustc_hash::FxHashMap;
use seldag_dag::{Builder, Covering, Declaration, EdgeKind, RuleStep};
use seldag_ir::{Body, Global, LocalNames, Module, Printer};
use seldag_machine::{Function, Origin};
use seldag_object::GlobalSymbol;
use seldag_target::PacketListing;

use crate::listing::ListedLine;
use crate::source::SourcePlace;

/// A value that vanishes counts as part of at most this many of the rows that its user became.
const MAX_HEIRS: usize = 4;

/// Gives the name of a symbol.
pub type Names<'a> = &'a dyn Fn(GlobalSymbol) -> String;

/// One function at every stage of its compilation.
#[derive(Default)]
pub struct Recording {
    /// In the order in which they ran.
    pub stages: Vec<RecordedStage>,
    /// Of all stages. The first is the function's header.
    pub rows: Vec<RecordedRow>,
    /// The steps of each pass on the DAG.
    pub rules: Vec<(&'static str, Vec<String>)>,
    /// The function's final text.
    pub assembly: String,
    /// The row of each value, node or instruction of the last stage, by its index.
    latest: FxHashMap<usize, usize>,
    /// The last row that each IR instruction has in a stage of machine code, for the instructions
    /// that passes add.
    latest_by_origin: FxHashMap<Origin, usize>,
}

/// The function as one pass left it.
pub struct RecordedStage {
    /// The heading that the viewer shows.
    pub title: String,
    /// Whether its rows are nodes.
    pub is_dag: bool,
    /// Blocks or packets, each with its heading.
    pub groups: Vec<(String, Range<usize>)>,
}

/// An IR instruction, a node or a machine instruction in one stage.
#[derive(Default)]
pub struct RecordedRow {
    /// As a dump prints it.
    pub text: String,
    /// In the stage before.
    pub parents: Vec<usize>,
    /// In the same stage.
    pub operands: Vec<(usize, EdgeKind)>,
    /// For a node, what it is and the lines of its box in a graph.
    pub node: Option<(&'static Declaration, [String; 2])>,
    /// The rules that the next pass applied to it, each with the name of that pass.
    pub rules: Vec<(&'static str, String)>,
    /// How it was selected.
    pub covering: Option<Covering>,
    /// The IR instruction that it comes from.
    pub origin: Option<Origin>,
    /// For IR that comes from no earlier row: its line of source, and then that of each inlined
    /// call that it lies within.
    pub sources: Vec<SourcePlace>,
}

/// The blocks of a function, as a dump shows them.
pub(crate) fn ir_text(module: &Module, body: &Body) -> String {
    let names = LocalNames::new(body);
    let mut printer = Printer::new(module);
    let mut text = String::new();
    for block in body.blocks() {
        let label = names.block(body, block).to_string();
        text += &format!("{}:\n", label.trim_start_matches('%'));
        for &instruction in body.instructions(block) {
            let line = printer.instruction_text(body, &names, instruction);
            text += &format!("    {}\n", line.trim());
        }
    }
    text
}

impl Recording {
    /// Notes that the values of the last stage have other indices. Each pair is the old and the
    /// new.
    pub(crate) fn renumber(&mut self, pairs: impl Iterator<Item = (usize, usize)>) {
        self.latest = pairs.filter_map(|(old, new)| Some((new, self.latest_row(old)?))).collect();
    }

    /// Records the IR, unless it is as it was.
    pub(crate) fn ir(&mut self, title: &str, module: &Module, function: Global, body: &Body) {
        let mut printer = Printer::new(module);
        let names = LocalNames::new(body);
        let start = self.rows.len();
        let text = printer.header_text(function, body, &names);
        // A later header comes from the one before.
        let parents = Vec::from_iter(self.stages.last().map(|last| last.rows().start));
        let sources =
            Vec::from_iter(SourcePlace::of_function(module, function).filter(|_| start == 0));
        self.rows.push(RecordedRow { text, parents, sources, ..RecordedRow::default() });

        let mut groups = vec![(String::new(), start..start + 1)];
        let mut rows = FxHashMap::default();
        for block in body.blocks() {
            let first = self.rows.len();
            for &value in body.instructions(block) {
                let mut operands = Vec::new();
                for operand in body.operands(value) {
                    if let Some(&row) = rows.get(&operand.index()) {
                        operands.push((row, EdgeKind::Value));
                    }
                }
                rows.insert(value.index(), self.rows.len());
                let parent = self.latest_row(value.index());
                let location = body.origin(value).debug_node.filter(|_| parent.is_none());
                self.rows.push(RecordedRow {
                    text: printer.instruction_text(body, &names, value),
                    parents: Vec::from_iter(parent),
                    sources: location
                        .map_or(Vec::new(), |it| SourcePlace::with_callers(module, it)),
                    operands,
                    origin: Some(Origin::new(value.index())),
                    ..RecordedRow::default()
                });
            }
            let label = names.block(body, block).to_string();
            groups.push((format!("{}:", &label[1..]), first..self.rows.len()));
        }

        let (before, after) = self.rows.split_at(start);
        let before = &before[self.stages.last().map_or(0, |last| last.rows().start)..];
        if before.iter().map(|row| &row.text).eq(after.iter().map(|row| &row.text)) {
            self.rows.truncate(start);
        } else {
            self.finish(RecordedStage { title: title.into(), is_dag: false, groups }, rows);
        }
    }

    /// The row that the value, node or instruction with this index has in the last stage.
    fn latest_row(&self, index: usize) -> Option<usize> {
        self.latest.get(&index).copied()
    }

    fn follows_dag(&self) -> bool {
        self.stages.last().is_some_and(|last| last.is_dag)
    }

    /// The row that a node with this origin came from.
    fn parent_of_node(&self, origin: Option<Origin>) -> Option<usize> {
        match origin {
            _ if self.follows_dag() => origin.map(Origin::index),
            Some(instruction) => self.latest_row(instruction.index()),
            // What no instruction made comes from the function's header.
            None => Some(self.stages.last().map_or(0, |last| last.rows().start)),
        }
    }

    /// Records the DAG after `phase`, which applied `rules`, and gives each node its row as its
    /// origin.
    pub(crate) fn dag(
        &mut self,
        phase: &'static str,
        builder: &Builder,
        rules: &[RuleStep],
        names: Names,
    ) {
        for rule in rules.iter().filter(|rule| rule.depth == 0) {
            if let Some(row) = self.latest_row(rule.node.index()) {
                self.rows[row].rules.push((phase, rule.name.clone()));
            }
        }
        self.rules.push((phase, rules.iter().map(RuleStep::to_string).collect()));

        let mut groups = Vec::new();
        let mut rows = FxHashMap::default();
        for (block, lines) in builder.lines(names) {
            let first = self.rows.len();
            for line in lines {
                let parent = self.parent_of_node(builder.dag().origin(line.node));
                self.rows.push(RecordedRow {
                    text: line.text,
                    parents: Vec::from_iter(parent),
                    operands: line
                        .operands
                        .iter()
                        .filter_map(|(it, link)| Some((*rows.get(&it.index())?, *link)))
                        .collect(),
                    node: Some((line.declaration, line.label)),
                    origin: parent.and_then(|parent| self.rows[parent].origin),
                    ..RecordedRow::default()
                });
                rows.insert(line.node.index(), self.rows.len() - 1);
            }
            groups.push((format!("{block}:"), first..self.rows.len()));
        }
        builder.set_origins(|node| rows.get(&node.index()).map(|&row| Origin::new(row)));
        self.finish(RecordedStage { title: format!("DAG: {phase}"), is_dag: true, groups }, rows);
    }

    pub(crate) fn covering(&mut self, covering: Covering) {
        if let Some(row) = self.latest_row(covering.node.index()) {
            self.rows[row].covering = Some(covering);
        }
    }

    /// Records the machine code. The first time, it gives back the real origins.
    pub(crate) fn machine_code(&mut self, title: &str, function: &mut Function, names: Names) {
        let mut groups = Vec::new();
        let mut rows = FxHashMap::default();
        let mut by_origin = FxHashMap::default();
        for block in function.layout.clone() {
            let first = self.rows.len();
            for instruction in function.instructions(block).collect::<Vec<_>>() {
                let origin = &mut function[instruction].origin;
                let parent;
                if self.follows_dag() {
                    parent = origin.map(Origin::index);
                    *origin = parent.and_then(|row| self.rows[row].origin);
                } else {
                    let by_origin = origin.and_then(|origin| self.latest_by_origin.get(&origin));
                    parent = self.latest_row(instruction.index()).or(by_origin.copied());
                }
                if let Some(origin) = *origin {
                    by_origin.insert(origin, self.rows.len());
                }
                rows.insert(instruction.index(), self.rows.len());
                let text = function.display_named(instruction, names).to_string();
                self.rows.push(RecordedRow {
                    text,
                    parents: Vec::from_iter(parent),
                    ..RecordedRow::default()
                });
            }
            groups.push((format!("{block}:"), first..self.rows.len()));
        }
        self.latest_by_origin = by_origin;
        self.finish(
            RecordedStage { title: format!("Machine code: {title}"), is_dag: false, groups },
            rows,
        );
    }

    /// Records the packets, if the target has any, and the assembly text.
    pub(crate) fn final_code(&mut self, packets: Vec<PacketListing>, lines: Vec<ListedLine>) {
        let instruction_rows = self.latest.clone();
        let first_member = self.rows.len();
        self.packets(packets);
        let first = self.rows.len();
        // The members of packets come in the order of the text, and are more exact than its labels.
        let mut members = (first_member..first).peekable();
        for ListedLine { text, instructions } in lines {
            let is_this =
                |&member: &usize| self.rows[member].text.ends_with(&format!("  {}", text.trim()));
            let parents = match members.next_if(is_this) {
                Some(member) => vec![member],
                None if text.trim_start().starts_with(['{', '}']) => Vec::new(),
                None => {
                    instructions.iter().filter_map(|it| instruction_rows.get(it)).copied().collect()
                }
            };
            self.rows.push(RecordedRow { text, parents, ..RecordedRow::default() });
        }
        let groups = vec![(String::new(), first..self.rows.len())];
        let stage = RecordedStage { title: "Assembly".into(), is_dag: false, groups };
        self.finish(stage, FxHashMap::default());
    }

    fn packets(&mut self, packets: Vec<PacketListing>) {
        let mut groups = Vec::new();
        for PacketListing { heading, members } in packets {
            let first = self.rows.len();
            for member in members {
                let parent =
                    member.instruction.and_then(|instruction| self.latest_row(instruction.index()));
                let text = format!("slot {}  {}", member.slot, member.text);
                self.rows.push(RecordedRow {
                    text,
                    parents: Vec::from_iter(parent),
                    ..RecordedRow::default()
                });
            }
            groups.push((heading, first..self.rows.len()));
        }
        if !groups.is_empty() {
            self.finish(
                RecordedStage { title: "Packets".into(), is_dag: false, groups },
                FxHashMap::default(),
            );
        }
    }

    /// Ends a stage. A value that left no trace in it was folded into its user, and so became what
    /// that did.
    fn finish(&mut self, stage: RecordedStage, rows: FxHashMap<usize, usize>) {
        let before = self.stages.last().map_or(0..0, RecordedStage::rows);
        // For each row of the stage before, the rows of this stage that came from it.
        let mut heirs = vec![Vec::new(); before.end];
        for row in stage.rows() {
            for &parent in &self.rows[row].parents {
                heirs[parent].push(row);
            }
        }
        for user in before.rev() {
            let adopted: Vec<_> = heirs[user].iter().rev().take(MAX_HEIRS).copied().collect();
            for (operand, link) in self.rows[user].operands.clone() {
                if link == EdgeKind::Value && heirs[operand].is_empty() {
                    for &heir in &adopted {
                        self.rows[heir].parents.push(operand);
                    }
                    heirs[operand].clone_from(&adopted);
                }
            }
        }
        self.stages.push(stage);
        self.latest = rows;
    }
}

impl RecordedStage {
    fn rows(&self) -> Range<usize> {
        let start = self.groups.first().map_or(0, |(_, rows)| rows.start);
        let end = self.groups.last().map_or(0, |(_, rows)| rows.end);
        start..end
    }
}

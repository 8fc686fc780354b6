//! A DAG as text, in LLVM's notation: `t5: i32,ch = CopyFromReg t0, Register:i32 r0`. Leaves are
//! written in place.

use std::fmt::{self, Display};

use seldag_base::BitSet;
use seldag_machine::{Block, Operand, Origin};
use seldag_object::{GlobalSymbol, Modifier, Symbol};

use crate::graph::builder::NodeBuilder;
use crate::graph::dag::Value;
use crate::graph::fields::{Destination, Extension, Source};
use crate::graph::opcode::{Declaration, Opcode};
use crate::graph::sweep::Sweep;
use crate::graph::value_type::{CHAIN, GLUE, ValueType};

/// The most constants and registers that a node's box shows.
const MAX_DETAILS: usize = 3;

/// Gives a global's name.
type GlobalNames<'a> = &'a dyn Fn(GlobalSymbol) -> String;

/// What an edge of the DAG carries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EdgeKind {
    /// Bits.
    Value,
    /// The order of effects.
    Chain,
    /// That two nodes stay together.
    Glue,
}

impl EdgeKind {
    /// In lower case.
    pub fn name(self) -> &'static str {
        ["value", "chain", "glue"][self as usize]
    }
}

/// One node, ready to be shown.
#[derive(Clone, Debug)]
pub struct Line {
    /// Its first result.
    pub node: Value,
    /// As a dump has it.
    pub text: String,
    /// For its box in a graph: its name, then its types and its constants.
    pub label: [String; 2],
    /// What it does.
    pub declaration: &'static Declaration,
    /// The nodes that it uses, but for leaves.
    pub operands: Vec<(Value, EdgeKind)>,
}

impl Declaration {
    /// Its operands as a dump lists them. As in LLVM, a copy shows its register as the second.
    #[doc(hidden)]
    pub fn dumped_operands(&self) -> &'static str {
        match self.name {
            "CopyFromReg" => "chain, register, [glue]",
            "CopyToReg" => "chain, register, value, [glue]",
            _ => self.operands,
        }
    }
}

impl NodeBuilder<'_> {
    /// Every node that matters, block by block, with operands before their users.
    #[doc(hidden)]
    pub fn lines(&self, names: GlobalNames) -> Vec<(Block, Vec<Line>)> {
        let dag = self.dag();
        let sweep = Sweep::new(self, &dag);
        let is_shown = |&node: &Value| sweep.is_live(&dag, node) && !dag.opcode(node).is_leaf();
        let lines = |places| {
            dag.nodes(places).filter(is_shown).map(|node| self.line(node, names)).collect()
        };
        dag.blocks().map(|(block, places)| (block, lines(places))).collect()
    }

    /// The nodes that no dump shows, since nothing needs them.
    #[doc(hidden)]
    pub fn dead_nodes(&self) -> BitSet<Value> {
        let dag = self.dag();
        let sweep = Sweep::new(self, &dag);
        let mut dead = BitSet::new(dag.value_count());
        for (_, places) in dag.blocks() {
            for node in dag.nodes(places).filter(|&node| !sweep.is_live(&dag, node)) {
                dead.insert(node);
            }
        }
        dead
    }

    /// The [lines](Self::lines) as a dump.
    #[doc(hidden)]
    pub fn display<'a>(&'a self, names: GlobalNames<'a>) -> impl Display {
        fmt::from_fn(move |out| {
            for (block, lines) in self.lines(names) {
                writeln!(out, "{block}:")?;
                for line in lines {
                    writeln!(out, "    {}", line.text)?;
                }
            }
            Ok(())
        })
    }

    /// Those lines as a graph for Graphviz. As in LLVM, chains are dashed and blue, and glue is
    /// bold and red.
    #[doc(hidden)]
    pub fn graph<'a>(&'a self, names: GlobalNames<'a>) -> impl Display {
        let escaped = |text: &str| text.replace('\\', "\\\\").replace('"', "\\\"");
        fmt::from_fn(move |out| {
            writeln!(out, "digraph {{\n  node [shape=box, fontname=monospace];")?;
            for (block, lines) in self.lines(names) {
                writeln!(out, "  subgraph cluster_{block} {{\n    label={block};")?;
                for Line { node, label: [title, details], .. } in &lines {
                    writeln!(
                        out,
                        "    {node} [label=\"{}\\n{}\"];",
                        escaped(title),
                        escaped(details)
                    )?;
                }
                writeln!(out, "  }}")?;
                for Line { node, operands, .. } in &lines {
                    for (operand, link) in operands {
                        let style = match link {
                            EdgeKind::Value => "",
                            EdgeKind::Chain => " [color=blue, style=dashed]",
                            EdgeKind::Glue => " [color=red, style=bold]",
                        };
                        writeln!(out, "  {operand} -> {node}{style};")?;
                    }
                }
            }
            writeln!(out, "}}")
        })
    }

    /// Gives each node another origin, which whatever is made from it will inherit.
    #[doc(hidden)]
    pub fn set_origins(&self, origin: impl Fn(Value) -> Option<Origin>) {
        self.dag.borrow_mut().set_origins(origin);
    }

    /// A node's operation and types, for a message.
    pub fn describe(&self, node: Value) -> String {
        let dag = self.dag();
        let list = |types: Vec<ValueType>| {
            types
                .iter()
                .filter(|ty| !ty.is_token())
                .map(ValueType::to_string)
                .collect::<Vec<_>>()
                .join(", ")
        };
        let operands = list(dag.operands(node).iter().map(|&operand| dag.ty(operand)).collect());
        format!(
            "`{}({operands}) -> ({})`",
            self.title(dag.opcode(node)),
            list(dag.result_types(node).to_vec())
        )
    }

    /// What a generic node or one of the target's does.
    pub fn declaration(&self, opcode: Opcode) -> &'static Declaration {
        if let Opcode::Target(number) = opcode {
            &self.facts.nodes[usize::from(number)]
        } else {
            opcode.declaration()
        }
    }

    /// The name of an opcode, with those fields that read well beside it.
    fn title(&self, opcode: Opcode) -> String {
        use Opcode::*;
        match opcode {
            Target(_)
            | CopyToReg(_)
            | CopyFromReg(_)
            | Call(_)
            | TailCall(_)
            | Return(_)
            | Store(_)
            | Load(_, Extension::Any) => self.declaration(opcode).name.into(),
            Instruction(row) | Effect(row, _) => self.facts.tables.name(row).into(),
            Shuffle(mask) => {
                let pick = |pick: Option<u32>| pick.map_or("u".into(), |lane| lane.to_string());
                format!(
                    "Shuffle<{}>",
                    self.shuffle_mask(mask).into_iter().map(pick).collect::<Vec<_>>().join(",")
                )
            }
            Load(_, extension) => format!("Load<{extension:?}>"),
            _ => format!("{opcode:?}").replace('(', "<").replace(')', ">"),
        }
    }

    fn line(&self, node: Value, names: GlobalNames<'_>) -> Line {
        let dag = self.dag();
        let types: Vec<_> = dag.result_types(node).iter().map(ValueType::to_string).collect();
        let mut operands: Vec<_> =
            dag.operands(node).iter().map(|&operand| self.operand_text(operand, names)).collect();
        for (position, text) in operands.iter_mut().enumerate() {
            if let Some(word) = self.operand_word(node, position) {
                *text = word;
            }
        }
        let physical =
            |register: seldag_machine::PhysicalRegister| self.facts.tables.registers[register].name;
        let register = |value, name: &dyn Display| format!("Register:{} {name}", dag.ty(value));
        match dag.opcode(node) {
            Opcode::CopyFromReg(Source::Definition) => {
                operands[1] = register(node, &format!("%{}", operands[1]))
            }
            Opcode::CopyFromReg(Source::Physical(source)) => {
                operands.insert(1, register(node, &physical(source)))
            }
            Opcode::CopyToReg(Destination::Physical(to)) => {
                operands.insert(1, register(dag.operand(node, 1), &physical(to)))
            }
            Opcode::CopyToReg(Destination::Phi(to)) => {
                operands.insert(1, register(dag.operand(node, 1), &to))
            }
            _ => {}
        }
        let opcode = dag.opcode(node);
        let title = self.title(dag.opcode(node));
        let types = types.join(",");
        let mut text =
            format!("{node}: {types} = {title} {}", operands.join(", ")).trim_end().to_owned();
        if let Opcode::Load(access, _) | Opcode::Store(access) = opcode {
            text += &format!("  ; {}", self.access(access));
        }
        // A box shows the leaves and registers. The operands named `t...` are its edges.
        let mut details = types;
        for operand in operands.iter().filter(|operand| !operand.starts_with('t')).take(MAX_DETAILS)
        {
            details += " ";
            details += detail(operand);
        }
        let link = |&operand: &Value| match dag.ty(operand) {
            CHAIN => (dag.node_of(operand), EdgeKind::Chain),
            GLUE => (dag.node_of(operand), EdgeKind::Glue),
            _ => (dag.node_of(operand), EdgeKind::Value),
        };
        let operands = dag
            .operands(node)
            .iter()
            .filter(|&&operand| !dag.opcode(operand).is_leaf())
            .map(link)
            .collect();
        Line {
            node,
            text,
            label: [format!("{node}: {title}"), details],
            declaration: self.declaration(opcode),
            operands,
        }
    }

    /// The text of a constant operand that stands for a condition or for an instruction.
    fn operand_word(&self, node: Value, position: usize) -> Option<String> {
        let tables = self.facts.tables;
        let opcode = self.opcode(node);
        let number = self.constant_of(self.operand(node, position))?;
        let condition = match (opcode, self.declaration(opcode).operands.split(", ").nth(position))
        {
            (Opcode::Instruction(row), _) => tables.condition(row, position, number),
            // The chain comes before the uses.
            (Opcode::Effect(row, _), _) => tables.condition(row, position - 1, number),
            (Opcode::Target(_), Some("condition code")) => tables.condition_code(number),
            (Opcode::Target(_), Some("opcode")) => {
                let mut rows = tables.opcodes().filter(|row| row.row().is_some());
                let row = rows.find(|&row| Operand::from(row) == Operand::Immediate(number))?;
                return Some(format!("Opcode<{}>", tables.name(row)));
            }
            _ => None,
        };
        Some(format!("Condition<{}>", condition?))
    }

    fn operand_text(&self, value: Value, names: GlobalNames<'_>) -> String {
        let opcode = self.opcode(value);
        let ty = self.ty(value);
        let node = self.dag().node_of(value);
        let detail = match (opcode, self.constant_bits(value)) {
            (Opcode::EntryToken, _) => return value.to_string(),
            (_, Some(bits)) if ty.is_float() => {
                return format!("ConstantFP:{ty}<{:#x}>", bits.low_u128());
            }
            (_, Some(bits)) => {
                return format!(
                    "Constant:{ty}<{}>",
                    self.constant_of(value).map_or(bits.to_string(), |number| number.to_string())
                );
            }
            (
                Opcode::GlobalAddress(address, offset) | Opcode::TargetAddress(address, offset),
                _,
            ) => {
                let address = self.function().addresses[address].clone();
                let name = match address.symbol {
                    Symbol::Global(global) => format!("@{}", names(global)),
                    Symbol::Named(name) => format!("@{name}"),
                    Symbol::Label(label) => label.to_string(),
                    Symbol::BlockAddress { function, block } => {
                        format!("@{}.{block}", names(function))
                    }
                    other => format!("{other:?}"),
                };
                let offset = if offset == 0 { String::new() } else { format!("{offset:+}") };
                let modifier = if address.modifier == Modifier::None {
                    String::new()
                } else {
                    format!(", {:?}", address.modifier)
                };
                format!("<{name}{offset}{modifier}>")
            }
            (Opcode::FrameIndex(slot), _) => format!("<{slot}>"),
            _ if opcode.is_leaf() => String::new(),
            _ if node == value => return value.to_string(),
            _ => return format!("{node}:{}", value.index() - node.index()),
        };
        format!("{}:{ty}{detail}", opcode.declaration().name)
    }
}

/// What is particular in `Constant:i32<5>` or `Register:i32 r0`.
fn detail(operand: &str) -> &str {
    operand.split_once(['<', ' ']).map_or(operand, |(_, detail)| detail.trim_end_matches('>'))
}

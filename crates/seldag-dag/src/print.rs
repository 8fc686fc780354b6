//! A DAG as text, in LLVM's notation: `t5: i32,ch = CopyFromReg t0, Register:i32 r0`. Leaves are written in place.

use std::fmt::{self, Display, Formatter};

use seldag_emit::{GlobalSymbol, Modifier, Symbol};

use crate::sweep::Sweep;
use crate::{Builder, Declaration, Destination, Extension, Opcode, Source, Value, ValueType};

/// Gives a global's name.
type Names<'a> = &'a dyn Fn(GlobalSymbol) -> String;

impl Builder<'_> {
    /// Every node that matters, block by block.
    pub fn display<'a>(&'a self, names: Names<'a>) -> impl Display {
        fmt::from_fn(move |out| {
            let dag = self.dag();
            let sweep = Sweep::new(self, &dag);
            for (block, places) in dag.blocks() {
                writeln!(out, "{block}:")?;
                for node in dag.nodes(places).filter(|&node| sweep.is_live(&dag, node) && !dag.opcode(node).is_leaf()) {
                    self.write_node(out, node, names)?;
                }
            }
            Ok(())
        })
    }

    /// A node's operation and types, for a message.
    pub fn describe(&self, node: Value) -> String {
        let dag = self.dag();
        let list = |types: Vec<ValueType>| {
            types.iter().filter(|ty| !ty.is_token()).map(ValueType::to_string).collect::<Vec<_>>().join(", ")
        };
        let operands = list(dag.operands(node).iter().map(|&operand| dag.ty(operand)).collect());
        format!("`{}({operands}) -> ({})`", self.title(dag.opcode(node)), list(dag.result_types(node).to_vec()))
    }

    pub fn declaration(&self, opcode: Opcode) -> &'static Declaration {
        if let Opcode::Target(number) = opcode {
            &self.target.nodes()[usize::from(number)]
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
            Instruction(row) | Effect(row, _) => self.target.tables().describe(row).name.into(),
            Shuffle(mask) => {
                let pick = |pick: Option<u32>| pick.map_or("u".into(), |lane| lane.to_string());
                format!("Shuffle<{}>", self.shuffle_mask(mask).into_iter().map(pick).collect::<Vec<_>>().join(","))
            }
            Load(_, extension) => format!("Load<{extension:?}>"),
            _ => format!("{opcode:?}").replace('(', "<").replace(')', ">"),
        }
    }

    fn write_node(&self, out: &mut Formatter<'_>, node: Value, names: Names<'_>) -> fmt::Result {
        let dag = self.dag();
        let types: Vec<_> = dag.result_types(node).iter().map(ValueType::to_string).collect();
        let mut operands: Vec<_> =
            dag.operands(node).iter().map(|&operand| self.operand_text(operand, names)).collect();
        let physical = |register: seldag_machine::PhysicalRegister| self.target.tables().registers[register].name;
        let register = |value, name: &dyn Display| format!("Register:{} {name}", dag.ty(value));
        match dag.opcode(node) {
            Opcode::CopyFromReg(Source::Definition) => operands[1] = register(node, &format!("%{}", operands[1])),
            Opcode::CopyFromReg(Source::Physical(source)) => operands.insert(1, register(node, &physical(source))),
            Opcode::CopyToReg(Destination::Physical(to)) => {
                operands.insert(1, register(dag.operand(node, 1), &physical(to)))
            }
            Opcode::CopyToReg(Destination::Phi(to)) => operands.insert(1, register(dag.operand(node, 1), &to)),
            _ => {}
        }
        let text = format!("{node}: {} = {} {}", types.join(","), self.title(dag.opcode(node)), operands.join(", "));
        match dag.opcode(node) {
            Opcode::Load(access, _) | Opcode::Store(access) => writeln!(out, "    {text}  ; {}", self.access(access)),
            _ => writeln!(out, "    {}", text.trim_end()),
        }
    }

    fn operand_text(&self, value: Value, names: Names<'_>) -> String {
        let (opcode, ty, node) = (self.opcode(value), self.ty(value), self.dag().node_of(value));
        let detail = match (opcode, self.constant_bits(value)) {
            (Opcode::EntryToken, _) => return value.to_string(),
            (_, Some(bits)) if ty.is_float() => return format!("ConstantFP:{ty}<{:#x}>", bits.low_u128()),
            (_, Some(bits)) => {
                return format!(
                    "Constant:{ty}<{}>",
                    self.constant_of(value).map_or(bits.to_string(), |number| number.to_string())
                );
            }
            (Opcode::GlobalAddress(address, offset) | Opcode::TargetAddress(address, offset), _) => {
                let address = self.function().addresses[address].clone();
                let name = match address.symbol {
                    Symbol::Global(global) => format!("@{}", names(global)),
                    Symbol::Named(name) => format!("@{name}"),
                    Symbol::Label(label) => label.to_string(),
                    other @ (Symbol::LabelIn { .. } | Symbol::Section { .. }) => format!("{other:?}"),
                    Symbol::BlockAddress { function, block } => format!("@{}.{block}", names(function)),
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

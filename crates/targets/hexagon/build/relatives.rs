//! Finds the predicated, `.new` and compact relatives of each instruction, from its syntax alone.

use std::collections::HashMap;

use crate::line::TableLine;
use crate::syntax::{self, OperandKind};

/// A syntax or a shape, and the [family] of its row.
type SyntaxKey = (String, Option<&'static str>);

const OLDEST_VERSION: &str = "60";

/// The edits that turn a vector instruction into the one that adds to its result.
const ACCUMULATING: [(&str, &str); 7] = [
    ("Vd32.h=", "Vx32.h+="),
    ("Vd32.w=", "Vx32.w+="),
    ("Vd32.uw=", "Vx32.uw+="),
    ("Vdd32.h=", "Vxx32.h+="),
    ("Vdd32.uh=", "Vxx32.uh+="),
    ("Vdd32.w=", "Vxx32.w+="),
    ("Vdd32.uw=", "Vxx32.uw+="),
];

/// The names of the rows, by the ways in which a relative is looked up.
#[derive(Default)]
pub struct Relatives<'a> {
    by_syntax: HashMap<SyntaxKey, &'a str>,
    by_shape: HashMap<SyntaxKey, &'a str>,
    /// Sub-instructions and compounds, by the open shape of the (first) instruction that they stand
    /// for.
    compact: HashMap<String, Vec<&'a str>>,
}

impl<'a> Relatives<'a> {
    pub fn new(lines: &[TableLine<'a>]) -> Self {
        let mut relatives = Self::default();
        // The compiler must not turn an instruction into one that only assembly text uses.
        for line in lines.iter().filter(|line| !line.has("by_hand")) {
            if line.is_compact() {
                let (first, _) = line.syntax.split_once("; ").unwrap_or((line.syntax, ""));
                relatives.compact.entry(shape(first, Fixed::Open)).or_default().push(line.name);
                continue;
            }
            relatives.by_syntax.insert((line.syntax.into(), family(line)), line.name);
            // A form that an old processor lacks cannot stand in for one that it has.
            if line.version == OLDEST_VERSION {
                let key = (shape(line.syntax, Fixed::Kept), family(line));
                relatives.by_shape.insert(key, line.name);
            }
        }
        relatives
    }

    /// The opcodes of the sub-instructions and compounds that can stand for `line`.
    pub fn compact_forms(&self, line: &TableLine<'_>) -> Vec<String> {
        match self.compact.get(&shape(line.syntax, Fixed::Open)) {
            Some(names) if !line.is_compact() => {
                names.iter().map(|name| format!("op::{name}")).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The Rust source of the members of a `TableRow` that name other rows.
    pub fn members(&self, line: &TableLine<'_>) -> String {
        let edited = |edits: &[(&str, &str)]| opcode(self.edited(line, edits));
        let opposite = edited(&[("if (!", "if ("), ("if (", "if (!")]);
        let dot_new =
            edited(&[("4) ", "4.new) "), ("4) dealloc_return", "4.new) dealloc_return:nt")]);
        let new_value = edited(&[(")=Rt32", ")=Nt8.new"), ("=Vs32", "=Os8.new")]);
        // The accumulating form of a saturating instruction saturates its sum too, so it is not
        // the same as a wrapping addition.
        let accumulating = edited(if line.syntax.contains(":sat") { &[] } else { &ACCUMULATING });
        let if_false = opcode(self.predicated(line, "!P"));
        let if_true = opcode(self.predicated(line, "P"));
        let members = [
            format!("predicated: [{if_false}, {if_true}]"),
            format!("opposite: {opposite}"),
            format!("dot_new: {dot_new}"),
            format!("new_value: {new_value}"),
            format!("current: {}", edited(&[("Vd32=vmem(", "Vd32.cur=vmem(")])),
            format!("accumulating: {accumulating}"),
            format!("taken: {}", edited(&[(":nt", ":t")])),
            format!("jump: {}", opcode(self.jump_of_compound(line))),
        ];
        members.join(", ")
    }

    /// The row that is spelled like `line` after one of `edits`, each of which replaces some text.
    fn edited(&self, line: &TableLine<'_>, edits: &[(&str, &str)]) -> Option<&'a str> {
        edits.iter().filter(|(from, _)| line.syntax.contains(from)).find_map(|(from, to)| {
            self.by_syntax.get(&(line.syntax.replacen(from, to, 1), family(line))).copied()
        })
    }

    fn predicated(&self, line: &TableLine<'_>, test: &str) -> Option<&'a str> {
        // A conditional jump always has a hint.
        let body = shape(line.syntax, Fixed::Kept)
            .replace("jump ", "jump:nt ")
            .replace("jumpr ", "jumpr:nt ");
        self.by_shape.get(&(format!("if ({test}) {body}"), family(line))).copied()
    }

    fn jump_of_compound(&self, line: &TableLine<'_>) -> Option<&'a str> {
        let (_, jump) = line.syntax.split_once("; ")?;
        self.by_shape.get(&(shape(jump, Fixed::Open), None)).copied()
    }
}

/// Tells apart rows that are spelled the same and yet are unrelated: a return and a jump, or
/// accesses for the two lengths of vector.
fn family(line: &TableLine<'_>) -> Option<&'static str> {
    ["return", "hvx64"].into_iter().find(|flag| line.has(flag))
}

fn opcode(name: Option<&str>) -> String {
    match name {
        Some(name) => format!("Some(op::{name})"),
        None => "None".into(),
    }
}

/// Whether a shape tells `r31` and `#0` from other registers and numbers.
#[derive(Clone, Copy, PartialEq)]
enum Fixed {
    Kept,
    Open,
}

/// The syntax without its operands' names and widths: `R=add(R,#)`.
fn shape(syntax: &str, fixed: Fixed) -> String {
    let tokens = syntax::tokens(syntax).into_iter().map(|token| match token.kind {
        Some(OperandKind::Register(format)) if format.is_pair() => token.text[..1].repeat(2),
        Some(OperandKind::Immediate { is_always_extended: true, .. }) => "##".into(),
        Some(OperandKind::Fixed(_)) if fixed == Fixed::Kept => token.text.into(),
        Some(_) => token.text[..1].to_uppercase(),
        None => token.text.into(),
    });
    tokens.collect()
}

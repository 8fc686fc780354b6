//! Finds the predicated, `.new` and compact relatives of each instruction, from its syntax alone.

use std::collections::HashMap;

use crate::Line;
use crate::syntax::{self, Kind};

/// Rows may be spelled the same and yet be unrelated: a return and a jump, or accesses for two
/// lengths of vector.
type Key = (String, Option<&'static str>);

const OLDEST_VERSION: &str = "60";

const ACCUMULATING: [(&str, &str); 7] = [
    ("Vd32.h=", "Vx32.h+="),
    ("Vd32.w=", "Vx32.w+="),
    ("Vd32.uw=", "Vx32.uw+="),
    ("Vdd32.h=", "Vxx32.h+="),
    ("Vdd32.uh=", "Vxx32.uh+="),
    ("Vdd32.w=", "Vxx32.w+="),
    ("Vdd32.uw=", "Vxx32.uw+="),
];

pub struct Relatives<'a> {
    by_syntax: HashMap<Key, &'a str>,
    by_shape: HashMap<Key, &'a str>,
    /// Sub-instructions and compounds, by the open shape of the (first) instruction that they stand
    /// for.
    compact: HashMap<String, Vec<&'a str>>,
}

impl<'a> Relatives<'a> {
    pub fn new(lines: &[Line<'a>]) -> Self {
        let mut relatives =
            Self { by_syntax: HashMap::new(), by_shape: HashMap::new(), compact: HashMap::new() };
        for line in lines {
            if line.is_compact() {
                let first = line.syntax.split_once("; ").map_or(line.syntax, |parts| parts.0);
                relatives.compact.entry(shape(first, Fixed::Open)).or_default().push(line.name);
            } else {
                relatives.by_syntax.insert((line.syntax.into(), line.family()), line.name);
                // A form that an old processor lacks cannot stand in for one that it has.
                if line.version == OLDEST_VERSION {
                    relatives
                        .by_shape
                        .insert((shape(line.syntax, Fixed::Kept), line.family()), line.name);
                }
            }
        }
        relatives
    }

    /// The fields of the row that name other rows.
    pub fn of(&self, line: &Line<'_>) -> String {
        let family = line.family();
        let edited = |edits: &[(&str, &str)]| {
            let spellings = edits.iter().filter(|edit| line.syntax.contains(edit.0));
            let mut spellings = spellings.map(|(from, to)| line.syntax.replacen(from, to, 1));
            opcode(spellings.find_map(|syntax| self.by_syntax.get(&(syntax, family))))
        };
        let body = shape(line.syntax, Fixed::Kept)
            .replace("jump ", "jump:nt ")
            .replace("jumpr ", "jumpr:nt ");
        let predicated = |not| opcode(self.by_shape.get(&(format!("if ({not}P) {body}"), family)));
        let compact =
            self.compact.get(&shape(line.syntax, Fixed::Open)).filter(|_| !line.is_compact());
        let jump = line.syntax.split_once("; ").map(|parts| shape(parts.1, Fixed::Open));
        format!(
            "predicated: [{}, {}], opposite: {}, dot_new: {}, new_value: {}, current: {}, accumulating: {}, taken: {}, compact: &[{}], jump: {}",
            predicated("!"),
            predicated(""),
            edited(&[("if (!", "if ("), ("if (", "if (!")]),
            edited(&[("4) ", "4.new) "), ("4) dealloc_return", "4.new) dealloc_return:nt")]),
            edited(&[(")=Rt32", ")=Nt8.new"), ("=Vs32", "=Os8.new")]),
            edited(&[("Vd32=vmem(", "Vd32.cur=vmem(")]),
            edited(if line.syntax.contains(":sat") { &[] } else { &ACCUMULATING }),
            edited(&[(":nt", ":t")]),
            compact
                .into_iter()
                .flatten()
                .map(|name| format!("op::{name}"))
                .collect::<Vec<_>>()
                .join(", "),
            opcode(jump.and_then(|jump| self.by_shape.get(&(jump, None)))),
        )
    }
}

impl Line<'_> {
    fn family(&self) -> Option<&'static str> {
        ["return", "hvx64"].into_iter().find(|flag| self.has(flag))
    }

    fn is_compact(&self) -> bool {
        self.kind == "compound" || self.kind.starts_with("sub_")
    }
}

fn opcode(name: Option<&&str>) -> String {
    name.map_or("None".into(), |name| format!("Some(op::{name})"))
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
        Some(Kind::Register(format)) if format.is_pair() => token.text[..1].repeat(2),
        Some(Kind::Immediate { is_always_extended: true, .. }) => "##".into(),
        Some(Kind::Fixed(_)) if fixed == Fixed::Kept => token.text.into(),
        Some(_) => token.text[..1].to_uppercase(),
        None => token.text.into(),
    });
    tokens.collect()
}

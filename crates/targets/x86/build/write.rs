//! The generated source. No row holds a pointer, since the loader would have to relocate each.

use std::collections::HashMap;

use crate::description::{Pseudo, describe};
use crate::operand::Operand;
use crate::row::Row;

/// Stands for a relative that does not exist.
const NONE: usize = u16::MAX as usize;

/// Distinct pieces of source, numbered in order of appearance.
#[derive(Default)]
struct Pool {
    items: Vec<String>,
    numbers: HashMap<String, usize>,
}

impl Pool {
    fn number(&mut self, item: String) -> usize {
        *self.numbers.entry(item).or_insert_with_key(|item| {
            self.items.push(item.clone());
            self.items.len() - 1
        })
    }
}

/// All names, in one string.
#[derive(Default)]
struct Text {
    all: String,
    starts: HashMap<String, usize>,
}

impl Text {
    fn span(&mut self, name: &str) -> String {
        let start = *self.starts.entry(name.to_owned()).or_insert_with(|| {
            self.all += name;
            self.all.len() - name.len()
        });
        format!("Span({start}, {})", name.len())
    }
}

fn array(name: &str, ty: &str, items: &[String]) -> String {
    format!("static {name}: [{ty}; {}] = [\n{}\n];\n", items.len(), items.join(",\n"))
}

fn names(rows: &[Row], pseudos: &[Pseudo]) -> Vec<String> {
    rows.iter().map(Row::name).chain(pseudos.iter().map(|pseudo| pseudo.name.clone())).collect()
}

pub fn opcodes(rows: &[Row], pseudos: &[Pseudo]) -> String {
    let constant = |(row, name)| format!("pub const {name}: Opcode = Opcode::target({row});\n");
    names(rows, pseudos).into_iter().enumerate().map(constant).collect()
}

pub fn descriptions(rows: &[Row], pseudos: &[Pseudo]) -> String {
    let mut pool = Pool::default();
    let mut source = String::new();
    for (name, has_avx) in [("SSE_POSITIONS", false), ("AVX_POSITIONS", true)] {
        let real = rows.iter().map(|row| describe(row, has_avx));
        let mut positions = Vec::new();
        for description in real.chain(pseudos.iter().map(|pseudo| pseudo.describe(has_avx))) {
            positions.push(pool.number(description).to_string());
        }
        source += &array(name, "u16", &positions);
    }
    source + &array("DESCRIPTIONS", "Description", &pool.items)
}

pub fn rows(rows: &[Row], pseudos: &[Pseudo]) -> String {
    let names = names(rows, pseudos);
    let relatives = Relatives::new(rows, &names);
    let mut text = Text::default();
    let mut forms = Pool::default();
    let mut traits = Pool::default();
    let mut sources = Vec::new();
    for row in rows {
        let fields: Vec<_> = row.operands.iter().map(Operand::source).collect();
        let form = forms.number(format!("Form::new(&[{}])", fields.join(", ")));
        let unions = row.traits().into_iter().map(|name| format!(".union(Traits::{name})"));
        let own_traits = traits.number(format!("Traits::empty(){}", unions.collect::<String>()));
        let encoding = &row.line.encoding;
        sources.push(format!(
            "Row {{ intel: {}, att: {}, form: {form}, traits: TRAITS_{own_traits}, bytes: {}, \
             prefix: {}, map: {}, opcode: {}, second: {}, other_opcode: {}, sizes: {:?}, \
             memory_forms: {:?}, immediate_form: {} }}",
            text.span(&row.line.intel),
            text.span(&row.att()),
            row.bits / 8,
            encoding.prefix,
            encoding.map,
            row.sized(encoding.opcode),
            encoding.second.unwrap_or(encoding.digit),
            row.other_opcode(),
            relatives.sizes[&row.family()],
            [0, 1, 2].map(|position| relatives.replacing(row, position, "M")),
            relatives.replacing(row, row.operands.len().saturating_sub(1), "I"),
        ));
    }
    let mut spans = Vec::new();
    for name in &names {
        spans.push(text.span(name));
    }
    let mut source = format!("static TEXT: &str = {:?};\n", text.all);
    for (number, value) in traits.items.iter().enumerate() {
        source += &format!("const TRAITS_{number}: Traits = {value};\n");
    }
    source += &array("NAMES", "Span", &spans);
    source += &array("FORMS", "Form", &forms.items);
    source += &array("ROWS", "Row", &sources);
    source
        + &mnemonics("INTEL", rows, |row| row.line.intel.clone())
        + &mnemonics("ATT", rows, Row::att)
}

/// The rows that assembly text can name, sorted by their mnemonics.
fn mnemonics(name: &str, rows: &[Row], mnemonic: fn(&Row) -> String) -> String {
    let mut order: Vec<_> = (0..rows.len()).filter(|&row| rows[row].prefix.is_empty()).collect();
    order.sort_by_cached_key(|&row| mnemonic(&rows[row]));
    array(name, "u16", &order.iter().map(usize::to_string).collect::<Vec<_>>())
}

struct Relatives<'a> {
    rows: &'a [Row],
    by_name: HashMap<&'a str, usize>,
    sizes: HashMap<String, [usize; 4]>,
}

impl<'a> Relatives<'a> {
    fn new(rows: &'a [Row], names: &'a [String]) -> Self {
        let mut by_name = HashMap::new();
        for (number, name) in names.iter().enumerate() {
            assert!(by_name.insert(name.as_str(), number).is_none(), "two opcodes are {name}");
        }
        let mut sizes = HashMap::new();
        for (number, row) in rows.iter().enumerate() {
            let family = sizes.entry(row.family()).or_insert([NONE; 4]);
            if row.bits != 0 {
                family[(row.bits.ilog2() as usize - 3) % 4] = number;
            }
        }
        Self { rows, by_name, sizes }
    }

    /// The row that does the same with memory or an immediate in place of one register.
    fn replacing(&self, row: &Row, position: usize, letter: &'static str) -> usize {
        let mut letters: Vec<_> = row.operands.iter().map(Operand::letter).collect();
        if !matches!(letters.get(position), Some(&("R" | "X" | "Y" | "C"))) {
            return NONE;
        }
        letters[position] = letter;
        let Some(&number) = self.by_name.get(row.name_with(&letters).as_str()) else { return NONE };
        let other = &self.rows[number];
        let roles = |row: &Row| -> Vec<_> {
            row.operands.iter().map(|it| (it.is_read, it.is_written)).collect()
        };
        let is_barred = letter == "M" && other.line.words.has("nofold");
        if roles(row) == roles(other) && row.bits == other.bits && !is_barred {
            number
        } else {
            NONE
        }
    }
}

//! What the shared passes are told of a row or of a pseudo-instruction, as Rust source.

use crate::line::Words;
use crate::row::Row;

const PROPERTIES: [(&str, &str); 12] = [
    ("commutes", "COMMUTATIVE"),
    ("effects", "SIDE_EFFECTS"),
    ("loads", "LOADS"),
    ("stores", "STORES"),
    ("call", "CALL"),
    ("branch", "BRANCH"),
    ("return", "RETURN"),
    ("conditional", "CONDITIONAL"),
    ("remat", "REMATERIALIZABLE"),
    ("carries", "CARRIES_OPCODE"),
    ("inplace", "SHORTER_IN_PLACE"),
    ("custom", "CUSTOM_INSERTER"),
];

/// The cycles that a load from the first cache takes.
const LOAD_LATENCY: u8 = 4;

pub struct Pseudo {
    pub name: String,
    results: Vec<String>,
    words: Words,
}

impl Pseudo {
    pub fn parse(text: &str) -> Self {
        let mut columns = text.split_whitespace();
        let name = columns.next().expect("the line is not empty").to_owned();
        let results = columns.next().unwrap_or_else(|| panic!("the results are missing: {text}"));
        let results = results.split(',').filter(|&class| class != "-").map(str::to_uppercase);
        // No real instruction has these words.
        let (own, usual): (Vec<_>, Vec<_>) =
            columns.partition(|&word| matches!(word, "carries" | "inplace"));
        let mut words = Words::parse(usual.into_iter());
        words.0.extend(own.into_iter().map(str::to_owned));
        Self { name, results: results.collect(), words }
    }

    pub fn describe(&self, has_avx: bool) -> String {
        let mut ties: Vec<_> = self.words.list("tie").collect();
        if !has_avx {
            ties.extend(self.words.list("ssetie"));
        }
        let ties: Vec<_> = ties.iter().map(|tie| format!("({})", tie.replace(':', ", "))).collect();
        source(&self.results, &ties, &self.words)
    }
}

pub fn describe(row: &Row, has_avx: bool) -> String {
    let mut words = row.line.words.clone();
    let mut results = Vec::new();
    let mut ties = Vec::new();
    let mut use_count = 0;
    for operand in &row.operands {
        if operand.is_register() && operand.is_written {
            if operand.is_read {
                ties.push(format!("({}, {use_count})", results.len()));
            }
            results.push(match (operand.kind, operand.bytes) {
                ("General", _) => "GENERAL".to_owned(),
                (_, 32) => "YMM".to_owned(),
                _ => "XMM".to_owned(),
            });
        }
        use_count += operand.use_count();
    }
    if !has_avx && row.is_either() && row.operands.iter().any(|operand| operand.is_vex_only()) {
        ties.push("(0, 0)".to_owned());
    }
    if let Some(memory) = row.memory() {
        words.0.retain(|word| word != "commutes" && word != "remat");
        // A plain load can be repeated, where its memory is constant.
        let is_move = row.line.intel.starts_with("mov") && use_count == 4 && memory.is_read;
        words.0.extend(is_move.then(|| "remat".to_owned()));
        words.0.extend(memory.is_read.then(|| "loads".to_owned()));
        words.0.extend(memory.is_written.then(|| "stores".to_owned()));
    }
    match row.prefix {
        "LOCK_" => words.0.push("effects".to_owned()),
        "REP_" => {
            for word in words.0.iter_mut().filter(|word| word.contains("=r")) {
                *word += ",rcx";
            }
        }
        _ => {}
    }
    source(&results, &ties, &words)
}

fn source(results: &[String], ties: &[String], words: &Words) -> String {
    let mut properties = "Properties::empty()".to_owned();
    for (_, property) in PROPERTIES.iter().filter(|(word, _)| words.has(word)) {
        properties += &format!(".union(Properties::{property})");
    }
    let own_latency: u8 = words.value("t").map_or(1, |text| text.parse().expect("a latency"));
    let latency = own_latency + if words.has("loads") { LOAD_LATENCY } else { 0 };
    let units = |key| words.list(key).map(str::to_uppercase).collect::<Vec<_>>().join(", ");
    format!(
        "Description {{ name: \"\", results: &[{}], ties: &[{}], properties: {properties}, \
         latency: {latency}, implicit_uses: units_of(&[{}]), \
         implicit_definitions: units_of(&[{}]) }}",
        results.join(", "),
        ties.join(", "),
        units("in"),
        units("out"),
    )
}

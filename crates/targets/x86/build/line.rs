//! One line of `instructions.txt`, whose header explains the syntax.

/// Spells out a line whose lists, such as `add|sub` and `01|29`, go in step.
pub fn alternatives(line: &str) -> Vec<String> {
    let is_separator = |letter: char| !letter.is_ascii_alphanumeric() && !"_*|".contains(letter);
    let count = line.split(is_separator).map(|list| list.split('|').count()).max().unwrap_or(1);
    let mut lines = vec![String::new(); count];
    for piece in line.split_inclusive(is_separator) {
        let list = piece.trim_end_matches(is_separator);
        let choices: Vec<_> = list.split('|').collect();
        assert!([1, count].contains(&choices.len()), "the lists differ in length: {line}");
        for (index, text) in lines.iter_mut().enumerate() {
            *text += choices[index % choices.len()];
            *text += &piece[list.len()..];
        }
    }
    lines
}

/// The last column: words such as `commutes` and `in=rax,rdx`.
#[derive(Clone)]
pub struct Words(pub Vec<String>);

const KNOWN_WORDS: &str = "commutes effects loads stores call branch return conditional remat \
    custom in out t tie ssetie flags readsflags lock rep d64 short acc one swap as aligned \
    unaligned nofold legacy alias vexw sized";

impl Words {
    pub fn parse<'a>(words: impl Iterator<Item = &'a str>) -> Self {
        let words: Vec<_> = words.map(String::from).collect();
        for word in &words {
            let key = word.split('=').next();
            assert!(KNOWN_WORDS.split(' ').any(|known| Some(known) == key), "what is `{word}`?");
        }
        Self(words)
    }

    pub fn has(&self, word: &str) -> bool {
        self.0.iter().any(|own| own == word)
    }

    pub fn value(&self, key: &str) -> Option<&str> {
        self.0.iter().find_map(|word| word.strip_prefix(key)?.strip_prefix('='))
    }

    pub fn list(&self, key: &str) -> impl Iterator<Item = &str> {
        self.value(key).into_iter().flat_map(|list| list.split(','))
    }
}

/// The bytes of an instruction that do not depend on its operands.
#[derive(Clone, Default)]
pub struct Encoding {
    pub is_vex: bool,
    pub is_wide: bool,
    pub prefix: u8,
    pub map: u8,
    pub opcode: u8,
    pub second: Option<u8>,
    pub digit: u8,
}

pub fn hex(text: &str) -> u8 {
    u8::from_str_radix(text, 16).unwrap_or_else(|_| panic!("`{text}` is not a byte"))
}

impl Encoding {
    fn parse(text: &str) -> Self {
        let (text, digit) = text.split_once('/').unwrap_or((text, "0"));
        let mut this = Self { digit: hex(digit), ..Self::default() };
        let mut bytes = Vec::new();
        for part in text.split('.') {
            let may_be_prefix = this.map == 0 && bytes.is_empty() && text != part;
            match part {
                "vex" => this.is_vex = true,
                "W" | "W1" => this.is_wide = true,
                "NP" | "W0" => {}
                "66" | "F2" | "F3" if may_be_prefix => this.prefix = hex(part),
                "0F" if may_be_prefix => this.map = 1,
                "0F38" => this.map = 2,
                "0F3A" => this.map = 3,
                _ => bytes.push(hex(part)),
            }
        }
        this.opcode = bytes[0];
        this.second = bytes.get(1).copied();
        this
    }
}

#[derive(Clone)]
pub struct Line {
    pub intel: String,
    /// A `*` stands for the suffix of the size.
    pub att: String,
    /// In bits. Zero if the line has none.
    pub sizes: Vec<u16>,
    pub operands: Vec<String>,
    pub encoding: Encoding,
    pub words: Words,
}

impl Line {
    pub fn parse(text: &str) -> Self {
        let mut columns = text.split_whitespace();
        let mut next = || columns.next().unwrap_or_else(|| panic!("a column is missing: {text}"));
        let [mnemonic, sizes, operands, encoding] = [next(), next(), next(), next()];
        let suffix = if sizes.contains(['b', 'w', 'l', 'q']) { "*" } else { "" };
        let (intel, att) = match mnemonic.split_once('/') {
            Some((intel, att)) => (intel, att.to_owned()),
            None => (mnemonic, format!("{mnemonic}{suffix}")),
        };
        let bits = |letter| "bwlqxy".find(letter).map_or(0, |position| 8 << position);
        Self {
            intel: intel.to_owned(),
            att,
            sizes: sizes.chars().map(bits).collect(),
            operands: operands.split(',').filter(|&it| it != "-").map(String::from).collect(),
            encoding: Encoding::parse(encoding),
            words: Words::parse(columns),
        }
    }
}

//! Turns `src/isa/instructions.txt` and `src/isa/pseudos` into the tables of `src/isa/table.rs`.

mod description;
mod line;
mod operand;
mod row;
mod write;

use std::path::Path;
use std::{env, fs};

const INSTRUCTIONS: &str = "src/isa/instructions.txt";
const PSEUDOS: [&str; 3] =
    ["src/isa/pseudos/scalar.txt", "src/isa/pseudos/abi.txt", "src/isa/pseudos/vector.txt"];

fn main() {
    let mut rows = Vec::new();
    for text in read(INSTRUCTIONS) {
        rows.extend(row::rows_of(&line::Line::parse(&text)));
    }
    let mut pseudos = Vec::new();
    for text in PSEUDOS.into_iter().flat_map(read) {
        pseudos.push(description::Pseudo::parse(&text));
    }
    let folder = env::var("OUT_DIR").expect("Cargo names the folder");
    let save = |name, text| fs::write(Path::new(&folder).join(name), text).expect("it is writable");
    save("opcodes.rs", write::opcodes(&rows, &pseudos));
    save("rows.rs", write::rows(&rows, &pseudos));
    save("descriptions.rs", write::descriptions(&rows, &pseudos));
    save("meanings.txt", PSEUDOS.into_iter().map(meanings).collect());
}

/// A line for each pseudo-instruction of a file, with the comment that stands over its group.
fn meanings(path: &str) -> String {
    let text = fs::read_to_string(path).unwrap_or_else(|error| panic!("{path}: {error}"));
    let mut meanings = String::new();
    let mut comment = Vec::new();
    let mut is_in_comment = false;
    for line in text.lines() {
        if line.is_empty() || line.starts_with('#') && !is_in_comment {
            comment.clear();
        }
        is_in_comment = line.starts_with('#');
        if is_in_comment {
            comment.push(line[1..].trim());
        } else if !line.is_empty() {
            meanings += &(comment.join(" ") + "\n").repeat(line::alternatives(line).len());
        }
    }
    meanings
}

/// The lines of a file, without comments and with their alternatives spelled out.
fn read(path: &str) -> Vec<String> {
    println!("cargo::rerun-if-changed={path}");
    let text = fs::read_to_string(path).unwrap_or_else(|error| panic!("{path}: {error}"));
    let lines = text.lines().map(|line| line.split('#').next().unwrap_or_default().trim());
    lines.filter(|line| !line.is_empty()).flat_map(line::alternatives).collect()
}

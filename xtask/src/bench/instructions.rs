//! Counts the instructions that seldag executes, with callgrind. Counts hardly vary from run to
//! run, so a regression shows on a busy machine too. They are blind to caches and to the kernel.

use std::collections::BTreeMap;
use std::fs;
use std::io;
use std::path::Path;
use std::process::Command;

use xtask::toolchain::{self, Toolchain, packages};

use super::inputs::{Input, MODES};
use super::programs::{folder, programs};
use super::seldag;

/// What is counted unless programs are named. They take about three minutes.
const USUAL_PROGRAMS: [&str; 2] = ["zlib", "lua"];

/// Prints each count, with its change since the last run that had it.
pub fn run(names: &[String]) -> io::Result<()> {
    packages::install(packages::FOR_COUNTS)?;
    let names = if names.is_empty() { &USUAL_PROGRAMS.map(String::from)[..] } else { names };
    let programs = programs(names)?;
    let seldag = seldag()?;
    println!("| program | target | mode | million instructions | since the last run |");
    println!("|---|---|---|--:|--:|");
    for name in names {
        let record = folder(name).join("instructions.json");
        let before: BTreeMap<String, u64> =
            if record.exists() { serde_json::from_slice(&fs::read(&record)?)? } else { [].into() };
        let mut counts = BTreeMap::new();
        for mode in &MODES {
            let tools = Toolchain::install(mode.platform)?;
            let mut total = 0;
            for input in mode.inputs(&tools, name, &programs[name])? {
                total += count(&seldag, &input)?;
            }
            let row = format!("{name} | {} | {}", mode.platform.architecture, mode.name);
            let change = match before.get(&row) {
                Some(&old) => format!("{:+.1}%", 100.0 * (total as f64 / old as f64 - 1.0)),
                None => String::new(),
            };
            println!("| {row} | {:.0} | {change} |", total as f64 / 1e6);
            counts.insert(row, total);
        }
        fs::write(record, serde_json::to_vec(&counts)?)?;
    }
    Ok(())
}

fn count(seldag: &Path, input: &Input) -> io::Result<u64> {
    let scratch = tempfile::tempdir()?;
    let mut callgrind = Command::new("valgrind");
    callgrind.current_dir(scratch.path());
    callgrind.args(["--quiet", "--tool=callgrind", "--callgrind-out-file=profile"]);
    callgrind.arg(std::path::absolute(seldag)?).args(input.arguments(Path::new("object")));
    toolchain::run(callgrind.arg("-j1"))?;
    let profile = fs::read_to_string(scratch.path().join("profile"))?;
    let total = profile.lines().find_map(|line| line.strip_prefix("summary: ")?.parse().ok());
    total.ok_or_else(|| io::Error::other("callgrind's profile has no summary"))
}

//! Where a program's packets go: by function, ours beside llc's, or packet by packet within one
//! function.
//!
//! The IR and llc's build are kept in `target/bench`, so only the first run is slow.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use xtask::toolchain::{Toolchain, repository, run as run_command};

use super::programs::{Program, compile, expected_output, folder, make_modules};

/// How many functions the table lists.
const HOTTEST: usize = 30;

/// A linked program, and how often the packet at each address ran.
struct Profile {
    program: PathBuf,
    counts: BTreeMap<u64, u64>,
}

#[derive(Clone, Copy, Default)]
struct FunctionCost {
    packets: u64,
    bytes: u64,
}

pub fn show(
    tools: &Toolchain,
    seldag: &Path,
    name: &str,
    program: &Program,
    functions: &[String],
) -> io::Result<()> {
    let [ours, theirs, listed] = ["seldag", "llc", "modules"].map(|part| folder(name).join(part));
    if !theirs.join("counts").exists() {
        let modules = make_modules(tools, name, program)?;
        fs::write(
            &listed,
            modules.iter().map(|module| format!("{}\n", module.display())).collect::<String>(),
        )?;
        record(tools, "llc-22".as_ref(), &modules, &program.llc_without_pipeliner, &theirs)?;
    }
    let modules: Vec<PathBuf> = fs::read_to_string(listed)?.lines().map(PathBuf::from).collect();
    if functions.is_empty() || !ours.join("counts").exists() {
        let output = record(tools, seldag.as_os_str(), &modules, &[], &ours)?;
        if output != expected_output(name)? {
            return Err(io::Error::other(format!("{name} gives the wrong output")));
        }
    }
    let profiles = [Profile::read(&ours)?, Profile::read(&theirs)?];
    for function in functions {
        for (compiler, profile) in ["seldag", "llc"].iter().zip(&profiles) {
            println!("{function}, by {compiler}:");
            profile.print_packets(function)?;
        }
    }
    if functions.is_empty() {
        print_table(&profiles[0].by_function()?, &profiles[1].by_function()?)
    }
    Ok(())
}

/// Builds and runs the program in `folder`, and gives its output.
fn record(
    tools: &Toolchain,
    compiler: &OsStr,
    modules: &[PathBuf],
    without_pipeliner: &[String],
    folder: &Path,
) -> io::Result<Vec<u8>> {
    fs::create_dir_all(folder)?;
    let [program, plugin] = ["program", "profile.so"].map(|name| folder.join(name));
    tools.link(
        &compile(tools, (compiler, "-O2"), modules, without_pipeliner, folder)?.0,
        &program,
    )?;
    let source = repository().join("xtask/runtime/profile.c");
    run_command(
        Command::new("cc").args(["-O2", "-shared", "-fPIC"]).arg(source).arg("-o").arg(&plugin),
    )?;
    let output = Command::new("qemu-hexagon")
        .env_clear()
        .args(["-cpu", "v67", "-plugin"])
        .arg(plugin)
        .arg(program)
        .output()?;
    fs::write(folder.join("counts"), output.stderr)?;
    Ok(output.stdout)
}

fn hexadecimal(digits: &str) -> Option<u64> {
    u64::from_str_radix(digits, 16).ok()
}

impl Profile {
    fn read(folder: &Path) -> io::Result<Self> {
        let parse = |line: &str| {
            let (address, count) = line.strip_prefix("executed ")?.split_once(' ')?;
            Some((hexadecimal(address)?, count.parse::<u64>().ok()?))
        };
        let mut counts = BTreeMap::new();
        for (address, count) in fs::read_to_string(folder.join("counts"))?.lines().filter_map(parse)
        {
            *counts.entry(address).or_default() += count;
        }
        Ok(Self { program: folder.join("program"), counts })
    }

    /// Local functions of one name count as one, and so do the names of one function.
    fn by_function(&self) -> io::Result<BTreeMap<String, FunctionCost>> {
        let symbols =
            run_command(Command::new("llvm-nm-22").arg("--print-size").arg(&self.program))?.stdout;
        let mut costs = BTreeMap::<_, FunctionCost>::new();
        let mut starts = BTreeSet::new();
        for line in String::from_utf8_lossy(&symbols).lines() {
            let [start, size, "t" | "T" | "W", name] = line.split(' ').collect::<Vec<_>>()[..]
            else {
                continue;
            };
            let Some((start, size)) = hexadecimal(start).zip(hexadecimal(size)) else { continue };
            if !starts.insert(start) {
                continue;
            }
            let cost = costs.entry(name.to_string()).or_default();
            cost.packets +=
                self.counts.range(start..start + size).map(|(_, count)| count).sum::<u64>();
            cost.bytes += size;
        }
        Ok(costs)
    }

    /// One line for each packet that ran.
    fn print_packets(&self, function: &str) -> io::Result<()> {
        let flags = [
            "-d",
            "--no-show-raw-insn",
            "--no-print-imm-hex",
            &format!("--disassemble-symbols={function}"),
        ];
        let listing =
            run_command(Command::new("llvm-objdump-22").args(flags).arg(&self.program))?.stdout;
        let mut count = None;
        for line in String::from_utf8_lossy(&listing).lines() {
            let Some((address, text)) = line.trim().split_once(':') else { continue };
            let text = text
                .split_whitespace()
                .filter(|word| !word.starts_with('<'))
                .collect::<Vec<_>>()
                .join(" ");
            if text.starts_with('{') {
                count = hexadecimal(address).and_then(|address| self.counts.get(&address));
                if let Some(count) = count {
                    print!("{count:>10} {address}");
                }
            }
            if count.is_some() && !text.contains("immext(") {
                print!(" {text}{}", if text.contains('}') { "\n" } else { ";" });
            }
        }
        Ok(())
    }
}

fn print_table(ours: &BTreeMap<String, FunctionCost>, theirs: &BTreeMap<String, FunctionCost>) {
    let mut rows: Vec<_> = ours
        .iter()
        .map(|(name, &cost)| (name.as_str(), [cost, theirs.get(name).copied().unwrap_or_default()]))
        .collect();
    rows.sort_by_key(|row| std::cmp::Reverse(row.1[0].packets));
    let total = |side: usize| FunctionCost {
        packets: rows.iter().map(|row| row.1[side].packets).sum(),
        bytes: rows.iter().map(|row| row.1[side].bytes).sum(),
    };
    println!("| function | packets | llc's | ratio | bytes | llc's |\n|---|--:|--:|--:|--:|--:|");
    for &(name, [ours, theirs]) in rows.iter().take(HOTTEST).chain(&[("all", [total(0), total(1)])])
    {
        let ratio = ours.packets as f64 / theirs.packets as f64;
        println!(
            "| {name} | {} | {} | {ratio:.3} | {} | {} |",
            ours.packets, theirs.packets, ours.bytes, theirs.bytes
        );
    }
}

//! Runs the file tests in `tests/filetests`. Each is IR, a `; flags:` comment, and the exact output
//! as its last comments.
//!
//! `cargo xtask bless` writes the outputs anew. Two more tests see to it that no pass, rule or
//! pattern goes untested.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use libtest_mimic::{Arguments, Failed, Trial};
use xtask::toolchain::{repository, run};

const SEPARATOR: &str = "\n; ---- expected output ----\n";

fn main() {
    let mut trials = Vec::new();
    // These read the files, which a blessing rewrites.
    if !is_blessing() {
        trials.push(Trial::test("every pass has a folder", every_pass_has_a_folder));
        trials.push(Trial::test("every rule and pattern fires", every_rule_and_pattern_fires));
    }
    for path in files(&folder(), "ll") {
        let name = path.strip_prefix(folder()).unwrap().display().to_string();
        trials.push(Trial::test(name, move || check(&path)));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit()
}

fn is_blessing() -> bool {
    std::env::var_os("UPDATE_EXPECT").is_some()
}

fn folder() -> PathBuf {
    repository().join("tests/filetests")
}

/// All below `folder` with this extension.
fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            found.extend(files(&path, extension));
        } else if path.extension().is_some_and(|own| own == extension) {
            found.push(path);
        }
    }
    found.sort();
    found
}

fn seldag() -> Command {
    Command::new(env!("CARGO_BIN_EXE_seldag"))
}

fn compile(path: &Path, extra_flag: &str) -> Result<Output, Failed> {
    let text = fs::read_to_string(path)?;
    let flags = text
        .lines()
        .find_map(|line| line.strip_prefix("; flags:"))
        .ok_or("there is no `; flags:` line")?;
    Ok(run(seldag().args(flags.split_whitespace()).args([extra_flag, "-o", "-"]).arg(path))?)
}

fn check(path: &Path) -> Result<(), Failed> {
    let text = fs::read_to_string(path)?.replace('\r', "");
    let (input, expected) = text.split_once(SEPARATOR).unwrap_or((&text, ""));
    let output = String::from_utf8(compile(path, "-verify-machineinstrs")?.stdout)?;
    let mut actual = String::new();
    for line in output.trim_end().lines() {
        actual += format!("; {}", line.replace('\t', "    ")).trim_end();
        actual.push('\n');
    }
    if is_blessing() {
        return Ok(fs::write(path, format!("{input}{SEPARATOR}{actual}"))?);
    }
    if actual.trim_end() == expected.trim_end() {
        return Ok(());
    }
    let same = expected
        .lines()
        .zip(actual.lines())
        .take_while(|(expected, actual)| expected == actual)
        .count();
    let excerpt = |text: &str| {
        text.lines().skip(same.saturating_sub(2)).take(10).collect::<Vec<_>>().join("\n")
    };
    let advice = "If the change is right, run `cargo xtask bless`.";
    Err(format!("expected:\n{}\n\nfound:\n{}\n\n{advice}", excerpt(expected), excerpt(&actual))
        .into())
}

fn every_pass_has_a_folder() -> Result<(), Failed> {
    let mut missing = BTreeSet::new();
    for triple in ["hexagon", "riscv32", "riscv64"] {
        // The error for an unknown pass lists the known ones.
        let refusal = seldag()
            .args(["-mtriple", triple, "-stop-after=?", "/dev/null", "-o", "-"])
            .output()?;
        let message = String::from_utf8(refusal.stderr)?;
        let (_, list) = message.split_once("the passes are ").ok_or(message.as_str())?;
        for pass in list.lines().next().unwrap_or_default().split(", ") {
            if !folder().join(pass).is_dir() {
                missing.insert(pass.to_string());
            }
        }
    }
    if missing.is_empty() {
        Ok(())
    } else {
        Err(format!("these passes have no file tests: {missing:?}").into())
    }
}

fn every_rule_and_pattern_fires() -> Result<(), Failed> {
    let mut unfired = BTreeSet::new();
    for source in files(&repository().join("crates"), "rs") {
        unfired.extend(rules_in(&source)?);
    }
    assert!(unfired.len() > 100, "the rules were not found");
    // Where each name of each crate is declared.
    let mut places = BTreeMap::new();
    for path in files(&folder(), "ll") {
        for line in String::from_utf8(compile(&path, "-debug-only=rules")?.stderr)?.lines() {
            let Some((place, name)) = line.trim().split_once(": ") else { continue };
            let Some((owner, _)) = place.split_once("/src/") else { continue };
            let label = name.split('.').next().unwrap_or(name);
            unfired.remove(&format!("{place}: {label}"));
            let first = places.entry(format!("{owner} {name}")).or_insert(place.to_owned());
            if first != place {
                return Err(format!("{first} and {place} are both `{name}`; relabel one").into());
            }
        }
    }
    let list: Vec<String> = unfired.into_iter().collect();
    if list.is_empty() {
        Ok(())
    } else {
        Err(format!("no file test fires these:\n{}", list.join("\n")).into())
    }
}

/// Each rule in a source file of the product, by its place and its label.
fn rules_in(source: &Path) -> Result<Vec<String>, Failed> {
    let path = source.strip_prefix(repository())?;
    let mut rules = Vec::new();
    if path.iter().any(|part| part == "tests" || part == "checks") {
        return Ok(rules);
    }
    // The indentation of the `rules!` that is open.
    let mut open = None;
    for (line, number) in fs::read_to_string(source)?.lines().zip(1..) {
        let code = line.trim_start();
        let indentation = line.len() - code.len();
        if code.contains("rules! {") && !code.starts_with("//") {
            open = Some(indentation);
        } else if open == Some(indentation) && code.starts_with('}') {
            open = None;
        } else if open.is_some_and(|outer| indentation == outer + 4)
            && let Some((name, _)) = code.split_once(':').filter(|_| !code.starts_with("//"))
        {
            rules.push(format!("{}:{number}: {name}", path.display()));
        }
    }
    Ok(rules)
}

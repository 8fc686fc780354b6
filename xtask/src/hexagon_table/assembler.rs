//! Runs `llvm-mc-22` on a batch of packets, and reads the encodings back.

use std::collections::HashMap;
use std::io::{self, Write};
use std::process::{Command, Output};

/// What a packet assembled to.
#[derive(Clone, Debug, Default)]
pub struct AssembledPacket {
    /// Empty if the packet was refused, or if it names a symbol.
    pub words: Vec<u32>,
    /// The last relocation, without its `R_HEX_`.
    pub relocation: Option<String>,
}

fn run(text: &str, cpu: &str, options: &[&str]) -> io::Result<Output> {
    let mut source = tempfile::NamedTempFile::new()?;
    source.write_all(text.as_bytes())?;
    let output = Command::new("llvm-mc-22")
        .args(["-triple=hexagon", "-mcpu", cpu, "-mattr=+audio,+zreg", "-show-encoding"])
        .arg(format!(
            "-mattr=+hvx{},+hvx-length128b,+hvx-ieee-fp",
            cpu.trim_start_matches("hexagon").trim_end_matches('t')
        ))
        .args(options)
        .stdin(source.reopen()?)
        .output()?;
    if output.status.code().is_none() {
        return Err(io::Error::other(format!(
            "llvm-mc-22 crashed: {}",
            String::from_utf8_lossy(&output.stderr)
        )));
    }
    Ok(output)
}

/// The slots, such as `23`, of the instruction on each line of a packet that has too few.
pub fn slot_notes(source: &str, cpu: &str) -> io::Result<HashMap<usize, String>> {
    let note = |line: &str| {
        let (place, slots) = line.split_once(": note: Instruction can utilize slots: ")?;
        Some((place.split(':').nth(1)?.parse().ok()?, slots.replace(", ", "")))
    };
    Ok(String::from_utf8_lossy(&run(source, cpu, &["-mno-compound"])?.stderr)
        .lines()
        .filter_map(note)
        .collect())
}

pub fn assemble(
    packets: &[String],
    cpu: &str,
    options: &[&str],
) -> io::Result<Vec<AssembledPacket>> {
    let numbered = packets
        .iter()
        .enumerate()
        .map(|(number, packet)| format!("probe{number}:\n{{ {packet} }}\n"));
    let output = run(&numbered.collect::<String>(), cpu, options)?;
    let mut results = vec![AssembledPacket::default(); packets.len()];
    let mut current = 0;
    for line in String::from_utf8_lossy(&output.stdout).lines() {
        if let Some(number) =
            line.strip_prefix("probe").and_then(|rest| rest.trim_end_matches(':').parse().ok())
        {
            current = number;
        } else if let Some((_, bytes)) = line.split_once("encoding: [") {
            results[current].words = words(bytes.trim_end_matches(']')).unwrap_or_default();
        } else if let Some((_, relocation)) = line.split_once("kind: fixup_Hexagon_") {
            results[current].relocation = Some(relocation.into());
        }
    }
    Ok(results)
}

fn words(bytes: &str) -> Option<Vec<u32>> {
    let byte = |text: &str| u8::from_str_radix(text.strip_prefix("0x")?, 16).ok();
    let bytes = bytes.split(',').map(byte).collect::<Option<Vec<_>>>()?;
    Some(bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect())
}

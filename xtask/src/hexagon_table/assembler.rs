//! Runs `llvm-mc-22` on a batch of packets, and reads the encodings back.

use std::io::{self, Write};
use std::process::Command;

/// What a packet assembled to.
#[derive(Clone, Debug, Default)]
pub struct Assembled {
    /// Empty if the packet was refused, or if it names a symbol.
    pub words: Vec<u32>,
    /// The last relocation, without its `R_HEX_`.
    pub relocation: Option<String>,
}

pub fn assemble(packets: &[String], options: &[&str]) -> io::Result<Vec<Assembled>> {
    let mut source = tempfile::NamedTempFile::new()?;
    let numbered = packets.iter().enumerate().map(|(number, packet)| format!("probe{number}:\n{{ {packet} }}\n"));
    source.write_all(numbered.collect::<String>().as_bytes())?;
    let output = Command::new("llvm-mc-22")
        .args(["-triple=hexagon", "-mcpu=hexagonv68", "-mattr=+audio", "-show-encoding"])
        .args(options)
        .arg(source.path())
        .output()?;
    if output.status.code().is_none() {
        return Err(io::Error::other(format!("llvm-mc-22 crashed: {}", String::from_utf8_lossy(&output.stderr))));
    }
    let mut results = vec![Assembled::default(); packets.len()];
    let mut current = 0;
    for line in String::from_utf8_lossy(&output.stdout).lines() {
        if let Some(number) = line.strip_prefix("probe").and_then(|rest| rest.trim_end_matches(':').parse().ok()) {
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

//! Searches a made-up text, counts what it finds, and takes the counts through JSON.

use std::collections::BTreeMap;

use regex::Regex;

const SYLLABLES: [&str; 8] = ["ka", "lo", "min", "su", "tre", "é", " ", ". "];

fn text() -> String {
    let mut state = 1u32;
    let mut text = String::new();
    while text.len() < 400_000 {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        text.push_str(SYLLABLES[(state >> 29) as usize]);
    }
    text
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let text = text();
    let mut counts: BTreeMap<String, u32> = BTreeMap::new();
    for pattern in [r"(\w+)\.", r"(?i)(ka\w*?lo)", r"((?:su|tre){2,})"] {
        for found in Regex::new(pattern)?.captures_iter(&text) {
            *counts.entry(found[1].to_uppercase()).or_default() += 1;
        }
    }
    let json = serde_json::to_string_pretty(&counts)?;
    let read: BTreeMap<String, u32> = serde_json::from_str(&json)?;
    println!("{} {} {}", json.len(), read.len(), read.values().sum::<u32>());
    Ok(())
}

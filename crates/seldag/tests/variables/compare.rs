//! Single-steps two builds of a program, and compares what a debugger would show at every step of
//! one with what it shows in the other.
//!
//! Both make the same calls, so the number of those so far tells the time. A value is right if the
//! unoptimised build shows it on the same line at the same time. An instruction may have moved past
//! a call, so if the line does not run at that time, the times just before and after count.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::path::Path;

use xtask::toolchain::{HEXAGON, Platform, X86_64};

use crate::reader::{Bytes, Reader};
use crate::trace;

/// What a debugger shows of one variable at one step.
pub struct Sighting<'a> {
    pub name: &'a str,
    pub address: u64,
    /// Whether a backtrace shows it, and not the innermost frame.
    pub is_in_call: bool,
    /// Zero may be any.
    pub line: u64,
    pub time: u32,
    pub bytes: Bytes,
}

/// Runs `program`. A call of a function that `is_clock` accepts advances the time.
pub fn watch(
    platform: &Platform,
    program: &Path,
    is_clock: fn(&str) -> bool,
    mut visit: impl FnMut(Sighting),
) {
    let (stack_pointer, pushed) = match platform {
        _ if *platform == HEXAGON => (29, 0),
        _ if *platform == X86_64 => (7, 8),
        _ => (2, 0),
    };
    let bytes = fs::read(program).unwrap();
    let mut reader = Reader::new(&bytes);
    let mut time = 0;
    // The frame address of each function's last call, by the start of its code.
    let mut frames = HashMap::new();
    let mut last_function = None;
    trace::replay(platform, program, |state| {
        let function = reader.function_at(state.address);
        let start = function.map(|function| function.code.start);
        let has_come = std::mem::replace(&mut last_function, start) != start;
        let Some((function, start)) = function.zip(start) else { return };
        let mut addresses = vec![state.address];
        if state.address == start {
            time += u32::from(is_clock(&function.name));
            frames.insert(start, state.registers[&stack_pointer] + pushed);
        } else if has_come {
            // Until now, a backtrace has looked just before the return address.
            addresses.push(state.address - 1);
        }
        for address in addresses {
            // In its prologue, unoptimised code has not stored the parameters yet.
            let line = reader.line_at(address);
            let line = if line == reader.line_at(start) { 0 } else { line };
            let is_in_call = address != state.address;
            for (variable, bytes) in reader.read(address, state, frames[&start]) {
                visit(Sighting {
                    name: &reader.variables[variable].name,
                    address,
                    is_in_call,
                    line,
                    time,
                    bytes,
                });
            }
        }
    });
}

/// The values of one variable at each time.
type Timeline = BTreeMap<u32, BTreeSet<Bytes>>;

/// What an unoptimised build shows: for each variable, a timeline on each line. Line zero has those
/// of all lines.
#[derive(Default)]
pub struct Reference(HashMap<String, HashMap<u64, Timeline>>);

impl Reference {
    pub fn new(platform: &Platform, program: &Path, is_clock: fn(&str) -> bool) -> Self {
        let mut reference = Self::default();
        let mut last_step = (0, 0);
        let mut line_before = 0;
        watch(platform, program, is_clock, |seen| {
            // What a line leaves behind is only seen on the next.
            if last_step.0 != seen.address {
                line_before = std::mem::replace(&mut last_step, (seen.address, seen.line)).1;
            }
            let lines = reference.0.entry(seen.name.into()).or_default();
            for line in [seen.line, line_before, 0] {
                lines
                    .entry(line)
                    .or_default()
                    .entry(seen.time)
                    .or_default()
                    .insert(seen.bytes.clone());
            }
        });
        reference
    }

    /// The values that would be right. There are none for a variable that it has never shown.
    pub fn candidates(&self, seen: &Sighting) -> Vec<&Bytes> {
        let Some(lines) = self.0.get(seen.name) else { return Vec::new() };
        let timeline = lines.get(&seen.line).unwrap_or(&lines[&0]);
        if let Some(values) = timeline.get(&seen.time) {
            return values.iter().collect();
        }
        let nearest = [timeline.range(..seen.time).next_back(), timeline.range(seen.time..).next()];
        let mut values: Vec<_> = nearest.into_iter().flatten().flat_map(|(_, all)| all).collect();
        values.extend(lines[&0].get(&seen.time).into_iter().flatten());
        values
    }
}

/// Whether two values agree in all the bytes that both know.
pub fn agree(first: &Bytes, second: &Bytes) -> bool {
    first.iter().zip(second).all(|pair| pair.0.zip(*pair.1).is_none_or(|(one, other)| one == other))
}
